import { type BranchHistory, isOurs } from '../../branch/adopt.ts';
import { mergeMessage } from '../../branch/message/message.ts';
import { describeClash, migrationClashes } from '../../branch/migrations.ts';
import { describeConflicts } from '../../branch/restack.ts';
import { isTaken } from '../../branch/taken.ts';
import { mergeTicks } from '../../branch/ticks.ts';
import { finalChecks } from '../../checks/check.ts';
import { checkCommit } from '../../checks/run-checks.ts';
import { branchOf, workBranchesOf } from '../../engine/git-names.ts';
import type { Goal } from '../../engine/goal.ts';
import { dueQuestion } from '../../engine/questions.ts';
import { describeFailures, failuresOf } from '../../engine/results.ts';
import { isOpen, openReviews, type Question, type State, tasksLeft } from '../../engine/state.ts';
import { brokenOf, isUnfinished } from '../../engine/task-state.ts';
import { Refusal } from '../../errors.ts';
import { currentBranch, fastForward, refuseOverwriting, settleCheckout } from '../../git/checkout.ts';
import { notTaken } from '../../git/history.ts';
import type { Repository } from '../../git/repository.ts';
import type { Journal } from '../../journal/journal.ts';
import { shellWord } from '../../process/shell-words.ts';
import { contextOf, type HeldGoal } from '../../run/executor.ts';
import { count, some } from '../../text/text.ts';
import { refreshReport } from '../../ui/report/refresh.ts';
import { carryOn } from '../../ui/terminal/next-commands.ts';
import { finalCheck } from '../../verdict/final-check.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { betweenRuns, type CommandOptions, currentHistory, headOf, refuseWithoutBranch } from '../between-runs.ts';
import { refuseAgent } from '../person.ts';
import { destinationOf, openPullRequest } from './pull-request.ts';
import { signed } from './sign.ts';
import { bringForward, checkPart, partFor, withAllTheyNeed } from './some-tasks.ts';

export interface AcceptFlags {
  /** Only these, with what they depend on. Default: all that has landed. */
  tasks?: readonly string[];
  pr?: boolean;
  /** Approves every task that is in review. */
  approve?: boolean;
}

type Accepted = { state: State } & (
  | { how: 'already'; into: string; named?: readonly string[] }
  | { how: 'fast-forward' | 'merge'; into: string; commit: string; tasks: string[]; isPart: boolean }
  | { how: 'opened' | 'updated'; url: string; remote: string }
);

