import { describe, expect } from 'vitest';
import { madeUp } from '../secrets/made-up.js';
import { fileTask, isAlive, packageRoot, test, until } from '../support/sandbox.js';

const states = (box) => Object.fromEntries(box.status().tasks.map(({ id, state }) => [id, state]));
const editGoal = (box, change) => {
  const goal = JSON.parse(box.read('goal.yaml'));
  change(goal);
  box.write({ 'goal.yaml': goal });
};

/** Starts a run whose task A is at work until `finish`, which gives the run's exit code. */
async function atWork(box, goal, script = 'touch $T.txt') {
  box.goal({ max_retries_per_task: 0, ...goal });
  box.agent(`[ $T != A ] || { touch begun.txt; signal working; await go; }\n${script}`);
  const run = box.startRun();
  const pid = await box.signalled('working');
  const finish = async () => {
    box.signal('go');
    const { code, output } = await run.ended;
    return code === 0 ? 0 : output;
  };
  return { ...run, pid, finish };
}

/** Starts a run in which B has begun on A, whose gate runs until the test signals `pass`. */
async function workingAhead(box, script = 'touch $T.txt') {
  const gate = `[ ! -e A.txt ] || until [ -e "$NOTES/pass" ] || [ ! -d "$NOTES" ]; do sleep 0.05; done`;
  box.goal({ max_retries_per_task: 0, gates: [gate], tasks: [fileTask('A'), fileTask('B', { depends_on: ['A'] })] });
  box.agent(`[ $T != B ] || { signal ahead; await pass; }\n${script}`);
  const run = box.startRun();
  await box.signalled('ahead');
  return run;
}

describe('add', () => {
  test("a task added to another tool's plan outlasts the run, and no file is written", ({ box }) => {
    box.commit({ 'PLAN.md': '- [ ] Write the first\n' });
    box.agent('touch $T.txt');
    const run = ['run', 'PLAN.md', '--agent-command', 'puppet', '--gate', 'true'];
    box.cli(0, run);
    expect(box.cli(0, ['add', 'One more', '--check', 'test -e added-1.txt']).stdout).toContain('Added added-1');
    expect(box.status().state).toBe('blocked');
    box.cli(0, run);
    box.cli(0, run);
    expect(box.calls().slice(1)).toEqual(['added-1']);
    expect([box.status().state, box.git('status', '--porcelain')]).toEqual(['done', '']);
    box.cli(0, ['accept']);
    expect(box.exists('added-1.txt')).toBe(true);
  });

  test('bad input changes nothing, and no secret is kept', ({ box }) => {
    box.goal({ tasks: [fileTask('A')] });
    box.agent('touch $T.txt');
    box.run(0);
    const refused = (...args) => box.cli(2, args).stderr;
    expect(refused('add', 'More')).toContain('--check');
    expect(refused('add', ' ', '--check', 'true')).toContain('title');
    expect(refused('add', 'More', '--check', 'true', '--id', 'a')).toContain('has a task A already');
    expect(refused('add', 'More', '--check', 'true', '--depends-on', 'Z')).toContain('no task Z');
    for (const args of [
      ['skip', 'A'],
      ['retry', 'A'],
    ])
      expect(refused(...args)).toContain('done already');
    expect(box.status()).toMatchObject({ state: 'done', tasks: [{ id: 'A' }] });

    const env = { SHOP_API_TOKEN: madeUp(32) };
    box.cli(0, ['add', `Use ${env.SHOP_API_TOKEN}`, '--check', 'true', '--id', 'B'], { env });
    box.cli(0, ['tell', 'B', `Yes, ${env.SHOP_API_TOKEN}`], { env });
    expect(box.exec(['grep', '-rl', env.SHOP_API_TOKEN, '.tillgreen']).stdout).toBe('');
  });
});

describe('tell', () => {
  const obey = 'grep -o "use teal" "$TILLGREEN_PROMPT_FILE" >$T.txt; true';

  test('a task whose gates run gets another turn, and the work on top of it is not done twice', async ({ box }) => {
    const { ended } = await workingAhead(box, obey);
    box.cli(0, ['tell', 'A', 'use teal']);
    box.signal('pass');
    expect((await ended).code).toBe(0);
    expect([box.landed('A.txt').trim(), box.calls(), box.trailers()]).toEqual([
      'use teal',
      ['A', 'B', 'A'],
      ['A', 'B'],
    ]);
  });

  test('it outlasts a kill, and gives a blocked task one more attempt', async ({ box }) => {
    const { child, ended } = await atWork(
      box,
      { tasks: [fileTask('B'), fileTask('A')] },
      `grep -q teal "$TILLGREEN_PROMPT_FILE" && touch $T.txt; true`,
    );
    child.kill('SIGKILL');
    await ended;
    box.cli(0, ['tell', 'A', 'use teal']);
    expect(box.cli(0, ['tell', 'B', '- use teal']).stdout).toContain('one more attempt');
    box.signal('go');
    box.run(0);
  });
});

