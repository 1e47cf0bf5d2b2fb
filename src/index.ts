import { isTakenIn } from './branch/taken.ts';
import { accept } from './commands/accept/accept.ts';
import { amendTask as amend, reject } from './commands/reject/reject.ts';
import { diffOf } from './commands/review/diff.ts';
import { runGoal as runFullGoal } from './commands/run.ts';
import { add, type NewTask } from './commands/steering/add.ts';
import { reload } from './commands/steering/reload.ts';
import * as steer from './commands/steering/task.ts';
import { updateGoal as updateFullGoal } from './commands/update.ts';
import type { Activity, Agent } from './engine/agent.ts';
import type { Goal as FullGoal } from './engine/goal.ts';
import { isUnfinishedChat } from './engine/state.ts';
import { Refusal } from './errors.ts';
import { openGoal } from './goals/load-goal.ts';
import { currentStatus } from './journal/liveness.ts';
import { Project, runOf } from './journal/project.ts';
import { exactPatch } from './ui/terminal/diff.ts';
import { type ReviewItem, reviewQueue } from './views/review-queue.ts';
import { type Status, statusOf } from './views/status.ts';

export type { Agent, AgentEvent, Role, Turn, TurnResult, Usage } from './engine/agent.ts';
export type { Problem } from './errors.ts';
export * from './reasoning/index.ts';
export type { QuestionStatus, Status, TaskStatus } from './views/status.ts';
export { type Activity, type NewTask, Refusal, type ReviewItem };

/** A goal that has been read and found sound. */
export interface Goal {
  readonly id: string;
  readonly title: string;
  /** The root of its project. */
  readonly root: string;
  readonly tasks: readonly {
    readonly id: string;
    readonly title: string;
    readonly dependsOn: readonly string[];
    readonly after: readonly string[];
  }[];
}

/** Each beats the goal file, as the flag of the same name does. */
export interface LoadOptions {
  /** What a relative path is taken from. Default: the current folder. */
  cwd?: string;
  id?: string;
  model?: string;
  jobs?: number;
  /** Added to the goal's. */
  gates?: string[];
  protection?: 'strict' | 'flag' | 'off';
  maxRounds?: number;
  /** Which plan of a Task Master file. */
  tag?: string;
  /** A plan's items of these kinds are done too. */
  include?: ('optional' | 'deferred' | 'cancelled')[];
  /** Drops `after`. */
  anyOrder?: boolean;
}

/** An event, as `run --json` prints it. Its other fields depend on its type, and may change. */
export interface RunEvent {
  seq: number;
  /** An ISO 8601 time. */
  at: string;
  type: string;
  task?: string;
}

export interface RunOptions {
  /** Takes the place of every agent that the goal names. */
  agent?: Agent;
  /** Stops the run cleanly, keeping the work. It then resolves with the state `interrupted`. */
  signal?: AbortSignal;
  allowRed?: boolean;
  /** Gives each task that ran out of retries one more attempt. */
  resume?: boolean;
  /** The environment of agents and checks. Default: this process's. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Called with each event, once it is in the journal. A listener that throws stops the run, which then rejects. */
  onEvent?(event: RunEvent): void;
  /** Called with what agents print and which tools and commands they run. */
  onActivity?(activity: Activity): void;
}

const loaded = new WeakMap<Goal, FullGoal>();

/** Reads a goal file or a plan. Rejects with a `Refusal` that holds every problem in it. */
export async function loadGoal(file: string, { cwd = process.cwd(), ...overrides }: LoadOptions = {}): Promise<Goal> {
  const { goal, root } = openGoal(file, cwd, overrides);
  const tasks = goal.tasks.map(({ id, title, dependsOn, after }) => ({
    id,
    title,
    dependsOn: [...dependsOn],
    after: [...after],
  }));
  const view = Object.freeze({ id: goal.id, title: goal.title, root, tasks });
  loaded.set(view, goal);
  return view;
}

