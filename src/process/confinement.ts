// Which processes run in a sandbox. That goes by the folder in which they start, so no caller can forget it.

import { dirname } from 'node:path';
import type { Env } from './environment.ts';

export type Argv = readonly [program: string, ...args: string[]];

/** What one program needs to write besides its workspace, as absolute paths. */
export interface Needs {
  /** Made if they are missing. */
  folders?: readonly string[];
  /** Its settings, hooks and installed programs among those. */
  except?: readonly string[];
  /** What those of `except` hold when nothing is set, where `{}` is refused. Null if an empty one hides another file. */
  emptyForms?: Readonly<Record<string, string | null>>;
  /** What it must be able to make and replace in a read-only folder, with locks and drafts named PATH.*. */
  replaces?: readonly string[];
  /** It was told to use a sandbox of its own. Where that cannot start inside ours, it is the only one. */
  hasOwnSandbox?: boolean;
}

export interface Launch {
  argv: Argv;
  cwd: string;
  env: Env;
}

/** Reads a process's output as it comes. */
export interface RefusalReader {
  write(text: string): void;
  /** What the sandbox refused the process, if anything, and how to allow it. */
  explain(): string | undefined;
  /** Says it among the run's warnings too, if the path is known. */
  warn(): void;
}

export interface Confinement {
  /** False where it is turned off, or the system has no sandbox that works. */
  isOn(): Promise<boolean>;
  /** How to start the process instead, or undefined if it runs outside. */
  wrap(launch: Launch, needs?: Needs): Promise<Launch | undefined>;
  /** Tries the sandbox again, after it failed to start a process. The system may have changed during the run. */
  tryAgain(): Promise<void>;
  readRefusals(cwd: string, env: Env): RefusalReader;
}

const confinements = new Map<string, Confinement>();

/** Applies to every process that starts in or under `folder`, until the function that it gives is called. */
export function confine(folder: string, confinement: Confinement): () => void {
  confinements.set(folder, confinement);
  return () => confinements.delete(folder);
}

export function confinementAt(cwd: string): Confinement | undefined {
  return confinements.get(cwd) ?? (dirname(cwd) === cwd ? undefined : confinementAt(dirname(cwd)));
}
