// The landings whose edits the tip may have come to need, and which tests each bears on.

import type { Check } from '../checks/check.ts';
import type { Landing } from '../engine/events.ts';
import type { ProtectedEdit } from '../engine/results.ts';
import { hasTask, type State, stateOf, tasksInReview } from '../engine/state.ts';
import type { Repository } from '../git/repository.ts';
import { textOf } from '../git/tree.ts';
import { type Allowances, protectedEdits } from '../protection/edits.ts';
import { readInlineTests } from '../test-code/inline.ts';
import { concernedBy, isPlainEdit } from './concerned-tests.ts';
import { changesBesidePlan, mayChangeOf } from './judging.ts';
import { type TestEdits, testEditsOf } from './put-back.ts';

/** A landing that changed a protected file, and that no person has been asked about. */
export interface Suspect {
  landing: Landing;
  parent: string;
  edits: TestEdits;
  /** It only added to the files, which is harmless unless what it added disables an old test. */
  onlyGrew: boolean;
  /** The files whose tests its edits bear on. Undefined where that may be any. */
  reach: string[] | undefined;
}

export const overlap = (one: Suspect, other: Suspect): boolean =>
  one.reach?.some((path) => other.reach?.includes(path) ?? true) ?? true;

/** What changed from one commit to another, and the protected edits among that. */
export async function editsBetween(
  state: State,
  repo: Repository,
  from: string,
  to: string,
  allowances: Allowances = { mayChange: [], approved: [] },
) {
  const changes = await changesBesidePlan(state, repo, from, to);
  return { changes, edits: await protectedEdits(repo, state.goal, { approved: from, changes, allowances }) };
}

/** In the order of their landing. */
export async function suspectsOf(state: State, repo: Repository, checks: readonly Check[]): Promise<Suspect[]> {
  const { goal } = state;
  const inReview = tasksInReview(state);
  const suspects: Suspect[] = [];
  for (const landing of state.landings) {
    const { base, commit, tasks, unapproved } = landing;
    if (commit === null || unapproved === false || tasks.some((id) => inReview.has(id))) continue;
    const parent = base ?? (await repo.commitOf(`${commit}~`)) ?? commit;
    const known = tasks.filter((id) => hasTask(state, id));
    const allowances = {
      mayChange: mayChangeOf(state, tasks),
      approved: known.flatMap((id) => stateOf(state, id).approved),
    };
    const found = await editsBetween(state, repo, parent, commit, allowances);
    const edits = await testEditsOf(repo, goal, found.changes, found.edits);
    const grew = async ({ path, kind, before }: ProtectedEdit) =>
      kind === 'snapshot'
        ? holdsAllLines(
            await textOf(repo, await repo.entry(commit, repo.inRepository(path))),
            await textOf(repo, before),
          )
        : edits.comparison.onlyGrew.includes(path);
    const onlyGrew = !(await Promise.all(edits.open.map(grew))).includes(false);
    if (!onlyGrew || edits.open.some(({ kind }) => kind !== 'snapshot'))
      suspects.push({
        landing,
        parent,
        edits,
        onlyGrew,
        reach: await filesReached(repo, landing.tip, edits.open, checks),
      });
  }
  return suspects;
}

async function filesReached(
  repo: Repository,
  commit: string,
  edits: readonly ProtectedEdit[],
  checks: readonly Check[],
) {
  if (!edits.every((edit) => isPlainEdit(edit) || (edit.inline && edit.kind === 'test'))) return undefined;
  const inline = edits.filter((edit) => edit.inline);
  for (const { path, before } of inline) {
    // Only Rust's can be used from another file.
    const { support } = await readInlineTests(path, await textOf(repo, before));
    if (support.some(({ text }) => /\bpub\b/.test(text))) return undefined;
  }
  const files = edits.filter((edit) => !edit.inline);
  const concerned = files.length > 0 ? await concernedBy(repo, commit, files, checks) : [];
  return concerned && [...inline.map(({ path }) => path), ...concerned.map(({ place }) => place)];
}

/** Whether `text` has all the lines of `earlier`, in their order. */
function holdsAllLines(text: string, earlier: string): boolean {
  const wanted = earlier.split('\n');
  return text.split('\n').reduce((found, line) => found + Number(line === wanted[found]), 0) === wanted.length;
}
