import { gateChecks } from '../checks/check.ts';
import { needsProof } from '../engine/goal.ts';
import { brokenRule, failuresOf, type Verdict } from '../engine/results.ts';
import { redTestsOf, stateOf, taskOf } from '../engine/state.ts';
import type { Change } from '../git/repository.ts';
import { isLockfile, isManifest } from '../packages/package-managers.ts';
import { protectionOf } from '../protection/patterns.ts';
import type { Passing } from './judging.ts';
import { checkBeneathWith, swayable } from './judging.ts';

const OTHER_LOCKFILE = /\.lock$|(?:^|\/)go\.sum$/;

/**
 * For a candidate that has passed, of a task with no conditions: the gates are run on its tests without the rest of its
 * change. If they fail there, the tests show that the change does something.
 */
export async function prove(passing: Passing): Promise<Partial<Verdict>> {
  const { state, repo, work, changes, results } = passing;
  const { goal } = state;
  const { saved } = stateOf(state, work.task);
  if (work.repair || !work.tasks.some((id) => needsProof(goal, taskOf(state, id)))) return {};
  // Work that has landed once may have nothing left to change.
  if (saved?.carried && changes.length === 0) return {};

  const kindOf = protectionOf(goal, []);
  const locks = ({ path }: Change) => isLockfile(path) || OTHER_LOCKFILE.test(path);
  const isTest = (change: Change) =>
    kindOf(repo.inProject(change.path)) === 'test' || kindOf(repo.inProject(change.path)) === 'snapshot';
  // A test that fails only for want of its new library, or of its runner's settings, proves nothing.
  const addsLibrary = changes.some(locks);
  const isTooling = (change: Change) =>
    kindOf(repo.inProject(change.path)) === 'config' || (addsLibrary && (locks(change) || isManifest(change.path)));
  const tests = changes.filter((change) => isTest(change) || isTooling(change));

  let why = 'The change has no new or changed test.';
  if (changes.some((change) => change.after && isTest(change))) {
    why =
      tests.length === changes.length
        ? 'The change is nothing but tests, and they pass.'
        : 'The gates pass with only its tests applied, so those do not test the change.';
    if (tests.length < changes.length) {
      const gates = swayable(gateChecks(state), results).filter(
        ({ key }) => !state.redGates.includes(key) || redTestsOf(state, key).length > 0,
      );
      const tried = await checkBeneathWith(passing, new Map(tests.map(({ path, after }) => [path, after])), gates);
      const failed = failuresOf(tried).find(({ kind }) => kind === 'gate');
      if (failed) return { proof: failed };
    }
  }
  const mendsGate = results.some(
    ({ ok, kind, key, failing = [] }) =>
      kind === 'gate' && state.redGates.includes(key) && (ok || failing.length < redTestsOf(state, key).length),
  );
  if (goal.proof !== 'required' || mendsGate) return {};
  const output = `${why} This goal requires a test that fails without the change and passes with it, and that the gates run.`;
  return {
    outcome: 'failed',
    results: [...results, brokenRule('proof', output)],
  };
}
