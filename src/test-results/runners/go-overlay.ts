// Go compiles and links every test of every package, also those that it then does not run. An overlay spares it that.
import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { filesNear, readIfThere } from '../../files/files.ts';
import type { Launch, Wanted } from '../source.ts';

const SEARCH = { deepest: 12, mostFolders: 5000, not: /^[._]|^(?:vendor|testdata|node_modules)$/ };
const TEST_FUNCTION = /^func ((?:Test|Benchmark|Fuzz)\w*)(?=\(\w+ \*testing\.[TBF]\) \{)/gm;
/** Such a package may run tests that nobody asked for, or look at its own source. */
const LOOKS_AT_ITSELF = /"os\/exec"|StartProcess|test\.run|_test\.go"|\bTestMain\b/;

const fileOf = ({ folder }: Launch) => join(folder, 'go-overlay.json');

export const hasOverlay = (launch: Launch): boolean => existsSync(fileOf(launch));

/** The flag that leaves out what the tests with these `names` do not need, or nothing. */
export function overlayFlag(launch: Launch, only: readonly Wanted[], names: readonly string[]): string {
  const { command, cwd, env, folder } = launch;
  const file = fileOf(launch);
  // A linter would take what only the hidden tests call for unused. A script may run one.
  if (!/\bgo test\b/.test(command) || /lint|staticcheck|-overlay/.test(`${command} ${env.GOFLAGS}`) || /\s/.test(file))
    return '';
  const paths = filesNear([cwd], SEARCH).filter((path) => path.endsWith('_test.go'));
  const texts = new Map(paths.map((path) => [path, readIfThere(path)]));
  const named = new RegExp(names.join('|'));
  const wanted = new Set([...texts].flatMap(([path, text]) => (named.test(text) ? dirname(path) : [])));
  const replace = new Map(paths.flatMap((path) => (wanted.has(dirname(path)) ? [] : [[path, '']])));

  // Tests are asked for by their ids where they have run before, and then their package is built already.
  const unbuilt = only.flatMap(({ place }) => (place.endsWith('_test.go') ? dirname(resolve(cwd, place)) : []));
  for (const one of new Set(unbuilt)) {
    const own = new Map([...texts].filter(([path]) => dirname(path) === one));
    for (const [path, text] of withoutOtherTests(own, names)) {
      const copy = join(folder, `${replace.size}.go`);
      writeFileSync(copy, text);
      replace.set(path, copy);
    }
  }
  if (replace.size === 0 || wanted.size === 0) return '';
  writeFileSync(file, JSON.stringify({ Replace: Object.fromEntries(replace) }));
  return ` -overlay=${file}`;
}

/**
 * The files of one package that change when its tests, but for those in `names`, are called `_`. Go checks the types in
 * such a function, and does not compile it. All else stays, since any file may act on the tests of another.
 */
export function withoutOtherTests(files: ReadonlyMap<string, string>, names: readonly string[]): Map<string, string> {
  const all = [...files.values()].join('\n');
  if (LOOKS_AT_ITSELF.test(all)) return new Map();
  const mentions = new Map<string, number>();
  for (const [name] of all.replace(/^\/\/.*/gm, '').matchAll(/\b(?:Test|Benchmark|Fuzz)\w*/g))
    mentions.set(name, (mentions.get(name) ?? 0) + 1);
  const blanked = (whole: string, name: string) =>
    names.includes(name) || mentions.get(name) !== 1 ? whole : 'func _';
  const isInString = (text: string, at: number) => text.slice(0, at).split('`').length % 2 === 0;
  return new Map(
    [...files].flatMap(([path, text]) => {
      const shorter = text.replace(TEST_FUNCTION, (whole, name, at) =>
        isInString(text, at) ? whole : blanked(whole, name),
      );
      return shorter === text ? [] : [[path, shorter]];
    }),
  );
}
