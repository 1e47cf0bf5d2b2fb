import { keepCommit, saveWork } from '../../branch/work-branch.ts';
import type { Event, Rejection } from '../../engine/events.ts';
import { branchOf } from '../../engine/git-names.ts';
import { reduce } from '../../engine/reduce/reduce.ts';
import { describeCheck, describeFailures } from '../../engine/results.ts';
import { refuseUnknownTask, type State, stateOf } from '../../engine/state.ts';
import { Refusal } from '../../errors.ts';
import { notTaken } from '../../git/history.ts';
import { refuseCheckedOut } from '../../run/admit.ts';
import { finishRewinding } from '../../run/recover.ts';
import { oneLine, shorten } from '../../text/text.ts';
import { finalCheck } from '../../verdict/final-check.ts';
import type { Context } from '../../workspace/context.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { type CommandOptions, currentLine, headOf, holding } from '../between-runs.ts';
import { Rewrite } from './rewrite.ts';

export interface Rejected extends Rejection {
  /** For each task that was displaced, why. */
  causes: ReadonlyMap<string, string>;
  state: State;
}

/** Takes a task and all that needs it off the run's branch, which moves only once what is left has passed. */
export function reject(
  errand: CommandOptions,
  { goal, task, reason }: { goal: string; task: string; reason: string | null },
): Promise<Rejected> {
  return holding(errand, { goal, command: 'reject' }, async (context) => {
    const { repo, journal, pool } = context;
    const rewrite = await begin(context, task, reason);
    const { plan, checked } = await whatPasses(context, rewrite, errand.signal);

    errand.signal.throwIfAborted();
    await refuseCheckedOut(repo, goal, pool.home);
    // First, so that the commits are on some branch at every instant.
    for (const { tasks, commit } of plan.kept) await saveWork(repo, { goal, task: tasks[0] ?? task }, null, commit);
    for (const commit of rewrite.loose) await keepCommit(repo, goal, commit);
    journal.append({ type: 'rejected', ...plan });
    journal.sync();
    if (!(await finishRewinding(context, goal))) {
      await currentLine(context, await headOf(repo));
      throw new Refusal(`Someone moved ${branchOf(goal)} meanwhile.`, 'Reject again.');
    }
    if (checked) journal.append(checked);
    return { ...plan, causes: rewrite.causes, state: journal.state };
  });
}

async function begin(context: Context, task: string, reason: string | null): Promise<Rewrite> {
  const { repo, journal, pool } = context;
  const { goal } = journal.state;
  refuseUnknownTask(journal.state, task);
  await refuseCheckedOut(repo, goal.id, pool.home);
  const head = await headOf(repo);
  const line = await currentLine(context, head);
  const { state } = journal;
  const { status, commit, evidence } = stateOf(state, task);
  if (evidence === 'imported')
    throw new Refusal(`${task} is done by the plan's own word, and no run landed it.`, 'Mark it as open in the plan.');
  if (status !== 'done' && !commit) {
    throw new Refusal(
      `${task} has not landed, so there is nothing to take out.`,
      'To steer it, edit its description in the goal.',
    );
  }
  if (!line) {
    throw new Refusal(
      `${branchOf(goal.id)} has been deleted, so there is nothing to take ${task} out of.`,
      '`tillgreen run` begins it again.',
    );
  }

  const left = new Set((await notTaken(repo, line.commits, head)).map((found) => found.commit));
  const taken = state.tasks.filter((other) => other.commit !== null && !left.has(other.commit)).map(({ id }) => id);
  if (commit && taken.includes(task)) {
    throw new Refusal(
      `${task} has been accepted already, and tillgreen does not rewrite your branch.`,
      `Undo it there, with \`git revert ${commit.slice(0, 8)}\` or by hand. The next run then works on it again if its conditions fail, or its box in the plan is open.`,
    );
  }
  return new Rewrite(repo, state, { line, task, reason, taken: new Set(taken) });
}

/** Takes out more and more, until the rest applies and passes. */
async function whatPasses(
  context: Context,
  rewrite: Rewrite,
  signal: AbortSignal,
): Promise<{ plan: Rejection; checked?: Event }> {
  const { repo, journal } = context;
  const before = journal.state;
  for (;;) {
    const plan = await rewrite.plan();
    // The base is the user's own commit, where a branch may always begin.
    if (plan.tip === before.base) return { plan };
    const after = reduce(before, { type: 'rejected', ...plan, seq: before.seq + 1, at: '' });
    const checked = await finalCheck(after, repo, new Workspace(context, 1, signal));
    if (checked.failures.length === 0)
      return { plan, checked: { type: 'final-checked', commit: plan.tip, ...checked } };

    const progress = checked.failures.map(({ result, culprit }) => {
      if (culprit) return rewrite.displace(culprit, `fails ${shorten(oneLine(describeCheck(result, [culprit])), 120)}`);
      // The run began with this gate red, and what has been taken out had mended it.
      return result.kind === 'gate' && before.run.allowRed && rewrite.tolerate(result.name);
    });
    if (!progress.includes(true)) {
      throw new Refusal(
        `Without ${plan.task} the branch fails, and taking out more would not mend it. Nothing has been changed.\n${describeFailures(checked.results)}`,
        'Mend that first, and reject again.',
      );
    }
  }
}
