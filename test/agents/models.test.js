// A task's own model, and a reviewer of the goal's choosing.
import { expect } from 'vitest';
import { agentsOfTask } from '../../src/goals/task-agents.ts';
import { fileTask, test } from '../support/sandbox.js';

const [claude, codex] = ['claude', 'codex'].map((name) => [{ kind: 'named', name }]);
const byCodex = { review: { agent: codex, model: 'r' } };

test.for([
  [{ model: 'm' }, {}, {}, { model: 'm' }],
  [{ model: 'm' }, { agent: claude }, { model: 'flag' }, {}],
  [{ model: 'm', agent: codex }, { agent: claude }, { model: 'flag' }, { model: 'm', agents: codex }],
  [{ model: 'm' }, { agent: claude }, { agents: claude }, { model: 'm' }],
  [{ model: 'm', review: { model: 'r' } }, { agent: claude }, { agents: codex }, { review: true }],
  [{}, byCodex, { agents: claude }, { review: true, reviewer: { agents: codex, model: 'r' } }],
  [{ review: true }, byCodex, {}, { review: true, reviewer: { agents: codex, model: 'r' } }],
  [{ review: { model: 'own' } }, byCodex, {}, { review: true, reviewer: { agents: codex, model: 'own' } }],
  [{ review: { agent: claude } }, byCodex, {}, { review: true, reviewer: { agents: claude } }],
  [{ review: false }, byCodex, {}, { review: false }],
])('the task %j, in the goal %j and with the flags %j', ([task, settings, flags, expected]) => {
  expect(agentsOfTask(task, settings, flags)).toEqual(expected);
});

const noting = (name) => `echo "${name} $TILLGREEN_ROLE $TILLGREEN_TASK $TILLGREEN_MODEL" >>"$NOTES/turns"`;
const worker = { command: `${noting('own')}; for id in $(echo $TILLGREEN_TASK | tr , ' '); do touch $id.txt; done` };

test('each turn gets its agent and model, and a batch the reviewer that one of its tasks names', ({ box }) => {
  box.goal({
    agent: worker,
    models: { fast: 'fast' },
    jobs: 1,
    work_ahead: false,
    tasks: [
      fileTask('a', { model: 'mine', review: { model: 'careful' } }),
      fileTask('b', { batch: 'x', depends_on: ['a'] }),
      fileTask('c', {
        batch: 'x',
        depends_on: ['a'],
        review: { agent: { command: noting('other') }, model: 'theirs' },
      }),
    ],
  });
  box.cli(0, ['run', 'goal.yaml']);
  expect(box.note('turns')).toBe(
    'own worker a mine\nown reviewer a careful\nown worker b,c fast\nother reviewer b,c theirs\n',
  );
});

test('a reviewer that cannot work stops nothing: the work lands, and waits for a person', ({ box }) => {
  box.goal({
    agent: worker,
    review: { agent: { command: 'exit 1' } },
    tasks: [fileTask('a'), fileTask('b', { depends_on: ['a'] })],
  });
  box.cli(3, ['run', 'goal.yaml']);
  const { tasks, questions } = box.status();
  expect(tasks).toMatchObject(Array(2).fill({ state: 'review', attempts: 1 }));
  expect(questions[0].text).toContain('its reviewer exit 1 could not work');
});

test('a reviewer that is unknown or not installed is refused before any work', ({ box }) => {
  box.goal({ agent: worker, review: { agent: 'codx' }, tasks: [fileTask('a')] });
  expect(box.cli(2, ['validate', 'goal.yaml']).stderr).toContain('Did you mean "codex"');
  box.goal({ agent: worker, review: { agent: 'codex' }, tasks: [fileTask('a')] });
  expect(box.cli(2, ['run', 'goal.yaml']).stderr).toContain('Codex is not installed');
  box.goal({ agent: worker, tasks: [fileTask('a', { review: { modle: 'x' } })] });
  expect(box.cli(2, ['validate', 'goal.yaml']).stderr).toMatch(/goal.yaml:\d+.*"model"/);
});

test('a reviewer whose usage limit lasts for hours is not waited for', ({ box }) => {
  const resetsAt = Math.round(Date.now() / 1000) + 5 * 3600;
  const lines = [
    { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt } },
    { type: 'result', is_error: true, api_error_status: 429 },
  ].map((line) => `echo '${JSON.stringify(line)}'`);
  box.program('claude', lines.join('\n'));
  box.goal({ agent: worker, review: { agent: 'claude' }, tasks: [fileTask('a')] });
  box.cli(3, ['run', 'goal.yaml']);
  expect(box.status().questions[0].text).toContain('its reviewer claude could not work');
});
