// Files that are protected for what a runner does with them, and not for their names.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { protectedEdits } from '../../src/protection/edits.ts';
import { goalWith, openRepository } from '../support/checks.js';
import { Sandbox } from '../support/sandbox.js';

let box, repo, commitOn, head;

beforeAll(async () => {
  box = new Sandbox();
  ({ repo, commitOn, head } = await openRepository(box));
});
afterAll(() => box.remove());

/** The paths among `changed` that count as edits in a project with `files`. A `run` among those is a condition. */
async function edited({ run, ...files }, changed) {
  const approved = await commitOn(head, files);
  const changes = await repo.changes(approved, await commitOn(approved, changed));
  const goal = goalWith({ tasks: [{ conditions: run ? [{ run }] : [] }] });
  const edits = await protectedEdits(repo, goal, { approved, changes, allowances: { mayChange: [], approved: [] } });
  return edits.map(({ path }) => path);
}

const script = (test, more) => ({ 'package.json': { scripts: { test }, ...more } });
const vitest = (settings, before = '') => ({
  'vitest.config.ts': `${before}export default { test: { ${settings} } };`,
});

test.each([
  ['src/warm.js', { run: 'node --require ./src/warm.js --test' }],
  ['my tools/warm.mjs', { run: 'node "--import=./my tools/warm.mjs" --test' }],
  ['web/warm.js', { run: 'cd web && npx mocha -r warm' }],
  ['warm.js', { run: 'npm test -- --config warm.js' }],
  ['warm.js', script('node -r "$PWD/warm" all.js')],
  ['warm/index.js', script('cross-env NODE_OPTIONS="--no-warnings -r ./warm" jest')],
  ['warm.js', script('NODE_OPTIONS=--import=./warm.js vitest')],
  ['warm.js', script('node --test --test-reporter ./warm.js')],
  ['warm.js', script('jest', { jest: { setupFiles: ['<rootDir>/warm.js'] } })],
  ['warm.js', script('mocha', { mocha: { require: './warm' } })],
  ['warm.js', { '.npmrc': 'node-options=--require ./warm.js\r\n' }],
  ['warm.js', { 'scripts/test.sh': '#!/bin/sh\nset -e\nnode \\\n  -r ./../warm.js --test\n' }],
  ['warm.js', { 'scripts/test.sh': 'node -r ./warm.js --test\n' }],
  ['warm.js', { run: 'make test', Makefile: 'test: build\n\t@node -r ./warm.js --test\n' }],
  ['warm.js', { '.mocharc.yml': '\uFEFFrequire:\r\n  - chai\r\n  - warm.js\r\nspec: test\r\n' }],
  ['warm.js', { '.mocharc.yml': 'file: ./warm.js # first\n' }],
  ['warm.js', { '.mocharc.json': { 'node-option': ['import=./warm.js'] } }],
  ['src/warm.ts', vitest("setupFiles: [\n// it's first\n'dotenv/config',\n'./src/warm.js',\n]")],
  ['src/warm.ts', vitest("globalSetup: resolve(__dirname, 'src', 'warm.ts')")],
  ['src/warm.ts', vitest('setupFiles', "const setupFiles = ['src/warm'];\n")],
  ['src/warm.ts', vitest('runner: own', "const own: string = './src/warm.ts';\n")],
  ['src/warm.ts', { run: 'vitest -c odd.mjs', 'odd.mjs': "export default { test: { environment: './src/warm.ts' } }" }],
  ['a/src/warm.js', { 'a/jest.config.json': { rootDir: 'src', reporters: [['<rootDir>/warm.js', {}]] } }],
  ['shared/warm.js', { 'a/package.json': { scripts: { unit: 'mocha --file ../shared/warm.js' } } }],
  ['base.json', { 'tsconfig.json': { extends: './base' } }],
  ['shop/warm.py', { run: 'uv run python -m pytest -pshop.warm' }],
  ['warm.ini', { run: 'pytest -c warm.ini' }],
  ['warm.py', { run: 'PYTEST_PLUGINS=a,warm pytest' }],
  ['lib/warm.py', { 'pytest.ini': '[pytest]\naddopts =\n  -q\n  -p warm\npythonpath = lib\n' }],
  ['warm.py', { 'pyproject.toml': '[tool.pytest.ini_options]\naddopts = ["-p", "warm"]\n' }],
  ['src/shop/warm/__init__.py', { 'conftest.py': 'pytest_plugins = (\n  "shop.warm",\n)\n' }],
  ['warm.py', { 'conftest.py': 'pytest_plugins = "a", "warm"\n' }],
  ['qa/all.rs', { 'Cargo.toml': '[lib]\npath = "x.rs"\n[[test]]\nname = "all"\npath = "qa/all.rs"\n' }],
  ['wrap.sh', { '.cargo/config.toml': '[target.x]\nrunner = "sh wrap.sh"\n' }],
  ['wrap.sh', { run: 'go test -exec ./wrap.sh ./...' }],
  ['all.xml', { 'pom.xml': '<suiteXmlFile>all.xml</suiteXmlFile>' }],
  ['own.xml', { '.mvn/maven.config': '-s\nown.xml\n' }],
  ['tools/patch.js', { ...script('node -r ./tools/warm.js --test'), 'tools/warm.js': "const a = require('./patch');" }],
  ['patch.js', { 'jest.setup.js': "require('./patch.js');\n" }],
  ['src/mocks/server.ts', { 'vitest.setup.ts': "import { server } from '@/mocks/server';\n" }],
  ['shop/testing/db.py', { 'conftest.py': 'from shop.testing import (\n  db,\n)\n' }],
])('%s is protected, given %j', async (path, files) => {
  expect(await edited({ ...files, [path]: 'a' }, { [path]: 'b' })).toEqual([path]);
});

