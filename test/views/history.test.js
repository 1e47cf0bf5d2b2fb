import { expect, test } from 'vitest';
import { baseKey, historyOf } from '../../src/views/history.ts';

const time = (seq) => new Date(seq * 1000).toISOString();
const fold = (...events) => historyOf(events.flat().map((event, at) => ({ ...event, seq: at + 1, at: time(at + 1) })));

const started = (more) => ({ type: 'run-started', ...more });
const checked = (task, outcome) => ({ type: 'checked', task, verdict: { outcome, results: [], edits: [] } });
/** Five events. `tasks` is a batch, and the turn takes its work from commit `from` to `to`. */
const turn = (tasks, from, to, more) => {
  const [task] = tasks;
  return [
    { type: 'task-picked', task, tasks, worker: 1 },
    { type: 'prepared', task, base: 'tip', commit: from },
    { type: 'turn-started', task, attempt: 1, role: 'worker', agent: 'a', ...more },
    { type: 'turn-ended', task, outcome: 'finished', ms: 5, message: `made ${to}` },
    { type: 'captured', task, commit: to },
  ];
};

test('a batch shares one turn, and a task that leaves it has only its own after that', () => {
  const { tasks, turns } = fold(
    started(),
    turn(['A', 'B'], 'tip', 'c1'),
    checked('A', 'failed'),
    turn(['A'], 'c1', 'c2', { attempt: 2 }),
    turn(['B'], 'tip', 'c3'),
  );
  expect(turns).toMatchObject([
    { task: 'A', seq: 4, nextSeq: 10, from: 'tip', captured: { commit: 'c1' }, verdict: { outcome: 'failed' } },
    { task: 'A', seq: 10, base: 'tip', from: 'c1', ended: { message: 'made c2' } },
    { task: 'B', seq: 15 },
  ]);
  expect(tasks.get('A').records).toEqual([turns[0], turns[1]]);
  expect(tasks.get('B').records).toEqual([turns[0], turns[2]]);
});

test('a reviewer gets neither the work nor its verdict', () => {
  const { turns, verdicts } = fold(
    started(),
    turn(['A'], 'tip', 'c1'),
    turn(['A'], 'c1', 'c1', { role: 'reviewer' }),
    checked('A', 'passed'),
    { type: 'landed', task: 'A', commit: 'c1' },
  );
  expect(turns.map(({ summary, captured, verdict }) => [summary.result, captured?.commit, verdict?.outcome])).toEqual([
    ['landed', 'c1', 'passed'],
    [null, undefined, undefined],
  ]);
  expect(verdicts).toMatchObject([{ task: 'A', attempt: 1, at: time(12) }]);
});

test.each([
  ['has not been read yet', undefined, 'passed'],
  ['its reviewer approves', 'APPROVED', 'passed'],
  ['its reviewer objects to', 'CHANGES REQUESTED: name it well', 'sent-back'],
])('the result of work that %s', (_, message, result) => {
  const review = turn(['A'], 'c1', 'c1', { role: 'reviewer' }).map((event) =>
    event.type === 'turn-ended' ? { ...event, message } : event,
  );
  const released = { type: 'task-released', task: 'A', why: 'review' };
  const { turns } = fold(started(), turn(['A'], 'tip', 'c1'), checked('A', 'passed'), released, message ? review : []);
  expect(turns[0].summary.result).toBe(result);
});

test('a task whose id changes with a mended typo keeps its past', () => {
  const { tasks, editors, bases, runs } = fold(
    started(),
    turn(['teh'], 'tip', 'c1'),
    { type: 'checked', task: 'teh', verdict: { outcome: 'passed', results: [], edits: [{ digest: 'd' }] } },
    { type: 'landed', task: 'teh', commit: 'c1' },
    { type: 'goal-loaded', corrected: [['teh', 'the']] },
  );
  expect(tasks.get('the').turns).toMatchObject([{ result: 'landed' }]);
  expect([editors.get('d'), bases.get(baseKey('the', 'c1'))]).toEqual([['the'], 'tip']);
  expect(runs[0].spans.map(({ task }) => task)).toEqual(['the', 'the']);
});

test('the turns that a report prints have only their public fields', () => {
  expect(fold(started(), turn(['A'], 'tip', 'c1'), checked('A', 'passed')).tasks.get('A').turns).toStrictEqual([
    {
      attempt: 1,
      role: 'worker',
      agent: 'a',
      model: null,
      started_at: time(4),
      ms: 5,
      outcome: 'finished',
      result: 'passed',
      failed: [],
      cost_usd: null,
      cost_basis: null,
    },
  ]);
});

test('a chat owns the goal until another does or the run ends, and its turns are told from headless ones', () => {
  const { owners, turns } = fold(
    started({ chat: true }),
    { type: 'chat-owned', chat: 'one' },
    turn(['A'], 'tip', 'c1'),
    { type: 'chat-owned', chat: 'two' },
    { type: 'run-ended' },
    started(),
    turn(['A'], 'c1', 'c2'),
  );
  expect(owners).toEqual([
    { chat: 'one', from: time(2), to: time(8) },
    { chat: 'two', from: time(8), to: time(9) },
  ]);
  expect(turns.map(({ inChat }) => inChat)).toEqual([true, false]);
});

test('a check of the branch beside a task gets a lane of its own, for as long as it took', () => {
  const { runs } = fold(
    started(),
    turn(['A'], 'tip', 'c1'),
    { type: 'stacked', task: 'A' },
    checked('A', 'passed'),
    { type: 'landed', task: 'A', commit: 'c1' },
    { type: 'final-prechecked', results: [], spent: [{ use: 'final', ago: 3000, ms: 3000 }] },
  );
  expect(runs[0].spans.at(-1)).toMatchObject({ worker: 2, task: null, from: time(7), to: time(10) });
});
