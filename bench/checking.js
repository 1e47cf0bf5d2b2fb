// What checking costs a night: time beside the agents' own, and how often commands run.
import assert from 'node:assert/strict';
import { fileTask, Sandbox } from '../test/support/plain-sandbox.js';
import { span, taskIds, timed } from './support/measure.js';

const TURN_SECONDS = 1.5;
const BATCHED = { batch_gates: 8, check_jobs: 1 };

export default {
  'a chain of 14 tasks': (box) => night(box, { tasks: chain(14) }, 1.35),
  'a chain of 40 tasks': (box) => night(box, { tasks: chain(40) }, 1.1),
  '32 independent tasks, 4 workers': (box) => night(box, { jobs: 4, tasks: independent(32) }, 1.5),
  // The last gate follows the last turn however the rest goes, so ten turns a worker cannot come under 1.1.
  '40 independent tasks, 4 workers': (box) => night(box, { jobs: 4, tasks: independent(40) }),
  '160 independent tasks, 4 workers': (box) => night(box, { jobs: 4, tasks: independent(160) }, 1.1),

  '1 task in 10 fails a gate, 8 workers': (box) => gateRuns(box, 10, { jobs: 8 }, 1.6),
  '1 task in 4 fails a gate, 8 workers': (box) => gateRuns(box, 4, { jobs: 8 }, 2),
  '1 task in 10 fails a gate, 16 workers': (box) => gateRuns(box, 10, { jobs: 16 }, 1.6),
  '1 task in 4 fails a gate, 16 workers': (box) => gateRuns(box, 4, { jobs: 16 }, 2),
  'batch_gates, and no task fails': (box) => gateRuns(box, undefined, { jobs: 8, ...BATCHED }, 0.3),
  'batch_gates, and 1 task in 20 fails': (box) => gateRuns(box, 20, { jobs: 8, ...BATCHED }, 0.7),

  'four attempts that are all the same tree'(box) {
    box.goal({ gates: [tallied('test ! -f flaw')], tasks: independent(1) });
    box.agent('touch "$T.txt" flaw');
    box.run(3);
    assert.equal(box.calls().length, 4);
    return { value: tally(box), unit: 'gate runs', limit: 4 };
  },

  async repairs(box) {
    const small = new Sandbox();
    const forty = await repairCommands(small, 40).finally(() => small.remove());
    const more = await repairCommands(box, 120);
    return [
      { title: 'repairs of 1 task in 10, of 40', value: forty, unit: 'commands' },
      { title: 'repairs of 1 task in 10, of 120', value: more, unit: 'commands' },
      // Three times the failures, each with a slightly longer bisection.
      { title: 'commands for the repairs of 120', value: more / forty, unit: 'x', of: 'those of 40', limit: 4 },
    ];
  },
};

function independent(count) {
  return taskIds(count).map((id) => fileTask(id));
}

function chain(count) {
  return taskIds(count).map((id, at) => fileTask(id, at > 0 && { depends_on: [`T${at}`] }));
}

/** Not every run of a command has an event, so each counts itself. */
function tallied(command) {
  return `printf . >>"$NOTES/tally"; ${command}`;
}

function tally(box) {
  return box.note('tally').length;
}

/** These runs outlast the time that `box.run` allows. */
async function finish(box) {
  const { code, output } = await box.startRun().ended;
  assert.equal(code, 0, output.slice(-3000));
}

/** The agent and the gate take equally long. */
async function night(box, goal, limit) {
  box.goal({ ...goal, gates: [`sleep ${TURN_SECONDS}`] });
  box.agent(`sleep ${TURN_SECONDS}; touch "$T.txt"`);
  const own = Math.ceil(goal.tasks.length / (goal.jobs ?? 1)) * TURN_SECONDS;
  const seconds = await timed(() => finish(box));
  return {
    value: seconds / own,
    unit: 'x',
    of: "the agents' own time",
    limit,
    detail: `${span(seconds)} against ${own} s`,
  };
}

/** Of 40 tasks, each `every`th leaves a flaw at its first attempt, which only the gate sees. */
async function gateRuns(box, every, settings, limit) {
  const tasks = independent(40);
  const flawed = tasks.filter((_, at) => every !== undefined && (at + 1) % every === 0);
  for (const { id } of flawed) box.signal(`flawed-${id}`);
  box.goal({ ...settings, gates: [tallied('sleep 0.3; test -z "$(find . -name "*.flaw")"')], tasks });
  box.agent(
    'touch "$T.txt"; if [ "$N" = 1 ] && [ -e "$NOTES/flawed-$T" ]; then touch "$T.flaw"; else rm -f "$T.flaw"; fi',
  );
  await finish(box);
  const [runs, turns] = [tally(box), box.calls().length];
  return { value: runs / turns, unit: 'gate runs a turn', limit, detail: `${runs} for ${turns} turns` };
}

/** Every tenth task deletes the file of the fifth before it. No landing reruns that task's command, so the final check finds it. */
async function repairCommands(box, count) {
  const condition = (id) => ({ command_passes: tallied(`test -f ${id}.txt`) });
  box.goal({ tasks: taskIds(count).map((id) => ({ id, done_when: [condition(id)] })) });
  box.agent(`number=\${T#T}; victim=T$((number - 5)).txt
if [ "$ROLE" = repair ]; then touch "$victim"; exit; fi
touch "$T.txt"
[ $((number % 10)) != 0 ] || rm "$victim"`);
  await finish(box);
  assert.equal(box.calls().length, count + count / 10);
  return tally(box);
}
