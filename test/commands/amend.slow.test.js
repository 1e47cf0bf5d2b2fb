import { expect } from 'vitest';
import { events } from '../support/runs.js';
import { fileTask, test } from '../support/sandbox.js';

const AGENT = `if grep -q 'Rename it' "$TILLGREEN_PROMPT_FILE"; then echo renamed >>$T.txt; else echo first >>$T.txt; fi`;

test('an amended task keeps its work and one commit, and its dependants land again with no turn', ({ box }) => {
  box.goal({
    tasks: [fileTask('A'), fileTask('B', { depends_on: ['A'] }), fileTask('C', { depends_on: ['B'] })],
    human_gates: [{ after: 'B', question: 'Good?' }],
  });
  box.agent(AGENT);
  box.run(3);
  box.cli(0, ['answer', 'Q1', 'approve']);
  box.run(0);
  expect(box.cli(2, ['amend', 'A', ' ']).stderr).toContain('The request is empty');
  expect(box.cli(0, ['amend', 'A', 'Rename it']).stdout).toMatch(/The next run amends A[\s\S]*B, C: built on A/);
  expect(box.task('A').reason).toBe('you asked for a change: Rename it');

  box.run(0);
  expect([box.calls(), box.trailers(), box.trailers('Tillgreen-Repair')]).toEqual([[...'ABCA'], [...'ABC'], []]);
  expect(box.landed('A.txt')).toBe('first\nrenamed\n');
  expect(box.task('A')).toMatchObject({ evidence: 'proven', reason: null });
  box.cli(0, ['accept']);
  expect(box.cli(2, ['amend', 'A', 'Again']).stderr).toContain('accepted already');
});

test('an approved edit stays approved, an open review stays open, and an ignored request is reviewed', ({ box }) => {
  box.commit({ 'test/check.sh': 'grep -q old value\n', value: 'old\n', 'a.js': 'one();\n' });
  box.goal({
    gates: ['sh test/check.sh'],
    tasks: [fileTask('A'), fileTask('B', { depends_on: ['A'] }), { id: 'C', depends_on: ['A'] }],
  });
  box.agent(`case $T in
A) touch A.txt;;
B) touch B.txt; echo new >value; echo 'grep -q new value' >test/check.sh;;
C) printf '// Why.\\none();\\n' >a.js;;
esac`);
  box.run(3);
  box.cli(0, ['answer', box.status().questions.find(({ task }) => task === 'B').id, 'approve']);
  const before = box.calls().length;
  box.cli(0, ['tell', 'A', 'Rename it']);
  box.run(3);
  expect(box.calls().slice(before)).toEqual(['A']);
  expect(box.states()).toEqual({ A: 'review', B: 'done', C: 'review' });
  expect(box.status().questions[0].text).toContain('changed nothing when you asked: "Rename it"');
});

test('several tasks are rejected with one final check, or none if one cannot be', ({ box }) => {
  box.goal({ tasks: [...'ABC'].map((id) => fileTask(id)) });
  box.agent(AGENT);
  box.run(0);
  box.cli(2, ['reject', 'A', 'Z']);
  expect(box.trailers()).toEqual([...'ABC']);
  expect(box.cli(0, ['reject', 'A', 'C', '--reason', 'Too long']).stdout).toMatch(/Rejected A.*\nRejected C/);
  expect([box.trailers(), events(box, 'final-checked').length]).toEqual([['B'], 2]);
  box.run(0);
  for (const id of 'AC') expect(box.prompt(id, 2)).toContain('Too long');
});

test('a gate after work that only made way is asked again if that work is told to change', ({ box }) => {
  const tasks = [fileTask('A'), fileTask('B', { depends_on: ['A'] })];
  box.goal({ human_gates: [{ after: 'B', question: 'Right?' }], tasks });
  box.agent('echo $N >$T.txt');
  box.run(3);
  box.cli(0, ['answer', 'Q1', 'approve']);
  box.cli(0, ['amend', 'A', 'In teal']);
  expect(box.cli(2, ['amend', 'B', 'In blue']).stderr).toMatch(/waits to land again[\s\S]*tillgreen tell B/);
  box.cli(0, ['tell', 'B', 'In blue']);
  box.run(3);
  expect(box.status().questions).toMatchObject([{ id: 'Q2', task: 'B' }]);
});
