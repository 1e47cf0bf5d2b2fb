import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Condition } from '../engine/goal.ts';
import { isInside } from '../files/files.ts';
import { topOf } from '../journal/project.ts';
import type { Env } from '../process/environment.ts';

export interface Outcome {
  ok: boolean;
  /** Why not. */
  output?: string;
  log?: string;
  screenshot?: string;
}

/** A shell command, or a program of our own that is run as one is. */
export type CheckCommand = string | Program;

export interface Program {
  name: string;
  /** `screenshot` is where it may leave one. */
  argv(given: { shell?: string; screenshot?: string }): readonly [program: string, ...args: string[]];
}

export const nameOf = (command: CheckCommand): string => (typeof command === 'string' ? command : command.name);

/** What a condition can see and do. */
export interface Surroundings {
  /** The project's root. */
  readonly folder: string;
  /** The same in the user's checkout. */
  readonly root: string;
  /** The paths that changed since the task began, relative to the project's root. */
  changed(): Promise<readonly string[]>;
  run(command: CheckCommand, timeoutMs?: number): Promise<Outcome>;
}

export interface ConditionType<K extends Condition['kind']> {
  check(condition: Extract<Condition, { kind: K }>, surroundings: Surroundings): Promise<Outcome>;
  /** Whether a change to `path` may undo it, so that it is checked again before that change lands. */
  isTouchedBy(condition: Extract<Condition, { kind: K }>, path: string): boolean;
  /** A closer look, where that is much cheaper than the check. `folder` holds the files after the change. */
  isReachedBy?(condition: Extract<Condition, { kind: K }>, paths: readonly string[], folder: string): Promise<boolean>;
  /** Throws a `Refusal` if it could never pass for a reason that no agent can mend. `root` is the user's checkout. */
  admit?(conditions: readonly Extract<Condition, { kind: K }>[], root: string, env: Env): Promise<void>;
  /** It runs the project's code, so an edit to a test or its settings can sway it. */
  runsCode?: true;
}

export const passed: Outcome = { ok: true };
export const failed = (output: string): Outcome => ({ ok: false, output });

/** The file that a condition names, or why it fails. What a link finds outside the repository is in no commit. */
export function locate(folder: string, path: string): string | Outcome {
  if (!existsSync(join(folder, path))) return failed(`${path} does not exist.`);
  const file = realpathSync.native(join(folder, path));
  const top = topOf(folder);
  return !top || isInside(file, top) ? file : failed(`${path} is a link that leads outside the repository.`);
}
