import { hash } from '../text/safe-name.ts';

/** Usage limits are tracked by this name. It covers arguments and variables, since those may choose another account. */
export function agentName(spec: AgentSpec): string {
  const name = 'name' in spec ? spec.name : spec.command;
  const settings = [spec.kind === 'named' ? spec.args : undefined, spec.env];
  return settings.some(Boolean) ? `${name}#${hash(JSON.stringify(settings)).slice(-4)}` : name;
}

/**
 * A goal after reading: defaults applied, durations in milliseconds, paths relative to the project's root with forward
 * slashes. It is stored in the journal as it stands, so it is plain JSON, and a field added later must be optional.
 */
export interface Goal {
  id: string;
  idFromFlag?: true;
  title: string;
  /** `goal`, or the name of the reader of another tool's plan. */
  format: string;
  /** Which of the plans in its file it is. */
  tag?: string;
  /** The goal file, relative to the project's root. Null for a goal that has no file. */
  path: string | null;
  /** Where its tasks come from, if they are GitHub's issues. */
  issues?: IssueSource;
  /** Tried in order. Empty when the goal leaves the choice open. */
  agents: AgentSpec[];
  /** Beats `models`. */
  model?: string;
  models?: { fast?: string; deep?: string };
  /** USD per million tokens, by model. */
  prices?: Record<string, { input: number; output: number; cached?: number }>;
  jobs?: number;
  checkJobs?: number;
  /** No task starts on work whose gates are still running. */
  workAhead?: false;
  /** Up to this many waiting commits share one run of the gates. Undefined means 1. */
  batchGates?: number;
  maxRetries: number;
  maxRounds?: number;
  timeoutMs: number;
  idleTimeoutMs: number;
  checkTimeoutMs: number;
  shell?: string;
  /** Undefined: inferred from the lockfile. Empty: nothing to do. */
  setup?: string[];
  copy: string[];
  /** The model keys and `notify` addresses that checks and set-up get all the same. */
  passEnv?: string[];
  /** After `watch` has taken over a chat: the user's untracked files, from the repository's top. They are copied too. */
  untracked?: string[];
  gates: string[];
  /** Those of `gates` that have `inputs`. */
  gateInputs?: Gate[];
  /** The gates were found among the project's own scripts. */
  gatesFound?: true;
  acceptance: string[];
  protect: string[];
  mayChange: string[];
  protection: 'strict' | 'flag' | 'off';
  /** Undefined means `auto`: on where the system has one. */
  sandbox?: 'auto' | 'required' | 'off';
  /** More that agents and checks may write in it, as the goal spells it. */
  writable?: string[];
  /** For tasks with no conditions. Undefined means `try`. */
  proof?: 'try' | 'required' | 'off';
  /** The project's pre-commit hook is no check. */
  commitHooks?: false;
  tasks: Task[];
  humanGates?: HumanGate[];
  /** A webhook's `$NAME` is expanded only when it is called, and one that is written out has a stand-in here. */
  notify?: ({ command: string } | { webhook: string })[];
  stateFile?: string;
  chat?: ChatSettings;
  /** The flags that are folded in above, and that hold again when the goal is run by its id; the last two only in a chat. */
  flags?: Pick<Partial<Goal>, 'agents' | 'model' | 'jobs' | 'gates' | 'maxRounds' | 'protection' | 'tag'> & {
    include?: string[];
    anyOrder?: boolean;
  };
}

export interface IssueSource {
  /** Its address on the web. */
  repository: string;
  /** As `--issues` was given. */
  selection: string;
  /** The logins whose text is taken though they have no write access. */
  trusts: string[];
}

/** All of a task that an issue can say. Its id is the issue's number. */
export type IssueTask = Pick<Task, 'id' | 'title' | 'description' | 'dependsOn' | 'nature' | 'status' | 'reopened'>;

export function issueOf({ issues }: Goal, { id, added }: Task): number | undefined {
  return issues && !added ? Number(id) : undefined;
}

/** The address of the issue that a task's pull request closes. */
export function issueUrlOf(goal: Goal, task: Task): string | undefined {
  const number = issueOf(goal, task);
  return number === undefined ? task.issue : `${goal.issues?.repository}/issues/${number}`;
}

/** Whether a new id means a new task. In another tool's plan, an id may follow from a title or a position. */
export function hasLastingIds({ format, issues }: Goal): boolean {
  return format === 'goal' || issues !== undefined;
}

export interface Gate {
  run: string;
  /** Globs of the files that it reads. A landing that touches none of them goes without it. */
  inputs?: string[];
  /** Until a landing touches those, it runs neither at the start nor at the end. */
  dormant?: true;
}

export function gatesOf({ gates, gateInputs }: Pick<Goal, 'gates' | 'gateInputs'>): Gate[] {
  return gates.map((run) => gateInputs?.find((gate) => gate.run === run) ?? { run });
}

/** A question that a person must approve before a task begins, or before anything builds on it. */
export interface HumanGate {
  task: string;
  when: 'before' | 'after';
  question: string;
}

/** What holds in a chat. All of it is off by default. */
export interface ChatSettings {
  autoResume?: boolean;
  delegate?: boolean;
  /** `deny` and `allow` are command prefixes. With `always`, the guard is on outside a run too. */
  guard?: { deny: string[]; allow: string[]; always: boolean };
  afterEdit?: string;
  afterStop?: string;
}

