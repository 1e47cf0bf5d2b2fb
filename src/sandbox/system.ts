import type { Argv } from '../process/confinement.ts';
import type { Rule } from './rules.ts';

/** Why there is no sandbox, as the end of a sentence, and the way to get one. */
export interface Lack {
  reason: string;
  mend: string;
}

/** A program that starts a command and limits what it can write. */
export interface System {
  title: string;
  program: string;
  /** What goes between the program and the command. */
  args(rules: readonly Rule[], cwd: string, replaced?: Replaced): string[];
  /** What an agent's own use of the program adds to those. */
  agentArgs: readonly string[];
  /** How a write that it refuses is reported. */
  refusal: RegExp;
  missing: Lack;
  /** What to do where it is installed, but fails with `output`. */
  advise(output: string): string;
}

/** Paths that a program must be able to make and replace, with all that is named PATH.*, in read-only folders. */
export interface Replaced {
  paths: readonly string[];
  /** A folder of ours, for a system that cannot allow that where they lie. */
  scratch: string;
}

/** A system, and where its program is. */
export interface Installed {
  system: System;
  file: string;
}

export function enclosed({ system, file }: Installed, argv: Argv, ...how: Parameters<System['args']>): Argv {
  return [file, ...system.args(...how), ...argv];
}
