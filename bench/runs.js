// What a headless run adds to the time of its agents and checks.
import assert from 'node:assert/strict';
import { fileTask } from '../test/support/plain-sandbox.js';
import { ratio, span, taskIds, timed } from './support/measure.js';

export default {
  '20 instant tasks, 4 workers, small repository': async (box) => ({ ...(await overhead(box, 0, 5)), limit: 2 }),

  '20 instant tasks, 4 workers, 5,000 files': async (box) => ({ ...(await overhead(box, 5000, 3)), limit: 0.4 }),

  async '12 uneven tasks, 4 workers'(box) {
    // 36 seconds in all, which can be dealt out as 9 to each worker.
    const seconds = [2, 6, 1, 3, 5, 1, 4, 2, 6, 1, 3, 2];
    box.goal({ jobs: 4, tasks: seconds.map((length, at) => fileTask(`T${at}_${length}`, { estimate: length })) });
    box.agent('sleep "${T#*_}"; touch "$T.txt"');
    return { ...(await against(box, 9)), limit: 1.12, of: 'the best possible schedule' };
  },

  async '16 landings behind a 2 s gate, 8 workers'(box) {
    box.goal({ jobs: 8, gates: ['sleep 2'], tasks: taskIds(16).map((id) => fileTask(id)) });
    box.agent('touch "$T.txt"');
    return { ...(await against(box, 16 * 2)), limit: 0.32, of: 'a serial queue' };
  },
};

async function against(box, ideal) {
  const seconds = await timed(() => box.run(0));
  return { value: seconds / ideal, unit: 'x', detail: `${span(seconds)} against ${ideal} s` };
}

/** The baseline gives each task a worktree, the same agent, a commit and a merge. It checks nothing. */
async function overhead(box, files, pairs) {
  const tasks = taskIds(20);
  for (let at = 0; at < files; at++)
    box.write({ [`src/part${at % 100}/file${at}.js`]: `export const value = ${at};\n`.repeat(40) });
  box.goal({ jobs: 4, gates: ['true'], tasks: tasks.map((id) => fileTask(id)) });
  box.agent('echo "$T" >"$T.txt"');
  box.git('branch', 'start');
  box.program(
    'plain-loop',
    `set -e
for task in ${tasks.join(' ')}; do
  git worktree add --quiet -b "$1-$task" ../plain
  (cd ../plain; TILLGREEN_TASK=$task puppet; git add --all; git commit --quiet --message "$task")
  git merge --quiet "$1-$task"
  git worktree remove ../plain
done
git reset --quiet --hard start`,
  );
  const ours = (pair) => box.run(0, '--id', `g${pair}`);
  const plain = (pair) => assert.equal(box.exec(['plain-loop', `plain${pair}`]).code, 0);
  return { ...(await ratio(ours, plain, pairs)), of: 'a plain git worktree loop' };
}
