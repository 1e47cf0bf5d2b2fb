import path from 'node:path';
import { describe, expect } from 'vitest';
import { awaitLanded, branches, events, expectTidy, keepBoth, recorded, run } from '../support/runs.js';
import { fileTask, test } from '../support/sandbox.js';

const killedRun = path.join(import.meta.dirname, 'killed-run.js');

/** Shell lines for a gate that waits for a file in the notes. */
const awaitNote = (name) => `until [ -e "$NOTES/${name}" ]; do [ -d "$NOTES" ] || exit 1; sleep 0.02; done`;

/** `a` and `b` each run `work`, and `a` lands first. */
function race(box, { work, resolve = 'true', ...settings }) {
  box.goal({ jobs: 2, agent: { command: 'puppet' }, tasks: [fileTask('a'), fileTask('b')], ...settings });
  box.agent(`
    if [ $ROLE = resolver ]; then ${resolve}; exit; fi
    ${work}; touch $T.txt
    case $T in a) await b ;; b) signal b; ${awaitLanded('a.txt')} ;; esac`);
}

describe.concurrent('the landing queue', () => {
  test('checks stacked candidates side by side, once each, and lands them in order', async ({ box }) => {
    // The check of a cannot end before that of b, on top of it, has.
    const gate = `echo $(ls *.txt) >>"$NOTES/gates"; case $TILLGREEN_TASK in a) touch "$NOTES/a"; ${awaitNote('b')} ;; b) touch "$NOTES/b" ;; esac`;
    box.goal({ jobs: 2, gates: [gate], tasks: [fileTask('a'), fileTask('b')] });
    box.agent('[ $T = a ] || await a; touch $T.txt');
    await run(box, 0);
    expect(box.trailers()).toEqual(['a', 'b']);
    expect(box.note('gates').split('\n')).toEqual(['', 'a.txt', 'a.txt b.txt', 'a.txt b.txt', '']);
  });

  test('a candidate behind one that fails is stacked again, at no cost in attempts', async ({ box }) => {
    const gate = `case $TILLGREEN_TASK in a) touch "$NOTES/a"; ${awaitNote('go')} ;; esac; test ! -e a.txt`;
    box.goal({ jobs: 2, max_retries_per_task: 0, gates: [gate], tasks: [fileTask('a'), fileTask('b')] });
    box.agent('[ $T = a ] || await a; touch $T.txt');
    const running = run(box, 3);
    await recorded(box, 'check-deferred', 'b');
    box.signal('go');
    await running;
    expect(box.task('b')).toMatchObject({ state: 'done', attempts: 1 });
    expect(box.trailers()).toEqual(['b']);
    expect(box.landed('a.txt', 'tillgreen-work/g/a')).toBe('');
  });

  test('two tasks that pass alone and break together never both land', async ({ box }) => {
    race(box, { work: 'true', max_retries_per_task: 0, gates: ['! ls a.txt b.txt'] });
    await run(box, 3);
    expect(box.states()).toEqual({ a: 'done', b: 'blocked' });
  });

  test('check_jobs caps the checks that run at once', async ({ box }) => {
    const alone = 'mkdir "$NOTES/busy" || touch "$NOTES/overlap"; sleep 0.1; rm -rf "$NOTES/busy"';
    box.goal({ jobs: 3, check_jobs: 1, gates: [alone], tasks: [...'abc'].map((id) => fileTask(id)) });
    box.agent('touch $T.txt; signal $T; await a; await b; await c');
    await run(box, 0);
    expect(box.note('overlap')).toBeUndefined();
  });
});

