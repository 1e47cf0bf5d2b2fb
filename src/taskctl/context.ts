import { findCaller } from '../commands/for-agents/caller.ts';
import { cleanEnv } from '../process/environment.ts';
import { findPlace } from './layout.ts';
import { layoutContext } from './layout-context.ts';
import { runContext } from './run-context.ts';

export interface Document {
  name: string;
  text: string;
}

export interface Notes {
  list(): string[];
  read(name: string): string | undefined;
  write(name: string, text: string): Promise<void>;
}

/** What to tell whoever asked for a merge. */
export interface MergeReport {
  ok: boolean;
  text: string;
}

/** The task that an agent works on, as the everyday commands see it. */
export interface Context {
  summary(): Document[];
  /** Sorted paths; a folder ends in a slash. */
  listing(): string[];
  notes(kind: 'common' | 'private'): Notes;
  merge(signal: AbortSignal): Promise<MergeReport>;
}

/** The one place that decides where this process is. */
export async function chooseContext(): Promise<Context> {
  const seat = findCaller(process.cwd(), cleanEnv(process.env));
  if (seat.state) return runContext(seat, seat.state);
  return layoutContext(findPlace(), process.env);
}
