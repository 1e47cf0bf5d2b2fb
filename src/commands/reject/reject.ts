import { keepCommit, saveWork } from '../../branch/work-branch.ts';
import type { Event, Objection, Rejection } from '../../engine/events.ts';
import { branchOf, workBranchOf } from '../../engine/git-names.ts';
import type { Goal } from '../../engine/goal.ts';
import { reduce } from '../../engine/reduce/reduce.ts';
import { objectionsIn } from '../../engine/reduce/rejection.ts';
import { describeCheck, describeFailures } from '../../engine/results.ts';
import { holderOf, refuseUnknownTask, type State, stateOf } from '../../engine/state.ts';
import { evidenceOf, isDone } from '../../engine/task-state.ts';
import { Refusal } from '../../errors.ts';
import { notTaken } from '../../git/history.ts';
import { refuseCheckedOut } from '../../run/admit.ts';
import type { HeldGoal } from '../../run/executor.ts';
import { shellWord } from '../../text/shell-words.ts';
import { count, oneLine, shorten, some } from '../../text/text.ts';
import { finalCheck } from '../../verdict/final-check.ts';
import { carryOn } from '../../views/next-commands.ts';
import { betweenRuns, type CommandOptions } from '../between-runs.ts';
import { currentHistory, headOf, refuseWithoutBranch, rewriteBranch, siteOf } from '../held-branch.ts';
import { refuseAgent } from '../person.ts';
import { Rewrite } from './rewrite.ts';

interface Rejected extends Rejection {
  /** For each task that was displaced, why. */
  causes: ReadonlyMap<string, string>;
  state: State;
}

/** Takes tasks off the run's branch, to be done afresh. Like the two below, it gives what to tell the person. */
export function reject(options: CommandOptions, state: State, tasks: readonly string[], reason = ''): Promise<string> {
  const objections = [...new Set(tasks)].map((task) => ({ task, reason: reason.trim() || null }));
  return sendBack(options, state, objections);
}

/** Has the next run make a change to a landed task's commit, and put what is built on it back on top. */
export function amendTask(options: CommandOptions, state: State, task: string, request: string): Promise<string> {
  return sendBack(options, state, [{ task, reason: request.trim() || null, amend: true }]);
}

/** Any number of both, with one final check. */
export async function sendBack(
  options: CommandOptions,
  state: State,
  objections: readonly Objection[],
): Promise<string> {
  const command = objections.every(({ amend }) => amend) ? 'amend' : 'reject';
  refuseAgent(command, state);
  if (objections.length === 0) throw new Refusal('No task is named.', '`tillgreen status` lists them.');
  if (objections.some(({ amend, reason }) => amend && !reason))
    throw new Refusal('The request is empty.', 'Say what should change.');
  refuseWithoutBranch(command, state);
  return describe(await takeOut(options, { goal: state.goal, command }, objections));
}

/** Takes tasks and all that needs them off the run's branch, which moves only once what is left has passed. */
function takeOut(
  options: CommandOptions,
  { goal, command }: { goal: Goal; command: string },
  objections: readonly Objection[],
): Promise<Rejected> {
  return betweenRuns(options, { goal, command }, async (held) => {
    const { repo, journal } = held;
    const rewrite = await begin(held, objections);
    const { plan, checked } = await whatPasses(held, rewrite, options.signal);

    options.signal.throwIfAborted();
    await refuseCheckedOut(repo, goal.id);
    // First, so that the commits are on some branch at every instant.
    for (const { tasks, commit } of plan.kept)
      await saveWork(repo, { goal: goal.id, task: tasks[0] ?? plan.task }, null, commit);
    for (const commit of rewrite.loose) await keepCommit(repo, goal.id, commit);
    if (!(await rewriteBranch(held, { type: 'rejected', ...plan }))) {
      await currentHistory(held, await headOf(repo));
      throw new Refusal(`Someone moved ${branchOf(goal.id)} meanwhile.`, 'Try again.');
    }
    if (checked) journal.append(checked);
    return { ...plan, causes: rewrite.causes, state: journal.state };
  });
}

async function begin(held: HeldGoal, objections: readonly Objection[]): Promise<Rewrite> {
  const { repo, journal } = held;
  const { goal } = journal.state;
  for (const { task } of objections) refuseUnknownTask(journal.state, task);
  await refuseCheckedOut(repo, goal.id);
  const head = await headOf(repo);
  const history = await currentHistory(held, head);
  const { state } = journal;
  for (const { task } of objections) refuseUnlanded(state, task);
  if (!history) {
    throw new Refusal(
      `${branchOf(goal.id)} has been deleted, so there is nothing to take ${some(objections.map(({ task }) => task))} out of.`,
      '`tillgreen run` begins it again.',
    );
  }
  const left = new Set((await notTaken(repo, history.commits, head)).map((found) => found.commit));
  for (const objection of objections) refuseTaken(state, objection, left);
  const taken = state.tasks.filter((other) => other.commit !== null && !left.has(other.commit)).map(({ id }) => id);
  return new Rewrite(repo, state, { history, objections, taken: new Set(taken) });
}

