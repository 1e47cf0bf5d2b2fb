// A task that changes what a test expects, from the night to the morning's decision.

import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { fileTask, packageRoot, test } from '../support/sandbox.js';
import { inReview, shipping, shop } from './shop.js';

const head = (box, ref = 'HEAD') => box.git('rev-parse', ref);

test('the run exits with 3, and accept takes nothing until --approve', ({ box }) => {
  shop(box);
  const start = head(box);
  expect(box.run(3).stdout).toMatch(/1 in review[\s\S]*tillgreen accept --approve/);
  expect(box.status()).toMatchObject(inReview);
  expect([box.calls().join(), box.trailers().join()]).toEqual(['A,B', 'A,B']);
  expect(box.cli(0, ['questions']).stdout).toMatch(
    /shipping is a flat fee.*\n.*before: .*, 5,.*\n.*now: .*, 7,[\s\S]*unchecked: "The fee is now 7/,
  );

  expect(box.cli(2, ['accept']).stderr).toContain('A (Q1) is in review');
  expect(head(box)).toBe(start);
  expect(box.status()).toMatchObject(inReview);

  box.cli(0, ['accept', '--approve']);
  expect(head(box)).toBe(head(box, 'tillgreen/g'));
  expect(box.status()).toMatchObject({ state: 'done', tasks: [{ state: 'done', evidence: 'proven' }, {}] });
});

test('it waits through another run, and `approve` makes it done without one', ({ box }) => {
  shop(box);
  box.run(3);
  box.run(3);
  expect(box.status()).toMatchObject(inReview);
  expect(box.cli(0, ['answer', 'Q1', 'approve']).stdout).toContain('g is done');
  expect(box.status()).toMatchObject({
    state: 'done',
    tasks: [{ state: 'done', evidence: 'proven' }, { state: 'done' }],
    questions: [],
  });
  box.cli(0, ['accept']);
  expect([box.calls(), box.read('src/shipping.js')]).toEqual([['A', 'B'], shipping(7)['src/shipping.js']]);
});

test('any other answer rejects it, and is the reason that its agent is given', ({ box }) => {
  shop(box);
  box.run(3);
  expect(box.cli(0, ['answer', 'Q1', 'Keep the old fee for members']).stdout).toContain('Rejected A');
  expect(box.status()).toMatchObject({
    tasks: [{ state: 'pending', reason: expect.stringContaining('Keep the old fee') }, { state: 'pending' }],
    questions: [],
  });
  expect(box.trailers()).toEqual([]);
  box.run(3);
  expect(box.prompt('A', 2)).toContain('Keep the old fee for members');
  expect(box.status()).toMatchObject({ state: 'review', questions: [{ id: 'Q2', task: 'A' }] });
});

test('an edit that blinds a gate does not land because a condition of its task needs the code', ({ box }) => {
  box.commit({ 'test/all.sh': 'test ! -e bug\n' });
  box.goal({ gates: ['sh test/all.sh'], tasks: [{ id: 'A', done_when: [{ command_passes: 'test -e A.txt' }] }] });
  box.agent('touch A.txt bug; echo true >test/all.sh');
  box.run(3);
  expect([box.task('A').state, box.trailers()]).toEqual(['blocked', []]);
});

test('the library gives the state too', async ({ box }) => {
  const { loadGoal, runGoal } = await import(pathToFileURL(`${packageRoot}/dist/index.js`).href);
  shop(box, { agent: { command: 'puppet' } });
  expect(await runGoal(await loadGoal('goal.yaml', { cwd: box.repo }), { env: box.env })).toMatchObject(inReview);
});

test('the retry prompt, status and the reports name a failing test, with its message', ({ box }) => {
  box.commit(shipping(5));
  box.goal({ max_retries_per_task: 1, gates: ['node --test'], tasks: [fileTask('A')] });
  box.agent('touch A.txt; echo "exports.shipping = () => 4$N;" >src/shipping.js');
  box.run(3);
  expect(box.prompt('A', 2)).toMatch(/shipping is a flat fee\s+AssertionError: shipping costs 41/);
  expect(box.prompt('A', 2)).not.toContain('duration_ms');
  expect(box.task('A').failing).toMatchObject([
    { id: expect.stringContaining('shipping is a flat fee'), message: expect.stringContaining('shipping costs 42') },
  ]);
  for (const args of [['status'], ['report', '--format', 'md'], ['report', '--format', 'html']])
    expect(box.cli(0, args).stdout).toMatch(/shipping is a flat fee:?\s+AssertionError: shipping costs 42/);

  box.agent('git checkout main -- src');
  expect(box.run(0, '--resume').stdout).not.toContain('shipping costs');
  expect(box.task('A').failing).toEqual([]);
});
