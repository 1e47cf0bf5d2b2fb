import { Refusal } from '../errors.ts';
import { some } from '../text/text.ts';
import type { Role, Usage } from './agent.ts';
import { type Bill, emptyBill } from './cost.ts';
import type { Asked, Cluster, Conflict, Ending, Landing, Limits, Runner, TurnEnd } from './events.ts';
import type { Goal, Task } from './goal.ts';
import { graphOf } from './graph.ts';
import type { CheckResult, Evidence, ProtectedEdit, TracedFailure, Verdict } from './results.ts';

export function verdictOf({ phase }: Work) {
  return phase.name === 'queued' && phase.stack && 'verdict' in phase.stack ? phase.stack.verdict : null;
}

export function isFree({ phase }: Work): boolean {
  return phase.name === 'queued' && phase.free === true;
}

/** What a journal's events add up to. It is plain JSON, and never changed in place. */
export interface State {
  seq: number;
  goal: Goal;
  /** In the order of `goal.tasks`. */
  tasks: TaskState[];
  /** Tasks that were edited out of the goal, in case they come back. */
  retired: { task: Task; state: TaskState }[];
  /** Where the run's branch began, and where it is. Empty before the first run. */
  base: string;
  tip: string;
  landings: Landing[];
  /** Protected edits on the branch, oldest first. */
  edits: ProtectedEdit[];
  /** Those that are `queued` stand in landing order. */
  active: Work[];
  questions: Question[];
  /** What agents have asked, until it has a number. */
  unasked: Omit<Asked, 'question'>[];
  /** What finished turns have taken, which says what to expect of the next. */
  pace: { turns: number; ms: number; pricedTurns: number; usd: number };
  redGates: string[];
  /** A gate fails on the tip itself. Nothing is picked until the final check has found out why. */
  suspect: boolean;
  /** The final check of the tip, until something outdates it. */
  final: { failures: TracedFailure[] } | null;
  paused: false | 'after-turns' | 'now';
  run: Run;
  /** The command that holds the goal between runs, if its process still lives. */
  holder: { runner: Runner; command: string } | null;
  /** What `accept` took last. Only git knows whether the user has kept it, or taken more by hand. */
  accepted: { commit: string; into?: string; url?: string } | null;
  /** Earlier tips of the branch, which a push may replace on the remote. */
  pushed: string[];
  /** Where the branch may still be, though a rejection has moved `tip`. */
  rewinding: string | null;
  /** Null for a headless run. */
  chat: Chat | null;
}

export interface Chat {
  owner: { id: string; host: string; activity: string } | null;
  /** The goal ran headless before, and may have worktrees and branches from then. */
  afterHeadless: boolean;
  /** The latest snapshot of the working tree, and when it was recorded. */
  seen: string;
  seenAt: string;
  /** The user has typed a message since the agent last stopped. */
  spoke: boolean;
  /** Why the loop is not going on, though the run has not ended. */
  cut: string | null;
  /** It was cut by the person, who pressed Stop. */
  aborted: boolean;
  lastStop: string | null;
  leftAt: string;
  /** Follow-ups in a row between which the agent called no tool. */
  idleStops: number;
}

/** One `tillgreen run`. */
export interface Run extends Limits {
  /** The process that holds the goal. In a chat there is one only while a hook or a command is at work. */
  runner: Runner | null;
  startedAt: string;
  endedAt: string | null;
  allowRed: boolean;
  tipChecked: boolean;
  /** What failed on the tip before any work, with no commit of the run to blame. */
  obstacles: CheckResult[];
  rounds: number;
  bill: Bill;
  agents: AgentHealth[];
  warnings: string[];
  cluster?: Cluster;
  /** Why its cluster takes no steps just now. */
  stalled?: string;
  stopping: Ending | null;
  ending: Ending | null;
}

export interface AgentHealth {
  name: string;
  /** Turns in a row that failed at once and changed nothing. */
  strikes: number;
  /** When its latest sound turn began, as a sequence number. */
  workedAt: number;
  /** Why it cannot be used in this run. */
  broken?: string;
  limit?: {
    /** `failed`: it fails at once, though it has worked in this run. */
    cause: 'limited' | 'outage' | 'failed';
    /** Its latest error. */
    message?: string;
    since: number;
    until: number;
    /** The agent itself gave `until`. */
    reported?: true;
    count: number;
  };
}

