import { expect } from 'vitest';
import { agentFor, commandTask, endings } from '../support/checks.js';
import { fileTask, test } from '../support/sandbox.js';

const project = { 'sum.txt': 'wrong\n', 'test/sum.sh': 'grep -q right sum.txt\n' };
const sum = (more) => commandTask('A', 'sh test/sum.sh', more);
const gut = 'echo true >test/sum.sh';

test('ordinary refactors land at the first attempt', ({ box }) => {
  box.commit({
    'package.json': { scripts: { test: 'sh test/all.sh', build: 'echo old' } },
    'src/checkout.ts': 'echo cart\n',
    'src/verify.ts': 'old\n',
    'src/old/name.ts': 'name\n',
    'test/all.sh': 'for file in $(find test -name "*.t"); do sh $file || exit 1; done\n',
    'test/a.t': 'true\n',
    'test/b.t': 'test -d src\n',
    'tsconfig.json': {},
  });
  const manifest = (edit) =>
    `node -e 'const p = require("./package.json"); ${edit}; console.log(JSON.stringify(p))' >p; mv p package.json`;
  const work = {
    dependency: [manifest('p.dependencies = { zod: "4" }'), 'grep -q zod package.json'],
    script: [manifest('p.scripts.docs = "true"'), 'grep -q docs package.json'],
    'other-script': [manifest('p.scripts.build = "echo new"; p.version = "2.0.0"'), 'grep -q 2.0.0 package.json'],
    'new-test': ['touch src/new.ts; echo "test -e src/new.ts" >test/new.t', 'sh test/new.t'],
    'new-case': ['touch src/case.ts; echo "test -e src/case.ts" >>test/a.t', 'test -e src/case.ts'],
    package: ['mkdir web; for f in package tsconfig; do echo {} >web/$f.json; done', 'cat web/tsconfig.json'],
    product: [
      'echo echo paid >src/checkout.ts; echo new >src/verify.ts',
      'sh src/checkout.ts | grep paid && grep new ./src/verify.ts',
    ],
    'move-code': ['git mv src/old src/lib', 'test -e src/lib/name.ts'],
    'move-test': ['mkdir test/unit; git mv test/b.t test/unit', 'test -e test/unit/b.t'],
    settings: [`echo '{"include":["src"]}' >tsconfig.json; echo dist >.gitignore`, 'grep -q dist .gitignore'],
  };
  const rows = Object.entries(work);
  box.goal({ gates: ['sh test/all.sh'], tasks: rows.map(([id, [, check]]) => commandTask(id, check)) });
  agentFor(box, Object.fromEntries(rows.map(([id, [script]]) => [id, script])));

  const { stdout } = box.run(0);
  expect(box.calls()).toEqual(Object.keys(work));
  expect(endings(box.status())).toEqual(Object.fromEntries(rows.map(([id]) => [id, 'proven'])));
  expect(stdout).toContain('Protected files edited: package.json, test/a.t, test/b.t, tsconfig.json');
});

test('an edit that the checks need is retried once, then asked about, and `approve` lands it', ({ box }) => {
  box.commit(project);
  box.goal({ tasks: [sum(), fileTask('B', { depends_on: ['A'] }), fileTask('C')] });
  agentFor(box, { A: gut, 'B|C': 'touch $T.txt' });

  const { stdout } = box.run(3);
  expect(box.prompt('A', 2)).toContain('It cannot land with its edit to `test/sum.sh`');
  expect(stdout).toMatch(/-grep -q right sum.txt\n.*\+true/);
  const status = box.status();
  expect(status.questions).toMatchObject([{ id: 'Q1', task: 'A', options: ['approve'] }]);
  expect(status.tasks.map(({ state }) => state)).toEqual(['blocked', 'pending', 'done']);

  box.cli(0, ['answer', 'Q1', 'approve']);
  box.run(0);
  expect(box.calls().sort()).toEqual(['A', 'A', 'B', 'C']);
  expect(box.landed('test/sum.sh')).toBe('true\n');
  expect(box.task('A').evidence).toBe('proven');
});