export interface Task {
  id: string;
  title: string;
  description?: string;
  dependsOn: string[];
  after: string[];
  parallelGroup?: string;
  batch?: string;
  /** `auto_batch` chose its batch, so it may share a turn with members that it depends on. */
  autoBatched?: true;
  files: string[];
  mayChange: string[];
  estimateMs?: number;
  /** Overrides the goal's. */
  agents?: AgentSpec[];
  /** For its first agent, in place of the goal's models. */
  model?: string;
  timeoutMs?: number;
  subagents?: { type: string; promptHint?: string }[];
  /** Whether a second agent reads its diff. Undefined: only if no test proves the task, and its agent is a named one. */
  review?: boolean;
  /** Who reads it, where that is not its own agent on its own model. The model is the first agent's. */
  reviewer?: { agents?: AgentSpec[]; model?: string };
  reAct?: { maxSteps: number; reflectEvery: number };
  /** It looks hard enough to begin on `models.deep`. */
  hard?: true;
  /** Its plan says that it is done already, or that it is not to be done. */
  status?: 'done' | 'skipped';
  /** In a goal file: the address of its issue. */
  issue?: string;
  /** Its issue is open again, after it was closed at this time. Work from before that does not count. */
  reopened?: string;
  /** A person added it by a command, so it is in no file. */
  added?: true;
  /** Its `status` is from a command, and not from its file. */
  skippedByHand?: true;
  /** Its `status` is from TaskSolver's progress file, as that was before the first run. */
  doneEarlier?: true;
  /** It left its file while work on it was in hand. */
  removed?: true;
  /** A checkpoint need not change anything. `verify` gets no agent unless its checks fail. A manual task is a person's. */
  nature?: 'checkpoint' | 'verify' | 'manual';
  conditions: Condition[];
}

/** For a run whose one agent is a chat, or a library user's own. */
export function withoutAgents(task: Task): Task {
  return { ...task, agents: undefined, model: undefined, reviewer: undefined };
}

/** Every list of agents that a task may call on: to work on it, and to review it. */
export function agentListsOf({ agents = [], tasks = [] }: Partial<Pick<Goal, 'agents' | 'tasks'>>): AgentSpec[][] {
  const lists = tasks.flatMap((task) => [task.agents ?? agents, task.reviewer?.agents ?? []]);
  return [...new Set(lists)].filter((list) => list.length > 0);
}

export type AgentSpec = (
  | { kind: 'named'; name: string; args?: string[] }
  | { kind: 'command'; command: string }
  | { kind: 'acp'; command: string }
  /** One that a library user supplies. */
  | { kind: 'own'; name: string }
) & {
  /** Added to its environment. `$NAME` in a value stands for that variable, so that no secret need be written down. */
  env?: Record<string, string>;
};

/** One entry of `done_when`. Its other fields belong to its kind, in conditions/, and mean nothing to the engine. */
export interface Condition {
  /** Its key in the goal file. */
  kind: string;
  /** Later tasks may undo it, so it is checked only when its own task lands. */
  once?: true;
  timeoutMs?: number;
  /** Globs of the files that it reads. */
  inputs?: string[];
  /** The shell command that it is, if it is one. */
  run?: string;
  /** The file or folder that it looks at. */
  path?: string;
  /** The test that it runs, by its component's name or its path. That test is protected. */
  test?: string;
}

/** The same for two conditions that ask for the same thing, whenever and for however long they are checked. */
export function conditionKey({ once: _once, timeoutMs: _timeoutMs, inputs: _inputs, ...asked }: Condition): string {
  return JSON.stringify(asked);
}

export function isSameGoal(a: Goal, b: Goal): boolean {
  const keys = Object.keys({ ...a, ...b }) as (keyof Goal)[];
  return keys.every((key) => JSON.stringify(a[key]) === JSON.stringify(b[key]));
}

/** How long a condition's command may take. */
export function timeoutOf(condition: Condition, { checkTimeoutMs }: Pick<Goal, 'checkTimeoutMs'>): number {
  return condition.timeoutMs ?? checkTimeoutMs;
}

/** Whether a condition must stay true after its task has landed. */
export function isLasting(condition: Condition): boolean {
  return !condition.once && condition.kind !== 'git_has_changes_in';
}

/** Whether `path` is the file at `place`, or lies in the folder there. */
export function isAt(path: string, place: string | null | undefined): boolean {
  return typeof place === 'string' && (path === place || path.startsWith(`${place}/`));
}

/** The file or folder in which tasks are ticked: that of another tool's plan. */
export function planPath({ format, path }: Goal): string | undefined {
  return format === 'goal' || path === null ? undefined : path;
}

/** Whether a task has nothing but the gates to show that it did something, and so is asked for a test. */
export function needsProof({ proof }: Goal, { conditions, nature }: Task): boolean {
  return proof !== 'off' && conditions.length === 0 && nature === undefined;
}

/** Tasks that nothing could decide: they have no conditions, and the goal has no gates. */
export function uncheckedTasks(goal: Goal): Task[] {
  return goal.gates.length > 0
    ? []
    : goal.tasks.filter((task) => task.conditions.length === 0 && !task.status && task.nature !== 'manual');
}