test.each([
  ['src/index.js', script('cp -r ./src dist && tsc -p ./src && node -c src/index.js && jest')],
  ['src/trace.js', { 'package.json': { scripts: { start: 'node --import ./src/trace.js src/main.js' } } }],
  ['index.js', { 'package.json': { exports: { require: './index.js' }, mocha: { spec: 'test' } } }],
  ['src/a.ts', vitest("alias: { shop: './src/a.ts' }, setupFiles: [], coverage: { include: ['./src/a.ts'] }")],
  ['src/a.js', { run: 'jest --findRelatedTests src/a.js' }],
  ['shop.py', { run: 'pytest --doctest-modules shop.py' }],
  ['src/db.js', { 'jest.setup.js': "require('./src/db.js');\n" }],
  ['server.js', { 'jest.setup.js': "require('./server');\n", 'package.json': { main: 'server.js' } }],
  ['api/main.py', { 'api/conftest.py': 'from main import app\n' }],
  ['src/shim.ts', { ...vitest("setupFiles: './src/shim.ts'"), 'src/main.ts': "import './shim';\n" }],
  [
    'shop/testing.py',
    { 'conftest.py': 'import shop.testing\n', 'tests/test_testing.py': 'from shop import testing\n' },
  ],
])('%s is the product, given %j', async (path, files) => {
  expect(await edited({ ...files, [path]: 'a' }, { [path]: 'b' })).toEqual([]);
});

test('a new file is an edit only if it would be found in place of one that is loaded', async () => {
  const files = { run: 'mocha -r ./warm -r ./later.js', 'warm/index.js': '' };
  expect(await edited(files, { 'warm.js': 'a', 'later.js': 'a' })).toEqual(['warm.js']);
});

test('a file of tests that a runner is given is protected', async () => {
  const files = { run: 'node --test qa/price.js', 'qa/price.js': "require('node:test')('a', () => {});" };
  expect(await edited(files, { 'qa/price.js': '' })).toEqual(['qa/price.js']);
});

test("a new TestMain beside Go's tests is an edit, unless it ends with their result", async () => {
  const main = (body) => ({ 'main_test.go': `func TestMain(m *testing.M) {\n${body}\n}` });
  expect(await edited({ 'a_test.go': '' }, main('m.Run()\nos.Exit(0)'))).toEqual(['main_test.go']);
  expect(await edited({ 'a_test.go': '' }, main('os.Exit(m.Run())'))).toEqual([]);
});

const DOCSTRING = '"""\n>>> 1\n1\n"""\n';
const PAGE = '```\nassert!(true);\n```\n';
test.each([
  ['shop.py', DOCSTRING, {}, false],
  ['shop.py', DOCSTRING, { run: 'python -m doctest shop.py' }, true],
  ['shop.py', DOCSTRING, { 'tox.ini': '[pytest]\naddopts = --doctest-modules\n' }, true],
  ['use.md', '>>> 1\n1\n', { 'a.py': '', run: 'pytest --doctest-modules' }, false],
  ['use.md', '>>> 1\n1\n', { 'a.py': '', run: 'pytest --doctest-glob="*.md"' }, true],
  ['use.md', PAGE, { 'a.py': '', run: 'pytest --doctest-glob="*.md"' }, false],
  ['use.md', PAGE, { 'src/lib.rs': '' }, false],
  ['use.md', PAGE, { 'src/lib.rs': '#![doc = include_str!("../use.md")]\n' }, true],
])('the examples of %s, %j, given %j: that they are tests is %s', async (path, text, files, areRun) => {
  for (const now of ['', null])
    expect(await edited({ ...files, [path]: text }, { [path]: now })).toEqual(areRun ? [path] : []);
});
