import { expect } from 'vitest';
import { replayWork } from '../../src/branch/ticks.ts';
import { initialState } from '../../src/engine/state.ts';
import { Repository } from '../../src/git/repository.ts';
import { test } from '../support/sandbox.js';

/** What the two versions of a file merge to. Undefined for a conflict. A null base is a file that both add. */
async function merged(box, name, base, ours, theirs) {
  const commit = (text) => {
    box.commit(text === null ? {} : { [name]: text });
    return box.git('rev-parse', 'HEAD');
  };
  const fork = commit(base);
  const onto = commit(ours);
  box.git('checkout', '--quiet', fork);
  const own = commit(theirs);
  const repo = await Repository.open(box.repo, box.env);
  expect((await repo.merge(onto, own)).conflicts).toEqual([name]);
  const { tree, conflicts } = await repo.replay(own, fork, onto);
  return conflicts.length > 0 ? undefined : repo.read(`${tree}:${name}`);
}

/** The texts of a case in which both sides add at the `@` of `around`. */
const added = (name, around, ...sides) => [name, ...['', ...sides].map((lines) => around.replace('@', lines))];
const log = (...sides) => added('CHANGELOG.md', '# Log\n\n## Unreleased\n@\n## 1.0\n- old\n', ...sides);

const settled = {
  entries: log('- a\n', '- b\n', '- a\n- b\n'),
  'one entry twice': log('- a\n  more\n- c\n', '- b\n  more\n- c\n', '- a\n  more\n- c\n- b\n  more\n'),
  'one new heading': log('\n### Added\n\n- a\n', '\n### Added\n\n- b\n', '\n### Added\n\n- a\n- b\n'),
  'two new headings': log(
    '\n### Added\n- a\n\n### Fixed\n- f\n',
    '\n### Added\n- b\n\n### Removed\n- r\n',
    '\n### Added\n- a\n- b\n\n### Fixed\n- f\n\n### Removed\n- r\n',
  ),
  'an entry beside a release': log('## 1.1\n- a\n', '- b\n', '- b\n## 1.1\n- a\n'),
  paragraphs: added('docs/NEWS', 'News\n@', '\nOne.\n', '\nTwo.\n', '\nOne.\n\nTwo.\n'),
  CRLF: added('CHANGES.txt', 'Log\r\n@', '- é\r\n', '- b\r\n', '- é\r\n- b\r\n'),
  'no last line end': ['CHANGES.md', '- o', '- o\n- a', '- o\n- b', '- o\n- a\n- b\n'],
  'a new changelog': ['CHANGELOG.md', null, '# Log\n\n- a\n', '# Log\n\n- b\n', '# Log\n\n- a\n- b\n'],
  'an underlined title': ['HISTORY.rst', null, 'Log\n===\n- a\n', 'Log\n===\n- b\n', 'Log\n===\n- a\n- b\n'],
  'an entry taken out': ['CHANGELOG.md', '# Log\n- a\n', '# Log\n', '# Log\n- a\n- b\n', '# Log\n- b\n'],
  'a heading still needed': ['CHANGES.md', 'x\n## New\n- a\n', 'x\n', 'x\n## New\n- a\n- b\n', 'x\n## New\n- b\n'],
  'exports, sorted': added(
    'index.ts',
    "export * from './a';\n@",
    "export { default as Z } from './z';\n",
    "export { default as M } from './m';\n",
    "export { default as M } from './m';\nexport { default as Z } from './z';\n",
  ),
  'both orders': added(
    'a.py',
    'import a\n@\nrun()\n',
    'import z\nimport m\n',
    'import m\nimport b\n',
    'import z\nimport m\nimport b\n',
  ),
  modules: added('lib.rs', 'mod a;\n@', 'pub mod c;\n', 'mod b;\n', 'mod b;\npub mod c;\n'),
  "Go's block": added('a.go', 'import (\n\t"fmt"\n@)\n', '\t"sort"\n', '\t"os"\n', '\t"os"\n\t"sort"\n'),
  __all__: added('__init__.py', '__all__ = [\n@]\n', '    "a",\n', '    "b",\n', '    "a",\n    "b",\n'),
};

for (const [label, [name, base, ours, theirs, wanted]] of Object.entries(settled))
  test(`merged with no agent: ${label}`, async ({ box }) => {
    expect(await merged(box, name, base, ours, theirs)).toBe(wanted);
  });

const code = added('a.js', 'function f() {\n@}\n', '  a();\n', '  b();\n');
const left = {
  'a changed entry': ['CHANGELOG.md', '- o\n', '- o, and more\n', '- o\n- b\n'],
  'more of the entry above': added('CHANGELOG.md', '- o\n@', '- a\n', '  more\n'),
  'a section beside a release': log('## 1.1\n- a\n', '### Fixed\n- b\n'),
  'more of a removed entry': ['CHANGELOG.md', 'x\n- a\n', 'x\n', 'x\n- a\n  more\n'],
  'another document': added('README.md', 'x\n@', '- a\n', '- b\n'),
  'code named like a changelog': added('history.js', 'x;\n@', 'a();\n', 'b();\n'),
  code,
  'an import with code': added('a.js', '@', "import a from 'a';\na();\n", "import b from 'b';\n"),
  'a list that is no import': added('a.js', 'const steps = [\n@];\n', '  a,\n', '  b,\n'),
  'one name from two modules': added('a.py', 'import os\n@', 'from a import run\n', 'from b import run\n'),
  'opposite orders': added('a.py', 'x = 1\n@', 'import a\nimport b\n', 'import b\nimport a\n'),
  'a changed import': ['a.py', 'from m import a\n', 'from m import a, b\n', 'from m import a, c\n'],
};

for (const [label, [name, base, ours, theirs]] of Object.entries(left))
  test(`left in conflict: ${label}`, async ({ box }) => {
    expect(await merged(box, name, base, ours, theirs)).toBeUndefined();
  });

test('Mergiraf gets the source files that are left, if it is on the PATH', async ({ box }) => {
  box.program('mergiraf', `[ $1 = solve ] && grep -q '^|||||||' "$2" && echo solved >"$2"`);
  expect(await merged(box, ...code)).toBe('solved\n');
});

test('markers that Mergiraf leaves are a conflict, whatever it exits with', async ({ box }) => {
  box.program('mergiraf', 'exit 0');
  expect(await merged(box, ...code)).toBeUndefined();
});

test('work that removes what was beneath it still conflicts once that has been mended', async ({ box }) => {
  const commit = (text) => {
    box.commit({ 'a.js': text });
    return box.git('rev-parse', 'HEAD');
  };
  const [fork, base, own] = ['x();\n', 'x();\nbroken();\n', 'x();\n'].map(commit);
  box.git('checkout', '--quiet', fork);
  const onto = commit('x();\nmended();\n');
  const repo = await Repository.open(box.repo, box.env);
  expect((await replayWork(repo, initialState.goal, { commit: own, base }, onto)).conflicts).toEqual(['a.js']);
});
