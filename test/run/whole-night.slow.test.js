import { expect } from 'vitest';
import { awaitLanded, branches, events, keepBoth } from '../support/runs.js';
import { fileTask, test } from '../support/sandbox.js';

const ids = Array.from({ length: 40 }, (_, at) => `T${at + 1}`);
const dependencies = { T6: ['T5'], T7: ['T6'], T13: ['T12'], T21: ['T20'], T22: ['T21'], T40: ['T7', 'T22', 'T31'] };

const tasks = ids.map((id) =>
  id === 'T25'
    ? { id, done_when: [{ command_passes: 'sh test/limit.sh' }] }
    : fileTask(id, { depends_on: dependencies[id] ?? [] }),
);

// T5 and T12 ask, T9 meets a usage limit, T15 and T16 clash, and T25 edits its test until it is told not to.
const agent = `told() { grep -q "$1" "$TILLGREEN_PROMPT_FILE"; }
case $T in
T5) told teal || { echo draft >draft.txt; tillgreen ask 'Which colour?' --option red --option teal --recommend red; exit; };;
T12) told 'in euros' || { tillgreen ask 'Which currency?'; exit; };;
T9) [ -e "$NOTES/limited" ] || { signal limited; exit 75; };;
T15) await T16; echo fifteen >>NOTES.md;;
T16) if [ $ROLE = resolver ]; then ${keepBoth('NOTES.md')}; else signal T16; ${awaitLanded('T15.txt')}; echo sixteen >>NOTES.md; fi;;
T20) told 'too clever' && echo plain >style.txt || echo clever >style.txt;;
T25) if told 'raise the limit'; then git checkout -q HEAD~ -- test/limit.sh; echo 100 >limit.txt; else echo true >test/limit.sh; fi;;
esac
echo $T >$T.txt`;

test('two nights and a morning finish a goal of 40 tasks', { timeout: 300_000 }, ({ box }) => {
  box.commit({ 'NOTES.md': '# Changes\n', 'limit.txt': '10\n', 'test/limit.sh': 'grep -q 100 limit.txt\n' });
  box.goal({
    jobs: 4,
    gates: ["! grep -q '^<<<<<<<' NOTES.md"],
    human_gates: [
      { before: 'T30', question: 'May the table be migrated?' },
      { before: 'T31', question: 'May the old table be dropped?' },
    ],
    tasks,
  });
  box.agent(agent);
  const start = box.git('rev-parse', 'HEAD');
  const notDone = () => box.status().tasks.flatMap(({ id, state }) => (state === 'done' ? [] : [id]));

  // Before bed.
  expect(box.cli(0, ['preflight', 'goal.yaml', '--agent-command', 'puppet']).stdout).toContain('answer Q1 approve');
  box.cli(0, ['answer', 'Q1', 'approve']);
  box.run(3);
  expect([box.git('rev-parse', 'HEAD'), box.git('status', '--porcelain')]).toEqual([start, '']);
  expect(notDone()).toEqual(['T5', 'T6', 'T7', 'T12', 'T13', 'T25', 'T31', 'T40']);
  expect(events(box, 'turn-ended').filter(({ outcome }) => outcome === 'limited')).toMatchObject([{ task: 'T9' }]);
  expect(events(box, 'turn-started').filter(({ role }) => role === 'resolver')).toMatchObject([{ task: 'T16' }]);
  expect(box.task('T9').attempts).toBe(1);

  // The morning.
  const { questions, rounds } = box.status();
  expect(questions.map(({ task }) => task)).toEqual(['T5', 'T31', 'T12', 'T25']);
  expect(box.cli(0, ['report']).stdout).toMatch(/Which colour\?[\s\S]*test\/limit\.sh/);
  const answers = { T5: 'teal', T31: 'approve', T12: 'in euros', T25: 'No: raise the limit' };
  for (const { id, task } of questions) box.cli(0, ['answer', id, answers[task]]);
  expect(box.cli(0, ['reject', 'T20', '--reason', 'too clever']).stdout).toContain('T21, T22: built on T20');
  expect(box.cli(0, ['accept']).stdout).toContain('Accepted 29 tasks');
  expect([box.exists('T20.txt'), box.exists('T22.txt'), box.exists('T30.txt')]).toEqual([false, false, true]);
  expect(box.status()).toMatchObject({ state: 'stopped', rounds, questions: [] });
  box.commit({ 'by-hand.txt': 'mine\n' });

  // The second night.
  const paid = box.calls().length;
  box.cli(0, ['run']);
  expect(box.calls().slice(paid).sort()).toEqual(['T12', 'T13', 'T20', 'T25', 'T31', 'T40', 'T5', 'T6', 'T7']);
  expect(box.cli(0, ['accept']).stdout).toContain('Accepted 11 tasks');

  const landed = box.git('log', '--format=%(trailers:key=Tillgreen-Task,valueonly)', 'main').split('\n');
  expect(landed.filter(Boolean).sort()).toEqual([...ids].sort());
  expect(['style.txt', 'draft.txt', 'by-hand.txt', 'NOTES.md', 'test/limit.sh'].map((name) => box.read(name))).toEqual([
    'plain\n',
    'draft\n',
    'mine\n',
    '# Changes\nfifteen\nsixteen\n',
    'grep -q 100 limit.txt\n',
  ]);
  const status = box.status();
  expect([status.state, [...new Set(status.tasks.map(({ evidence }) => evidence))]]).toEqual(['done', ['proven']]);
  const onMain = box.git('rev-list', 'main');
  for (const { commit } of status.tasks) expect(onMain).toContain(commit);
  expect([box.git('status', '--porcelain'), box.worktrees()]).toEqual(['', []]);
  // Only the rejected commit is still kept.
  expect(branches(box)).toEqual(['main', expect.stringMatching(/^tillgreen-work\/g\/@/), 'tillgreen/g']);
});
