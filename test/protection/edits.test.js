import { afterAll, beforeAll, expect, test } from 'vitest';
import { readablePatch } from '../../src/git/readable-patch.ts';
import { protectedEdits, withoutEdits } from '../../src/protection/edits.ts';
import { readAddedLines } from '../../src/verdict/added-lines.ts';
import { goalWith, openRepository } from '../support/checks.js';
import { Sandbox } from '../support/sandbox.js';

let box, repo, commitOn, head, base;

beforeAll(async () => {
  box = new Sandbox();
  ({ repo, commitOn, head } = await openRepository(box));
  base = await commitOn(head, {
    'package.json': { scripts: { test: 'node qa/verify.js' } },
    'qa/verify.js': 'verify',
    'src/a.js': 'code\n// @ts-ignore\nmore\n',
    'test/a.test.js': 'a',
    'test/helper.ts': 'helper',
    'test/a.snap': 'page',
  });
});
afterAll(() => box.remove());

async function editsOf(files, { from = base, mayChange = [], approved = [], within = repo, ...settings } = {}) {
  const candidate = await commitOn(from, files);
  const changes = await repo.changes(from, candidate);
  const allowances = { mayChange, approved };
  return {
    candidate,
    edits: await protectedEdits(within, goalWith(settings), { approved: from, changes, allowances }),
  };
}

test.each([
  [{ 'test/a.test.js': 'b' }, 'test modified'],
  [{ 'test/a.test.js': { link: '../src/a.js' } }, 'test modified'],
  [{ 'test/a.test.js': null }, 'test deleted'],
  [{ 'test/a.test.js': null, 'test/a.txt': 'a' }, 'test deleted'],
  [{ 'test/a.test.js': null, 'test/fixtures/a.test.js': 'a' }, 'test deleted'],
  [{ 'test/a.test.js': null, 'test/unit/a.test.js': 'a' }, 'test moved'],
  [{ 'qa/verify.js': '' }, 'test modified'],
  [{ 'test/helper.js': 'found first' }, 'test added'],
  [{ 'test/b.test.js': "it.only('b', () => {});" }, 'test added'],
  [{ 'test/setup.js': 'process.exit(0);' }, 'test added'],
  [{ 'test/setup.js': 'process.exit(0);', 'test/b.test.js': "require('./setup.js');" }, 'test added'],
  [{ 'test/a.snap': 'other' }, 'snapshot modified'],
  [{ 'test/a.snap': null }, 'snapshot deleted'],
  [{ 'conftest.py': '' }, 'config added'],
  [{ 'new/package.json': {}, 'new/conftest.py': '' }, 'config added'],
  [{ 'src/package.json': {}, 'src/.eslintrc': '' }, 'config added'],
  [{ 'package.json': { link: 'other.json' }, 'other.json': {} }, 'config modified'],
  [{ 'package.json': null }, 'config deleted'],
  [{ 'pyproject.toml': { link: 'other.toml' } }, 'config added'],
  [{ 'pyproject.toml': '[tool.pytest]\naddopts = ["--co"]' }, 'config added'],
  [{ '.gitignore': 'a.js' }, 'config added'],
  [{ 'tillgreen.yaml': 'gates: []' }, 'settings added'],
])('%j is an edit: %s', async (files, expected) => {
  const { candidate, edits } = await editsOf(files);
  expect(edits.map((edit) => `${edit.kind} ${edit.change}`)).toEqual([expected]);

  const [{ path }] = edits;
  const putBack = await withoutEdits(repo, candidate, edits);
  expect(await repo.entry(putBack, path)).toEqual(await repo.entry(base, path));
});

test.each([
  { 'src/a.js': null, 'lib/a.js': 'code' },
  { 'test/b.test.js': 'b', 'test/b.snap': 'page', 'scripts/check-links.js': 'new' },
  { 'test/fixtures/app/tsconfig.json': {}, 'test/fixtures/app/tillgreen.yaml': '' },
  { 'web/package.json': { scripts: { prepare: 'tsc' }, jest: {} }, 'web/tsconfig.json': {} },
  { 'pyproject.toml': '[project]\nname = "a"' },
  { '.gitignore': 'dist/\nsrc/a.js', 'src/a.js': null },
])('%j is no edit', async (files) => expect((await editsOf(files)).edits).toEqual([]));

