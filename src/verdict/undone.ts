// A task with no lasting condition has nothing that would notice if a later task took its work out again.

import { posix } from 'node:path';
import { isLasting } from '../engine/goal.ts';
import { lineOf } from '../engine/line.ts';
import { hasTask, taskOf } from '../engine/state.ts';
import type { Change, Repository } from '../git/repository.ts';
import { textOf } from '../git/tree.ts';
import { isManifest } from '../packages/package-managers.ts';
import { isData } from '../protection/patterns.ts';
import { changesBesidePlan, type Passing } from './judging.ts';

/** The earlier tasks of which the candidate takes back all that they changed, or all that they changed in some code. */
export async function undoneTasks(passing: Passing): Promise<{ tasks: string[]; paths: string[] }> {
  const { state, repo, work, changes } = passing;
  const undone = { tasks: new Set<string>(), paths: new Set<string>() };
  const now = new Map(changes.flatMap((change) => (change.before ? [[change.path, change]] : [])));
  const isUnguarded = (id: string) =>
    hasTask(state, id) && !work.tasks.includes(id) && !taskOf(state, id).conditions.some(isLasting);
  if (now.size === 0) return { tasks: [], paths: [] };

  const added = changes.filter(({ before }) => !before);
  const hasMoved = ({ path, before, after }: Change) =>
    !after &&
    added.some((one) => one.after?.blob === before?.blob || posix.basename(one.path) === posix.basename(path));
  const isTakenBack = ({ path, before }: Change) => {
    const change = now.get(path);
    return !!change && change.after?.blob === before?.blob && !hasMoved(change);
  };
  const ahead = lineOf(state).places.flatMap(({ work: { task, tasks }, stack }) =>
    passing.ahead.includes(task) && stack.candidate !== stack.onto
      ? { tasks, commit: stack.candidate, base: stack.onto }
      : [],
  );
  for (const { tasks, commit, base } of [...state.landings, ...ahead]) {
    if (commit === null || !tasks.some(isUnguarded)) continue;
    const theirs = await changesBesidePlan(state, repo, base ?? `${commit}~`, commit);
    const back = theirs.filter(isTakenBack);
    if (back.length === 0 || (back.length < theirs.length && (await isTidying(repo, back)))) continue;
    for (const id of tasks) undone.tasks.add(id);
    for (const { path } of back) undone.paths.add(repo.inProject(path));
  }
  return { tasks: [...undone.tasks], paths: [...undone.paths] };
}

/** Whether they are only new files that go again, or settings and comments that return to what they were. */
async function isTidying(repo: Repository, takenBack: readonly Change[]): Promise<boolean> {
  // Unlike a parser's reading, this also leaves out the comments that speak to a linter.
  const codeOf = (text: string) => text.replace(/(?:^|\s)(?:\/\/|#\s).*|\s/gm, '');
  for (const { path, before, after } of takenBack) {
    if (!before || isData(path) || isManifest(path)) continue;
    if (codeOf(await textOf(repo, before)) !== codeOf(await textOf(repo, after))) return false;
  }
  return true;
}