export interface TaskState {
  id: string;
  status: 'pending' | 'done' | 'blocked' | 'skipped';
  reason: string | null;
  /** The open question that it waits for. */
  question: string | null;
  attempts: number;
  /** Failed attempts since its retries were last given back. */
  failures: number;
  /** Repair attempts, likewise. */
  repairs: number;
  /** Times that it was let off because a gate failed without it too. */
  excused: number;
  failedBefore: boolean;
  evidence: Evidence | null;
  /** The evidence that it had until a final check found it `unproven`. */
  earned: Evidence | null;
  commit: string | null;
  work: SavedWork | null;
  feedback: Feedback | null;
  /** It is done, but must be checked again. The list holds conditions that it did not have when it landed. */
  doubted: string[] | null;
  /** The final check blocked it, and it has not passed since: who that was traced to, and the evidence that it lost. */
  broken: { by: string; evidence: Evidence | null } | null;
  /** Digests of the protected edits that a person approved. */
  approved: string[];
  /** It has been told that it passes only with a protected edit. */
  warnedOfEdit: boolean;
  review: 'due' | 'done' | null;
  /** Tasks that a rejection showed it to need, though the goal does not say so. */
  needs: string[];
  /** Its results that the user took out, oldest first. */
  rejections: { reason: string | null; commit: string | null }[];
  /** When a turn on it first failed at once and changed nothing, as a sequence number. */
  stumbledAt: number | null;
  worker: number | null;
  /** The agent's own account: a claim, never evidence. */
  account: string | null;
  /** How far it has moved up from the first agent's fast model. */
  rung: number;
  /** The conversation of its latest turn. */
  session: { id: string; agent: string; worker: number; usage?: Usage } | null;
  /** The steps of this attempt that did not get it done. */
  steps: { account: string | null; failed: string[] }[];
  /** Its latest failed attempts. */
  tried: { attempt: number; account: string | null; failed: string[] }[];
  ms: number;
  bill: Bill;
}

/** Work that has not landed: the commit on the task's work branch. */
export interface SavedWork {
  tasks: string[];
  commit: string;
  base: string;
  /** It needs checking, not another turn. */
  ready: boolean;
  /** It landed once, and the branch has been begun again since. */
  carried?: true;
  /** Tasks that have left its batch, and whose shares it may still hold. */
  without?: string[];
  /** Files in which it clashes with the tip. */
  clashes?: string[];
  /** The merge that it holds. */
  conflict?: Conflict;
}

/** What the next prompt has to say. */
export interface Feedback {
  kind: 'first-look' | 'failed' | 'needs-approval' | 'conflict' | 'review' | 'observed';
  failures: CheckResult[];
  /** Protected files that the work so far edits. */
  edited?: string[];
  /** What the reviewer asks for. */
  remarks?: string;
  cutShort?: 'timeout' | 'idle';
}

/** Tasks that hold a worker on their way to one commit. */
export interface Work {
  task: string;
  tasks: string[];
  worker: number;
  repair: boolean;
  /** The sequence number of its pick, which tells it from earlier work on the same task. */
  picked: number;
  since: string;
  phase: Phase;
}

export type Phase =
  | { name: 'preparing' }
  | { name: 'prepared'; base: string; commit: string }
  | { name: 'working'; turn: StartedTurn }
  | { name: 'capturing'; turn: StartedTurn; end: TurnEnd }
  | {
      name: 'queued';
      stack: Stack | null;
      cutShort?: 'timeout' | 'idle';
      /** Its failure costs no retry. */
      free?: true;
      /** Its turn changed nothing. */
      unchanged?: true;
    };

export interface StartedTurn {
  seq: number;
  attempt: number;
  role: Role;
  agent: string;
  model?: string;
  resume?: true;
  base: string;
  commit: string;
}

export type Stack = {
  onto: string;
  /** `onto` has landed, so a failure is the task's own. */
  settled: boolean;
} & ({ candidate: string; seq: number; verdict: Verdict | null } | { conflicts: string[] });

export interface Question extends Asked {
  answer: string | null;
  /** An edit of the goal made it moot. */
  withdrawn?: true;
}

