// `watch` with an agent carries on with the very run that was killed, so its limits still bind.

import { expect } from 'vitest';
import { fileTask, test } from '../support/sandbox.js';

const RESULT = '{"type":"result","is_error":false,"result":"ok","total_cost_usd":0.4}';

/** Each turn costs $0.40. The run is killed in the first turn on the second task. */
async function killedRun(box, ...flags) {
  box.goal({ agent: 'claude', tasks: ['A', 'B', 'C', 'D', 'E'].map((id) => fileTask(id)) });
  box.agent(`[ $T != B ] || [ -e "$NOTES/held" ] || { signal held; await never; }\ntouch $T.txt; echo '${RESULT}'`);
  box.program('claude', 'exec puppet <"$TILLGREEN_PROMPT_FILE"');
  const run = box.start(['tillgreen', 'run', 'goal.yaml', ...flags]);
  await box.signalled('held');
  run.child.kill('SIGKILL');
  await run.ended;
}

const events = (box, type) =>
  box
    .read('.tillgreen/goals/g/journal.jsonl')
    .split('\n')
    .flatMap((line) => (line.includes(`"type":"${type}"`) ? [JSON.parse(line)] : []));

test('only the rounds that were left are used, under the same deadline and protection', async ({ box }) => {
  await killedRun(box, '--max-rounds', '3', '--until', '1h', '--protection', 'flag');
  box.cli(3, ['watch', '--agent', 'claude']);
  expect(box.status()).toMatchObject({ reason: 'rounds', rounds: { used: 3, limit: 3 } });
  expect(box.states()).toMatchObject({ C: 'done', D: 'pending' });
  const [first, second] = events(box, 'run-started');
  expect(second.limits.deadline).toBe(first.limits.deadline);
  expect(events(box, 'goal-loaded').at(-1).goal.protection).toBe('flag');

  box.cli(0, ['run', 'g']);
  expect(box.status().rounds.used).toBe(2);
});

test('only the budget that was left is spent, with the lost turn taken for a usual one', async ({ box }) => {
  await killedRun(box, '--budget', '1.3');
  expect(box.cli(2, ['watch', '--agent-command', 'puppet']).stderr).toContain('--budget cannot be kept');
  box.cli(3, ['watch', '--agent', 'claude']);
  expect(box.status()).toMatchObject({ reason: 'budget', cost_usd: 0.8 });
});

test('an update that was killed is carried on as an update, and begins no new task', async ({ box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('B')] });
  box.agent(`[ $ROLE != resolver ] || [ -e "$NOTES/held" ] || { signal held; await never; }
echo $ROLE >README.md; touch $T.txt`);
  box.run(3, '--max-rounds', '1');
  box.commit({ 'README.md': 'mine\n' });
  const update = box.start(['tillgreen', 'update']);
  await box.signalled('held');
  update.child.kill('SIGKILL');
  await update.ended;
  box.cli(3, ['watch', '--agent-command', 'puppet']);
  expect([box.states(), box.calls().includes('B')]).toEqual([{ A: 'done', B: 'pending' }, false]);
});
