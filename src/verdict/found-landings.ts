// A landing that was found on the branch, as in a fresh clone, may have been in review where it was made.

import type { Unasked } from '../engine/events.ts';
import { trailers } from '../engine/git-names.ts';
import { editQuestion } from '../engine/reviews.ts';
import { hasTask, type State, tasksInReview } from '../engine/state.ts';
import { log } from '../git/history.ts';
import type { Repository } from '../git/repository.ts';
import { showEdits } from './describe-edits.ts';
import { isBareTask, isOnlyComments } from './doubts.ts';
import { changesBesidePlan } from './judging.ts';

/** Reviews for those whose commits show a doubt. Their protected edits have been weighed, and gave `asked`. */
export async function foundDoubts(state: State, repo: Repository, asked: readonly Unasked[]): Promise<Unasked[]> {
  const inReview = new Set([...tasksInReview(state), ...asked.flatMap(({ tasks }) => tasks)]);
  const found = state.landings.filter(
    ({ commit, unapproved, tasks }) => commit && unapproved === undefined && !tasks.some((id) => inReview.has(id)),
  );
  if (!state.branch || found.length === 0) return [];
  const reviews: Unasked[] = [];
  for (const { commit, parent, message } of await log(repo, `${state.base}..${state.tip}`)) {
    const { tasks, repair } = found.find((landing) => landing.commit === commit) ?? {};
    if (!tasks) continue;
    const isBare = !repair && tasks.some((id) => hasTask(state, id) && isBareTask(state, id));
    const why = message.includes(`\n${trailers.review}: `)
      ? 'was in review where it was made, and no approval is on record here'
      : isBare &&
        (await isOnlyComments(repo, await changesBesidePlan(state, repo, parent, commit))) &&
        'changes nothing but comments and blank lines';
    if (!why) continue;
    const shown = await showEdits(repo, { onto: parent, candidate: commit });
    reviews.push(editQuestion('review', tasks, { review: { why, tests: [] }, edits: [], ...shown }, null));
  }
  return reviews;
}
