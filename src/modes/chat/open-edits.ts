// A chat's tasks share one working tree, so the protected edits of a task that is stuck stay in it, unapproved.

import type { Task } from '../../engine/goal.ts';
import type { ProtectedEdit } from '../../engine/results.ts';
import { type State, stateOf, taskOf, type Work, workOf } from '../../engine/state.ts';
import type { TaskState } from '../../engine/task-state.ts';
import type { Change, Repository } from '../../git/repository.ts';
import { protectedEdits, withoutEdits } from '../../protection/edits.ts';
import type { Leftovers } from '../../verdict/judging.ts';
import type { Snapshots } from '../../workspace/snapshots.ts';
import { strayEdits, straysAt } from './strays.ts';

interface Unlanded {
  changes: Change[];
  edits: ProtectedEdit[];
}

/** The protected edits that have neither landed nor been approved. Those of a turn under way come first. */
export async function openEdits(snapshots: Snapshots, state: State, now: string): Promise<ProtectedEdit[]> {
  const { repo } = snapshots;
  const works: Unlanded[] = [];
  for (const { task, phase } of state.active) {
    if (phase.name === 'working')
      works.push(await between(repo, state, taskOf(state, task), stateOf(state, task), [phase.turn.base, now]));
  }
  works.push(...(await savedWorkOf(repo, state, (id) => workOf(state, id)?.phase.name !== 'working')));
  const strays = await strayEdits(snapshots, state, await straysAt(snapshots, state, now));
  return [...works, strays].flatMap(({ edits }) => edits);
}

/** What other tasks have left beneath the candidate of `work`. Nothing, unless it holds an open edit. */
export async function leftoversUnder(
  repo: Repository,
  state: State,
  work: Work,
  { base, candidate }: { base: string; candidate: string },
): Promise<Leftovers | undefined> {
  const { others, kept } = await inherited(repo, state, work, [base, candidate]);
  if (kept.length === 0) return undefined;
  const own = new Set((await repo.changes(base, candidate)).map(({ path }) => path));
  const changes: Change[] = [];
  for (const change of others.flatMap((other) => other.changes)) {
    if (!own.has(change.path) && (await repo.entry(candidate, change.path))?.blob === change.after?.blob)
      changes.push(change);
  }
  return { edits: kept, changes };
}

/** The base of a turn that began at `base` and ends at `now`. To change another task's open edit is to make it one's own. */
export async function approvedBase(
  repo: Repository,
  state: State,
  work: Work,
  { base, now }: { base: string; now: string },
): Promise<string | undefined> {
  const { changed } = await inherited(repo, state, work, [base, now]);
  return changed.length > 0 ? withoutEdits(repo, base, changed) : undefined;
}

/** Other tasks' unlanded work, and their open edits that `work` began with, by whether it has left them as they were. */
async function inherited(
  repo: Repository,
  state: State,
  { tasks }: Work,
  [base, end]: [string, string],
): Promise<{ others: Unlanded[]; kept: ProtectedEdit[]; changed: ProtectedEdit[] }> {
  const others = await savedWorkOf(repo, state, (id) => !tasks.includes(id));
  const open = others.flatMap(({ edits }) => edits);
  if (open.length === 0) return { others, kept: [], changed: [] };
  const approved = await withoutEdits(repo, base, open);
  const mayChange = tasks.flatMap((id) => taskOf(state, id).mayChange);
  const editsAt = async (commit: string) =>
    (await between(repo, state, { mayChange }, { approved: [] }, [approved, commit])).edits;
  const atFirst = await editsAt(base);
  const digests = new Set((await editsAt(end)).map(({ digest }) => digest));
  return {
    others,
    kept: atFirst.filter(({ digest }) => digests.has(digest)),
    changed: atFirst.filter(({ digest }) => !digests.has(digest)),
  };
}

/** The saved work of the chosen tasks, also of those that have been edited out of the goal. */
async function savedWorkOf(repo: Repository, state: State, isChosen: (id: string) => boolean): Promise<Unlanded[]> {
  const present = state.tasks.flatMap((own) => (own.saved ? [{ task: taskOf(state, own.id), state: own }] : []));
  const works: Unlanded[] = [];
  for (const { task, state: own } of [...present, ...state.retired]) {
    if (!own.saved || !isChosen(task.id)) continue;
    const { changes, edits } = await between(repo, state, task, own, [own.saved.base, own.saved.commit]);
    // An edit is no longer open once another edit of that file has landed, from the same version or on top of this one.
    const isOvertaken = ({ path, before }: ProtectedEdit) => {
      const versions = [before?.blob, changes.find((change) => change.path === repo.inRepository(path))?.after?.blob];
      return state.edits.some((landed) => landed.path === path && versions.includes(landed.before?.blob));
    };
    works.push({ changes, edits: edits.filter((edit) => !isOvertaken(edit)) });
  }
  return works;
}

async function between(
  repo: Repository,
  { goal }: State,
  { mayChange }: Pick<Task, 'mayChange'>,
  { approved }: Pick<TaskState, 'approved'>,
  [base, end]: [string, string],
): Promise<Unlanded> {
  const changes = await repo.changes(base, end);
  const allowances = { mayChange: [...goal.mayChange, ...mayChange], approved };
  const edits = await protectedEdits(repo, goal, { approved: base, changes, allowances });
  return { changes, edits: edits.filter((edit) => !edit.approved) };
}
