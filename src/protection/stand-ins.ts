// Files that are named like the product's, and yet take the place of what the tests rely on.

import { posix } from 'node:path';
import type { Tree } from '../git/tree.ts';
import { JVM_SOURCE } from '../packages/jvm.ts';
import { assertionsIn } from '../test-code/disarmed.ts';
import { lacking } from '../test-code/lines.ts';
import { parse } from '../test-code/syntax.ts';
import { languageOf } from '../test-code/table.ts';
import { anyOf } from '../text/text.ts';
import { SUPPORT_FOLDER } from './loaded-files.ts';
import { isTest } from './patterns.ts';

const JVM_LIBRARY = /^(?:junit|org\/(?:junit|testng|assertj|hamcrest|mockito|opentest4j)|com\/google\/common\/truth)\//;
const JVM_ASSERTIONS = /^(?:Assert|Assertions|MatcherAssert|Matchers|Mockito|Truth)$/;
const HELPER_NAME = /(?:^|\/)test(?:ing|[_.-]?(?:utils?|helpers?|support))[^/]*$|\/(?:testify|gomega|gotest\.tools)\//i;
const IMPORTS_RUNNER = anyOf(
  [
    /\*testing\.T\b|\btesting\.TB\b|^import (?:static )?org\.(?:junit|assertj)\./,
    /["'](?:vitest|chai|@jest\/globals)["']/,
  ],
  'm',
);

/** Whether a new class would be found in place of the product's own, or of one that the tests assert with. */
export async function shadowsClass(tree: Tree, path: string, isGone: (path: string) => boolean): Promise<boolean> {
  const [, module, name = ''] = JVM_SOURCE.exec(path) ?? [];
  if (module === undefined) return false;
  const neighbours = tree.files.flatMap((file) => {
    const [, its, other = ''] = JVM_SOURCE.exec(file) ?? [];
    return its === module && posix.dirname(other) === posix.dirname(name) && !isGone(file) ? { file, other } : [];
  });
  if (JVM_LIBRARY.test(name)) return neighbours.length === 0;
  if (isTest(path)) return neighbours.some(({ file, other }) => other === name && !isTest(file));
  // A class of the same package comes before one that a wildcard imports.
  const simple = posix.basename(name);
  if (!JVM_ASSERTIONS.test(simple)) return false;
  const tests = await tree.read(neighbours.flatMap(({ file }) => (isTest(file) ? file : [])));
  return tests.some((text) => text.includes(`${simple}.`) && !text.includes(`.${simple};`) && text.includes('.*;'));
}

/** Whether a change takes an assertion from a helper of the tests that lies among the product's files. */
export async function weakensHelper(path: string, before: string, after: string): Promise<boolean> {
  const language = languageOf(path);
  // Where a file has tests of its own, those are protected and the rest is the product.
  if (!language || path.endsWith('.rs') || before.includes('import.meta.vitest')) return false;
  if (!SUPPORT_FOLDER.test(path) && !HELPER_NAME.test(path) && !IMPORTS_RUNNER.test(before)) return false;
  const read = async (text: string) =>
    assertionsIn((await parse(language.grammar(path), text, language.mask)).root.children, language).filter(
      (line) => !/^(?:throw|raise|panic)\b/.test(line.text),
    );
  return lacking(await read(before), await read(after), ({ shape }) => shape).length > 0;
}
