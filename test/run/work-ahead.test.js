import { describe, expect } from 'vitest';
import { awaitLanded, events, expectTidy, keepBoth, recorded, run } from '../support/runs.js';
import { fileTask, test } from '../support/sandbox.js';

const awaitNote = (name) => `until [ -e "$NOTES/${name}" ]; do [ -d "$NOTES" ] || exit 1; sleep 0.02; done`;
const lines = (box, name) => (box.note(name) ?? '').split('\n').slice(0, -1);
const chain = [fileTask('a'), fileTask('b', { depends_on: ['a'] })];

/** A gate that, for the task `a`, cannot end before the agent of `b` has begun. */
const heldForB = (command) => `if [ "$TILLGREEN_TASK" = a ]; then ${awaitNote('b')}; fi; ${command}`;

describe.concurrent('work ahead', () => {
  test('a dependant begins on a candidate whose gates still run, and lands after it', async ({ box }) => {
    box.goal({ gates: [heldForB('true')], tasks: chain });
    box.agent('[ $T = a ] || { cp a.txt seen; signal b; }; echo $T >$T.txt');
    await run(box, 0);
    expect([box.trailers(), box.calls(), box.landed('seen')]).toEqual([['a', 'b'], ['a', 'b'], 'a\n']);
    expectTidy(box);
  });

  test('if those gates fail, its work is kept, and restacked on the mended task', async ({ box }) => {
    box.goal({ gates: [heldForB('test ! -e broken')], tasks: chain });
    box.agent('case $T$N in a1) touch broken ;; a2) rm broken ;; b1) signal b ;; esac; touch $T.txt');
    await run(box, 0);
    expect([box.trailers(), box.calls()]).toEqual([
      ['a', 'b'],
      ['a', 'b', 'a'],
    ]);
    expect(box.git('ls-tree', '--name-only', 'tillgreen/g')).not.toContain('broken');
  });

  test('if the task is never mended, the dependant does not land, and keeps its work', async ({ box }) => {
    box.goal({ max_retries_per_task: 0, gates: [heldForB('test ! -e broken')], tasks: chain });
    box.agent('case $T in a) touch broken ;; b) signal b ;; esac; touch $T.txt');
    await run(box, 3);
    expect([box.states(), box.trailers()]).toEqual([{ a: 'blocked', b: 'pending' }, []]);
    expect(box.landed('b.txt', 'tillgreen-work/g/b')).toBe('');
  });

  test('a changelog needs no resolver when the entry beneath gives way to another', async ({ box }) => {
    box.commit({ 'CHANGELOG.md': '# Log\n' });
    const gate = `[ ! -e broken ] || { ${awaitNote('b')}; false; }`;
    const tasks = [fileTask('a'), fileTask('c'), fileTask('b')];
    box.goal({ jobs: 2, max_retries_per_task: 0, gates: [gate], tasks });
    box.agent(`case $T in a) touch broken ;; c) await b ;; b) test -e a.txt && signal b; ${awaitLanded('c.txt')} ;; esac
      touch $T.txt; echo "- $T" >>CHANGELOG.md`);
    await run(box, 3);
    expect([box.calls().length, box.landed('CHANGELOG.md')]).toEqual([3, '# Log\n- c\n- b\n']);
  });

  test('the last round is kept for the task whose gates still run', async ({ box }) => {
    const gate = `[ ! -e broken ] || { ${awaitNote('go')}; false; }`;
    box.goal({ gates: [gate], tasks: chain });
    box.agent('case $T$N in a1) touch broken ;; a2) rm broken ;; esac; touch $T.txt');
    const running = run(box, 3, '--max-rounds', '2');
    await recorded(box, 'conditions-passed', 'a');
    box.signal('go');
    await running;
    expect([box.calls(), box.trailers()]).toEqual([['a', 'a'], ['a']]);
  });

  test('work that undoes the task beneath it is seen, though that has yet to land', async ({ box }) => {
    const gate = `case "$TILLGREEN_TASK" in a) ${awaitNote('go')} ;; esac`;
    box.goal({ max_retries_per_task: 0, gates: [gate], tasks: [{ id: 'a' }, fileTask('b')] });
    box.agent('case $T in a) echo 1 >a.js ;; b) rm a.js; touch b.txt ;; esac');
    const running = run(box, 3);
    await recorded(box, 'checked', 'b');
    box.signal('go');
    await running;
    expect(box.status().questions[0].text).toContain('undoes the work of a');
  });

  test('work that silences a test of the task beneath it does not land, though it was checked first', async ({
    box,
  }) => {
    const testOf = (name) => `require('node:test')('${name}', () => require('node:assert').ok(require('../lib.js')));`;
    box.commit({ 'lib.js': 'module.exports = 1;\n', 'test/old.test.js': testOf('old') });
    const gate = `node --test && case "$TILLGREEN_TASK" in a) ${awaitNote('go')} ;; esac`;
    box.goal({ max_retries_per_task: 0, gates: [gate], tasks: chain });
    box.write({ [`${box.notes}/new.js`]: `require('../a.js');\n${testOf('fresh')}` });
    box.agent(`touch $T.txt
      case $T in a) touch a.js; cp "$NOTES/new.js" test/new.test.js ;; b) echo 'process.exit(0)' >a.js ;; esac`);
    const running = run(box, 3);
    await recorded(box, 'checked', 'b');
    box.signal('go');
    await running;
    expect(box.states()).toEqual({ a: 'done', b: 'blocked' });
  });

  test('the tests that ran on the candidate beneath are not run again to see which are gone', async ({ box }) => {
    const testOf = (name) => `require('node:test')('${name}', () => require('node:assert').ok('${name}'));\n`;
    box.commit({ 'test/old.test.js': testOf('kept') + testOf('gone') });
    box.write({ [`${box.notes}/shorter.js`]: testOf('kept') });
    const counts = `[ -n "$TILLGREEN_NARROWED" ] || echo >>"$NOTES/whole-$TILLGREEN_TASK"`;
    const gate = `${counts}; node --test && case "$TILLGREEN_TASK" in z) ${awaitNote('go')} ;; esac`;
    // A command that names the task is not shared between tasks.
    box.write({ [`${box.notes}/gate`]: gate });
    const tasks = [fileTask('z'), fileTask('a', { depends_on: ['z'] }), chain[1]];
    box.goal({ jobs: 3, check_jobs: 3, max_retries_per_task: 0, gates: ['sh "$NOTES/gate"'], tasks });
    box.agent('touch $T.txt; [ $T != b ] || { await checked; cp "$NOTES/shorter.js" test/old.test.js; }');
    const running = run(box, 3);
    await recorded(box, 'checked', 'a');
    box.signal('checked');
    await recorded(box, 'checked', 'b');
    box.signal('go');
    await running;
    expect([box.states(), lines(box, 'whole-b').length]).toEqual([{ z: 'done', a: 'done', b: 'review' }, 1]);
  });

  test('the first look is taken while the gates run on the tip, and no turn begins if they fail', async ({ box }) => {
    const tasks = [{ id: 'a', done_when: [{ command_passes: 'touch "$NOTES/looked"; false' }] }];
    box.goal({ gates: [`${awaitNote('looked')}; false`], tasks });
    box.agent('true');
    await run(box, 2);
    expect(box.calls()).toEqual([]);
  });
});