/** Takes what has landed, or with `pr` offers it as a pull request. Gives what to tell the person. */
export async function accept(
  options: CommandOptions,
  state: State,
  { tasks = [], pr, approve }: AcceptFlags,
): Promise<{ text: string; warnings: string[] }> {
  refuseAgent('accept', state);
  refuseWithoutBranch('accept', state);
  if (pr && tasks.length > 0)
    throw new Refusal(
      'A pull request offers the whole branch.',
      'Name no task, and `tillgreen reject` those to leave out.',
    );
  const work = pr
    ? offerAsPullRequest(options, state.goal, approve)
    : mergeIntoCurrentBranch(options, state.goal, tasks, approve);
  const accepted = await work.finally(() => refreshReport(options.project, state.goal.id));
  return {
    text: [outcomeOf(accepted), ...tasksStillToDo(accepted.state)].join('\n'),
    warnings: accepted.state.questions
      .filter((asked) => isOpen(asked) && asked.kind === 'after')
      .filter(({ task }) => !('isPart' in accepted && accepted.isPart) || accepted.tasks.includes(task))
      .map(({ task, question }) => `${task} is among them, but nothing builds on it until you approve ${question}.`),
  };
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
    if (part) refuseBroken(part.state);
    await (part ? checkPart(held, part, options.signal) : passFinalCheck(held, options.signal));
    // The final check may have found another edit, which the user has not seen.
    refuseReviews(journal, seen, part?.tasks, named);
    const state = part?.state ?? journal.state;
    await checkMerge(held, state, { target, into }, options.signal);

    options.signal.throwIfAborted();
    if (part) await bringForward(held, part);
    const commit = await signed(held, { head, target }, options.signal);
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

function offerAsPullRequest(options: CommandOptions, goal: Goal, approve = false): Promise<Accepted> {
  return betweenRuns(options, { goal, command: 'accept' }, async (held) => {
    const { repo, journal } = held;
    const destination = await destinationOf(repo, goal.id);
    refuseEmpty(journal.state, await currentHistory(held, await headOf(repo)));
    const seen = reviewsIn(journal);
    await passFinalCheck(held, options.signal);
    await signed(held, { head: await headOf(repo), target: journal.state.tip }, options.signal);
    if (approve) approveAll(journal, seen);
    const draft = reviewsIn(journal).length > 0;
    const body = await (await import('./pull-request-text.ts')).pullRequestText(options.project, journal.state);
    const { how, url } = await openPullRequest(held, { ...destination, body, draft }, options.signal);
    journal.append({ type: 'accepted', commit: journal.state.tip, url });
    return { how, url, remote: destination.remote, state: journal.state };
  });
}

/** The open reviews, of all tasks or of `only` some, once each has its number. */
function reviewsIn(journal: Journal, only?: readonly string[]): Question[] {
  while (journal.decide(dueQuestion));
  return journal.state.questions.filter(
    (asked) => isOpen(asked) && asked.kind === 'review' && (!only || asked.tasks.some((id) => only.includes(id))),
  );
}

function refuseReviews(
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

function approveAll(journal: Journal, reviews: readonly Question[]): void {
  for (const { task, question } of reviews)
    journal.append({ type: 'question-answered', task, question, answer: 'approve' });
}

async function targetBranch(repo: Repository, goal: string): Promise<string> {
  await settleCheckout(repo);
  const branch = await currentBranch(repo);
  if (branch !== undefined && branch !== branchOf(goal) && !branch.startsWith(workBranchesOf(goal))) return branch;
  throw new Refusal(
    branch === undefined ? 'HEAD is detached.' : `You are on ${branch}, which is the run's own.`,
    'Switch to the branch that should get the work, and accept again.',
  );
}

function refuseEmpty(state: State, history: BranchHistory | undefined): asserts history is BranchHistory {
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

/** The commit that the user's branch would move to. Making it changes no branch and no file. */
async function combine(
  repo: Repository,
  state: State,
  { head, into, history, tasks }: { head: string; into: string; history: BranchHistory; tasks: readonly string[] },
): Promise<string> {
  const { goal, base, tip } = state;
  const branch = branchOf(goal.id);
  if (await repo.isAncestor(head, tip)) {
    if (head === base || (await repo.isAncestor(base, head))) return tip;
  } else if (await repo.isAncestor(base, head)) {
    const merge = await repo.mergeAndSettle(head, tip);
    // A person's commit on the branch may have edited the plan, and that must not be dropped.
    const isAllOurs = history.commits.every((commit) => isOurs(state, commit));
    const { tree, conflicts } = isAllOurs ? await mergeTicks(repo, state, merge, head, tasks) : merge;
    const clashes = await migrationClashes(repo, head, await repo.changes(head, tree));
    if (clashes.length > 0) {
      throw new Refusal(
        `${branch} and ${into} have migrations that clash: ${clashes.map(describeClash).join(' ')} Nothing has been changed.`,
        `\`tillgreen update\` restacks it on ${into}, and has an agent renumber the run's. Then accept again.`,
      );
    }
    if (conflicts.length === 0) return repo.commit(tree, [head, tip], mergeMessage(state, into));
    throw new Refusal(
      `${branch} conflicts with ${into}: ${await describeConflicts(repo, history.commits, conflicts)}. Nothing has been changed.`,
      `\`tillgreen update\` restacks it on ${into}, and has an agent resolve that. Then accept again.`,
    );
  }
  throw new Refusal(
    `${branch} began at ${base.slice(0, 8)}, which ${into} lacks, so it would bring along commits that are not the run's.`,
    `Switch to the branch that the run began on. Or \`tillgreen update\` restacks its own commits on ${into}.`,
  );
}

/** A task that has failed on the branch no longer counts as done, so the final check would not try its conditions. */
function refuseBroken({ goal, tasks, landings }: State): void {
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
async function passFinalCheck(held: HeldGoal, signal: AbortSignal): Promise<void> {
  const { repo, journal } = held;
  const branch = branchOf(journal.state.goal.id);
  refuseBroken(journal.state);
  if (journal.state.final?.failures.length === 0) return;

  const { state } = journal;
  const checked = await finalCheck(state, repo, new Workspace(contextOf(held), 1, signal));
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

async function checkMerge(
  held: HeldGoal,
  state: State,
  { target, into }: { target: string; into: string },
  signal: AbortSignal,
): Promise<void> {
  const { repo } = held;
  if ((await repo.treeOf(target)) === (await repo.treeOf(state.tip))) return;
  const site = new Workspace(contextOf(held), 1, signal);
  await site.renew();
  const results = await checkCommit(site, target, finalChecks(state));
  if (failuresOf(results).length === 0) return;
  const branch = branchOf(state.goal.id);
  throw new Refusal(
    `${into} has moved, and merged with ${branch} it fails. Nothing has been changed.\n${describeFailures(results)}`,
    `\`tillgreen update\` restacks it on ${into}, and has an agent mend what fails there. Then accept again.`,
  );
}

function outcomeOf(accepted: Accepted): string {
  const branch = branchOf(accepted.state.goal.id);
  switch (accepted.how) {
    case 'already':
      return `${accepted.into} already has ${accepted.named ? some(accepted.named) : `all that has landed on ${branch}`}.`;
    case 'fast-forward':
    case 'merge': {
      const { how, into, commit, tasks } = accepted;
      const what = tasks.length > 0 ? `${count(tasks.length, 'task')} (${some(tasks, 8)})` : branch;
      const way = how === 'merge' ? 'It had moved, and the merge passed the checks as' : 'It is now at';
      return `Accepted ${what} into ${into}. ${way} ${commit.slice(0, 8)}.${accepted.isPart ? `\nThe rest stays on ${branch}, to be accepted later.` : ''}`;
    }
    case 'opened':
    case 'updated': {
      const pushed = `Pushed ${branch} to ${accepted.remote}, and ${accepted.how} ${accepted.url}`;
      const reviews = openReviews(accepted.state).length;
      return reviews > 0 ? `${pushed}\nIt is a draft, with ${count(reviews, 'review')} open.` : pushed;
    }
  }
}

function tasksStillToDo(state: State): string[] {
  const left = tasksLeft(state).length;
  const open = state.questions.filter(isOpen).length;
  if (left === 0) return [];
  const first = open > 0 ? `See ${count(open, 'open question')} with \`tillgreen questions\`, then carry` : 'Carry';
  return [`${count(left, 'task')} left to do. ${first} on with: ${carryOn(state)}`];
}
