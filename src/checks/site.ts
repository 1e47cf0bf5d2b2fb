import type { CheckCommand } from '../conditions/command.ts';
import type { CheckResult, Outcome } from '../engine/results.ts';
import { type State, stateOf, type Work } from '../engine/state.ts';

/** A place where checks run. */
export interface Site {
  /** The project's root there. */
  readonly folder: string;
  /** The project's root in the user's checkout. */
  readonly root: string;
  /** It shows other commits than its own only as plain copies, where a check may fail for want of `.git` or a build. */
  readonly showsCopies?: true;
  /** Makes the files those of `commit`, ready for use. If `setup` fails, that is the result. */
  show(commit: string): Promise<CheckResult | undefined>;
  /** Undoes what commands have done since `show`. */
  restore(untracked: 'remove' | 'keep'): Promise<void>;
  /** Whether commands have left files that `restore('remove')` would take away. */
  hasExtraFiles(): Promise<boolean>;
  /** Removes the ignored files that a fresh checkout would lack, but for builds' caches. Says whether a build made any. */
  removeIgnored?(): Promise<boolean>;
  /** Whether the gates are known to build such files. */
  readonly gatesBuild?: boolean;
  /** Leaves what it shows staged on top of `commit`. Only where work is committed. */
  stageOn?(commit: string): void;
  /** Forgets everything that is not in a commit: the next `show` begins in an empty folder. */
  renew(): Promise<void>;
  /** Runs a check's command. `task` is the one whose condition it is. */
  run(command: CheckCommand, options: { timeoutMs?: number; task?: string }): Promise<Outcome>;
}

/** What a check is told of the run, wherever it runs. `task` is the one whose condition it is. */
export function runVariables(state: State, work: Work | undefined, task?: string) {
  return {
    TILLGREEN_GOAL: state.goal.id,
    TILLGREEN_TASK: task ?? work?.tasks.join() ?? '',
    TILLGREEN_ATTEMPT: String(work ? Math.max(1, stateOf(state, work.task).spent.attempts) : 1),
    TILLGREEN_ROLE: work?.repair ? 'repair' : 'worker',
  };
}