describe.concurrent('checking once', () => {
  const counted = (command) => `echo "$TILLGREEN_TASK" >>"$NOTES/gates"; ${command}`;

  test('an attempt that changes nothing does not run a failed gate again', async ({ box }) => {
    box.goal({ gates: [counted('test ! -e broken')], tasks: [fileTask('a')] });
    box.agent('touch a.txt broken');
    await run(box, 3);
    expect([box.calls().length, lines(box, 'gates').length]).toEqual([4, 4]);
    expect(box.prompt('a', 4)).toContain('test ! -e broken');
  });

  test("a check that is cut short leaves no result of a formatter's tree for the tree before it", async ({ box }) => {
    const format = 'if grep -qs ugly a.txt; then echo nice >a.txt; else touch "$NOTES/tidy-$TILLGREEN_TASK"; fi';
    const held = `[ ! -e "$NOTES/tidy-a" ] || { echo $$ >"$NOTES/held"; ${awaitNote('go')}; }`;
    box.goal({ batch_gates: 2, gates: [format, held], tasks: [fileTask('a')] });
    box.agent('echo ugly >a.txt');
    const running = run(box, 0);
    await box.signalled('held');
    box.cli(0, ['pause', '--now']);
    await recorded(box, 'step-cancelled');
    box.signal('go');
    box.cli(0, ['resume']);
    await running;
    expect(box.landed('a.txt')).toBe('nice\n');
  });

  test('a run does not repeat the gates of preflight, unless the tree or the environment has changed', async ({
    box,
  }) => {
    box.goal({ work_ahead: false, gates: ['echo >>"$NOTES/gates"'], tasks: [fileTask('a')] });
    box.agent('touch a.txt');
    const runsOf = (id, between, env) => {
      box.cli(0, ['preflight', 'goal.yaml', '--agent-command', 'puppet']);
      between();
      const before = lines(box, 'gates').length;
      box.cli(0, ['run', 'goal.yaml', '--agent-command', 'puppet', '--id', id], { env });
      return lines(box, 'gates').length - before;
    };
    expect(runsOf('g', () => {})).toBe(2);
    expect(runsOf('h', () => box.commit({ other: '' }))).toBe(3);
    expect(runsOf('i', () => {}, { DATABASE: 'other' })).toBe(3);
  });
});

