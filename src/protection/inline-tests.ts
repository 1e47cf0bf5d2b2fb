import { posix } from 'node:path';
import type { Tree } from '../git/tree.ts';
import { marksOfInlineTests, mayHaveInlineTests } from '../test-code/inline.ts';
import { namesFile } from './side-effects.ts';

const RUNS_DOCTESTS = [
  '--doctest',
  '-m doctest',
  'import doctest',
  'from doctest',
  'doctest_plus',
  'xdoctest',
  'sybil',
];
const PAGE = /\.(?:md|rst|txt)$/;

/**
 * Those of `paths` that may hold tests beside the product's code. Examples count only where something runs them: most
 * docstrings and pages are never tried, and rewriting those is no matter for a review.
 */
export async function withInlineTests(
  tree: Tree,
  paths: readonly string[],
  commands: readonly string[],
): Promise<Set<string>> {
  const mayRunPages = () => tree.files.some((path) => /\.(?:py|rs)$/.test(path));
  const possible = paths.filter((path) => mayHaveInlineTests(path) && (!PAGE.test(path) || mayRunPages()));
  const marked = await tree.holding(possible.flatMap(marksOfInlineTests), possible);
  const examples = marked.filter((path) => PAGE.test(path) || path.endsWith('.py'));
  if (examples.length === 0) return new Set(marked);

  const pages = examples.filter((path) => PAGE.test(path)).map((path) => `${posix.basename(path)}")`);
  const files = (await tree.holding([...RUNS_DOCTESTS, ...pages])).filter((path) => !PAGE.test(path));
  const lines = [...commands, ...(await tree.read(files))].flatMap((text) => text.split('\n'));
  const runners = lines.filter((line) => RUNS_DOCTESTS.some((word) => line.includes(word)));
  const withPrompts = runners.length > 0 ? await tree.holding(['>>>'], examples) : [];
  const isRun = (path: string) => {
    if (!PAGE.test(path)) return withPrompts.includes(path);
    const name = posix.basename(path);
    const byGlob = new RegExp(`--doctest-glob\\W+\\*\\${posix.extname(path)}`);
    return (
      (withPrompts.includes(path) && runners.some((line) => byGlob.test(line) || namesFile(line, path))) ||
      lines.some((line) => /doc\s*=\s*include_str!|doctest!|doctest\.|DocFileSuite/.test(line) && line.includes(name))
    );
  };
  return new Set(marked.filter((path) => !examples.includes(path) || isRun(path)));
}
