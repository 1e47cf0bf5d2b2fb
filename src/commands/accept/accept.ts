import { isTaken } from '../../branch/taken.ts';
import type { Goal } from '../../engine/goal.ts';
import type { State } from '../../engine/state.ts';
import { Refusal } from '../../errors.ts';
import { fastForward, refuseOverwriting } from '../../git/checkout.ts';
import { notTaken } from '../../git/history.ts';
import { betweenRuns, type CommandOptions } from '../between-runs.ts';
import { currentHistory, headOf, refuseWithoutBranch } from '../held-branch.ts';
import { refuseAgent } from '../person.ts';
import { checkedMerge, combine, targetBranch } from './merge.ts';
import { type Accepted, describeAccepted } from './outcome.ts';
import { approveAll, refuseEmpty, refuseReviews, reviewsIn } from './ready.ts';
import { signed } from './sign.ts';
import { bringForward, partFor, passChecks, withAllTheyNeed } from './some-tasks.ts';

export interface AcceptFlags {
  /** Only these, with what they depend on. Default: all that has landed. */
  tasks?: readonly string[];
  pr?: boolean;
  /** With `pr`: one pull request for each connected group of tasks. */
  each?: boolean;
  /** With `pr`: posts each blocked task's question on its issue. */
  comment?: boolean;
  /** Is told of each pull request and comment as it is made. */
  say?(text: string): void;
  /** Approves every task that is in review. */
  approve?: boolean;
}

/** Takes what has landed, or with `pr` offers it as a pull request. Gives what to tell the person. */
export async function accept(
  options: CommandOptions,
  state: State,
  flags: AcceptFlags,
): Promise<{ text: string; warnings: string[] }> {
  refuseAgent('accept', state);
  refuseWithoutBranch('accept', state);
  const { tasks = [], pr, each, comment, approve } = flags;
  if (!pr && (each || comment)) throw new Refusal(`${each ? '--each' : '--comment'} goes with --pr.`, 'Add --pr.');
  const work = pr ? offer(options, state, flags) : mergeIntoCurrentBranch(options, state.goal, tasks, approve);
  return describeAccepted(await work);
}

function mergeIntoCurrentBranch(
  options: CommandOptions,
  goal: Goal,
  named: readonly string[],
  approve = false,
): Promise<Accepted> {
  return betweenRuns(options, { goal, command: 'accept' }, async (held) => {
    const { repo, journal } = held;
    const into = await targetBranch(repo, goal.id);
    const head = await headOf(repo);
    const history = await currentHistory(held, head);
    const wanted = withAllTheyNeed(journal.state, named);
    if (await isTaken(repo, journal.state, head)) {
      // Also after a kill between the merge and its record.
      if (approve) approveAll(journal, reviewsIn(journal));
      const { accepted, tip } = journal.state;
      if (accepted?.commit !== tip) journal.append({ type: 'accepted', commit: tip, into });
      return { how: 'already', into, state: journal.state };
    }
    refuseEmpty(journal.state, history);

    const left = await notTaken(repo, history.commits, head);
    const part = named.length > 0 ? await partFor(held, wanted, { history, left }) : undefined;
    if (part?.tasks.length === 0) return { how: 'already', into, named, state: journal.state };
    const seen = reviewsIn(journal, part?.tasks);
    if (!approve) refuseReviews(journal, [], part?.tasks, named);
    const tasks = part?.tasks ?? [...new Set(left.flatMap((commit) => commit.tasks))];
    const target = await combine(repo, part?.state ?? journal.state, { head, into, history, tasks });
    await refuseOverwriting(repo, head, target);
    await passChecks(held, part, options.signal);
    // The final check may have found another edit, which the user has not seen.
    refuseReviews(journal, seen, part?.tasks, named);
    const state = part?.state ?? journal.state;
    const checked = await checkedMerge(held, state, { head, target, into }, options.signal);

    options.signal.throwIfAborted();
    if (part) await bringForward(held, part);
    const commit = await signed(held, { head, target: checked }, options.signal);
    await fastForward(repo, { branch: into, head, target: commit });
    approveAll(journal, seen);
    const { tip } = journal.state;
    journal.append({ type: 'accepted', commit: (part && (await repo.mergeBase(commit, tip))) ?? tip, into });
    return {
      how: target === state.tip ? 'fast-forward' : 'merge',
      into,
      commit,
      tasks,
      isPart: part !== undefined,
      state: journal.state,
    };
  });
}

async function offer(options: CommandOptions, state: State, flags: AcceptFlags): Promise<Accepted> {
  const { tasks: named = [], each, comment, approve = false, say = () => {} } = flags;
  const { offerAsOne, offerByGroup } = await import('./pull-requests.ts');
  const { postQuestions, refuseCommentWithoutIssues } = await import('../issues/questions.ts');
  if (comment) refuseCommentWithoutIssues(state.goal);
  return betweenRuns(options, { goal: state.goal, command: 'accept' }, async (held) => {
    const ask = async () => comment && postQuestions(held.project, held.journal.state, say);
    // Whatever becomes of the pull requests, the questions are asked.
    return (each ? offerByGroup : offerAsOne)(held, { named, approve, signal: options.signal, say }).finally(ask);
  });
}
