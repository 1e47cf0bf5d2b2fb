import type { Role, TurnResult, Usage } from './agent.ts';
import type { Goal, Task } from './goal.ts';
import type { ChangedTest, CheckResult, Leak, ProtectedEdit, Suppression, TracedFailure, Verdict } from './results.ts';
import type { Convention, Wording } from './wording.ts';

export interface Landing {
  tasks: string[];
  /** Null when the tasks changed nothing. */
  commit: string | null;
  /** What its changes are measured from, where it is a snapshot and so has no parent. */
  base?: string;
  /** The tip after it. */
  tip: string;
  repair: boolean;
  /** The commit on which the gates ran for it, where a group of landings shared one run. */
  gatesOn?: string;
  /** False once it is known to hold no protected edit that a person has yet to approve. */
  unapproved?: boolean;
  suppressions: Suppression[];
  flaky: string[];
  /** What a person should know of it, for as long as it is on the branch. */
  warnings?: string[];
}

/** A candidate that is expected to land, and the tasks between the tip and it. */
export interface Ahead {
  commit: string;
  tasks: string[];
}

/** Files that an agent wrote where no commit of the project takes them in. Paths are from the project's root. */
export interface LeftOut {
  /** Holds those files alone, on a branch of its own. */
  commit: string;
  /** Source that git ignores. */
  ignored: string[];
  inSubmodules: string[];
}

/** Work that a cluster's worker has not pushed as it is. `commit` is only in the clone of that `machine`. */
export interface Withheld {
  commit: string;
  machine: string;
  leaks: Leak[];
}

/** `first` and `final` are the checks of the whole branch. `reruns` are for proof, protection and second tries. */
export type Use = 'setup' | 'conditions' | 'gates' | 'reruns' | 'first' | 'final';

/** A part of a step. It began `ago` ms before the step's event, which needs no two machines' clocks to agree. */
export interface Stretch {
  use: Use;
  ago: number;
  ms: number;
  /** How many gate commands ran in it. */
  gates?: number;
}

/** The event of a step in a workspace says what the step `spent` its time on. */
export type Event = Happening & { spent?: Stretch[] };

/**
 * Everything that can happen to a goal. Users' journals hold these for good: add types and optional fields, but never
 * change what an existing one means. `task` is the first task of a batch.
 */