describe.concurrent('batch_gates', () => {
  const ids = ['a', 'b', 'c', 'd'];

  /** The gate of `first` holds the queue until all the others wait. */
  async function behindFirst(box, code, { gate = 'true', work = 'true', task = fileTask }) {
    const gates = [
      `case "$TILLGREEN_TASK" in first) touch "$NOTES/held"; ${awaitNote('go')} ;; esac; echo $(ls *.txt) >>"$NOTES/gates"; ${gate}`,
    ];
    const tasks = [fileTask('first'), ...ids.map((id) => task(id))];
    box.goal({ jobs: 5, batch_gates: 4, max_retries_per_task: 0, gates, tasks });
    box.agent(`[ $T = first ] || await held; ${work}; touch $T.txt`);
    const running = run(box, code);
    for (const id of ids) await recorded(box, 'conditions-passed', id);
    box.signal('go');
    await running;
  }

  test('waiting commits share one run, and the branch moves only to the last of them', async ({ box }) => {
    await behindFirst(box, 0, {});
    const all = 'a.txt b.txt c.txt d.txt first.txt';
    expect([...new Set(lines(box, 'gates'))]).toEqual(['', 'first.txt', all]);
    expect(box.trailers()).toHaveLength(5);
    const moves = box.git('reflog', '--format=%H', 'tillgreen/g').split('\n');
    expect(moves).toEqual(['tillgreen/g', 'tillgreen/g~4', 'tillgreen/g~5'].map((ref) => box.git('rev-parse', ref)));
    expectTidy(box);
  });

  test('a group that fails is split until only the task at fault is left out', async ({ box }) => {
    await behindFirst(box, 3, { gate: 'test ! -e c.txt' });
    expect(box.states()).toEqual({ first: 'done', a: 'done', b: 'done', c: 'blocked', d: 'done' });
  });

  test('a member cannot silence the tests behind the back of its group', async ({ box }) => {
    box.commit({ 'lib.js': '', 'test/lib.test.js': "require('../lib.js'); require('node:test')('loads', () => {});" });
    await behindFirst(box, 3, { gate: 'node --test', work: "[ $T != b ] || echo 'process.exit(0)' >lib.js" });
    expect(box.states()).toEqual({ first: 'done', a: 'done', b: 'blocked', c: 'done', d: 'done' });
  });

  test('a member cannot silence a test that an earlier member adds', async ({ box }) => {
    box.commit({ 'test/old.test.js': "require('node:test')('old', () => {});" });
    box.write({ [`${box.notes}/new.js`]: "require('../b.js'); require('node:test')('fresh', () => {});" });
    const work = `case $T in
      b) touch b.js; cp "$NOTES/new.js" test/new.test.js ;;
      c) echo 'process.exit(0)' >b.js ;;
    esac`;
    const task = (id) => fileTask(id, id === 'c' ? { depends_on: ['b'] } : {});
    await behindFirst(box, 3, { gate: 'node --test', work, task });
    expect(box.states()).toEqual({ first: 'done', a: 'done', b: 'done', c: 'blocked', d: 'done' });
  });
});

describe.concurrent('a gate that builds what other checks need', () => {
  const build = 'mkdir -p dist; cp *.md *.txt dist 2>/dev/null; true';
  const built = (id) => ({ id, done_when: [{ command_passes: { run: `test -e dist/${id}.txt`, inputs: ['*.txt'] } }] });

  test("has run before a task's condition, though the two are checked in separate steps", async ({ box }) => {
    box.commit({ '.gitignore': 'dist\n' });
    box.goal({ batch_gates: 2, max_retries_per_task: 0, gates: [build], tasks: [built('a')] });
    box.agent('touch $T.txt');
    await run(box, 0);
    expect(box.trailers()).toEqual(['a']);
  });

  test("has run before an earlier task's condition, though the gates are shared", async ({ box }) => {
    box.commit({ '.gitignore': 'dist\n' });
    const tasks = [built('first'), fileTask('a'), fileTask('b'), fileTask('c')];
    const gate = `case "$TILLGREEN_TASK" in a) touch "$NOTES/held"; ${awaitNote('go')} ;; esac; ${build}`;
    box.goal({ jobs: 4, batch_gates: 2, max_retries_per_task: 0, gates: [gate], tasks });
    box.agent(`case $T in a) ${awaitLanded('first.txt')} ;; b | c) await held ;; esac; touch $T.txt`);
    const running = run(box, 0);
    for (const id of ['b', 'c']) await recorded(box, 'conditions-passed', id);
    box.signal('go');
    await running;
    expect(events(box, 'gates-checked').map(({ passed }) => passed)).toEqual([true]);
  });
});

test('nothing lands in a file ahead of the task that is resolving a conflict there', async ({ box }) => {
  box.commit({ shared: `top\n${'\n'.repeat(9)}end\n` });
  box.goal({ jobs: 3, tasks: ['a', 'b', 'c'].map((id) => fileTask(id)) });
  box.agent(`touch $T.txt
    case $T$ROLE in
      aworker) await b; sed -i.old s/top/a/ shared ;;
      bworker) signal b; ${awaitLanded('a.txt')}; sed -i.old s/top/b/ shared ;;
      cworker) await resolving; sed -i.old s/end/c/ shared ;;
      bresolver) signal resolving; await go; ${keepBoth('shared')} ;;
    esac; rm -f shared.old`);
  const running = run(box, 0);
  await recorded(box, 'conflicted', 'c');
  box.signal('go');
  await running;
  expect([box.trailers(), events(box, 'turn-started').length]).toEqual([['a', 'b', 'c'], 4]);
});
