import { type Check, once } from '../checks/check.ts';
import { checksFor } from '../checks/checks-for.ts';
import { checkCommit } from '../checks/run-checks.ts';
import type { Event } from '../engine/events.ts';
import { lineOf } from '../engine/line.ts';
import type { CheckResult } from '../engine/results.ts';
import { type Candidate, redTestsOf, type State } from '../engine/state.ts';
import type { Repository } from '../git/repository.ts';
import { isTest } from '../protection/patterns.ts';
import { readInlineTests } from '../test-code/inline.ts';
import { lacking } from '../test-code/lines.ts';
import { readTests, type Test } from '../test-code/read.ts';
import { idsOf, readTestList, testsIn } from '../test-results/list.ts';
import { countsFewer } from '../test-results/tally.ts';
import type { Judging } from './judging.ts';
import { readChanges } from './new-tests.ts';

/** Runs the gates once for a group, on its last candidate. Anything but a plain pass must be traced to one member. */
export async function checkSharedGates(judging: Judging): Promise<Event> {
  const { state, repo, site, work, candidate, ahead } = judging;
  const paths = (await repo.changes(state.tip, candidate)).map(({ path }) => repo.inProject(path));
  const gates = checksFor(state, work, ahead, paths).others.flatMap((check) =>
    check.kind === 'gate' ? once(check) : [],
  );
  await site.removeIgnored?.();
  if (paths.some((path) => /(?:^|\/)\.gitignore$/.test(path))) await site.renew();
  const results = await checkCommit(site, candidate, gates);
  const isAsOnTip = ({ key, ok, tolerated, failing = [] }: CheckResult) =>
    state.redGates.includes(key) ? tolerated && failing.length >= redTestsOf(state, key).length : ok;
  const isPlain = (result: CheckResult) => isAsOnTip(result) && !result.rewrote && !result.tests?.ignoresFailure;
  const passed =
    results.every(isPlain) && !losesTests(judging, results) && !(await losesNewTests(judging, gates, results));
  return { type: 'gates-checked', task: work.task, candidate, results, passed };
}

/**
 * Whether a test that one member adds runs on that member's commit, and not on the last. The gates run there only if the
 * source has a new test that `results` lack: it may just as well be one that no gate ever runs.
 */
async function losesNewTests(judging: Judging, gates: readonly Check[], results: readonly CheckResult[]) {
  const { state, repo, site, folder, ahead } = judging;
  const ranIn = (among: readonly CheckResult[]) => among.flatMap((result) => testsIn(folder, result));
  const ran = ranIn(results);
  if (state.goal.protection === 'off' || results.every(({ tests }) => !tests)) return false;
  const ids = idsOf(ran);
  // A runner may add a case or a subtest to the name.
  const hasRun = ({ path, name }: Test) =>
    ran.some((one) => (one.file ?? path) === path && (one.name === name || one.name.split(/[/[(]/)[0] === name));
  for (const { work, stack } of lineOf(state).places) {
    if (!ahead.includes(work.task) || (await testsAddedBy(repo, stack)).every(hasRun)) continue;
    if (ranIn(await checkCommit(site, stack.candidate, gates)).some(({ id }) => !ids.has(id))) return true;
  }
  return false;
}

async function testsAddedBy(repo: Repository, { onto, candidate }: Candidate): Promise<Test[]> {
  const changes = (await repo.changes(onto, candidate)).filter(
    ({ path }) => isTest(repo.inProject(path)) || path.endsWith('.rs'),
  );
  const added: Test[] = [];
  for (const file of await readChanges(repo, changes)) {
    const path = repo.inProject(file.path);
    const read = async (text: string | null) =>
      (await (isTest(path) ? readTests : readInlineTests)(path, text))?.tests ?? [];
    added.push(...lacking(await read(file.after), await read(file.before), ({ title }) => title));
  }
  return added;
}

/** Whether a test that a gate ran on the tip is missing from its result among `results`. */
export function losesTests(
  { state, folder }: { state: State; folder: string },
  results: readonly CheckResult[],
): boolean {
  return state.gateTests.some(({ gate, tests: before, tallied }) => {
    const result = results.find(({ kind, key }) => kind === 'gate' && key === gate);
    if (!result || (before?.list && result.tests?.list === before.list)) return false;
    if (!before) return countsFewer(result, { tallied });
    const [old, now] = [before.list, result.tests?.list].map((list) => (list ? readTestList(folder, list) : undefined));
    if (!old || !now) return (result.tests?.ran ?? 0) < before.ran;
    const ids = idsOf(now);
    return old.some(({ id }) => !ids.has(id));
  });
}
