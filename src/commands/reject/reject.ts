import { keepCommit, saveWork } from '../../branch/work-branch.ts';
import type { Event, Rejection } from '../../engine/events.ts';
import { branchOf, workBranchOf } from '../../engine/git-names.ts';
import type { Goal } from '../../engine/goal.ts';
import { reduce } from '../../engine/reduce/reduce.ts';
import { describeCheck, describeFailures } from '../../engine/results.ts';
import { holderOf, refuseUnknownTask, type State, stateOf } from '../../engine/state.ts';
import { evidenceOf, isDone } from '../../engine/task-state.ts';
import { Refusal } from '../../errors.ts';
import { notTaken } from '../../git/history.ts';
import { refuseCheckedOut } from '../../run/admit.ts';
import { contextOf, type HeldGoal } from '../../run/executor.ts';
import { finishRewinding } from '../../run/recover.ts';
import { count, oneLine, shorten, some } from '../../text/text.ts';
import { refreshReport } from '../../ui/report/refresh.ts';
import { carryOn } from '../../ui/terminal/next-commands.ts';
import { finalCheck } from '../../verdict/final-check.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { betweenRuns, type CommandOptions, currentHistory, headOf, refuseWithoutBranch } from '../between-runs.ts';
import { Rewrite } from './rewrite.ts';

interface Rejected extends Rejection {
  /** For each task that was displaced, why. */
  causes: ReadonlyMap<string, string>;
  state: State;
}

/** Gives what to tell the person. */
export async function reject(options: CommandOptions, state: State, task: string, reason = ''): Promise<string> {
  refuseWithoutBranch('reject', state);
  const rejected = await takeOut(options, { goal: state.goal, task, reason: reason.trim() || null });
  await refreshReport(options.project, state.goal.id);
  return describe(rejected);
}

/** Takes a task and all that needs it off the run's branch, which moves only once what is left has passed. */
function takeOut(
  options: CommandOptions,
  { goal, task, reason }: { goal: Goal; task: string; reason: string | null },
): Promise<Rejected> {
  return betweenRuns(options, { goal, command: 'reject' }, async (held) => {
    const { repo, journal } = held;
    const rewrite = await begin(held, task, reason);
    const { plan, checked } = await whatPasses(held, rewrite, options.signal);

    options.signal.throwIfAborted();
    await refuseCheckedOut(repo, goal.id);
    // First, so that the commits are on some branch at every instant.
    for (const { tasks, commit } of plan.kept)
      await saveWork(repo, { goal: goal.id, task: tasks[0] ?? task }, null, commit);
    for (const commit of rewrite.loose) await keepCommit(repo, goal.id, commit);
    journal.append({ type: 'rejected', ...plan });
    journal.sync();
    if (!(await finishRewinding(held, goal.id))) {
      await currentHistory(held, await headOf(repo));
      throw new Refusal(`Someone moved ${branchOf(goal.id)} meanwhile.`, 'Reject again.');
    }
    if (checked) journal.append(checked);
    return { ...plan, causes: rewrite.causes, state: journal.state };
  });
}

