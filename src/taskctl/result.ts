// The record of one merge. Its field names, and the variables that fill them, are AgentHub's.

import { Refusal } from '../errors.ts';
import { isPlainName } from '../memory/notes.ts';
import type { Variables } from '../process/environment.ts';
import { oneLine } from '../text/text.ts';
import type { Layout } from './layout.ts';

export type ErrorCode =
  | 'integration_lock_failed'
  | 'source_missing'
  | 'target_missing'
  | 'dirty_target'
  | 'commit_failed'
  | 'merge_conflict'
  | 'merge_failed'
  | 'config_invalid'
  | 'gate_failed'
  | 'interrupted';

/** Why a merge did not happen. */
export class MergeFailure extends Error {
  readonly code: ErrorCode;
  readonly conflicts: string[] | undefined;

  constructor(code: ErrorCode, message: string, conflicts?: string[]) {
    super(message);
    this.code = code;
    this.conflicts = conflicts;
  }
}

/** Who asked for a merge. */
type Requester = Partial<ReturnType<typeof requesterFrom>>;

/** What happened, without the git facts. */
export interface MergeSummary {
  status: 'merged' | 'conflict' | 'failed';
  conflict_files?: string[];
  error_code?: string;
  error_message?: string;
}

/** A commit is the empty string if the merge failed before finding it. */
export interface GitFacts {
  source_commit: string;
  target_commit: string;
  merge_base: string;
  target_commit_after?: string;
  /** A merge was tried and given up, which left the task's branch and task-base as they were. */
  aborted: boolean;
}

export type MergeRecord = MergeSummary & GitFacts & { started_at: string; finished_at: string };

export const variable = (env: Variables, name: string): string | undefined =>
  env[`AGENTHUB_${name}`]?.trim() || undefined;

export function requesterFrom(env: Variables) {
  const nanoseconds = BigInt(Date.now()) * 1_000_000n + (process.hrtime.bigint() % 1_000_000n);
  const run = variable(env, 'RUN_ID') ?? `legacy-${nanoseconds}`;
  if (!isPlainName(run))
    throw new Refusal(
      `The run id "${oneLine(run)}" cannot name a result file.`,
      'Set AGENTHUB_RUN_ID to a plain name.',
    );
  return {
    run_id: run,
    attempt: Math.max(0, Number.parseInt(variable(env, 'INTEGRATION_ATTEMPT') ?? '', 10) || 0),
    root_run_id: variable(env, 'ROOT_RUN_ID'),
    parent_run_id: variable(env, 'PARENT_RUN_ID'),
    plan_task_id: variable(env, 'PLAN_TASK_ID'),
    integration_operation_id: variable(env, 'INTEGRATION_OPERATION_ID'),
    workspace_handle: variable(env, 'WORKSPACE_HANDLE'),
  };
}

/** Version 2 is addressed by its operation, and has neither `task_id` nor `workspace_id`. */
export function resultOf(layout: Layout, session: string, requester: Requester, record: MergeRecord) {
  const form = requester.integration_operation_id
    ? { version: 2 }
    : { version: 1, task_id: requester.plan_task_id ?? layout.task, workspace_id: requester.workspace_handle };
  return {
    ...form,
    ...requester,
    integration_scope_id: layout.task,
    session_id: session,
    source_branch: layout.branchOf(session),
    target_branch: layout.branch,
    ...record,
  };
}

/** The client of a service does not know the `branch`. */
export function reportOf({ status, conflict_files = [], error_code, error_message }: MergeSummary, branch?: string) {
  if (status === 'merged') return { ok: true, text: branch ? `merged to ${branch}` : 'merged' };
  const head = `${status}${error_code ? ` (${error_code})` : ''}${error_message ? `: ${error_message}` : ''}`;
  return { ok: false, text: [head, ...conflict_files.map((file) => `  ${file}`)].join('\n') };
}

/** What to tell whoever asked for a merge. */
export type MergeReport = ReturnType<typeof reportOf>;