function refuseUnlanded(state: State, task: string): void {
  const own = stateOf(state, task);
  if (evidenceOf(own) === 'imported')
    throw new Refusal(`${task} is done by the plan's own word, and no run landed it.`, 'Mark it as open in the plan.');
  if (isDone(own) || own.commit) return;
  if (own.saved?.carried) {
    throw new Refusal(
      `${task} is off the branch already, and waits to land again.`,
      `\`tillgreen tell ${shellWord(task)} TEXT\` asks for more, and \`tillgreen skip ${shellWord(task)}\` leaves it out.`,
    );
  }
  throw new Refusal(
    `${task} has not landed, so there is nothing to take out.`,
    `To steer it: tillgreen tell ${shellWord(task)} TEXT`,
  );
}

/** `left` are the commits on the run's branch that the user's lacks. */
function refuseTaken(state: State, { task, amend }: Objection, left: ReadonlySet<string>): void {
  const own = stateOf(state, task);
  const { commit } = own;
  if (!commit || left.has(commit)) return;
  const holder = holderOf(state, own);
  if (holder && left.has(holder)) {
    throw new Refusal(
      `Only your commit ${holder.slice(0, 8)} on ${branchOf(state.goal.id)} holds the work of ${task} now, and tillgreen does not split it.`,
      `Accept the branch, and undo ${task} by hand. The next run then works on it again if its conditions fail.`,
    );
  }
  throw new Refusal(
    `${task} has been accepted already, and tillgreen does not rewrite your branch.`,
    amend
      ? 'Make the change a task of its own, with `tillgreen add`.'
      : `Undo it there, with \`git revert ${commit.slice(0, 8)}\` or by hand. The next run then works on it again if its conditions fail, or its box in the plan is open.`,
  );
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
    const checked = await finalCheck(after, repo, siteOf(held, signal));
    if (checked.failures.length === 0) return { plan, checked };

    const progress = checked.failures.map(({ result, culprit }) => {
      if (culprit) return rewrite.displace(culprit, `fails ${shorten(oneLine(describeCheck(result, [culprit])), 120)}`);
      // The run began with this gate red, and what has been taken out had mended it.
      return result.kind === 'gate' && before.run.allowRed && rewrite.tolerate(result.key);
    });
    if (!progress.includes(true)) {
      throw new Refusal(
        `Without ${some(namedIn(plan))} the branch fails, and taking out more would not mend it. Nothing has been changed.\n${describeFailures(checked.results)}`,
        'Mend that first, and try again.',
      );
    }
  }
}

const namedIn = (plan: Rejection) => objectionsIn(plan).map(({ task }) => task);

function describe(rejected: Rejected): string {
  const { dependants, displaced, causes, kept, tip, state } = rejected;
  const branch = branchOf(state.goal.id);
  const objections = objectionsIn(rejected);
  const named = some(namedIn(rejected));
  const further = displaced.filter((id) => !causes.has(id));
  const left = new Set(state.landings.flatMap((landing) => landing.tasks)).size;
  const outcomes = objections.map(({ task, tasks, amend }) => {
    const others = tasks.filter((id) => id !== task);
    const batch = others.length > 0 ? `, with the rest of its batch: ${some(others, 10)}` : '';
    const [lead] = kept.find((found) => found.tasks.includes(task))?.tasks ?? [];
    const place =
      lead === undefined ? 'It had changed nothing.' : `Its commit is kept on ${workBranchOf(state.goal.id, lead)}.`;
    return `${amend ? 'The next run amends' : 'Rejected'} ${task}${batch}. ${place}`;
  });
  const rejections = objections.filter(({ amend }) => !amend);
  const told = rejections.some(({ reason }) => reason)
    ? 'The next attempt gets your reason. '
    : 'The next attempt is told only that you rejected it. ';
  return [
    ...outcomes,
    dependants.length + displaced.length > 0 && 'Taken out too, to land again with no agent where they still pass:',
    dependants.length > 0 && `  ${some(dependants, 20)}: built on ${named}`,
    ...[...causes].map(
      ([id, cause]) =>
        `  ${id}: does not depend on ${named}, but without ${objections.length > 1 ? 'them' : 'it'} ${cause}`,
    ),
    further.length > 0 && `  ${some(further, 20)}: built on ${some([...causes.keys()])}`,
    tip === state.base
      ? `No commit is left on ${branch}.`
      : `${branch} keeps ${count(left, 'task')}, and passes the final check at ${tip.slice(0, 8)}.`,
    state.accepted?.url && tip !== state.base && '`tillgreen accept --pr` updates the pull request.',
    `${rejections.length > 0 ? told : ''}Carry on with: ${carryOn(state)}`,
  ]
    .filter(Boolean)
    .join('\n');
}