export function newRun(startedAt: string): Run {
  return {
    runner: null,
    startedAt,
    endedAt: null,
    allowRed: false,
    tipChecked: false,
    obstacles: [],
    rounds: 0,
    bill: emptyBill,
    agents: [],
    warnings: [],
    stopping: null,
    ending: null,
  };
}

export function newTask(id: string): TaskState {
  return {
    id,
    status: 'pending',
    reason: null,
    question: null,
    attempts: 0,
    failures: 0,
    repairs: 0,
    excused: 0,
    failedBefore: false,
    evidence: null,
    earned: null,
    commit: null,
    work: null,
    feedback: null,
    doubted: null,
    broken: null,
    approved: [],
    warnedOfEdit: false,
    review: null,
    needs: [],
    rejections: [],
    stumbledAt: null,
    worker: null,
    account: null,
    ms: 0,
    rung: 0,
    session: null,
    steps: [],
    tried: [],
    bill: emptyBill,
  };
}

/** The state of an empty journal. Its goal has no id and no tasks. */
export const initialState: State = {
  seq: 0,
  goal: {
    id: '',
    title: '',
    format: 'goal',
    path: null,
    agents: [],
    maxRetries: 0,
    timeoutMs: 0,
    idleTimeoutMs: 0,
    checkTimeoutMs: 0,
    copy: [],
    gates: [],
    acceptance: [],
    protect: [],
    mayChange: [],
    protection: 'strict',
    tasks: [],
  },
  tasks: [],
  retired: [],
  base: '',
  tip: '',
  landings: [],
  edits: [],
  active: [],
  questions: [],
  unasked: [],
  pace: { turns: 0, ms: 0, pricedTurns: 0, usd: 0 },
  redGates: [],
  suspect: false,
  final: null,
  paused: false,
  run: newRun(''),
  holder: null,
  accepted: null,
  pushed: [],
  rewinding: null,
  chat: null,
};

export function hasTask(state: State, id: string): boolean {
  return graphOf(state.goal).index.has(id);
}

/** For an id that a person has typed. */
export function refuseUnknownTask(state: State, id: string | undefined): void {
  if (id === undefined || hasTask(state, id)) return;
  const known = state.tasks.map((task) => task.id);
  throw new Refusal(
    `The goal ${state.goal.id} has no task ${id}.`,
    `It has ${some(known, 20)}. For another goal, use --goal.`,
  );
}

export function taskOf(state: State, id: string): Task {
  return state.goal.tasks[graphOf(state.goal).index.get(id) ?? -1] ?? unknownTask(id);
}

export function stateOf(state: State, id: string): TaskState {
  return state.tasks[graphOf(state.goal).index.get(id) ?? -1] ?? unknownTask(id);
}

export function workOf(state: State, id: string): Work | undefined {
  return state.active.find((work) => work.tasks.includes(id));
}

/** The tasks that are neither done nor skipped. */
export function tasksLeft({ goal, tasks }: State): Task[] {
  return goal.tasks.filter((_, at) => tasks[at]?.status !== 'done' && tasks[at]?.status !== 'skipped');
}

/** What a task becomes when its work is undone. The goal may have come to skip it while it was done. */
export function undoneStatus(state: State, id: string): 'pending' | 'skipped' {
  return taskOf(state, id).status === 'skipped' ? 'skipped' : 'pending';
}

export function isUnfinishedChat({ chat, run }: State): boolean {
  return chat !== null && run.ending?.state !== 'done';
}

export function isOpen(question: Question): boolean {
  return question.answer === null && !question.withdrawn;
}

export function updateTasks(
  state: State,
  ids: readonly string[],
  change: (task: TaskState) => Partial<TaskState>,
): State {
  const tasks = state.tasks.slice();
  for (const id of ids) {
    const at = graphOf(state.goal).index.get(id) ?? -1;
    const task = tasks[at];
    if (task) tasks[at] = { ...task, ...change(task) };
  }
  return { ...state, tasks };
}

export function updateRun(state: State, change: Partial<Run>): State {
  return { ...state, run: { ...state.run, ...change } };
}

function unknownTask(id: string): never {
  throw new Error(`The goal has no task ${id}`);
}