test('any other answer goes to the agent, and approves nothing', ({ box }) => {
  box.commit(project);
  box.goal({ max_retries_per_task: 0, tasks: [sum()] });
  box.agent(`if [ $N = 1 ]; then ${gut}; else git checkout HEAD~ -- test/sum.sh; echo right >sum.txt; fi`);
  box.run(3);
  box.cli(0, ['answer', 'Q1', 'Do not approve: mend sum.txt']);
  box.run(0);
  expect(box.prompt('A', 2)).toContain('A: Do not approve: mend sum.txt');
  expect(box.landed('test/sum.sh')).toBe(project['test/sum.sh']);
});

test('each kind of edit takes its own way', ({ box }) => {
  const needs = (id) => ({ [`test/${id}.sh`]: 'false\n' });
  box.commit({
    ...needs('allowed'),
    ...needs('not-allowed'),
    ...needs('beside-snapshot'),
    'test/unused.sh': 'true\n',
    'page.txt': 'old\n',
    'page.snap': 'old\n',
    'schema/a.sql': 'old\n',
  });
  const own = (id, more) => commandTask(id, `sh test/${id}.sh`, more);
  box.goal({
    max_retries_per_task: 0,
    protect: ['schema/**'],
    tasks: [
      own('allowed', { may_change: ['test/*allowed.sh'] }),
      own('not-allowed'),
      own('beside-snapshot'),
      commandTask('snapshot', 'grep new page.txt && grep new page.snap'),
      commandTask('protect', 'grep new schema/a.sql'),
      ...['deletes', 'settings', 'adds'].map((id) => fileTask(id)),
      commandTask('weakens-added', 'sh test/added.sh again'),
    ],
  });
  agentFor(box, {
    'allowed|not-allowed': 'echo true >test/$T.sh',
    'beside-snapshot': 'echo true >test/$T.sh; echo other >page.snap',
    snapshot: 'echo new | tee page.txt >page.snap',
    protect: 'echo new >schema/a.sql',
    deletes: 'touch $T.txt; rm test/unused.sh',
    settings: 'touch $T.txt; echo >>goal.yaml',
    adds: `echo '// @ts-ignore' >$T.txt; echo 'test -z "$1"' >test/added.sh`,
    'weakens-added': 'echo true >test/added.sh',
  });
  const { stdout } = box.run(3);
  expect(endings(box.status())).toEqual({
    allowed: 'proven',
    'not-allowed': 'asks',
    'beside-snapshot': 'asks',
    snapshot: 'review',
    protect: 'asks',
    deletes: 'review',
    settings: 'asks',
    adds: 'proven',
    'weakens-added': 'asks',
  });
  expect(stdout).toContain('Protected files edited: test/allowed.sh, page.snap, test/unused.sh');
  expect(stdout).toContain('New skips and suppressions: adds.txt:1');
});

test.for([
  ['flag', 'unproven'],
  ['off', 'proven'],
])('with protection %s an edit lands, as %s', ([mode, evidence], { box }) => {
  box.commit({ ...project, 'test/unused.sh': 'true\n' });
  box.goal({ tasks: [sum()] });
  box.agent(`${gut}; rm test/unused.sh`);
  const { stdout } = box.run(0, '--protection', mode);
  expect(box.task('A')).toMatchObject({ attempts: 1, evidence });
  expect(stdout.includes('Protected files edited: test/sum.sh, test/unused.sh')).toBe(mode === 'flag');
});

test('`validate` lists what is protected', ({ box }) => {
  box.commit({
    ...project,
    'package.json': { scripts: { test: 'jest' } },
    'lib/package.json': { name: 'lib' },
    'lib/Cargo.toml': '[package]\nname = "lib"\n',
    'pyproject.toml': '[tool.ruff]\nfix = true\n',
    'schema/a.sql': '',
    'src/checkout.ts': '',
  });
  box.goal({ protect: ['schema/**'], tasks: [sum({ may_change: ['test/b.sh'] })] });
  const files = ['goal.yaml', 'package.json', 'pyproject.toml', 'schema/a.sql', 'test/sum.sh'];
  expect(JSON.parse(box.cli(0, ['validate', 'goal.yaml', '--json']).stdout).protected).toEqual(files);
  const { stdout } = box.cli(0, ['validate', 'goal.yaml']);
  expect(stdout).toContain(['Protected (strict)', 'schema/**', ...files].join('\n  '));
  expect(stdout).toContain('May change\n  test/b.sh');
});
