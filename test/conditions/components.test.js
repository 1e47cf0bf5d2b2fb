import path from 'node:path';
import { expect, test } from 'vitest';
import { findTests } from '../../src/conditions/components/find-tests.ts';
import { mayAffect } from '../../src/conditions/components/may-affect.ts';
import { findTestRunner } from '../../src/conditions/components/test-runner.ts';
import { browserPlaces } from '../../src/conditions/pages/find-browser.ts';
import { protectionOf } from '../../src/protection/patterns.ts';
import { goalWith } from '../support/checks.js';
import { test as boxTest } from '../support/sandbox.js';
import { tree } from '../support/tree.js';

const empty = (...names) => Object.fromEntries(names.map((name) => [name, '']));

test.each([
  'src/NavBar.test.tsx',
  'src/nav-bar.spec.js',
  'src/__tests__/NavBar.jsx',
  'src/NavBar/index.test.ts',
  'src/NavBar/test.tsx',
  'src/NavBar/__tests__/index.tsx',
  'src/build/NavBar.test.mjs',
])('%s is the test of NavBar, and is protected', async (file) => {
  const others = [
    'src/NavBar.tsx',
    'src/SideNavBar.test.tsx',
    'dist/NavBar.test.js',
    'e2e/NavBar.spec.ts',
    'node_modules/a/NavBar.test.js',
    '.cache/NavBar.test.js',
  ];
  const found = await findTests(tree(empty('package.json', file, ...others)), ['NavBar']);
  expect(found.get('NavBar')).toEqual([file]);
  expect(protectionOf(goalWith(), [])(file)).toBe('test');
});

test('a file that a condition names is protected, whatever it is called', () => {
  const goal = goalWith({ tasks: [{ conditions: [{ kind: 'component_test_passes', test: 'src/Nav.cases.tsx' }] }] });
  expect(['src/Nav.cases.tsx', 'src/Nav.tsx'].map(protectionOf(goal, []))).toEqual(['test', undefined]);
});

boxTest(
  'a name that could mean several tests is refused before any attempt, but ignored copies do not count',
  ({ box }) => {
    box.write({ ...empty('a/Nav.test.js', 'b/Nav.test.js', 'lib/Nav.test.js'), '.gitignore': 'lib\n' });
    box.goal({ tasks: [{ id: 'a', done_when: [{ component_test_passes: 'Nav' }] }] });
    box.agent('true');
    expect(box.run(2).stderr).toContain('Nav could mean any of 2 tests: a/Nav.test.js, b/Nav.test.js.');
    expect(box.calls()).toEqual([]);
  },
);

const both = { devDependencies: { vitest: '4', jest: '30' } };

test.each([
  [{ 'package.json': { ...both, scripts: { test: 'tsc && jest --watch' } } }, { name: 'jest', folder: '', flags: [] }],
  [{ 'package.json': both, 'jest.config.js': '' }, { name: 'jest' }],
  [
    { 'package.json': { scripts: { test: 'react-scripts test --env=node' } } },
    { name: 'jest', package: 'react-scripts', flags: ['--env', 'node'] },
  ],
  [
    { 'package.json': { scripts: { test: 'cross-env TZ=UTC vitest run src -c "a b.ts"' } } },
    { flags: ['-c', 'a b.ts'], env: { TZ: 'UTC' } },
  ],
  [
    { 'package.json': { devDependencies: { vitest: '4' } }, 'p/vite.config.ts': '' },
    { name: 'vitest', folder: 'p' },
  ],
  [
    { 'vitest.config.ts': '', 'p/package.json': { devDependencies: { vitest: '4' } } },
    { name: 'vitest', folder: '' },
  ],
  [
    { 'vitest.config.ts': '', 'p/package.json': { jest: {} } },
    { name: 'jest', folder: 'p' },
  ],
])('the runner and its settings are found: %#', (files, wanted) => {
  const root = tree({ ...files, 'p/src/a': '' });
  const runner = findTestRunner(path.join(root, 'p/src'));
  expect({ ...runner, folder: path.relative(root, runner.folder) }).toMatchObject(wanted);
});

const app = {
  'package.json': { devDependencies: { vitest: '4', react: '19' } },
  'vite.config.ts': "export default { test: { setupFiles: ['src/prepare.ts'] } }",
  'src/prepare.ts': "import './handlers'",
  'src/Nav.test.tsx': "import { Nav } from './Nav.js'",
  'src/Nav.tsx': "import 'react'; import './Nav.css'; export * from './link'; const menu = () => import('./menu')",
  ...empty('src/handlers.ts', 'src/link/index.ts', 'src/menu.ts', 'src/Nav.css', 'src/apart.ts', 'README.md'),
};

test.each([
  ['src/apart.ts', false],
  ['README.md', false],
  ['src/link/index.ts', true],
  ['src/menu.ts', true],
  ['src/handlers.ts', true],
  ['vite.config.ts', true],
  ['package.json', true],
  ['src/deleted.ts', true],
  ['src/menu.js', true, { 'src/menu.js': '' }],
  ['lib/Nav.test.js', true, { 'lib/Nav.test.js': '' }],
  ['src/apart.ts', true, { 'src/menu.ts': 'import(name)' }],
  ['src/apart.ts', true, { 'src/menu.ts': "import 'node:fs'" }],
  ['src/apart.ts', true, { 'src/menu.ts': "import '~/alias'" }],
  ['src/apart.ts', true, { 'src/menu.ts': "import.meta.glob('./*.ts')" }],
  ['src/apart.ts', true, { 'src/menu.ts': "vi.mock('react')" }],
  ['src/apart.ts', true, { 'src/menu.ts': "import './A.vue'", 'src/A.vue': '' }],
  ['src/apart.ts', true, { 'package.json': { devDependencies: { jest: '30', react: '19' } } }],
])('whether a change to %s may sway a test is %s: %#', async (changed, wanted, more) => {
  expect(await mayAffect('Nav', [changed], tree({ ...app, ...more }))).toBe(wanted);
});

test('a browser is looked for where each system installs one', () => {
  expect(browserPlaces('darwin', { HOME: '/Users/a' })).toContain(
    '/Users/a/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  );
  expect(browserPlaces('win32', { 'ProgramFiles(x86)': 'C:\\P' })).toContain(
    'C:\\P\\Microsoft\\Edge\\Application\\msedge.exe',
  );
});
