// What sends work to a person though its checks pass, apart from its protected edits.

import { describeLeftOut } from '../engine/git-names.ts';
import { isApproval } from '../engine/questions.ts';
import { wordingOf } from '../engine/reduce/wording.ts';
import { type Review, type Topic, topicsOf, type Verdict } from '../engine/results.ts';
import { type State, stateOf, taskOf, type Work } from '../engine/state.ts';
import type { Change, Repository } from '../git/repository.ts';
import { textOf } from '../git/tree.ts';
import { changesOnlyComments } from '../test-code/comments.ts';
import { oneLine, shorten, some } from '../text/text.ts';
import { editedHookSettings } from './commit-hook.ts';
import { showEdits } from './describe-edits.ts';
import type { Passing } from './judging.ts';
import { newRace } from './races.ts';
import { undoneTasks } from './undone.ts';

/** Whether only the gates, which passed before, stand for one of its tasks. */
export function lacksConditions(state: State, { task, tasks, repair }: Work): boolean {
  return !repair && !stateOf(state, task).saved?.carried && tasks.some((id) => isBareTask(state, id));
}

export function isBareTask(state: State, id: string): boolean {
  return taskOf(state, id).conditions.length === 0 && !taskOf(state, id).nature;
}

/** `verdict`, with a review of whatever else a person must see. */
export async function withDoubts(passing: Passing, verdict: Verdict): Promise<Verdict> {
  const { state, repo, work, changes } = passing;
  const { saved, progress } = stateOf(state, work.task);
  const isBare = lacksConditions(state, work);
  const { leftOut } = saved ?? {};
  const { refusal } = wordingOf(state, work);
  const undone = await undoneTasks(passing);
  const doubts: (Review | false | undefined)[] = [
    isBare &&
      (await isOnlyComments(repo, changes)) &&
      toTell('comments', 'changes nothing but comments and blank lines'),
    isBare &&
      !!leftOut?.ignored.length &&
      toTell(
        'ignored',
        `wrote source that git ignores, so that it is not in its commit: ${describeLeftOut(state.goal.id, leftOut.commit, leftOut.ignored)}`,
      ),
    undone.tasks.length > 0 &&
      toTell('undoes', `undoes the work of ${some(undone.tasks)} in ${some(undone.paths, 10)}`),
    await newRace(passing),
    await editedHookSettings(passing),
    !!refusal && toTell('message', `has a message that the commit-msg hook refuses: "${oneLine(refusal)}"`),
  ];
  // What a person has approved is not asked again when its work lands again, and what is open is asked once.
  const approvals = state.questions.filter(({ task, answer }) => task === work.task && isApproval(answer ?? ''));
  const known = saved?.carried ? [...approvals.map(({ text }) => text), progress.doubt ?? ''] : [];
  const found = doubts.flatMap((doubt) => (doubt && !known.some((text) => text.includes(doubt.why)) ? doubt : []));
  if (progress.doubt !== null) found.push({ why: shorten(oneLine(progress.doubt), 1500), tests: [] });
  if (found.length === 0) return verdict;
  const review = joinReviews([...(verdict.review ? [verdict.review] : []), ...found]);
  return { ...verdict, review, ...(await showEdits(repo, passing)) };
}

/** A change inside a submodule cannot land. With a person's approval, the rest lands without it. */
export function submoduleObjection(state: State, { task }: Work): Review | undefined {
  const { saved, approved } = stateOf(state, task);
  const { commit = '', inSubmodules = [] } = saved?.leftOut ?? {};
  const digest = `submodule ${inSubmodules.join()}`;
  if (inSubmodules.length === 0 || approved.includes(digest)) return undefined;
  const why = `changes files inside a submodule, which no commit here can hold: ${describeLeftOut(state.goal.id, commit, inSubmodules)}`;
  return { ...toTell('submodule', why), digests: [digest] };
}

export function toTell(topic: Topic, why: string): Review {
  return { why, tests: [], tellFirst: true, topics: [topic] };
}

export function joinReviews(reviews: readonly Review[]): Review {
  const topics = reviews.flatMap((review) => (review.tellFirst ? topicsOf(review) : []));
  return {
    why: reviews.map(({ why }) => why).join('; and it '),
    tests: reviews.flatMap(({ tests }) => tests),
    ...(topics.length > 0 && { tellFirst: true, topics }),
    ...(reviews.some(({ isRacy }) => isRacy) && { isRacy: true }),
  };
}

/** File by file, since the first usually settles it. */
export async function isOnlyComments(repo: Repository, changes: readonly Change[]): Promise<boolean> {
  for (const { path, before, after } of changes) {
    if (before && after && before.mode !== after.mode) return false;
    const [old, now] = await Promise.all([before && textOf(repo, before), after && textOf(repo, after)]);
    if (!(await changesOnlyComments([{ path, before: old, after: now }]))) return false;
  }
  return changes.length > 0;
}