type Happening =
  /** `corrected`: done tasks whose titles had a typo mended, each with its id before and now. `reloaded`: work may be under way. */
  | { type: 'goal-loaded'; goal: Goal; corrected?: [before: string, now: string][]; reloaded?: true }
  | { type: 'task-added'; task: string; added: Task }
  | { type: 'task-skipped'; task: string }
  | { type: 'task-unskipped'; task: string }
  | { type: 'task-told'; task: string; text: string }
  /** In the middle of a turn, its agent has been given the first so many of its `messages`. */
  | { type: 'task-heard'; task: string; messages: number }
  | {
      type: 'run-started';
      runner: Runner;
      allowRed: boolean;
      limits?: Limits;
      cluster?: Cluster;
      chat?: true;
      /** Rounds that stay spent. */
      rounds?: number;
      convention?: Convention;
      /** Who pays, in a sentence for each agent that can tell. */
      accounts?: string[];
    }
  /** The branch was begun, or is no longer where the journal left it. */
  | {
      type: 'branch-adopted';
      base: string;
      tip: string;
      found: FoundCommit[];
      carried: FoundCommit[];
      /** Tasks that the user took, and has opened again in the plan. */
      unticked?: string[];
      /** The protected edits that a rebased branch still holds. */
      edits?: ProtectedEdit[];
      holders?: Holders;
      /** The user's branch, which has taken what was on the run's. */
      takenBy?: string;
      /** The remote's branch that it was made from. */
      fetched?: string;
      /** `update` has restacked these `commits`. This is the decision: the branch follows `from` its old tip. */
      update?: { from: string; commits: string[]; needs?: [task: string, earlier: string[]][] };
    }
  /** A work branch holds something that the journal does not know of. */
  | { type: 'work-found'; task: string; commit: string; base: string; conflict?: Conflict }
  /** The gates, and the done tasks that were in doubt, before any work begins. */
  | { type: 'tip-checked'; commit: string; results: CheckResult[] }
  /** `without`: tasks whose shares the saved work holds, and which are not part of it now. */
  | {
      type: 'task-picked';
      task: string;
      tasks: string[];
      worker: number;
      repair: boolean;
      without?: string[];
      ahead?: Ahead;
    }
  /** The worktree is at `commit`: `base`, the tip or a candidate, with the work so far on top. `results` are the first look. */
  | { type: 'prepared'; task: string; base: string; commit: string; conflict?: Conflict; results?: CheckResult[] }
  | {
      type: 'turn-started';
      task: string;
      attempt: number;
      role: Role;
      agent: string;
      model?: string;
      resume?: true;
      /** Under `rea_ct`: which of its attempt's steps it is. */
      step?: number;
    }
  | ({ type: 'turn-ended'; task: string } & TurnEnd)
  | {
      type: 'captured';
      task: string;
      commit: string;
      changed: boolean;
      leftOut?: LeftOut;
      withheld?: Withheld;
      wording?: Wording;
      /** The first few installed files that the agent edited. They are installed anew. */
      patched?: string[];
      /** It shared a turn that is counted already, or only answered the user. */
      counts?: 'no-round' | 'nothing';
      /** Replaces the turn's base: the agent moved to another commit, or in a chat changed another task's unapproved edit. */
      base?: string;
    }
  | { type: 'stacked'; task: string; onto: string; candidate: string }
  /** The commit-msg hook did not take the candidate's message as it was. */
  | { type: 'reworded'; task: string; wording: Wording }
  | { type: 'conflicted'; task: string; onto: string; files: string[] }
  /** The rest of its checks are slow, or must wait. Nothing is built on a candidate that `changesTests` until they pass. */
  | { type: 'conditions-passed'; task: string; candidate: string; changesTests?: true }
  /** A check failed that may be the fault of a candidate ahead. Its second try waits until those have landed. */
  | { type: 'check-deferred'; task: string; candidate: string }
  /** The candidates of `tasks`, of which `commit` is the last, are to share a run of the gates. */
  | { type: 'gates-grouped'; tasks: string[]; commit: string }
  /** Unless they `passed`, and showed nothing that one of the group must answer for, the group is split. */
  | { type: 'gates-checked'; task: string; candidate: string; results: CheckResult[]; passed: boolean }
  | { type: 'checked'; task: string; candidate: string; verdict: Verdict; machine?: string }
  | { type: 'landed'; task: string; commit: string }
  /** The task gives up its worker, and keeps its work. */
  | {
      type: 'task-released';
      task: string;
      why: 'failed' | 'conflict' | 'gate-broken' | 'review' | 'observed' | 'told' | 'split' | 'waiting' | 'stopping';
    }
  | { type: 'task-blocked'; task: string; reason: string }
  | ({ type: 'question-asked' } & Asked)
  | { type: 'question-answered'; task: string; question: string; answer: string }
  /** The final check's commands, run on the last candidate while that had yet to land. */
  | { type: 'final-prechecked'; commit: string; results: CheckResult[] }
  | {
      type: 'final-checked';
      commit: string;
      results: CheckResult[];
      failures: TracedFailure[];
      unproven: string[];
      reviews?: Unasked[];
      /** Between two repairs: only the failures that were traced to this task were tried, and they still fail. */
      confirmed?: string;
    }
  /** Tasks that ran out of retries get one more attempt, or all their retries back. With `only`, just that task and its `batch`. */
  | { type: 'retries-granted'; how: 'one' | 'all'; only?: string; batch?: string[] }
  | { type: 'paused'; now: boolean }
  | { type: 'resumed' }
  | { type: 'warned'; text: string }
  /** Why a cluster takes no steps, or null once it does again. */
  | { type: 'stalled'; why: string | null }
  /** `activity` is the file in which the hook records that chat. */
  | { type: 'chat-owned'; chat: string; host: string; activity: string }
  | { type: 'chat-began'; snapshot: string }
  /** From `base` to `commit` lies all that the agent has changed outside any task's turn, and no task has taken on. */
  | { type: 'chat-looked'; snapshot: string; strays?: { base: string; commit: string }; partial?: true }
  /** A hook or a command takes hold of a chat's run, until it leaves. `stop` names the stop that it answers. */
  | { type: 'chat-entered'; runner: Runner; stop?: string }
  | { type: 'chat-left'; snapshot?: string; cut?: string; aborted?: boolean; idleStops?: number }
  /** The user typed a message. `bases` are what tasks began with and have saved, now with the user's own edits. A `partial` snapshot took in only some paths. */
  | { type: 'chat-spoke'; snapshot: string; bases: { task: string; base: string; commit?: string }[]; partial?: true }
  /** A person's command holds the goal between runs, for as long as its process lives. */
  | { type: 'goal-held'; runner: Runner; command: string }
  | { type: 'goal-released' }
  | { type: 'pushing'; remote: string; commit: string }
  /** The branch's tip went `into` a branch of the user's, or to the pull request at `url`. */
  | { type: 'accepted'; commit: string; into?: string; url?: string }
  | { type: 'offered'; offer: Offer }
  /** The pull request of that branch held only rejected work, and is closed. */
  | { type: 'offer-withdrawn'; branch: string }
  /** This is the decision. The branch follows it, and then it is `rewound`. */
  | ({ type: 'rejected' } & Rejection)
  /** The same work in another order, so that its beginning can be accepted. The branch follows as for a rejection. */
  | ({ type: 'reordered' } & Restacked)
  | { type: 'rewound' }
  /** A person has read landed work about which no question is open, and approves it with its protected `edits`. */
  | { type: 'work-approved'; task: string; tasks: string[]; edits: string[] }
  /** The branch's commits were made again with signatures, and the same trees. It follows, as after a rejection. */
  | { type: 'signed'; commits: [before: string, now: string][] }
  /** Its result was no longer wanted. It changes nothing, and is recorded for what it `spent`. */
  | { type: 'step-cancelled'; step: string; task: string }
  | { type: 'step-cancelled'; step: string }
  /** Never written: the journal's reader gives it in place of damaged lines, from `from` up to its own number. */
  | { type: 'events-lost'; from: number }
  | { type: 'run-stopping'; ending: Ending }
  | { type: 'run-ended'; ending: Ending };