/** Works on a goal as `tillgreen run` does, and resolves with its status. Rejects with a `Refusal` if it cannot start. */
export function runGoal(goal: Goal, options: RunOptions = {}): Promise<Status> {
  return drive('runGoal', runFullGoal, goal, options);
}

/** Restacks a goal's branch on HEAD as `tillgreen update` does. `agent` resolves the conflicts. */
export function updateGoal(goal: Goal, options: Omit<RunOptions, 'allowRed'> = {}): Promise<Status> {
  return drive('updateGoal', updateFullGoal, goal, options);
}

async function drive(
  name: string,
  command: typeof runFullGoal,
  goal: Goal,
  { signal, onEvent, onActivity, ...options }: RunOptions,
): Promise<Status> {
  const full = loaded.get(goal);
  if (!full)
    throw new Refusal(
      `${name} was given something that did not come from loadGoal.`,
      'Pass it `await loadGoal(file)`.',
    );

  // A listener's error is the caller's own. It must neither pass for an agent's nor tear a step in half.
  const broken = new AbortController();
  const guarded =
    <T>(listener: ((news: T) => void) | undefined) =>
    (news: T) => {
      try {
        if (!broken.signal.aborted) listener?.(structuredClone(news));
      } catch (error) {
        broken.abort(error);
      }
    };
  const state = await command(full, {
    ...options,
    root: goal.root,
    signal: AbortSignal.any(signal ? [signal, broken.signal] : [broken.signal]),
    onEvent: guarded(onEvent),
    onActivity: guarded(onActivity),
  });
  broken.signal.throwIfAborted();
  return statusOf(state, false);
}

// Each of these is the command of that name, for a goal that is running or has run. It resolves with what that prints.

export const addTask = async (goal: Goal, task: NewTask): Promise<string> => add(runFor(goal), task);
export const tellTask = async (goal: Goal, task: string, text: string): Promise<string> =>
  steer.tell(runFor(goal), task, text);
export const retryTask = async (goal: Goal, task: string): Promise<string> => steer.retry(runFor(goal), task);
export const skipTask = async (goal: Goal, task: string): Promise<string> => steer.skip(runFor(goal), task);

export async function reloadGoal(goal: Goal): Promise<string> {
  return reload(runFor(goal), async (_, state) => {
    if (isUnfinishedChat(state)) throw new Refusal(`${goal.id} runs in a chat.`, 'Use `tillgreen reload`.');
  });
}

export const amendTask = async (goal: Goal, task: string, request: string): Promise<string> =>
  amend(...betweenRunsOf(goal), task, request);
export const rejectTasks = async (goal: Goal, tasks: readonly string[], reason?: string): Promise<string> =>
  reject(...betweenRunsOf(goal), tasks, reason);
export const diffOfTask = async (goal: Goal, task: string): Promise<string> =>
  [...exactPatch(await diffOf(runFor(goal), task))].join('');

export async function acceptGoal(
  goal: Goal,
  options: { tasks?: readonly string[]; approve?: boolean } = {},
): Promise<string> {
  const { text, warnings } = await accept(...betweenRunsOf(goal), options);
  return [text, ...warnings].join('\n');
}

/** What `tillgreen review` would step through, in its order. */
export async function reviewItems(goal: Goal): Promise<ReviewItem[]> {
  const { state } = runFor(goal);
  return reviewQueue(state, currentStatus(state), await isTakenIn(goal.root, state));
}

function betweenRunsOf(goal: Goal) {
  const { project, state } = runFor(goal);
  return [{ project, signal: new AbortController().signal }, state] as const;
}

function runFor({ root, id }: Goal) {
  const project = new Project(root);
  if (!project.hasGoal(id)) throw new Refusal(`The goal ${id} has not run in ${root}.`, 'Call `runGoal` first.');
  return runOf(project, id);
}
