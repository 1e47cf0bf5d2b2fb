// To accept some tasks, their commits are moved to the front of the run's branch, and the user takes that beginning.

import type { BranchHistory } from '../../branch/adopt.ts';
import type { Restacked } from '../../engine/events.ts';
import { branchOf } from '../../engine/git-names.ts';
import { questionAsked } from '../../engine/questions.ts';
import { restacked } from '../../engine/reduce/rejection.ts';
import { type CheckResult, describeFailures } from '../../engine/results.ts';
import { hasTask, refuseUnknownTask, type State, stateOf, taskOf, updateTasks } from '../../engine/state.ts';
import { isDone, pending } from '../../engine/task-state.ts';
import { Refusal } from '../../errors.ts';
import type { LoggedCommit } from '../../git/history.ts';
import type { Repository } from '../../git/repository.ts';
import { refuseCheckedOut } from '../../run/admit.ts';
import type { HeldGoal } from '../../run/executor.ts';
import { shellWord } from '../../text/shell-words.ts';
import { some } from '../../text/text.ts';
import { finalCheck } from '../../verdict/final-check.ts';
import { rewriteBranch, siteOf } from '../held-branch.ts';
import { type Clash, ownersOf, restack } from '../restack.ts';
import { passFinalCheck, refuseBroken } from './ready.ts';

/** The beginning of the branch, once that is reordered. */
export interface Part {
  /** As if nothing else had landed. */
  state: State;
  /** Those that the user's branch lacks. */
  tasks: string[];
  reordering: Restacked;
}

/** `named`, with their batches and all that they depend on. */
export function withAllTheyNeed(state: State, named: readonly string[]): Set<string> {
  for (const id of named) {
    refuseUnknownTask(state, id);
    const own = stateOf(state, id);
    if (!isDone(own) && !own.commit)
      throw new Refusal(`${id} has not landed, so it cannot be accepted.`, '`tillgreen status` says why.');
  }
  const all = new Set(named);
  for (const id of all) {
    const batch = state.landings.flatMap(({ tasks, commit }) => (commit && tasks.includes(id) ? tasks : []));
    const needs = hasTask(state, id) ? taskOf(state, id).dependsOn : [];
    for (const other of [...batch, ...needs]) all.add(other);
  }
  return all;
}

/** `left` are the commits that the user's branch lacks. Undefined if `wanted` is all of those. It moves nothing. */
export async function partFor(
  { repo, journal: { state } }: HeldGoal,
  wanted: ReadonlySet<string>,
  { history, left }: { history: BranchHistory; left: readonly LoggedCommit[] },
): Promise<Part | undefined> {
  const rest = left.filter((found) => !ownersOf(state, found).some((id) => wanted.has(id)));
  if (rest.length === 0) return undefined;
  const idle = [...wanted].filter((id) =>
    state.landings.some(({ tasks, commit }) => !commit && tasks.includes(id) && !stateOf(state, id).commit),
  );
  // What makes such a task pass may well be among the rest.
  if (rest.length === left.length && idle.length > 0) {
    throw new Refusal(
      `${some(idle)} changed nothing, so there is no commit to take.`,
      'Name the tasks that did the work, or take all of it with `tillgreen accept`.',
    );
  }
  const first = history.commits.filter((found) => !rest.includes(found));
  // The branch ends in the tree that it had, which has passed.
  const tree = await repo.treeOf(history.tip);
  const reordering = await restack(repo, state, { history, commits: [...first, ...rest], tree });
  if ('files' in reordering) throw await refusalOf(repo, state, reordering, { history, rest, wanted });

  const last = first.at(-1)?.commit ?? history.base;
  const tip = new Map(reordering.replayed).get(last) ?? last;
  const taken = new Set([...wanted, ...first.flatMap((found) => ownersOf(state, found))]);
  const others = state.landings.flatMap(({ tasks }) => tasks.filter((id) => !taken.has(id)));
  const next = restacked(state, reordering);
  const end = next.landings.findLastIndex((landing) => landing.tip === tip) + 1;
  return {
    state: withoutTasks({ ...next, tip, landings: next.landings.slice(0, end) }, others),
    tasks: [...new Set(left.flatMap((found) => (rest.includes(found) ? [] : ownersOf(state, found))))],
    reordering,
  };
}

