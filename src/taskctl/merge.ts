import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describeRefusal, isSystemError, Refusal } from '../errors.ts';
import { tipOf } from '../git/branches.ts';
import { GitError } from '../git/git.ts';
import { Repository } from '../git/repository.ts';
import { cleanEnv, type Variables } from '../process/environment.ts';
import { endOrphans, supervised } from '../process/ledger.ts';
import { withLock } from '../process/lock.ts';
import { passGates } from './gates.ts';
import type { Layout } from './layout.ts';
import { type ErrorCode, type GitFacts, MergeFailure, type MergeRecord, type MergeSummary } from './result.ts';
import { commitSession, isOnBranch } from './session.ts';
import { advanceBase, recoverBase, requireCleanBase } from './task-base.ts';

/** An hour, since the lock's holder may be running gates. */
const LOCK_PATIENCE_MS = 3_600_000;

/** Commits a session's work and merges it into the task's branch. Expected failures are returned, not thrown. */
export async function mergeSession(
  layout: Layout,
  session: string,
  { env, signal }: { env: Variables; signal: AbortSignal },
): Promise<MergeRecord> {
  const started_at = new Date().toISOString();
  // Filled in as they become known, so that a failure still has them.
  const facts: GitFacts = { source_commit: '', target_commit: '', merge_base: '', aborted: false };
  let summary: MergeSummary = { status: 'merged' };
  /** The error code for a failure at this stage, unless the error has its own. */
  let stage: ErrorCode = 'target_missing';
  try {
    const repo = await openBase(layout, env);
    stage = 'commit_failed';
    facts.source_commit = await commitSession(repo, layout, session);
    stage = 'integration_lock_failed';
    mkdirSync(layout.state, { recursive: true });
    await withLock(join(layout.state, 'merge.lock'), { patienceMs: LOCK_PATIENCE_MS, signal }, async () => {
      stage = 'merge_failed';
      // If the lock's last holder was killed, its git and gates may still be running.
      await endOrphans(layout.ledger);
      await supervised(layout.ledger, (marks) => {
        repo.addToEnv(marks);
        return mergeLocked(repo, layout, session, signal, facts);
      });
    });
  } catch (error) {
    const { code, message, conflicts } = signal.aborted
      ? new MergeFailure('interrupted', 'Stopped before anything was merged. Run `taskctl merge` again.')
      : asFailure(error, stage);
    const how = conflicts ? { status: 'conflict' as const, conflict_files: conflicts } : undefined;
    summary = { status: 'failed', ...how, error_code: code, error_message: message };
  }
  return { ...summary, ...facts, started_at, finished_at: new Date().toISOString() };
}

export function openBase(layout: Layout, env: Variables): Promise<Repository> {
  if (!existsSync(join(layout.base, '.git')))
    throw new Refusal(`${layout.base} is not a worktree.`, `Make it again with \`taskctl init ${layout.task}\`.`);
  // Gates must neither see a capability nor take this merge's identity for their own.
  const kept = Object.entries(env).filter(([name]) => !name.startsWith('AGENTHUB_'));
  return Repository.open(layout.base, cleanEnv(Object.fromEntries(kept)));
}

/** The merge is worked out among git's objects, so task-base never holds a conflict or a tree that failed. */
async function mergeLocked(repo: Repository, layout: Layout, session: string, signal: AbortSignal, facts: GitFacts) {
  const target = await tipOf(repo, layout.branch);
  if (!target || !(await isOnBranch(repo, layout.base, layout.branch)))
    throw new MergeFailure('target_missing', `task-base is not on ${layout.branch}. Check that branch out there.`);
  facts.target_commit = target;
  await recoverBase(repo, layout, target);
  await requireCleanBase(repo);

  const source = facts.source_commit;
  facts.merge_base = (await repo.mergeBase(target, source)) ?? '';
  if (facts.merge_base === source) {
    facts.target_commit_after = target;
    return;
  }

  facts.aborted = true;
  let merged = source;
  if (facts.merge_base !== target) {
    const { tree, conflicts } = await repo.merge(target, source);
    if (conflicts.length > 0) {
      const advice = 'Nothing was merged. `taskctl resolve` opens the conflict in a worktree of its own.';
      throw new MergeFailure('merge_conflict', `This work conflicts with the task's branch. ${advice}`, conflicts);
    }
    merged = await repo.commit(tree, [target, source], `Merge ${layout.branchOf(session)} into ${layout.branch}\n`);
  }
  await passGates(repo, layout, { commit: merged, session, signal });
  signal.throwIfAborted();
  await advanceBase(repo, layout, target, merged);
  Object.assign(facts, { aborted: false, target_commit_after: merged });
}

function asFailure(error: unknown, stage: ErrorCode): MergeFailure {
  if (error instanceof MergeFailure) return error;
  if (error instanceof Refusal) return new MergeFailure(stage, describeRefusal(error, ' '));
  if (error instanceof GitError || isSystemError(error)) return new MergeFailure(stage, error.message);
  throw error;
}
