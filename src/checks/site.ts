import type { CheckCommand } from '../conditions/command.ts';
import type { CheckResult, Outcome } from '../engine/results.ts';
import { type State, stateOf, type Work } from '../engine/state.ts';
import type { Wanted } from '../test-results/source.ts';
import { baseOf } from './changed.ts';
import { scriptsMention } from './scripts.ts';

/** A place where checks run. */
export interface Site {
  /** The project's root there. */
  readonly folder: string;
  /** The project's root in the user's checkout. */
  readonly root: string;
  /** The goal's state folder, in which its commands leave their lists of tests. */
  readonly stateFolder?: string;
  /** It shows other commits than its own only as plain copies, where a check may fail for want of `.git` or a build. */
  readonly showsCopies?: true;
  /** How long its commands have waited for their turn to run. */
  readonly waitedMs?: number;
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
  /** What a check is told of the run here. Where outcomes are shared with other sites, it keeps them apart. */
  told?(task?: string): Told;
  /** Runs a check's command. */
  run(command: CheckCommand, options: RunOptions): Promise<Outcome>;
}

export interface RunOptions {
  timeoutMs?: number;
  /** The one whose condition it is. */
  task?: string;
  only?: readonly Wanted[];
}

/** By variable, its value or something that stands for that. */
export type Told = Readonly<Record<string, string | undefined>>;

/** What a check on `shown` is told, as far as that can be known with no call of git. */
export function toldOn(shown: string, state: State, work: Work | undefined, task?: string): Told {
  const base = baseOf(state, work, shown);
  return { ...runVariables(state, work, task), TILLGREEN_BASE: base, TILLGREEN_CHANGED: base };
}

/**
 * What sets one run of a command apart from another on the same files: the values of our variables that it names, and
 * the task, if a condition's script asks for that.
 */
export function commandId(site: Site, command: string, task?: string): string {
  const asksForTask = task !== undefined && scriptsMention('TILLGREEN_TASK', command, site.folder);
  const names = command.match(/TILLGREEN_\w*/g) ?? (asksForTask ? [] : undefined);
  const told = names && site.told?.(task);
  return JSON.stringify([command, names ? [task, ...names.map((name) => told?.[name])] : false]);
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
