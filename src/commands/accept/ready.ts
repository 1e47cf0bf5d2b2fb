// What must hold before work is taken: something has landed, it passes, and no review of it is open.

import type { BranchHistory } from '../../branch/adopt.ts';
import { branchOf } from '../../engine/git-names.ts';
import { dueQuestion } from '../../engine/questions.ts';
import { describeFailures } from '../../engine/results.ts';
import { isOpen, type Question, type State } from '../../engine/state.ts';
import { brokenOf, isUnfinished } from '../../engine/task-state.ts';
import { Refusal } from '../../errors.ts';
import type { Journal } from '../../journal/journal.ts';
import type { HeldGoal } from '../../run/executor.ts';
import { shellWord } from '../../text/shell-words.ts';
import { some } from '../../text/text.ts';
import { finalCheck } from '../../verdict/final-check.ts';
import { carryOn } from '../../views/next-commands.ts';
import { siteOf } from '../held-branch.ts';

export function refuseEmpty(state: State, history: BranchHistory | undefined): asserts history is BranchHistory {
  if (history && history.commits.length > 0) return;
  const branch = branchOf(state.goal.id);
  if (!history && state.tip !== state.base) {
    throw new Refusal(
      `${branch} has been deleted.`,
      `\`git branch ${branch} ${state.tip.slice(0, 8)}\` brings it back, and so does \`tillgreen run\`.`,
    );
  }
  const waiting = state.tasks.flatMap(({ id, saved }) => (saved?.carried ? id : []));
  if (waiting.length > 0) {
    throw new Refusal(
      `The work on ${some(waiting, 10)} must land on ${branch} again first.`,
      `\`${carryOn(state)}\` does that, with no agent where it still passes.`,
    );
  }
  const theirs = state.taken.at(-1)?.branch;
  if (theirs)
    throw new Refusal(
      `All that landed on ${branch} has been taken into ${theirs}.`,
      `\`git merge ${theirs}\` brings it here.`,
    );
  throw new Refusal(`Nothing has landed on ${branch}, so there is nothing to accept.`, '`tillgreen status` says why.');
}

/** A task that has failed on the branch no longer counts as done, so the final check would not try its conditions. */
export function refuseBroken({ goal, tasks, landings }: State): void {
  const landed = new Set(landings.flatMap((landing) => (landing.commit ? landing.tasks : [])));
  const failing = tasks.find(
    (task) => isUnfinished(task) && (brokenOf(task.standing) || (task.commit && landed.has(task.id))),
  );
  if (!failing) return;
  const { id, standing } = failing;
  const broken = brokenOf(standing);
  const branch = branchOf(goal.id);
  const culprit = broken?.by ?? id;
  const takeOut = landed.has(culprit) && tasks.some((task) => task.id === culprit);
  throw new Refusal(
    broken
      ? `${id} fails in the final check of ${branch}, and no repair has passed.`
      : `${id} is on ${branch}, but ${standing.status === 'blocked' ? standing.reason : 'fails its conditions there'}.`,
    takeOut
      ? `Take out ${culprit === id ? 'its work' : `${culprit}, which broke it,`} with \`tillgreen reject ${culprit}\`, or try again with \`tillgreen run --resume\`.`
      : `Try again with \`tillgreen run --resume\`, or give ${id} \`status: skipped\` and run again.`,
  );
}

/** A failure that is on record is tried again, since its cause may have lain outside the tree. */
export async function passFinalCheck(held: HeldGoal, signal: AbortSignal): Promise<void> {
  const { repo, journal } = held;
  const branch = branchOf(journal.state.goal.id);
  refuseBroken(journal.state);
  if (journal.state.final?.failures.length === 0) return;

  const { state } = journal;
  const checked = await finalCheck(state, repo, siteOf(held, signal));
  journal.append(checked);
  if (checked.failures.length === 0) return;
  const culprit = checked.failures.find((failure) => failure.culprit)?.culprit;
  throw new Refusal(
    `The final check fails on ${branch}. Nothing has been changed.\n${describeFailures(checked.results)}`,
    culprit
      ? `\`tillgreen run --resume\` has it repaired, and \`tillgreen reject ${culprit}\` takes out the task that it was traced to.`
      : "It fails without any task's work too. Mend that, and accept again.",
  );
}

/** The open reviews, of all tasks or of `only` some, once each has its number. */
export function reviewsIn(journal: Journal, only?: readonly string[]): Question[] {
  while (journal.decide(dueQuestion));
  return journal.state.questions.filter(
    (asked) => isOpen(asked) && asked.kind === 'review' && (!only || asked.tasks.some((id) => only.includes(id))),
  );
}

export function refuseReviews(
  journal: Journal,
  approved: readonly Question[],
  only: readonly string[] | undefined,
  named: readonly string[],
): void {
  const open = reviewsIn(journal, only).filter(({ question }) => !approved.some((one) => one.question === question));
  if (open.length === 0) return;
  const tasks = some(
    open.map(({ task, question }) => `${task} (${question})`),
    10,
  );
  throw new Refusal(
    `${tasks} ${open.length > 1 ? 'are' : 'is'} in review. Nothing has been changed.`,
    `\`tillgreen review\` shows each. \`tillgreen accept ${[...named.map(shellWord), '--approve'].join(' ')}\` approves them all.`,
  );
}

export function approveAll(journal: Journal, reviews: readonly Question[]): void {
  for (const { task, question } of reviews)
    journal.append({ type: 'question-answered', task, question, answer: 'approve' });
}