async function begin(held: HeldGoal, task: string, reason: string | null): Promise<Rewrite> {
  const { repo, journal } = held;
  const { goal } = journal.state;
  refuseUnknownTask(journal.state, task);
  await refuseCheckedOut(repo, goal.id);
  const head = await headOf(repo);
  const history = await currentHistory(held, head);
  const { state } = journal;
  const own = stateOf(state, task);
  const { commit } = own;
  if (evidenceOf(own) === 'imported')
    throw new Refusal(`${task} is done by the plan's own word, and no run landed it.`, 'Mark it as open in the plan.');
  if (!isDone(own) && !commit) {
    throw new Refusal(
      `${task} has not landed, so there is nothing to take out.`,
      'To steer it, edit its description in the goal.',
    );
  }
  if (!history) {
    throw new Refusal(
      `${branchOf(goal.id)} has been deleted, so there is nothing to take ${task} out of.`,
      '`tillgreen run` begins it again.',
    );
  }

  const left = new Set((await notTaken(repo, history.commits, head)).map((found) => found.commit));
  const taken = state.tasks.filter((other) => other.commit !== null && !left.has(other.commit)).map(({ id }) => id);
  if (commit && taken.includes(task)) {
    const holder = holderOf(state, own);
    if (holder && left.has(holder)) {
      throw new Refusal(
        `Only your commit ${holder.slice(0, 8)} on ${branchOf(goal.id)} holds the work of ${task} now, and tillgreen does not split it.`,
        `Accept the branch, and undo ${task} by hand. The next run then works on it again if its conditions fail.`,
      );
    }
    throw new Refusal(
      `${task} has been accepted already, and tillgreen does not rewrite your branch.`,
      `Undo it there, with \`git revert ${commit.slice(0, 8)}\` or by hand. The next run then works on it again if its conditions fail, or its box in the plan is open.`,
    );
  }
  return new Rewrite(repo, state, { history, task, reason, taken: new Set(taken) });
}

/** Takes out more and more, until the rest applies and passes. */
async function whatPasses(
  held: HeldGoal,
  rewrite: Rewrite,
  signal: AbortSignal,
): Promise<{ plan: Rejection; checked?: Event }> {
  const { repo, journal } = held;
  const before = journal.state;
  for (;;) {
    const plan = await rewrite.plan();
    // The base is the user's own commit, where a branch may always begin.
    if (plan.tip === before.base) return { plan };
    const after = reduce(before, { type: 'rejected', ...plan, seq: before.seq + 1, at: '' });
    const checked = await finalCheck(after, repo, new Workspace(contextOf(held), 1, signal));
    if (checked.failures.length === 0) return { plan, checked };

    const progress = checked.failures.map(({ result, culprit }) => {
      if (culprit) return rewrite.displace(culprit, `fails ${shorten(oneLine(describeCheck(result, [culprit])), 120)}`);
      // The run began with this gate red, and what has been taken out had mended it.
      return result.kind === 'gate' && before.run.allowRed && rewrite.tolerate(result.key);
    });
    if (!progress.includes(true)) {
      throw new Refusal(
        `Without ${plan.task} the branch fails, and taking out more would not mend it. Nothing has been changed.\n${describeFailures(checked.results)}`,
        'Mend that first, and reject again.',
      );
    }
  }
}

function describe({ task, tasks, reason, dependants, displaced, causes, kept, tip, state }: Rejected): string {
  const branch = branchOf(state.goal.id);
  const batch = tasks.filter((id) => id !== task);
  const [lead] = kept.find((found) => found.tasks.includes(task))?.tasks ?? [];
  const further = displaced.filter((id) => !causes.has(id));
  const left = new Set(state.landings.flatMap((landing) => landing.tasks)).size;
  return [
    `Rejected ${task}${batch.length > 0 ? `, with the rest of its batch: ${some(batch, 10)}` : ''}. ${
      lead === undefined ? 'It had changed nothing.' : `Its commit is kept on ${workBranchOf(state.goal.id, lead)}.`
    }`,
    dependants.length + displaced.length > 0 && 'Taken out too, to land again with no agent where they still pass:',
    dependants.length > 0 && `  ${some(dependants, 20)}: built on ${task}`,
    ...[...causes].map(([id, cause]) => `  ${id}: does not depend on ${task}, but without it ${cause}`),
    further.length > 0 && `  ${some(further, 20)}: built on ${some([...causes.keys()])}`,
    tip === state.base
      ? `No commit is left on ${branch}.`
      : `${branch} keeps ${count(left, 'task')}, and passes the final check at ${tip.slice(0, 8)}.`,
    state.accepted?.url && tip !== state.base && '`tillgreen accept --pr` updates the pull request.',
    `${reason ? 'The next attempt gets your reason.' : 'The next attempt is told only that you rejected it.'} Carry on with: ${carryOn(state)}`,
  ]
    .filter(Boolean)
    .join('\n');
}
