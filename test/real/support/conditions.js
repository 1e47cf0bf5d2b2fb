import { expect } from 'vitest';
import { ends, events } from '../../support/runs.js';

/** Gives what each condition makes of the project, from the first look of a run. */
async function resultsOf(box, conditions, settings = {}) {
  const ids = Object.keys(conditions);
  box.goal({
    max_retries_per_task: 0,
    setup: false,
    ...settings,
    tasks: [{ id: 'all', done_when: Object.values(conditions) }],
  });
  box.agent('signal agent; await never');
  const run = box.startRun();
  await Promise.race([
    expect.poll(() => box.note('agent'), { timeout: 500_000, interval: 50 }).toBeTruthy(),
    run.ended,
  ]);
  run.child.kill('SIGINT');
  await ends(run, 130);
  const [{ results }] = events(box, 'prepared');
  return Object.fromEntries(ids.map((id, at) => [id, results[at]]));
}

/** `cases` maps a name to a condition and to what its failure says, or to `true` if it passes. */
export async function expectResults(box, cases, settings) {
  const rows = Object.entries(cases);
  const results = await resultsOf(box, Object.fromEntries(rows.map(([id, [condition]]) => [id, condition])), settings);
  for (const [id, [, wanted]] of rows)
    expect.soft(results[id].ok || results[id].output, id).toEqual(wanted === true || expect.stringMatching(wanted));
  return results;
}