/** An event in the journal. `at` is an ISO 8601 time. */
export type Recorded<E extends Event = Event> = E & { seq: number; at: string };

export type EventOf<T extends Event['type']> = Recorded<Extract<Event, { type: T }>>;

export type BranchCheck = EventOf<'tip-checked' | 'final-prechecked' | 'final-checked'>;

/** Whether an event reports a check of the whole branch. */
export const checksBranch = (event: Event): event is BranchCheck =>
  ['tip-checked', 'final-prechecked', 'final-checked'].includes(event.type);

/** Every check's result that an event holds. */
export function resultsIn(event: Event): CheckResult[] {
  if (event.type === 'checked') return [...event.verdict.results, ...[event.verdict.proof ?? []].flat()];
  if (event.type === 'final-checked') return [...event.results, ...event.failures.map(({ result }) => result)];
  return ('results' in event && event.results) || [];
}

export interface Limits {
  budgetUsd?: number;
  /** In milliseconds since 1970. */
  deadline?: number;
  /** With questions open and nothing else to do, the run stays up. */
  wait?: boolean;
  /** It takes the place of a run that was killed, whose rounds and cost stay spent. */
  continues?: true;
  /** It is an `update`, which lands carried work and begins nothing new. */
  onlyCarried?: true;
}

/** Where a run's workers are. The remote is without any password. */
export interface Cluster {
  address: string;
  remote: string;
}

