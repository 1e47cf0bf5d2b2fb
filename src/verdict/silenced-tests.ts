// A landing that went without a gate, or ran only a part of it, can keep tests from running unseen.

import { mayAskForChanges } from '../checks/changed.ts';
import { type Check, once } from '../checks/check.ts';
import { checkCommit } from '../checks/run-checks.ts';
import type { Site } from '../checks/site.ts';
import { type CheckResult, isSameCheck, type Outcome, type Review } from '../engine/results.ts';
import type { State } from '../engine/state.ts';
import type { Repository } from '../git/repository.ts';
import { idsOf, type RanTest, readTestList } from '../test-results/list.ts';
import { oneLine, shorten, some } from '../text/text.ts';
import { stillWritten } from './lost-tests.ts';

export interface Silenced {
  review: Review;
  /** Whether each of them runs on `commit`, or is not written there. */
  runAt(commit: string): Promise<boolean>;
}

/** The tests of `gate` that ran in this goal, that the tip still has, and that do not run in its `results`. */
export async function silencedTests(
  state: State,
  { repo, site }: { repo: Repository; site: Site },
  gate: Check,
  results: readonly CheckResult[],
): Promise<Silenced | undefined> {
  const listOf = (tests: Outcome['tests']) =>
    tests?.list === undefined ? [] : readTestList(site.stateFolder ?? '', tests.list);
  const missing = async (tests: readonly RanTest[], commit: string, among: readonly CheckResult[]) => {
    const result = among.find((one) => isSameCheck(gate, one));
    const ran = (result?.ok || result?.tolerated) && listOf(result.tests);
    const ids = idsOf(ran || []);
    const absent = ran ? tests.filter(({ id }) => !ids.has(id)) : [];
    return absent.length > 0 ? [...(await stillWritten({ repo, candidate: commit }, absent))] : [];
  };

  const known = state.gateTests.find((one) => one.gate === gate.key);
  const earlier = [known?.atStart, known?.tests].flatMap((tests) => listOf(tests) ?? []);
  if (earlier.length === 0 || !(gate.condition.inputs || (await mayAskForChanges(repo, state, gate.key))))
    return undefined;
  // An edit of a test's own file was judged when it landed, and so was which tests an approved setting runs.
  const approved = new Set(state.tasks.flatMap((task) => task.approved));
  const allowed = state.edits.filter((edit) => edit.approved || approved.has(edit.digest));
  if (allowed.some(({ kind }) => kind === 'config')) return undefined;
  const wanted = earlier.filter(
    (test) => !approved.has(digestOf(test)) && !allowed.some(({ path }) => path === test.file),
  );
  const onTip = await missing([...new Map(wanted.map((test) => [test.id, test])).values()], state.tip, results);
  const missingAt = async (tests: readonly RanTest[], commit: string) =>
    missing(tests, commit, await checkCommit(site, commit, [once(gate)]));
  const onBase = onTip.length > 0 ? await missingAt(onTip, state.base) : [];
  const silenced = onTip.filter((test) => !onBase.includes(test));
  if (silenced.length === 0) return undefined;
  const why = `keeps tests from running that ran before: ${some(silenced.map(({ id }) => shorten(oneLine(id), 120)))}`;
  return {
    review: { why, tests: [], digests: silenced.map(digestOf) },
    runAt: async (commit) => (await missingAt(silenced, commit)).length === 0,
  };
}

const digestOf = ({ id }: RanTest) => `silenced ${id}`;
