import { describe, expect } from 'vitest';
import { events, expectTidy, run } from '../support/runs.js';
import { fileTask, test } from '../support/sandbox.js';

/** The most tasks that held a worker at one time. */
function widest(box) {
  let [now, most] = [0, 0];
  for (const { type } of events(box)) {
    if (type === 'task-picked') most = Math.max(most, ++now);
    if (['landed', 'task-released', 'task-blocked'].includes(type)) now--;
  }
  return most;
}

const picks = (box) => events(box, 'task-picked').map(({ tasks }) => tasks.join());

describe.concurrent('workers', () => {
  test('a free worker is refilled at once, in the same worktree, and a dependant sees both results', async ({
    box,
  }) => {
    box.goal({
      jobs: 2,
      tasks: [fileTask('slow'), fileTask('a'), fileTask('b'), fileTask('all', { depends_on: ['slow', 'a', 'b'] })],
    });
    box.agent(`
      pwd >"$NOTES/$T.folder"
      case $T in slow) await b ;; b) signal b ;; all) cat slow.txt a.txt b.txt || exit ;; esac
      touch $T.txt`);
    expect((await run(box, 0)).output).toContain('tillgreen/g');
    expect(widest(box)).toBe(2);
    expect(box.note('b.folder')).toBe(box.note('a.folder'));
    expect(box.trailers().sort()).toEqual(['a', 'all', 'b', 'slow']);
    expectTidy(box);
  });

  test('the longest remaining path goes first, by estimate, and ties go in file order', async ({ box }) => {
    const task = (id, estimate, more) => fileTask(id, { estimate, ...more });
    box.goal({
      jobs: 1,
      tasks: [task('x', '5m'), task('y', '5m'), task('head', '1m'), task('tail', '9m', { depends_on: ['head'] })],
    });
    box.agent('touch $T.txt');
    await run(box, 0);
    expect(box.calls()).toEqual(['head', 'tail', 'x', 'y']);
  });

  test('without jobs, only the tasks of one parallel_group run together', async ({ box }) => {
    const grouped = (id) => fileTask(id, { parallel_group: 'pair' });
    box.goal({ tasks: [fileTask('first'), grouped('a'), fileTask('last'), grouped('b')] });
    box.agent('signal $T; case $T in a) await b ;; b) await a ;; esac; touch $T.txt');
    await run(box, 0);
    expect(picks(box)).toEqual(['first', 'a', 'b', 'last']);
    expect(widest(box)).toBe(2);
  });

  test('`after` waits for a task to be done, blocked or unable to start', async ({ box }) => {
    box.goal({
      jobs: 3,
      max_retries_per_task: 0,
      tasks: [fileTask('late', { after: ['needy'] }), fileTask('needy', { depends_on: ['stuck'] }), fileTask('stuck')],
    });
    box.agent('[ $T = stuck ] || touch $T.txt');
    await run(box, 3);
    expect(box.states()).toEqual({ late: 'done', needy: 'pending', stuck: 'blocked' });
    expect(widest(box)).toBe(1);
  });

  test('a batch shares its turns and its commit', async ({ box }) => {
    box.goal({ jobs: 2, tasks: [fileTask('a', { batch: 'x' }), fileTask('b', { batch: 'x' })] });
    box.agent('if [ $N = 1 ]; then touch a.txt; else touch b.txt; fi');
    await run(box, 0);
    expect(box.calls()).toEqual(['a,b', 'a,b']);
    expect(box.trailers()).toEqual(['a', 'b']);
    expect(box.git('rev-list', '--count', 'main..tillgreen/g')).toBe('1');
  });

  test('eight workers start at once from a tracking branch, each with a worktree and a port', async ({ box }) => {
    const ids = [...'abcdefgh'];
    box.goal({ jobs: 8, tasks: ids.map((id) => fileTask(id)) });
    box.git('remote', 'add', 'origin', box.repo);
    box.git('fetch', '--quiet');
    box.git('branch', '--set-upstream-to=origin/main');
    const config = box.read('.git/config');
    box.agent(`echo $PORT >$T.txt; pwd >>$T.txt; signal $T; for other in ${ids.join(' ')}; do await $other; done`);
    await run(box, 0);
    expect(new Set(ids.flatMap((id) => box.landed(`${id}.txt`).trim().split('\n'))).size).toBe(16);
    expect(box.read('.git/config')).toBe(config);
    expectTidy(box);
  });
});
