// What the dashboard's server and its page say to each other. Both ship in one package, so none of it is public.

import type { CheckResult } from '../engine/results.ts';
import type { ActivityItem, ActivityTotals } from './activity.ts';
import type { TurnSummary } from './history.ts';
import type { Overview } from './overview.ts';
import type { ChangedFile, TaskReport } from './report.ts';
import type { ReviewItem } from './review-queue.ts';

/** The stream's `view` event. Each is whole, so a page that has missed some is right again with the next. */
export interface View {
  project: string;
  goals: { id: string; title: string }[];
  /** Null where there is no such goal, or none at all. */
  goal: GoalView | null;
  /** Why the goal cannot be read. */
  problem: string | null;
  /** The goal file that can be started while there is no goal. */
  file: string | null;
}

export interface GoalView extends Overview {
  /** What to type in a terminal. */
  commands: { command: string; why: string }[];
  /** The latest first. */
  news: News[];
  /** What the next run would go by. Null for a goal in a chat, which the page cannot start. */
  next_run: { agents: string[]; wait: boolean; allow_red: boolean } | null;
  has_file: boolean;
  /** The tasks that a person has skipped, which a retry brings back. */
  skipped_by_hand: string[];
  /** The checks that failed on the run's branch as a whole, once no run is there to repair it. */
  final_failures: string[];
}

/** Open questions, tasks that are out of retries, and a branch that does not pass. */
export function needsOf({ questions, tasks, final_failures }: GoalView): number {
  return questions.length + tasks.filter(({ exhausted }) => exhausted).length + Math.min(1, final_failures.length);
}

export interface News {
  seq: number;
  at: string;
  task: string | null;
  text: string;
  tone: 'good' | 'bad' | 'warning' | 'plain';
}

export interface QueueView {
  /** Of the state that it was made from. */
  seq: number;
  items: ReviewItem[];
  may_accept: boolean;
  /** The user's branch has all that landed. */
  is_taken: boolean;
}

export interface TaskView extends Pick<TaskReport, 'turns' | 'answers'> {
  id: string;
  description: string | null;
  conditions: string[];
  /** The checks on which it landed, or else those that failed last. */
  checks: CheckView[];
  turn: TurnView | null;
  /** Names the commits of its whole change, which is fetched apart, and again only if this changes. Empty without any. */
  change: string;
  /** Its part of the review queue. */
  items: ReviewItem[];
  /** The user's branch has its commit. */
  is_taken: boolean;
  /** The reason for each time that it was rejected, oldest first. */
  rejections: (string | null)[];
}

export interface TurnView extends TurnSummary {
  /** Its place among the task's turns, from 1. */
  number: number;
  /** Null where its file is gone. */
  prompt: string | null;
  reply: { reflection: string | null; thought: string | null; action: string | null };
  steps: ActivityItem[];
  /** How many earlier steps are left out. */
  steps_cut: number;
  first_look: CheckView[];
  results: CheckView[] | null;
  /** Null until its work is captured, and once git no longer has it. */
  files: ChangedFile[] | null;
  /** Files that the task names, and that neither this turn nor one before it changed. */
  untouched: string[];
}

export interface CheckView extends Pick<CheckResult, 'ok' | 'ms' | 'output' | 'flaky' | 'tolerated' | 'failing'> {
  /** Where the checks ran both ways: with the work's edit to protected files, or without it. */
  edit: 'with' | 'without' | null;
  /** As in the report. */
  ran_on: string | null;
  name: string;
  /** Its place among all the journal's results, by which its log and screenshot are asked for. */
  number: number;
  has_log: boolean;
  has_screenshot: boolean;
}

export const ACTIVITY_PAGE = 200;

/** `failed` is `calls` for tool calls only, or anything else for all that failed. */
export type ActivityQuery = Partial<Record<'kind' | 'failed' | 'task' | 'file' | 'text', string>>;

/** Only `matches` and `latest` depend on the query. */
export interface ActivitySummary extends ActivityTotals {
  matches: number;
  /** The top of the list, so that it is drawn without a second request. */
  latest: ActivityItem[];
}

export type Action =
  | { type: 'answer'; question: string; text: string }
  | { type: 'pause'; now: boolean }
  | { type: 'resume' }
  | { type: 'approve'; task: string }
  | { type: 'amend'; task: string; text: string }
  | { type: 'accept' }
  | Steering
  | { type: 'reject'; task: string; reason?: string };

export type Steering =
  | { type: 'add'; title: string; id?: string; checks?: string[]; dependsOn?: string[] }
  | { type: 'tell'; task: string; text: string }
  | { type: 'skip'; task: string }
  | { type: 'retry'; task?: string }
  | ({ type: 'start' } & RunSettings)
  | { type: 'reload' | 'update' | 'end' };

/** The only flags of `run` that a page can give, as they would be typed. */
export interface RunSettings {
  budget?: string;
  until?: string;
  maxRounds?: string;
  resume?: boolean;
  wait?: boolean;
  allowRed?: boolean;
}

/** The answer to an action, and the body of every error. */
export interface Reply {
  message: string;
}
