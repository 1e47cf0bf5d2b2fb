import { Refusal } from '../errors.ts';
import { some } from '../text/text.ts';
import type { Role } from './agent.ts';
import { type Bill, emptyBill } from './cost.ts';
import type {
  Ahead,
  Asked,
  Cluster,
  Ending,
  Holders,
  Landing,
  Limits,
  Offer,
  Runner,
  TurnEnd,
  Unasked,
} from './events.ts';
import type { Goal, Task } from './goal.ts';
import { graphOf } from './graph.ts';
import type { CheckResult, Flake, Outcome, ProtectedEdit, TracedFailure, Verdict } from './results.ts';
import type { Progress, Standing, TaskState } from './task-state.ts';
import { isDone, isUnfinished, pending } from './task-state.ts';
import type { Convention } from './wording.ts';

/** What a journal's events add up to. It is plain JSON, and never changed in place. */
export interface State {
  seq: number;
  goal: Goal;
  /** In the order of `goal.tasks`. */
  tasks: TaskState[];
  /** Tasks that were edited out of the goal, in case they come back. */
  retired: { task: Task; state: TaskState }[];
  /** Null where work stays in the user's working tree, as in a chat. Snapshots of that then stand for commits. */
  branch: string | null;
  /** Where the run's branch began, and where it is. Empty before the first run. */
  base: string;
  tip: string;
  landings: Landing[];
  /** What has left the branch because the user took it, oldest first. */
  taken: Taken[];
  holders: Holders;
  /** Protected edits on the branch, oldest first. */
  edits: ProtectedEdit[];
  /** Those that are `queued` stand in landing order. */
  active: Work[];
  questions: Question[];
  unasked: Unasked[];
  /** What finished turns have taken, which says what to expect of the next. */
  pace: { turns: number; ms: number; pricedTurns: number; usd: number };
  /** The commands of the gates that failed from the start, and have not passed since. */
  redGates: string[];
  gateTests: GateTests[];
  /** Checks and tests that are known to fail at times on the branch. `isTraced`: it is known since which commit. */
  flakes: (Flake & { isTraced: boolean })[];
  /** A gate or set-up fails on the tip itself. Nothing is picked until the final check has found out why. */
  tipIsRed: boolean;
  /** The final check of the tip, until something outdates it. */
  final: {
    failures: TracedFailure[];
    /** A repair has landed since. These are what it left, and the tip has yet to be checked again. */
    isOutdated?: true;
    /** Then: the task whose failures have been seen again on this tip. */
    confirmed?: string;
  } | null;
  paused: false | 'after-turns' | 'now';
  run: Run;
  /** The command that holds the goal between runs, if its process still lives. */
  holder: { runner: Runner; command: string } | null;
  /** What `accept` took last. Only git knows whether the user has kept it, or taken more by hand. */
  accepted: { commit: string; into?: string; url?: string } | null;
  offers: Offer[];
  /** Earlier tips of the branch, which a push may replace on the remote. */
  pushed: string[];
  /** Where the branch may still be, though a rejection has moved `tip`. */
  rewinding: string | null;
  /** The numbers of the events that damage to the journal has cost. */
  lostEvents: { from: number; to: number }[];
  /** The branch has not been read since such a loss, and may hold landings that the journal lacks. */
  mayLackLandings: boolean;
  /** Null for a headless run. */
  chat: Chat | null;
}

/** The branch as it was when the user had taken `landings` from it, so that it could begin again at `into`. */
export interface Taken {
  base: string;
  tip: string;
  landings: Landing[];
  into: string;
  /** The user's own. */
  branch?: string;
}

/** What a gate's tests gave on the tip. */
export interface GateTests {
  /** Its command. */
  gate: string;
  tests?: Outcome['tests'];
  tallied?: Outcome['tallied'];
  /** Those that ran before any work. */
  atStart?: Outcome['tests'];
  /** The ids of the tests and findings that may go on failing. Empty if they cannot be told apart. */
  red: string[];
  /** All that ever might. They may again after a rejection, which can take out what mended them. */
  everRed: string[];
}