async function refusalOf(
  repo: Repository,
  state: State,
  { commit, files }: Clash,
  { history, rest, wanted }: { history: BranchHistory; rest: readonly LoggedCommit[]; wanted: ReadonlySet<string> },
): Promise<Refusal> {
  const nameOf = (found: LoggedCommit) => ownersOf(state, found)[0] ?? `the commit ${found.commit.slice(0, 8)}`;
  const earlier = history.commits.slice(0, history.commits.indexOf(commit));
  const needed: LoggedCommit[] = [];
  for (const found of rest.includes(commit) ? [commit] : earlier.filter((one) => rest.includes(one))) {
    const changes = await repo.changes(found.parent, found.commit);
    if (changes.some(({ path }) => files.includes(repo.inProject(path)))) needed.push(found);
  }
  const more = needed.flatMap((found) => ownersOf(state, found).slice(0, 1));
  const words = [...new Set([...wanted, ...more])].map(shellWord).join(' ');
  const what = rest.includes(commit) ? 'the tasks to accept' : some([...new Set(needed.map(nameOf))]) || 'the rest';
  return new Refusal(
    `${nameOf(commit)} cannot be parted from ${what}: they change the same lines of ${some(files)}. Nothing has been changed.`,
    more.length > 0 ? `Take them together: tillgreen accept ${words}` : '`tillgreen accept` takes all of it.',
  );
}

/** As if the `others` had not landed. */
export function withoutTasks(state: State, others: readonly string[]): State {
  return {
    ...updateTasks(state, others, () => ({ standing: pending(), commit: null })),
    landings: state.landings.filter(({ tasks }) => !tasks.some((id) => others.includes(id))),
    final: null,
    rewinding: null,
  };
}

/** The final check, of the whole branch or of the `part` alone. */
export async function passChecks(held: HeldGoal, part: Part | undefined, signal: AbortSignal): Promise<void> {
  if (!part) return passFinalCheck(held, signal);
  refuseBroken(part.state);
  const failed = await checkAlone(held, part.state, signal);
  if (!failed) return;
  throw new Refusal(
    `Without the rest of ${branchOf(part.state.goal.id)}, the checks fail for ${some(part.tasks, 10)}. Nothing has been changed.\n${describeFailures(failed)}`,
    'Name the tasks that are needed too, or take all of it with `tillgreen accept`.',
  );
}

/** The final check of a state `withoutTasks`. Gives its results if it fails. A review that it finds to be due is opened. */
export async function checkAlone(
  held: HeldGoal,
  state: State,
  signal: AbortSignal,
): Promise<CheckResult[] | undefined> {
  const { repo, journal } = held;
  // A test that was red from the start may have been mended by a task that stays behind.
  const gateTests = state.gateTests.map((gate) => ({ ...gate, red: state.run.allowRed ? gate.everRed : gate.red }));
  const redGates = [
    ...new Set([...state.redGates, ...gateTests.flatMap(({ gate, red }) => (red.length > 0 ? gate : []))]),
  ];
  const checked = await finalCheck({ ...state, gateTests, redGates }, repo, siteOf(held, signal));
  if (checked.failures.length > 0) return checked.results;
  for (const review of checked.reviews ?? []) journal.decide((now) => questionAsked(now, review));
  return undefined;
}

export async function bringForward(held: HeldGoal, { reordering }: Part): Promise<void> {
  const { repo, journal } = held;
  const { id } = journal.state.goal;
  if (reordering.tip === reordering.from) return;
  await refuseCheckedOut(repo, id);
  if (!(await rewriteBranch(held, { type: 'reordered', ...reordering })))
    throw new Refusal(`Someone moved ${branchOf(id)} meanwhile.`, 'Accept again.');
}