describe('skip', () => {
  test('it stops the turn, lasts through other runs, and `retry` brings the work back', async ({ box }) => {
    const { pid, ended } = await atWork(box, { tasks: [fileTask('A'), fileTask('B', { depends_on: ['A'] })] });
    expect(box.cli(0, ['skip', 'A']).stdout).toContain('goes on without it: B');
    expect([(await ended).code, isAlive(pid), box.landed('begun.txt')]).toEqual([0, false, undefined]);
    expect(box.prompt('B')).toContain('The user has skipped A');
    expect(box.git('ls-tree', '--name-only', 'tillgreen-work/g/A')).toContain('begun.txt');
    editGoal(box, (goal) => Object.assign(goal, { title: 'Edited' }));
    box.run(0);
    expect(states(box)).toEqual({ A: 'skipped', B: 'done' });
    box.cli(0, ['retry', 'A']);
    box.signal('go');
    box.run(0);
    expect(box.trailers()).toEqual(['B', 'A']);
  });

  test('nothing of it lands through the work that was begun on it', async ({ box }) => {
    const { ended } = await workingAhead(box);
    box.cli(0, ['skip', 'A']);
    box.signal('pass');
    expect((await ended).code).toBe(0);
    expect([box.trailers(), box.landed('A.txt'), box.calls()]).toEqual([['B'], undefined, ['A', 'B']]);
  });

  test('it says so if a commit of the task has landed, and that can be taken out', ({ box }) => {
    const broken = { id: 'A', done_when: [{ command_passes: 'test -e A.txt && test ! -e B.txt' }] };
    box.goal({ max_retries_per_task: 0, tasks: [broken, fileTask('B')] });
    box.agent('[ $ROLE = repair ] || touch $T.txt');
    box.run(3);
    expect(box.cli(0, ['skip', 'A']).stdout).toContain('`tillgreen reject A` takes it out');
    box.cli(0, ['reject', 'A']);
    box.run(0);
    expect([box.trailers(), states(box)]).toEqual([['B'], { A: 'skipped', B: 'done' }]);
  });

  test('it withdraws a question', ({ box }) => {
    box.goal({ tasks: [fileTask('A'), fileTask('B')] });
    box.agent('[ $T = A ] && tillgreen ask Which; touch B.txt');
    box.run(3);
    box.cli(0, ['skip', 'A']);
    expect(box.status().questions).toEqual([]);
    box.run(0);
  });
});

test('the advice for a blocked task names `retry`', ({ box }) => {
  box.goal({ max_retries_per_task: 0, tasks: [fileTask('A')] });
  box.agent('[ $N = 1 ] || touch $T.txt');
  expect(box.run(3).stdout).toMatch(/tillgreen retry A .*\n *tillgreen run g/);
  box.cli(0, ['retry', 'A']);
  box.run(0);
});

describe('reload', () => {
  test('the run asks for it, and the mended check judges the turn that is under way', async ({ box }) => {
    const { seen, finish } = await atWork(box, { tasks: [{ id: 'A', done_when: [{ file_exists: 'typo.txt' }] }] });
    editGoal(box, (goal) => Object.assign(goal, { setup: 'true', tasks: [fileTask('A', { title: 'Do A' })] }));
    await until(() => seen.stderr.includes('tillgreen reload'));
    expect(box.cli(0, ['reload']).stdout).toMatch(
      /changed A.*No longer required: A: file_exists: typo.txt\nNow required: A: file_exists: A.txt.*cannot change setup/s,
    );
    expect(box.status().warnings.join()).not.toContain('tillgreen reload');
    expect(await finish()).toBe(0);
    // The only check that failed before the work is gone.
    expect([box.calls(), box.status().tasks[0].evidence]).toEqual([['A'], 'checked']);
  });

  test('a new gate costs no retry', async ({ box }) => {
    const script = 'touch $T.txt; grep -q "The last attempt failed" "$TILLGREEN_PROMPT_FILE" && touch mended; true';
    const { finish } = await atWork(box, { tasks: [fileTask('A'), fileTask('B')] }, script);
    editGoal(box, (goal) => {
      goal.gates = ['[ ! -e A.txt ] || [ -e mended ]'];
      goal.tasks[1].description = 'In teal';
    });
    box.cli(0, ['reload']);
    expect(await finish()).toBe(0);
    expect([box.calls().toSorted(), box.prompt('B').includes('In teal')]).toEqual([['A', 'A', 'B'], true]);
  });

  test.for([
    ['skipped', (goal) => Object.assign(goal.tasks[0], { status: 'skipped' })],
    ['gone', (goal) => goal.tasks.shift()],
  ])('a task at work that is %s does not land', async ([, change], { box }) => {
    const { ended } = await atWork(box, { tasks: [fileTask('A'), fileTask('B')] });
    editGoal(box, change);
    box.cli(0, ['reload']);
    expect([(await ended).code, box.trailers(), box.status().warnings.join().includes('reload')]).toEqual([
      0,
      ['B'],
      false,
    ]);
  });

  test('it keeps the flags, and refuses what a run would', async ({ box }) => {
    const { finish } = await atWork(box, { tasks: [fileTask('A')] });
    expect(box.cli(0, ['reload']).stdout).toContain('nothing new');
    editGoal(box, (goal) => goal.tasks.push({ id: 'B', title: 'Unchecked' }));
    expect(box.cli(2, ['reload']).stderr).toContain('Nothing could decide');
    expect(await finish()).toBe(0);
    expect(states(box)).toEqual({ A: 'done' });
  });
});

