import { checksFor } from '../checks/checks-for.ts';
import { checkCommit } from '../checks/run-checks.ts';
import type { Event } from '../engine/events.ts';
import type { CheckResult } from '../engine/results.ts';
import { redTestsOf, type State } from '../engine/state.ts';
import { readTestList } from '../test-results/list.ts';
import type { Judging } from './judging.ts';

/** Runs the gates once for a group, on its last candidate. Anything but a plain pass must be traced to one member. */
export async function checkSharedGates(judging: Judging): Promise<Event> {
  const { state, repo, site, work, candidate, ahead } = judging;
  const paths = (await repo.changes(state.tip, candidate)).map(({ path }) => repo.inProject(path));
  const gates = checksFor(state, work, ahead, paths).others.filter(({ kind }) => kind === 'gate');
  await site.removeIgnored?.();
  if (paths.some((path) => /(?:^|\/)\.gitignore$/.test(path))) await site.renew();
  const results = await checkCommit(
    site,
    candidate,
    gates.map((gate) => ({ ...gate, shouldPass: false })),
  );
  const isAsOnTip = ({ key, ok, tolerated, failing = [] }: CheckResult) =>
    state.redGates.includes(key) ? tolerated && failing.length >= redTestsOf(state, key).length : ok;
  const isPlain = (result: CheckResult) => isAsOnTip(result) && !result.rewrote && !result.tests?.ignoresFailure;
  const passed = results.every(isPlain) && !losesTests(judging, results);
  return { type: 'gates-checked', task: work.task, candidate, results, passed };
}

/** Whether a test that a gate ran on the tip is missing from its result among `results`. */
export function losesTests(
  { state, folder }: { state: State; folder: string },
  results: readonly CheckResult[],
): boolean {
  return state.gateTests.some(({ gate, tests: before }) => {
    const result = results.find(({ kind, key }) => kind === 'gate' && key === gate);
    if (!result || (before?.list && result.tests?.list === before.list)) return false;
    if (!before) return result.tests?.ran === 0;
    const [old, now] = [before.list, result.tests?.list].map((list) => (list ? readTestList(folder, list) : undefined));
    if (!old || !now) return (result.tests?.ran ?? 0) < before.ran;
    const ids = new Set(now.map(({ id }) => id));
    return old.some(({ id }) => !ids.has(id));
  });
}
