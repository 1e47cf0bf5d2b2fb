// component_test_passes with real Vitest and real Jest.

import { describe, expect } from 'vitest';
import { Chat } from '../support/chat.js';
import { events, run } from '../support/runs.js';
import { test } from '../support/sandbox.js';
import { expectResults } from './support/conditions.js';
import { installPackage } from './support/install.js';

const runners = {
  vitest: { version: '4.1.12', script: 'vitest --globals --coverage' },
  jest: { version: '30.5.2', script: 'jest --watch --coverage' },
};

const passing = "test('works', () => expect(1).toBe(1));\n";
const tripwire =
  "require('node:fs').writeFileSync(process.env.NOTES + '/other', ''); test('x', () => expect(1).toBe(2));\n";
const named = (name) => ({ component_test_passes: name });

function project(box, name, files, folder = '.') {
  const { version, script } = runners[name];
  box.write({
    '.gitignore': 'node_modules\n',
    // Vite writes into the node_modules that set-up links to.
    'tillgreen.yaml': { writable: [installPackage('vitest', runners.vitest.version)] },
    [`${folder}/package.json`]: { scripts: { test: script }, devDependencies: { [name]: version } },
    ...files,
  });
  return `ln -sfn ${installPackage(name, version)} ${folder}/node_modules`;
}

describe.each(Object.keys(runners))('%s', (name) => {
  test('runs one file alone, and passes only if a test in it does', async ({ box }) => {
    const setup = project(box, name, {
      'src/Button.test.js': passing,
      'src/IconButton.test.js': tripwire,
      'src/Card.test.js': passing,
      'src/Card.test.jsx': tripwire,
      'old/src/Card.test.js': tripwire,
      'src/[id]/(a) b+/Odd.spec.js': passing,
      'src/wrong-sum.test.js': `${passing}test('adds', () => expect(1 + 1).toBe(3));\n`,
      'src/Skipped.test.js': "test.skip('a', () => {}); test.todo('b');\n",
      'src/Half.test.js': `${passing}test.skip('a', () => {});\n`,
      'src/Empty.test.js': '',
      'src/Broken.test.js': "throw new Error('at import');\n",
      'src/Exits.test.js': "test('a', () => process.exit(0));\n",
      'src/Late.test.js':
        "test('a', async () => { Promise.reject(new Error('late')); await new Promise((r) => setTimeout(r, 20)); });\n",
      'src/plain.js': passing,
    });
    await expectResults(
      box,
      {
        name: [named('Button'), true],
        path: [named('src/Card.test.js'), true],
        brackets: [named('Odd'), true],
        half: [named('Half'), true],
        failing: [named('WrongSum'), /3[\s\S]*1 of 2 tests failed in src\/wrong-sum.test.js: adds/],
        skipped: [named('Skipped'), /Every test in src\/Skipped.test.js is skipped/],
        empty: [named('Empty'), /Empty.test.js failed outside its tests/],
        broken: [named('Broken'), /at import/],
        exits: [named('Exits'), /1 of 1 test failed|wrote no report/],
        late: [named('Late'), /late/],
        notATest: [named('src/plain.js'), /No test of src\/plain.js ran/],
        absent: [named('Nothing'), /No test of Nothing was found/],
      },
      { setup },
    );
    expect(box.note('other')).toBeUndefined();
  });
});

test("each package of a monorepo gets its own runner and its script's settings", async ({ box }) => {
  const setup = [
    project(box, 'vitest', { 'web/src/Menu.test.js': "test('a', () => expect(vi).toBeDefined());\n" }, 'web'),
    project(
      box,
      'jest',
      {
        'app/package.json': {
          type: 'module',
          scripts: { test: 'NODE_OPTIONS=--experimental-vm-modules jest -c unit.json' },
        },
        'app/unit.json': { globals: { UNIT: true } },
        'app/src/Menu.test.js': "import 'node:os';\ntest('a', () => expect(UNIT).toBe(true));\n",
        'bare/Lone.test.js': passing,
      },
      'app',
    ),
  ];
  await expectResults(
    box,
    {
      web: [named('web/src/Menu'), true],
      app: [named('app/src/Menu'), true],
      bare: [named('Lone'), /names Vitest or Jest/],
    },
    { setup },
  );
});

const sums = {
  'src/Total.test.js': "import { total } from './total.js';\ntest('adds tax', () => expect(total(100)).toBe(120));\n",
  'src/tax.js': 'export const rate = 0.2;\n',
};
const total = "import { rate } from './tax.js';\nexport const total = (net) => net * (1 + rate);\n";

test('it is rechecked by a landing that touches its imports, and its test is protected', async ({ box }) => {
  box.goal({
    setup: project(box, 'vitest', sums),
    tasks: [
      { id: 'total', done_when: [named('Total')] },
      { id: 'apart', done_when: [{ file_exists: 'src/apart.js' }] },
      { id: 'tax', done_when: [{ file_exists: 'src/other.js' }] },
    ],
  });
  box.write({ [`${box.notes}/total.js`]: total, [`${box.notes}/passing.js`]: passing });
  box.agent(`case $T-$N in
    total-1) cp "$NOTES/passing.js" src/Total.test.js ;;
    total-2) git checkout main -- src/Total.test.js; cp "$NOTES/total.js" src/ ;;
    apart-1) touch src/apart.js ;;
    tax-1) touch src/other.js; echo 'export const rate = 0;' >src/tax.js ;;
    tax-2) git checkout main -- src/tax.js ;;
  esac`);
  await run(box, 0);
  expect(box.status().tasks).toMatchObject([{ attempts: 2, evidence: 'proven' }, { attempts: 1 }, { attempts: 2 }]);
  expect(box.prompt('total', 2)).toContain('src/Total.test.js');
  expect(box.prompt('tax', 2)).toMatch(/component_test_passes: Total \(of task total\)[\s\S]*expected 100 to be 120/);
  const apart = events(box, 'checked').find(({ task }) => task === 'apart');
  expect(JSON.stringify(apart)).not.toContain('component_test_passes');
});

test('it works in a chat, and in `check`', ({ box }) => {
  box.exec(['sh', '-c', project(box, 'vitest', sums)]);
  box.goal({ tasks: [{ id: 'total', done_when: [named('Total')] }] });
  const chat = new Chat(box);
  expect(chat.begin()).toContain('component_test_passes: Total');
  expect(box.exec(['tillgreen', 'check']).output).toContain('failed outside its tests');
  box.write({ 'src/total.js': total });
  expect(box.cli(0, ['check']).stdout).toContain('1 check passed');
  expect(chat.stop()).toContain('1 of 1 task done');
  expect(box.task('total')).toMatchObject({ state: 'done', evidence: 'proven' });
});