export type AgentQuestion = Pick<Asked, 'text' | 'options' | 'recommended'>;

export interface Runner {
  pid: number;
  started: string;
}

export interface TurnEnd {
  outcome: NonNullable<TurnResult['outcome']> | 'timeout' | 'idle' | 'interrupted';
  ms: number;
  message?: string;
  usage?: Usage;
  resetsAt?: number;
  session?: string;
  denied?: string[];
  /** It called a tool, so a model was reached however the turn ended. */
  acted?: true;
  questions?: AgentQuestion[];
  /** The file with the agent's events, relative to the goal's state folder. */
  log?: string;
  /** On a cluster: the worker's host name. */
  machine?: string;
  /** On a cluster: how often it was begun before, on workers that were lost with what it had cost. */
  lostTries?: number;
}

export interface Conflict {
  /** The files that are left for a resolver. */
  files: string[];
  /** Lockfiles that are to be regenerated once it has finished. */
  lockfiles: string[];
  /** Git's account, which also covers conflicts that leave no markers. */
  details: string;
  /** The landed tasks that changed those files. */
  others: string[];
  /** The task's own change, before it was merged. */
  origin: string;
}

/** A commit that carries our trailers. */
export interface FoundCommit {
  tasks: string[];
  commit: string;
  parent: string;
  repair: boolean;
}

/** By a task's commit that is on no branch: the user's commit that holds its work, where that is known. */
export type Holders = Record<string, string | null>;

/** What a person says against a task that has landed. With `amend` its work stays, and `reason` is the change to make. */
export interface Objection {
  task: string;
  reason: string | null;
  amend?: true;
}

/** The branch before and after its commits were made anew, and what it then holds. */
export interface Restacked {
  from: string;
  tip: string;
  replayed: [from: string, to: string][];
  landings: Landing[];
  edits: ProtectedEdit[];
}

export interface Rejection extends Restacked {
  task: string;
  /** It, and the rest of its batch. */
  tasks: string[];
  reason: string | null;
  /** All that were made at once, each with its batch. The three fields above repeat the first. */
  objections?: (Objection & { tasks: string[] })[];
  dependants: string[];
  /** Tasks that do not depend on it, but conflict or fail without it. */
  displaced: string[];
  /** The commits that went to work branches. */
  kept: FoundCommit[];
  redGates: string[];
}

/** Some tasks that passed on the base without the rest, for a pull request of their own. */
export interface Offer {
  /** On the remote. */
  branch: string;
  tasks: string[];
  /** Of the lines that they change. */
  digest: string;
  onto: string;
  commit: string;
  /** Once the pull request has this commit: its address, and how many open reviews its text tells of. */
  url?: string;
  reviews?: number;
  /** A person has closed it without merging it, and its reviewers have said this. Its tasks are to be rejected. */
  turnedDown?: { reason: string };
  /** A person has rejected one of its tasks since. */
  isRejected?: true;
}

export interface Asked {
  question: string;
  task: string;
  /** Every task that waits for the answer. */
  tasks: string[];
  /**
   * A `review` is of work that has landed, and holds up no task. `before` and `after` are human gates, `manual` is a
   * task that a person does, and `environment` a failure that no agent can mend.
   */
  kind: 'protected-edit' | 'review' | 'environment' | 'agent' | 'before' | 'after' | 'manual';
  text: string;
  options: string[];
  recommended: string | null;
  diff?: string;
  shown?: Verdict['shown'];
  /** The digests of the edits that `approve` allows. */
  edits?: string[];
  leaks?: string[];
  tests?: ChangedTest[];
}

/** A question that has no number yet. */
export type Unasked = Omit<Asked, 'question'>;

export type StopReason =
  'rounds' | 'budget' | 'deadline' | 'usage-limit' | 'agent' | 'gate' | 'setup' | 'branch' | 'rejected';

export type Ending =
  | { state: 'done' | 'review' | 'interrupted' }
  | { state: 'blocked'; detail: string }
  | { state: 'stopped'; reason: StopReason; detail: string };
