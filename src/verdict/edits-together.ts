// Most tasks change a test file. So the final check first takes their edits out of the tip together.

import { posix } from 'node:path';
import { type Check, once } from '../checks/check.ts';
import { checkCommit } from '../checks/run-checks.ts';
import type { Site } from '../checks/site.ts';
import type { Landing } from '../engine/events.ts';
import { type CheckResult, failuresOf, type ProtectedEdit } from '../engine/results.ts';
import type { State } from '../engine/state.ts';
import type { Repository } from '../git/repository.ts';
import { withoutEdits } from '../protection/edits.ts';
import { concernedBy, concernedByEdits, isPlainEdit } from './concerned-tests.ts';
import { failsOldTest, type TestEdits } from './put-back.ts';

/** A landing that changed a protected file, and that no person has been asked about. */
export interface Suspect {
  landing: Landing;
  parent: string;
  edits: TestEdits;
  /** It only added to the files, which is harmless unless what it added disables an old test. */
  onlyGrew: boolean;
}

/** Gives the suspects that are cleared, and those that are shown to sway no tests but their own. */
export async function tryTogether(
  state: State,
  { repo, site }: { repo: Repository; site: Site },
  suspects: readonly Suspect[],
  checks: readonly Check[],
): Promise<Map<Suspect, 'cleared' | 'contained'>> {
  const notNeeded = async (some: readonly Suspect[], extent: 'whole' | 'their tests'): Promise<Suspect[]> => {
    const { commit, undone } = await undoing(repo, state.tip, some);
    if (undone.length === 0) return [];
    const edits = undone.flatMap(({ edits }) => edits.open);
    await site.renew();
    const wanted = extent === 'whole' ? checks : await narrowedGates(state, repo, state.tip, edits, checks);
    const failures = failuresOf(await checkCommit(site, commit, wanted.map(once)));
    if (failures.length === 0) return undone;
    if (!failures.some(failsOldTest)) return undone.filter(({ onlyGrew }) => onlyGrew);
    const others = undone.filter((one) => !isNamedIn(failures, one));
    return others.length > 1 && others.length < undone.length ? notNeeded(others, extent) : [];
  };
  const plain = suspects.filter(({ onlyGrew, edits }) => onlyGrew || edits.open.every(isPlainEdit));
  const contained = await notNeeded(plain, 'whole');

  // Taking out an earlier edit to the same file, or to a helper, may take out the very test that a later one loosens.
  const toHelpers: Suspect[] = [];
  for (const one of contained.slice(0, -1)) {
    const concerned = await concernedBy(repo, one.landing.tip, one.edits.open, checks);
    if (!concerned || concerned.some(({ isUser }) => isUser)) toHelpers.push(one);
  }
  const mayHide = (earlier: Suspect, one: Suspect) =>
    toHelpers.includes(earlier) ||
    earlier.edits.open.some(({ path }) => one.edits.open.some((edit) => edit.path === path));
  const later = contained.filter((one, at) => contained.slice(0, at).some((earlier) => mayHide(earlier, one)));
  const last = later.filter((one, at) => !later.slice(at + 1).some((next) => mayHide(one, next)));
  const cleared = await notNeeded(last, 'their tests');
  const isCleared = (one: Suspect) =>
    !later.includes(one) || cleared.includes(one) || (one.onlyGrew && cleared.some((next) => mayHide(one, next)));
  return new Map(contained.map((one) => [one, isCleared(one) ? 'cleared' : 'contained']));
}

function isNamedIn(failures: readonly CheckResult[], { edits }: Suspect): boolean {
  const said = failures
    .flatMap(({ failing = [] }) => failing.flatMap(({ id, message = '' }) => [id, message]))
    .join('\n');
  return edits.open.some(({ path }) => said.includes(posix.parse(path).name));
}

/** `tip` less the edits of `suspects`, but for those that later work has built on. */
async function undoing(repo: Repository, tip: string, suspects: readonly Suspect[]) {
  const undone: Suspect[] = [];
  let commit = tip;
  for (const suspect of suspects.toReversed()) {
    const { landing, edits } = suspect;
    const { tree, conflicts } = await repo.replay(
      await withoutEdits(repo, landing.tip, edits.open),
      landing.tip,
      commit,
    );
    if (conflicts.length > 0) continue;
    commit = await repo.commit(tree, [commit], 'With the approved versions put back\n');
    undone.unshift(suspect);
  }
  return { commit, undone };
}

/** `checks`, with only the tests that `edits` concern for each gate that is known to run tests. */
export async function narrowedGates(
  { gateTests }: State,
  repo: Repository,
  commit: string,
  edits: readonly ProtectedEdit[],
  checks: readonly Check[],
): Promise<Check[]> {
  const concerned = await concernedByEdits(repo, commit, edits, checks);
  const only = concerned?.map(({ place, names }) => ({ place, names }));
  const runsTests = ({ kind, key }: Check) =>
    kind === 'gate' && gateTests.some(({ gate, tests }) => gate === key && tests?.ran);
  return checks.map((check) => (runsTests(check) ? { ...check, only } : check));
}