test('no agent or check can steer, even with our variables dropped', ({ box }) => {
  box.goal({ max_retries_per_task: 0, sandbox: 'off', tasks: [fileTask('A'), fileTask('B')] });
  box.agent(`touch $T.txt; cd '${box.repo}'; [ $T = A ] || exit 0
for words in 'add More --check true' reload 'tell B hello' 'retry B' 'skip B'; do
  env -u TILLGREEN_ROLE tillgreen $words 2>>"$NOTES/refusals"
done; true`);
  box.run(0);
  expect(box.note('refusals').match(/is for the person/g)).toHaveLength(5);
});

test('a check that `accept` runs cannot pass a gate either', ({ box }) => {
  box.write({ [`${box.notes}/checkout`]: box.repo });
  const gate = `[ ! -e mine ] || { cd "$(cat "$NOTES/checkout")"; env -u TILLGREEN_ROLE tillgreen answer Q1 approve 2>"$NOTES/said"; }; true`;
  box.goal({ sandbox: 'off', gates: [gate], human_gates: ['B'], tasks: [fileTask('A'), fileTask('B')] });
  box.agent('touch $T.txt');
  box.run(3);
  box.commit({ mine: '' });
  box.cli(0, ['accept']);
  expect(box.note('said')).toContain('is for the person');
  expect(box.status().questions).toHaveLength(1);
});

test('the library steers its own run, and its agent hears a message in mid-turn', ({ box }) => {
  box.goal({ max_retries_per_task: 0, tasks: [fileTask('A'), fileTask('B')] });
  const script = `import fs from 'node:fs';
import { addTask, loadGoal, reloadGoal, runGoal, skipTask, tellTask } from '${packageRoot}/dist/index.js';
const goal = await loadGoal('goal.yaml');
async function run({ tasks: [task], cwd, onMessage }) {
  const heard = new Promise((resolve) => onMessage(async (text) => resolve(text)));
  if (task === 'A') {
    await addTask(goal, { title: 'More', id: 'C', checks: ['test -e C.txt'] });
    await skipTask(goal, 'B');
    console.log(await reloadGoal(goal));
  }
  await tellTask(goal, task, 'use teal');
  fs.writeFileSync(cwd + '/' + task + '.txt', await heard);
}
await runGoal(goal, { agent: { name: 'mine', run } });`;
  const { output } = box.exec(['node', '--input-type=module', '-e', script]);
  expect(output).toBe('goal.yaml has nothing new.\n');
  expect([states(box), box.status().rounds.used]).toEqual([{ A: 'done', B: 'skipped', C: 'done' }, 2]);
  expect(box.landed('C.txt')).toContain('use teal');
});

test('resume --force --task gives the whole batch its retries back', ({ box }) => {
  box.goal({ max_retries_per_task: 0, tasks: ['A', 'B'].map((id) => fileTask(id, { batch: 'both' })) });
  box.agent('touch other');
  box.run(3);
  box.cli(0, ['resume', '--force', '--task', 'B']);
  expect(box.states()).toEqual({ A: 'pending', B: 'pending' });
});

test('reload names every check that has been loosened', ({ box }) => {
  box.goal({ gates: ['true'], proof: 'required', max_retries_per_task: 0, tasks: [fileTask('A', { review: true })] });
  box.agent('touch other');
  box.run(3);
  box.goal({
    gates: [{ run: 'true', inputs: ['docs/**'] }],
    commit_hooks: false,
    tasks: [{ id: 'A', done_when: [{ file_exists: 'A.txt', once: true }] }],
  });
  expect(box.cli(0, ['reload']).stdout).toContain(
    'No longer required: gate true, the commit hooks, proof required, A: file_exists: A.txt, A: a reviewer\n',
  );
});
