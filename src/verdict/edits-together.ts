// Most tasks change a test file. So the final check first takes their edits out of the tip together.

import { posix } from 'node:path';
import { type Check, once } from '../checks/check.ts';
import { checkCommit } from '../checks/run-checks.ts';
import type { Site } from '../checks/site.ts';
import { type CheckResult, failuresOf, type ProtectedEdit } from '../engine/results.ts';
import type { State } from '../engine/state.ts';
import type { Repository } from '../git/repository.ts';
import { concernedByEdits } from './concerned-tests.ts';
import { failsOldTest } from './put-back.ts';
import { overlap, type Suspect } from './suspects.ts';
import { newTestFiles, undoing, withoutLaterTests } from './undoing.ts';

/**
 * Gives the suspects that are cleared, and those that are shown to sway no tests but their own. Where two bear on the
 * same tests, a pass clears the earlier only with both taken out, since either may suffice. It clears the later only
 * with the earlier left in, since that may have added the very test which the later loosens.
 */
export async function tryTogether(
  state: State,
  { repo, site }: { repo: Repository; site: Site },
  suspects: readonly Suspect[],
  checks: readonly Check[],
  isNeeded: (suspect: Suspect) => Promise<boolean>,
): Promise<Map<Suspect, 'cleared' | 'contained'>> {
  const found = new Map<Suspect, 'cleared' | 'contained'>();
  const failuresAt = async (commit: string, wanted: readonly Check[]) => {
    await site.renew();
    return failuresOf(await checkCommit(site, commit, wanted.map(once)));
  };
  const notNeeded = async (some: readonly Suspect[]): Promise<readonly Suspect[]> => {
    const { commit, conflicted } = await undoing(repo, state.tip, some);
    const edits = earliest(some).flatMap(({ edits }) => edits.open);
    const wanted = found.size > 0 ? await narrowedGates(state, repo, state.tip, edits, checks) : checks;
    let failures = await failuresAt(commit, wanted);
    if (failures.length > 0 && some[0]) {
      // A new file may well be written for an edited helper or setting, or declare a moved test a second time.
      const reached = some.flatMap(({ reach = [] }) => reach);
      const fresh = (await newTestFiles(state, repo, some[0].parent, commit)).filter(
        (path) => !reached.includes(repo.inProject(path)),
      );
      if (fresh.length > 0 && (isNamedIn(failures, fresh) || failures.some(({ failing }) => !failing)))
        failures = await failuresAt(await withoutLaterTests(repo, commit, fresh), wanted);
    }
    if (failures.length === 0) return some;
    const again = (staying: readonly Suspect[]) => {
      const others = some.filter((one) => !staying.includes(one));
      return others.length > 1 && staying.length > 0 ? notNeeded(others) : [];
    };
    const named = some.filter(
      (one) =>
        conflicted.includes(one) ||
        isNamedIn(
          failures,
          one.edits.open.map(({ path }) => path),
        ),
    );
    const accused = some.filter((one) => named.includes(one) || !(one.reach || one.onlyGrew));
    // One that is needed goes to a person, and so may stay in.
    for (const one of accused) if (await isNeeded(one)) return again([one]);
    if (!failures.some(failsOldTest)) return some.filter(({ onlyGrew }) => onlyGrew);
    return again(withEarlier(named.length > 0 ? named : accused, some));
  };

  // Of many additions to the same tests, only the last has a round of its own.
  const putOff = new Map<Suspect, Suspect>();
  for (let open = suspects; open.length > 0; ) {
    const passed = await notNeeded(open);
    const cleared = earliest(passed);
    for (const [at, one] of passed.entries()) {
      found.set(one, cleared.includes(one) ? 'cleared' : 'contained');
      const next = passed.slice(at + 1).findLast((later) => overlap(one, later));
      if (next && one.onlyGrew) putOff.set(one, next);
    }
    open = passed.filter((one) => !cleared.includes(one) && !putOff.has(one));
  }
  for (const [one, next] of [...putOff].reverse()) if (found.get(next) === 'cleared') found.set(one, 'cleared');
  return found;
}

/** Those that overlap with none before them. */
const earliest = (some: readonly Suspect[]) =>
  some.filter((one, at) => !some.slice(0, at).some((earlier) => overlap(earlier, one)));

/** `staying`, and the earlier ones of `some` for which they could stand in. */
function withEarlier(staying: readonly Suspect[], some: readonly Suspect[]): Suspect[] {
  const found: Suspect[] = [];
  for (const one of some.toReversed())
    if (staying.includes(one) || found.some((later) => !later.onlyGrew && overlap(one, later))) found.push(one);
  return found;
}

function isNamedIn(failures: readonly CheckResult[], paths: readonly string[]): boolean {
  const said = failures
    .flatMap(({ failing = [] }) => failing.flatMap(({ id, message = '' }) => [id, message]))
    .join('\n');
  return paths.some((path) => said.includes(posix.parse(path).name));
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
