import type { Usage } from './agent.ts';
import type { Bill } from './cost.ts';
import { emptyBill } from './cost.ts';
import type { Conflict, FoundCommit, LeftOut, Withheld } from './events.ts';
import type { CheckIdentity, CheckResult, Evidence, Review, Topic } from './results.ts';
import type { Wording } from './wording.ts';

/** What the journal says of one task. */
export interface TaskState {
  id: string;
  standing: Standing;
  /** The open question that it waits for. */
  question: string | null;
  /** Its own commit on the run's branch. It keeps that when it is opened again, and later work lands as a repair. */
  commit: string | null;
  saved: SavedWork | null;
  progress: Progress;
  spent: { attempts: number; ms: number; bill: Bill };
  /** Repair attempts since its retries were last given back. */
  repairs: number;
  /** One of its conditions failed before the work, so passing proves something. */
  failedBefore: boolean;
  /** Digests of the protected edits that a person approved. */
  approved: string[];
  /** A person has approved the work that it landed. */
  isApproved?: boolean;
  /** Its results that the user took out, oldest first. */
  rejections: { reason: string | null; commit: string | null }[];
  /** What the user has told it, oldest first, and how many of those an agent has seen. */
  messages: string[];
  heard: number;
  /** Tasks that a rejection showed it to need, though the goal does not say so. */
  needs: string[];
  /** What its agent said of the work: a claim, never evidence. */
  account: string | null;
  /** They outlast a landing, since its commit may have to be made again. */
  wordings?: { own?: Wording; repair?: Wording };
  /** The worker that had it last, whose workspace is likely to be set up for it. */
  worker: number | null;
  /** How many times it has been moved on to a stronger model, or to the next agent. */
  escalations: number;
  /** It has left the batch that `auto_batch` put it in, because that kept failing. */
  unbatched?: true;
}

export type Standing =
  | ({ status: 'pending' } & Unfinished)
  | ({ status: 'blocked'; reason: string } & Unfinished)
  | Done
  | { status: 'skipped' };

interface Unfinished {
  /** Failed attempts since its retries were last given back. */
  failures: number;
  /** It was done until it failed the final check, which traced that to the task `by`. */
  broken?: { by: string; was: Done };
}

export interface Done {
  status: 'done';
  evidence: Evidence;
  /** While it is `unproven`: the evidence that it has once the edit is approved. */
  earlierEvidence?: Evidence;
  /** It must be checked again on the tip. The list holds the keys of conditions that it gained after it landed. */
  recheck?: string[];
}

/** What has happened on the way to the task's next landing. */
export interface Progress {
  feedback: Feedback | null;
  /** The conversation of its latest turn, if a retry could go on with it. */
  session: { id: string; agent: string; worker: number; usage?: Usage } | null;
  /** The tool calls that its agent's permissions refused in the latest turn. */
  denied?: string[];
  /** Under `rea_ct`: the steps of this attempt that did not finish it. */
  steps: { account: string | null; failed: string[] }[];
  /** Its latest failed attempts. */
  tried: { attempt: number; account: string | null; failed: string[] }[];
  /** The tests that its failing conditions ran before the work. */
  firstTests?: (CheckIdentity & Pick<CheckResult, 'tests' | 'tallied'>)[];
  /** What the agent has been told needs a person. */
  told: Topic[];
  review: 'due' | 'done' | null;
  /** What the reviewer wants a person to know. */
  doubt: string | null;
  /** The change that a person wants in the work that it had landed. */
  request?: string | null;
}

/** What the next prompt has to say. `edited` are the protected files that the work so far edits. */
export type Feedback =
  | { kind: 'first-look' | 'observed'; failures: CheckResult[] }
  | {
      kind: 'failed' | 'needs-approval';
      failures: CheckResult[];
      edited: string[];
      review?: Review;
      /** The commit that was checked. */
      candidate?: string;
    }
  | { kind: 'told'; review: Review }
  | { kind: 'conflict' }
  | { kind: 'review'; remarks: string };

