import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type * as z from 'zod/mini';
import type { Outcome } from '../engine/results.ts';
import { unmet } from '../engine/results.ts';
import { isInside } from '../files/files.ts';
import { topOf } from '../journal/project.ts';
import type { Env } from '../process/environment.ts';
import type { CheckCommand } from './command.ts';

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

/** A kind of condition. `Fields` are what the journal stores of one, so they are plain JSON, and keep their meaning. */
export interface ConditionType<Fields extends object = object> {
  /** Its key in the goal file. */
  kind: string;
  /** One sentence, for editors. */
  help: string;
  /** Reads the key's value. */
  schema: z.ZodMiniType<Fields>;
  /** The value on one line, as the goal file might spell it. */
  describe(condition: Fields): string;
  check(condition: Fields, surroundings: Surroundings): Promise<Outcome>;
  /** Whether a change to `path` may undo it, so that it is checked again before that change lands. */
  isTouchedBy(condition: Fields, path: string): boolean;
  /** A closer look, where that is much cheaper than the check. `folder` holds the files after the change. */
  isReachedBy?(condition: Fields, paths: readonly string[], folder: string): Promise<boolean>;
  /** Throws a `Refusal` if it could never pass for a reason that no agent can mend. `root` is the user's checkout. */
  admit?(conditions: readonly Fields[], root: string, env: Env): Promise<void>;
  /** The user's own shell command in it, in which `preflight` looks for a missing program or script. */
  shellCommand?(condition: Fields): string;
  /** It runs the project's code, so it can be flaky, and an edit to a test or its settings can sway it. */
  runsCode?: true;
}

/** Infers `Fields` from the schema. */
export const conditionType = <Fields extends object>(type: ConditionType<Fields>): ConditionType<Fields> => type;

/** The file that a condition names, or why it fails. What a link finds outside the repository is in no commit. */
export function locate(folder: string, path: string): string | Outcome {
  if (!existsSync(join(folder, path))) return unmet(`${path} does not exist.`);
  const file = realpathSync.native(join(folder, path));
  const top = topOf(folder);
  return !top || isInside(file, top) ? file : unmet(`${path} is a link that leads outside the repository.`);
}
