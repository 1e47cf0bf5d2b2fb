// Most tasks change a test file. So the final check first takes their edits out of the tip together.

import { posix } from 'node:path';
import { type Check, once } from '../checks/check.ts';
import { checkCommit } from '../checks/run-checks.ts';
import type { Site } from '../checks/site.ts';
import type { Landing } from '../engine/events.ts';
import { type CheckResult, failuresOf, type ProtectedEdit } from '../engine/results.ts';
import type { State } from '../engine/state.ts';
import type { Repository } from '../git/repository.ts';
import { textOf } from '../git/tree.ts';
import { withoutEdits } from '../protection/edits.ts';
import { readInlineTests } from '../test-code/inline.ts';
import { concernedBy, concernedByEdits, isPlainEdit } from './concerned-tests.ts';
import { changesBesidePlan } from './judging.ts';
import { failsOldTest, type TestEdits, testEditsOf } from './put-back.ts';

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
  const found = new Map<Suspect, 'cleared' | 'contained'>();
  const failuresAt = async (commit: string, wanted: readonly Check[]) => {
    await site.renew();
    return failuresOf(await checkCommit(site, commit, wanted.map(once)));
  };
  const reach = new Map<Suspect, string[] | undefined>();
  for (const one of suspects.filter(isOfTests)) reach.set(one, await filesReached(repo, one, checks));
  /** Taking out an earlier edit may take out the very test that a later one loosens. */
  const mayHide = (earlier: Suspect, later: Suspect) =>
    reach.get(earlier)?.some((path) => reach.get(later)?.includes(path) ?? true) ?? true;
  const unhidden = (some: readonly Suspect[]) =>
    some.filter((one, at) => !some.slice(0, at).some((earlier) => mayHide(earlier, one)));

  const notNeeded = async (some: readonly Suspect[]): Promise<Suspect[]> => {
    const { commit, undone } = await undoing(repo, state.tip, some);
    if (undone.length === 0) return [];
    const edits = unhidden(undone).flatMap(({ edits }) => edits.open);
    const areContained = undone.every((one) => found.has(one));
    const failures = await failuresAt(
      commit,
      areContained ? await narrowedGates(state, repo, state.tip, edits, checks) : checks,
    );
    if (failures.length === 0) return undone;
    if (!failures.some(failsOldTest)) return undone.filter(({ onlyGrew }) => onlyGrew);
    const others = undone.filter((one) => !isNamedIn(failures, one));
    return others.length > 1 && others.length < undone.length ? notNeeded(others) : [];
  };

  // Each round clears those that no earlier one hides.
  const putOff: Suspect[] = [];
  for (let open = [...reach.keys()]; open.length > 0; ) {
    const passed = await notNeeded(open);
    const cleared = unhidden(passed);
    for (const one of passed) found.set(one, cleared.includes(one) ? 'cleared' : 'contained');
    const hidden = passed.filter((one) => !cleared.includes(one));
    putOff.push(...hidden.filter((one, at) => one.onlyGrew && hidden.slice(at + 1).some((next) => mayHide(one, next))));
    open = hidden.filter((one) => !putOff.includes(one));
  }
  // Of many additions to the same tests, only the last has a round of its own.
  for (const one of putOff.toReversed()) {
    const later = [...found].filter(([next]) => suspects.indexOf(next) > suspects.indexOf(one));
    if (later.some(([next, shown]) => shown === 'cleared' && mayHide(one, next))) found.set(one, 'cleared');
  }

  // Any other edit may sway every test, so all those before it stay in.
  for (const [at, one] of suspects.entries()) {
    if (reach.has(one)) continue;
    const { commit, undone } = await undoing(repo, state.tip, suspects.slice(at));
    if (undone.length < suspects.length - at) continue;
    const older = await withoutLaterTests(state, repo, one.landing, commit);
    if ((await failuresAt(older, checks)).length === 0) found.set(one, 'cleared');
  }
  return found;
}

/** It has edited nothing but tests, and what those read. */
function isOfTests({ onlyGrew, edits }: Suspect): boolean {
  return onlyGrew || edits.open.every((edit) => isPlainEdit(edit) || (edit.inline && edit.kind === 'test'));
}

/** The files whose tests its edits bear on. Undefined where that may be any. */
async function filesReached(repo: Repository, { landing, edits }: Suspect, checks: readonly Check[]) {
  const inline = edits.open.filter((edit) => edit.inline);
  for (const { path, before } of inline) {
    // Only Rust's can be used from another file.
    const { support } = await readInlineTests(path, await textOf(repo, before));
    if (support.some(({ text }) => /\bpub\b/.test(text))) return undefined;
  }
  const files = edits.open.filter((edit) => !edit.inline);
  const concerned = files.length > 0 ? await concernedBy(repo, landing.tip, files, checks) : [];
  return concerned && [...inline.map(({ path }) => path), ...concerned.map(({ place }) => place)];
}

/** `commit` less the files of tests that have been added since `landing`. */
export async function withoutLaterTests(state: State, repo: Repository, landing: Landing, commit: string) {
  const changes = await changesBesidePlan(state, repo, landing.tip, state.tip);
  const { added } = await testEditsOf(repo, state.goal, changes, []);
  return repo.commitWith(
    commit,
    added.map((path) => [path, null]),
    'With the tests of an earlier landing\n',
  );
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