/** Work that has not landed: the commit on the task's work branch. */
export interface SavedWork {
  tasks: string[];
  commit: string;
  base: string;
  /** It needs checking, not another turn. */
  ready: boolean;
  /** Its latest turn did not finish, or only resolved a conflict in what such a turn left. */
  cutShort?: 'timeout' | 'idle' | 'failed' | 'interrupted';
  leftOut?: LeftOut;
  withheld?: Withheld;
  patched?: string[];
  /** It landed once, and the branch has been begun again since. */
  carried?: true;
  /** The goal has changed under it, or no agent has had a turn at it, so its failure costs no retry. */
  free?: true;
  /** An update has carried it. It lands `after` the task that lay beneath it, unless that one is stuck. */
  restacked?: { after?: string };
  /** Tasks that have left its batch, and whose shares it may still hold. */
  without?: string[];
  /** Files in which it clashes with the tip. */
  clashes?: string[];
  /** The merge that it holds. */
  conflict?: Conflict;
}

export const noProgress: Progress = {
  feedback: null,
  session: null,
  steps: [],
  tried: [],
  told: [],
  review: null,
  doubt: null,
  request: null,
};

export function newTask(id: string): TaskState {
  return {
    id,
    standing: pending(),
    question: null,
    commit: null,
    saved: null,
    progress: noProgress,
    spent: { attempts: 0, ms: 0, bill: emptyBill },
    repairs: 0,
    failedBefore: false,
    approved: [],
    rejections: [],
    messages: [],
    heard: 0,
    needs: [],
    account: null,
    worker: null,
    escalations: 0,
  };
}

/** Open for work, by default with all its retries. If `before` was broken by another task, it still is. */
export function pending(before?: Standing, failures = 0): Standing {
  return { status: 'pending', failures, broken: before && brokenOf(before) };
}

export function brokenOf(standing: Standing): Unfinished['broken'] {
  return 'failures' in standing ? standing.broken : undefined;
}

export function failureCount(task: TaskState | undefined): number {
  return task && 'failures' in task.standing ? task.standing.failures : 0;
}

export function withFailures(standing: Standing, failures: number): Standing {
  return 'failures' in standing ? { ...standing, failures } : standing;
}

export function asUnproven(done: Done): Done {
  return done.evidence === 'unproven' ? done : { ...done, evidence: 'unproven', earlierEvidence: done.evidence };
}

export function withEarlierEvidence({ earlierEvidence = 'checked', ...done }: Done): Done {
  return done.evidence === 'unproven' ? { ...done, evidence: earlierEvidence } : done;
}

export function needingTurn(saved: SavedWork | null): SavedWork | null {
  return saved && { ...saved, ready: false };
}

/** Work that has landed once, to land again with no agent. */
export function carriedWork({ tasks, commit, parent }: FoundCommit): SavedWork {
  return { tasks, commit, base: parent, ready: true, carried: true };
}

/** A change for `updateTasks`: a done task must pass on the tip again. */
export function toRecheck({ standing }: TaskState): { standing: Done } | undefined {
  return standing.status === 'done' ? { standing: { ...standing, recheck: standing.recheck ?? [] } } : undefined;
}

export function evidenceOf({ standing }: TaskState): Evidence | null {
  return standing.status === 'done' ? standing.evidence : null;
}

export function recheckOf({ standing }: TaskState): string[] | undefined {
  return standing.status === 'done' ? standing.recheck : undefined;
}

export const isPending = (task: TaskState | undefined): boolean => task?.standing.status === 'pending';
export const isDone = (task: TaskState | undefined): boolean => task?.standing.status === 'done';
export const isOutOfRetries = (task: TaskState): boolean => task.standing.status === 'blocked';

/** Neither done nor skipped. */
export const isUnfinished = (task: TaskState | undefined): boolean => task !== undefined && 'failures' in task.standing;

/** It cannot go on until a person steps in. */
export const isBlocked = (task: TaskState): boolean => isOutOfRetries(task) || task.question !== null;

/** Nothing more is to be done for it, so others may build on it. A result that waits for approval is not settled. */
export const isSettled = (task: TaskState | undefined): boolean => task?.question === null && !isUnfinished(task);