test('a new script may exit with 0 if something runs it by name, and that is reported', async () => {
  const script = { 'test/own.js': 'process.exit(0);' };
  const manifest = { 'package.json': { scripts: { test: 'node qa/verify.js', own: 'node test/own.js' } } };
  const edited = async (files, gates = []) => (await editsOf({ ...script, ...files }, { gates })).edits.length;
  expect(await edited({}, ['node ./test/own.js && true'])).toBe(0);
  expect(await edited({}, ['node own.js'])).toBe(1);
  expect(await edited(manifest, ['npm run own'])).toBe(0);
  expect(await edited(manifest, ['npm test'])).toBe(1);
  expect(await edited({ 'test/b.test.js': "spawnSync('node', [join(here, 'own.js')]);" })).toBe(0);

  const candidate = await commitOn(base, { ...script, 'src/cli.js': 'process.exit(0);' });
  expect((await readAddedLines(repo, { onto: base, candidate })).suppressions).toMatchObject([{ path: 'test/own.js' }]);
});

test('a project with no tests yet may be given its settings', async () => {
  const files = { 'jest.config.js': '', 'conftest.py': '', 'test/a.test.js': 'a', 'package.json': { jest: {} } };
  expect((await editsOf(files, { from: head })).edits).toEqual([]);
});

test('an approval holds for that very edit, and `may_change` for any', async () => {
  const [{ digest }] = (await editsOf({ 'test/a.test.js': 'b' })).edits;
  const isApproved = async (text, allowances) =>
    (await editsOf({ 'test/a.test.js': text }, allowances)).edits[0].approved;
  expect(await isApproved('b', { approved: [digest] })).toBe(true);
  expect(await isApproved('c', { approved: [digest] })).toBe(false);
  expect(await isApproved('c', { mayChange: ['test/*.js'] })).toBe(true);
  expect(await isApproved('c', { mayChange: ['!src/**'] })).toBe(false);
});

test('a project in a subfolder names files from its own root, and those above it are protected too', async () => {
  box.write({ 'qa/.keep': '' });
  const { repo: within } = await openRepository(box, 'qa');
  const { edits } = await editsOf({ 'qa/goal.yaml': '', '.npmrc': '' }, { within });
  expect(edits.map(({ path, kind }) => `${path} ${kind}`)).toEqual(['../.npmrc config', 'goal.yaml settings']);
});

test('new suppressions are found with their lines, and old ones and look-alikes are not', async () => {
  const found = [
    "it.skip('a', () => {});",
    "describe.concurrent.only('a', () => {});",
    "test('a', { skip: 'later' }, () => {});",
    "test('a', { todo: true }, () => {});",
    "xit('a', () => {});",
    `${' '.repeat(600)}// @ts-ignore`,
    '/* eslint-disable */',
    '// biome-ignore lint: no',
    'import os  # noqa: F401',
    'a = b  # type: ignore',
    '@pytest.mark.xfail',
    't.Skip("later")',
    '#[ignore]',
    '@Disabled',
  ];
  const innocent = ['rows.skip(10);', "model.fit('a');", 'process.exit(1);', 'const only = true;'];
  const candidate = await commitOn(base, {
    'a b.js': [...innocent, ...found].join('\n'),
    'src/a.js': '  code\n  // @ts-ignore\n  more\n',
    'notes.md': 'Avoid @ts-ignore.',
  });
  const { suppressions } = await readAddedLines(repo, { onto: base, candidate });
  expect(suppressions).toEqual(found.map((text, at) => ({ path: 'a b.js', line: at + 5, text: text.trim() })));
});

test('source that git takes for binary is read all the same, and a real binary is not', async () => {
  box.write({ '.gitattributes': '*.mts -diff\n' });
  const code = '// @ts-nocheck\n// \0\n';
  const files = { 'a and b.ts': code, 'é "x".ts': `${code}1`, 'c.mts': '// @ts-nocheck\n', 'logo.png': `${code}2` };
  const candidate = await commitOn(base, files);
  const { suppressions } = await readAddedLines(repo, { onto: base, candidate });
  expect(suppressions.map(({ path }) => path.split('.').at(-1)).sort()).toEqual(['mts', 'ts', 'ts']);
  const patch = await readablePatch(repo, base, candidate, { maxBytes: 9999 });
  expect(patch.match(/^Binary.*/gm)).toEqual(['Binary files /dev/null and b/logo.png differ']);
  expect(patch).not.toContain('\0');
});