describe.concurrent('conflicts', () => {
  test("go to a resolver in the task's own worktree, who is told of both sides", async ({ box }) => {
    race(box, {
      work: 'echo $T >README.md; pwd >"$NOTES/worker-$T"',
      resolve: `pwd >"$NOTES/resolver"; cp README.md "$NOTES/seen"; ${keepBoth('README.md')}`,
      max_retries_per_task: 0,
      tasks: [fileTask('a', { description: 'Name the apples.' }), fileTask('b', { description: 'Name the beans.' })],
    });
    await run(box, 0);
    expect(box.note('resolver')).toBe(box.note('worker-b'));
    expect(box.note('seen')).toMatch(/^<{7} .*\na\n={7}\nb\n>{7} /);
    expect(box.prompt('b', 2)).toMatch(/README\.md.*Name the apples\..*Name the beans\./s);
    expect(box.landed('README.md')).toBe('a\nb\n');
    expect(box.git('rev-list', '--merges', 'tillgreen/g')).toBe('');
    expectTidy(box);
  });

  test('markers never land: the task is blocked, its own change is kept, and its dependants wait', async ({ box }) => {
    const tasks = [fileTask('a'), fileTask('b'), fileTask('c', { depends_on: ['b'] })];
    race(box, { work: 'echo $T >README.md', max_retries_per_task: 0, tasks });
    await run(box, 3);
    expect(box.states()).toEqual({ a: 'done', b: 'blocked', c: 'pending' });
    expect(box.landed('README.md')).toBe('a\n');
    expect(box.landed('README.md', 'tillgreen-work/g/b^2')).toBe('b\n');
  });

  test('markers are still known for what they are once the journal is lost', async ({ box }) => {
    race(box, { work: 'grep -q = README.md || echo $T >README.md', max_retries_per_task: 0 });
    await box.start(['node', killedRun, 'turn-started:3']).ended;
    box.git('clean', '-fdxq');
    await run(box, 3);
    expect(box.task('b').reason).toContain('conflict markers');
    expect(box.landed('README.md')).toBe('a\n');
  });

  test('a second conflict does not excuse the markers of the first', async ({ box }) => {
    box.commit({ 'other.md': '' });
    box.goal({ jobs: 3, max_retries_per_task: 1, tasks: [fileTask('a'), fileTask('b'), fileTask('c')] });
    box.agent(`
      touch $T.txt
      case $T$N in
        a1) echo a >README.md; await b; await c ;;
        b1) echo b >README.md; echo b >other.md; signal b; ${awaitLanded('a.txt')} ;;
        c1) echo c >other.md; signal c; await resolving ;;
        b2) signal resolving; ${awaitLanded('c.txt')} ;;
        b*) ${keepBoth('other.md')} ;;
      esac`);
    await run(box, 3);
    expect(box.prompt('b', 3)).toContain('`other.md`, `README.md`');
    expect(box.landed('README.md')).toBe('a\n');
  });

  test('a batch waits whole while another resolver has its file', async ({ box }) => {
    const tasks = [fileTask('x'), fileTask('y'), fileTask('a', { batch: 'ab' }), fileTask('b', { batch: 'ab' })];
    box.goal({ jobs: 3, tasks });
    box.agent(`
      if [ $ROLE = resolver ]; then signal resolving; await go; ${keepBoth('README.md')}; exit; fi
      echo $T >README.md; signal $T
      case $T in
        x) touch x.txt; await y; await a,b ;;
        y) touch y.txt; ${awaitLanded('x.txt')} ;;
        *) touch a.txt b.txt; await resolving ;;
      esac`);
    const running = run(box, 0);
    await recorded(box, 'task-released', 'a');
    box.signal('go');
    await running;
    expect(box.calls().slice(3)).toEqual(['y', 'a,b']);
  });

  const addDependency = `
    node -e 'const m = require("./package.json"); m.dependencies[process.argv[1]] = "1"; fs.writeFileSync("package.json", JSON.stringify(m, null, 2))' $T
    echo $T >yarn.lock`;

  test('in package.json and a lockfile are settled by the package manager, with no agent', async ({ box }) => {
    box.write({ 'package.json': { dependencies: {} }, 'yarn.lock': '' });
    box.program(
      'yarn',
      `touch installed; node -p 'Object.keys(require("./package.json").dependencies).join()' >yarn.lock`,
    );
    race(box, { work: addDependency, setup: false });
    await run(box, 0);
    expect(box.calls().sort()).toEqual(['a', 'b']);
    expect(box.landed('yarn.lock')).toBe('a,b\n');
    expect(box.landed('installed')).toBeUndefined();
  });

  test('in a lockfile that cannot be regenerated go to a resolver', async ({ box }) => {
    box.write({ 'package.json': { dependencies: {} }, 'yarn.lock': '' });
    race(box, { work: addDependency, resolve: 'echo by hand >yarn.lock', setup: false });
    await run(box, 0);
    expect(events(box, 'turn-started').at(-1).role).toBe('resolver');
    expect(box.landed('yarn.lock')).toBe('by hand\n');
    expect(branches(box)).toEqual(['main', 'tillgreen/g']);
  });
});
