// Where questions, gates, reviews, limits and the morning's commands meet each other.

import { expect } from 'vitest';
import { fileTask, test } from '../support/sandbox.js';

test('a reviewer gets the answer to its question, and long remarks still send the work back', ({ box }) => {
  box.goal({ tasks: [fileTask('A', { review: true })] });
  box.agent(`[ $ROLE = worker ] && { echo $N >A.txt; exit; }
grep -q teal "$TILLGREEN_PROMPT_FILE" || { tillgreen ask 'Which colour?'; exit; }
echo 'CHANGES REQUESTED: paint it'; seq 1000 1600`);
  box.run(3);
  box.cli(0, ['answer', 'Q1', 'teal']);
  box.run(0);
  expect(box.prompt('A', 2)).toContain('paint it');
});

test('a task that is reworded before its review goes to a worker', ({ box }) => {
  box.goal({ tasks: [fileTask('A', { review: true })] });
  box.agent('echo $ROLE >>"$NOTES/roles"; echo $N >A.txt');
  box.run(3, '--max-rounds', '1');
  box.goal({ tasks: [fileTask('A', { review: true, description: 'In teal.' })] });
  box.run(0);
  expect(box.note('roles')).toBe('worker\nworker\nreviewer\n');
});

test("editing any task of a batch withdraws the batch's question", ({ box }) => {
  const tasks = (more) => [fileTask('A', { batch: 'b' }), fileTask('B', { batch: 'b', ...more })];
  box.goal({ tasks: tasks() });
  box.agent(`grep -q teal "$TILLGREEN_PROMPT_FILE" && touch A.txt B.txt || tillgreen ask 'Which colour?'`);
  box.run(3);
  box.goal({ tasks: tasks({ description: 'In teal.' }) });
  box.run(0);
});

test('an approval reaches the dependants, falls with a rejection, and shows in the saved report', ({ box }) => {
  const saved = () => box.read('.tillgreen/goals/g/report.md');
  box.goal({
    tasks: [fileTask('A'), fileTask('B', { depends_on: ['A'] })],
    human_gates: [{ after: 'A', question: 'Good?' }],
  });
  box.agent('touch $T.txt');
  box.run(3);
  expect(saved()).toContain('tillgreen answer Q1');
  box.cli(0, ['answer', 'Q1', 'approve, but keep the old column']);
  expect(saved()).not.toContain('tillgreen answer Q1');
  box.run(0);
  expect(box.prompt('B')).toContain('keep the old column');

  box.cli(0, ['reject', 'A']);
  expect(saved()).toContain('You rejected A');
  box.run(3);
  expect(box.prompt('A', 2)).not.toContain('approve');
  expect(box.status().questions).toMatchObject([{ id: 'Q2', text: 'Good?' }]);
});

test('a manual step is asked for again once the work before it is rejected', ({ box }) => {
  box.goal({ gates: ['true'], tasks: [fileTask('A'), { id: 'M', kind: 'manual', depends_on: ['A'] }] });
  box.agent('touch A.txt');
  box.run(3);
  box.cli(0, ['answer', 'Q1', 'approve']);
  box.run(0);
  box.cli(0, ['reject', 'A']);
  box.run(3);
  expect(box.status().questions).toMatchObject([{ id: 'Q2' }]);
});

test("an answer to an agent is not taken for a gate's that had the same words", ({ box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('B')], human_gates: ['A'] });
  box.agent(`tillgreen ask 'In teal?'`);
  box.run(3);
  expect(box.cli(0, ['answer', 'Q1', 'no']).stdout).toContain('stays closed');
  expect(box.cli(0, ['answer', 'Q2', 'no']).stdout).toContain('Answered.');
});

test('run --json ends with run-ended, also when notify fails after it', ({ box }) => {
  box.goal({ tasks: [fileTask('A')], notify: [{ command: 'false' }] });
  box.agent('touch A.txt');
  const { stdout, stderr } = box.run(0, '--json');
  expect(JSON.parse(stdout.trim().split('\n').at(-1)).type).toBe('run-ended');
  expect(stderr).toContain('notify');
});
