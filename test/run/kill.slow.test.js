import path from 'node:path';
import { expect, test } from 'vitest';
import { awaitLanded, events, expectTidy, keepBoth, run } from '../support/runs.js';
import { fileTask, isAlive, Sandbox } from '../support/sandbox.js';

const killedRun = path.join(import.meta.dirname, 'killed-run.js');

/** Two tasks write the same line. `b` is at work until `a` has landed, and every turn leaves a process behind. */
function conflictingGoal(box) {
  box.write({ 'list.md': '' });
  box.goal({ jobs: 2, agent: { command: 'puppet' }, tasks: [fileTask('a'), fileTask('b')] });
  box.agent(`
    sleep 600 >/dev/null 2>&1 &
    echo $$ $! >>"$NOTES/pids"
    if [ $ROLE = resolver ]; then ${keepBoth('list.md')}; else grep -q $T list.md || echo $T >>list.md; fi
    touch $T.txt
    if [ $T = a ]; then await b; else signal b; ${awaitLanded('a.txt')}; fi`);
}

/** Gives the events before the kill, or nothing if the run has fewer than `n`. */
async function killAndCarryOn(n) {
  const box = new Sandbox();
  try {
    conflictingGoal(box);
    const first = await box.start(['node', killedRun, String(n)]).ended;
    if (first.code === 0) return undefined;
    expect(first.signal, first.output).toBe('SIGKILL');
    const before = events(box);
    expect(before).toHaveLength(n);

    await run(box, 0);
    expect(box.trailers()).toEqual(['a', 'b']);
    expect(box.landed('list.md')).toBe('a\nb\n');
    const finished = events(box, 'turn-ended').filter(({ outcome }) => outcome === 'finished');
    expect(finished.map(({ task }) => task).join(), 'no finished turn is taken again').toMatch(/^a,b(,b)?$/);
    expect(box.note('pids').split(/\s+/).filter(Boolean).filter(isAlive)).toEqual([]);
    expectTidy(box);
    return before;
  } catch (error) {
    error.message = `Killed at event ${n} (${events(box)[n - 1]?.type}): ${error.message}`;
    throw error;
  } finally {
    box.remove();
  }
}

test('after a kill at any event of a parallel run with a conflict, the next run finishes it', async () => {
  const killedAt = [];
  let next = 1;
  const takeCases = async () => {
    for (let before = await killAndCarryOn(next++); before; before = await killAndCarryOn(next++))
      killedAt.push(before.at(-1).type);
  };
  await Promise.all([takeCases(), takeCases(), takeCases()]);
  expect(killedAt).toEqual(expect.arrayContaining(['goal-loaded', 'conflicted', 'landed', 'run-ended']));
}, 400_000);