export interface Chat {
  owner: { id: string; host: string; activity: string } | null;
  /** The goal ran headless before, and may have worktrees and branches from then. */
  afterHeadless: boolean;
  /** It was done, and a person has given it more to do since. */
  wasDone?: true;
  /** The latest snapshot of the working tree, and when it was recorded. */
  seen: string;
  seenAt: string;
  /** Two snapshots, between which lies what the agent changed while no task was handed out. */
  strays?: { base: string; commit: string };
  /** The user has typed a message since the agent last stopped. */
  spoke: boolean;
  /** Why the loop has been cut off, though the run has not ended. */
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
  /** How many rounds had begun when a person last steered. */
  steeredAtRound?: number;
  /** The number of the event by which a person last changed the goal. */
  revision?: number;
  bill: Bill;
  agents: AgentHealth[];
  /** Tasks on which a turn failed at once and changed nothing, each with the sequence number of the first such turn. */
  quickFailures: { task: string; seq: number }[];
  /** A task's id for each gate failure that it was not blamed for, because the gate also failed without it. */
  unblamed: string[];
  /** The highest number of a worker so far. */
  workers: number;
  /** How long the gates took last, and whether the latest candidates passed them. */
  gateMs: number;
  gatesPassed: boolean[];
  window?: number;
  prechecked?: { commit: string; results: CheckResult[] };
  /** The names of checks that were flaky on the tip. A landing keeps its own. */
  flaky: string[];
  warnings: string[];
  cluster?: Cluster;
  convention?: Convention;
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

/** Tasks that hold a worker on their way to one commit. */
export interface Work {
  task: string;
  tasks: string[];
  worker: number;
  repair: boolean;
  /** The sequence number of its pick, which tells it from earlier work on the same task. */
  picked: number;
  since: string;
  /** What it began on, if that was not the tip. */
  ahead?: Ahead;
  /** What a person has changed since its pick: how it is checked, what it is asked to do, or that it is to be done. */
  revised?: 'checks' | 'words' | 'dropped';
  phase: Phase;
}

export type Phase =
  | { name: 'preparing' }
  | { name: 'prepared'; base: string; commit: string }
  | { name: 'working'; turn: StartedTurn }
  | { name: 'capturing'; turn: StartedTurn; end: TurnEnd }
  | Queued;

export interface Queued {
  name: 'queued';
  /** The number of the event that queued it. */
  seq: number;
  stack: Stack | null;
  /** Its failure costs no retry. */
  free?: true;
  /** Its turn changed nothing. */
  unchanged?: true;
  /** On one of its candidates. */
  passedConditions?: true;
  changesTests?: true;
}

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

export type Stack = Candidate | (Stacked & { conflicts: string[] });

interface Stacked {
  onto: string;
  /** `onto` has landed, so a failure is the task's own. */
  settled: boolean;
}

export interface Candidate extends Stacked {
  candidate: string;
  seq: number;
  verdict: Verdict | null;
  isDeferred?: true;
  /** The candidates that share a run of the gates on `commit`. A group of one runs its own, and has empty `results`. */
  group?: { seq: number; tasks: string[]; commit: string; results?: CheckResult[] };
  /** The size of its next group, after a larger one has failed. */
  mostShared?: number;
}

export interface Question extends Asked {
  answer: string | null;
  /** An edit of the goal made it moot. */
  withdrawn?: true;
  /** Its answer still holds, though its task is off the branch, to land again as it was. */
  isKept?: boolean;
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
    quickFailures: [],
    unblamed: [],
    workers: 0,
    gateMs: 0,
    gatesPassed: [],
    flaky: [],
    warnings: [],
    stopping: null,
    ending: null,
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
  branch: null,
  base: '',
  tip: '',
  landings: [],
  taken: [],
  holders: {},
  edits: [],
  active: [],
  questions: [],
  unasked: [],
  pace: { turns: 0, ms: 0, pricedTurns: 0, usd: 0 },
  redGates: [],
  gateTests: [],
  flakes: [],
  tipIsRed: false,
  final: null,
  paused: false,
  run: /* @__PURE__ */ newRun(''),
  holder: null,
  accepted: null,
  offers: [],
  pushed: [],
  rewinding: null,
  lostEvents: [],
  mayLackLandings: false,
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

/** The commit that people are shown for a task. */
export function holderOf({ holders }: State, { commit }: TaskState): string | null {
  return commit && commit in holders ? (holders[commit] ?? null) : commit;
}

/** The landings on the branch, after those that the user has taken from it. */
export function allLandings({ taken, landings }: State): Landing[] {
  return [...taken.flatMap((one) => one.landings), ...landings];
}

export function workOf(state: State, id: string): Work | undefined {
  return state.active.find((work) => work.tasks.includes(id));
}

/** The turn that is running, or being captured. */
export function turnOf({ phase }: Work): StartedTurn | undefined {
  return 'turn' in phase ? phase.turn : undefined;
}

export function stackOf({ phase }: Work): Stack | null {
  return phase.name === 'queued' ? phase.stack : null;
}

export function candidateOf(work: Work): Candidate | undefined {
  const stack = stackOf(work);
  return stack && 'candidate' in stack ? stack : undefined;
}

export function verdictOf(work: Work): Verdict | null {
  return candidateOf(work)?.verdict ?? null;
}

export function groupOf(work: Work | undefined): Candidate['group'] {
  return work && candidateOf(work)?.group;
}

export function isFree({ phase }: Work): boolean {
  return phase.name === 'queued' && phase.free === true;
}

/** The tasks that are neither done nor skipped. */
export function tasksLeft({ goal, tasks }: State): Task[] {
  return goal.tasks.filter((_, at) => isUnfinished(tasks[at]));
}

export function doneTasks({ goal, tasks }: State): Task[] {
  return goal.tasks.filter((_, at) => isDone(tasks[at]));
}

/** What a task becomes when its work is undone. The goal may have come to skip it while it was done. */
export function undone(state: State, id: string): Standing {
  return taskOf(state, id).status === 'skipped' ? { status: 'skipped' } : pending();
}

/** When a turn on a task first failed at once in this run, as a sequence number. */
export function quickFailureOn({ run }: State, id: string): number | undefined {
  return run.quickFailures.find(({ task }) => task === id)?.seq;
}

export function isChatUnderWay({ chat, run }: State): boolean {
  return chat !== null && !run.ending;
}

export function isUnfinishedChat({ chat, run }: State): boolean {
  return chat !== null && run.ending?.state !== 'done' && !chat.wasDone;
}

/** The reviews that wait for a person, also those that have no number yet. */
export function openReviews({ questions, unasked }: State): Unasked[] {
  return [...questions.filter(isOpen), ...unasked].filter(({ kind }) => kind === 'review');
}

export function tasksInReview(state: State): Set<string> {
  return new Set(openReviews(state).flatMap(({ tasks }) => tasks));
}

export function redTestsOf({ gateTests }: Pick<State, 'gateTests'>, gate: string): string[] {
  return gateTests.find((entry) => entry.gate === gate)?.red ?? [];
}

/** Whether some task cannot go on until it is answered. */
export function isAwaited(question: Question): boolean {
  return isOpen(question) && question.kind !== 'review';
}

export function isOpen(question: Question): boolean {
  return question.answer === null && !question.withdrawn;
}

/** A change to a task. `progress` may name only the parts that change. */
export type TaskChange = Partial<Omit<TaskState, 'progress'>> & { progress?: Partial<Progress> };

export function changed(task: TaskState, change: TaskChange): TaskState {
  return { ...task, ...change, progress: { ...task.progress, ...change.progress } };
}

/** Changes the tasks `ids`, or all. One for which `change` gives nothing stays as it is. */
export function updateTasks(
  state: State,
  ids: readonly string[] | 'all',
  change: (task: TaskState) => TaskChange | false | null | undefined,
): State {
  const tasks = state.tasks.slice();
  const { index } = graphOf(state.goal);
  for (const at of ids === 'all' ? tasks.keys() : ids.map((id) => index.get(id) ?? -1)) {
    const task = tasks[at];
    const parts = task && change(task);
    if (parts) tasks[at] = changed(task, parts);
  }
  return { ...state, tasks };
}

export function updateRun(state: State, change: Partial<Run>): State {
  return { ...state, run: { ...state.run, ...change } };
}

function unknownTask(id: string): never {
  throw new Error(`The goal has no task ${id}`);
}
