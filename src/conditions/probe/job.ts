import { join } from 'node:path';
import type { Cause } from '../../engine/results.ts';
import { packageRoot } from '../../packages/manifest.ts';
import type { Env } from '../../process/environment.ts';
import { ownProcessId } from '../../process/identity.ts';
import type { Program } from '../command.ts';

/** What an app must show. With both `text` and `selector`, the text must be in that element. */
export interface Page {
  /** The command that serves it on `PORT`. */
  start: string;
  /** The path of its URL. */
  route: string;
  text?: string;
  selector?: string;
  startTimeoutMs?: number;
  waitMs?: number;
}

export function describeSight({ text, selector }: Page): string {
  return [text && JSON.stringify(text), selector].filter(Boolean).join(' in ');
}

/** What the probe is asked. `root` is the user's checkout, whose playwright-core no agent can have changed. */
export type ProbeRequest = (
  | { kind: 'test'; test: string }
  | { kind: 'page'; page: Page; root: string }
  /** Only whether one starts. */
  | { kind: 'browser'; root: string }
) & { shell?: string; screenshot?: string };

/** How it ended. The probe prints `text` last, and exits with `code`. */
export interface ProbeResult {
  code: number;
  text: string;
  /** Where the code alone does not say why it failed. */
  cause?: Cause;
}

/**
 * A check that takes several steps runs in a process of its own, the probe. It is then one command like any other, with
 * a time-out, a log, a place among the `check_jobs`, and an entry in the ledger for all that it starts.
 */
export function probe(name: string, request: ProbeRequest): Program {
  const file = join(packageRoot(), 'dist/probe.js');
  return {
    name,
    argv: (given) => [process.execPath, file, JSON.stringify({ ...request, ...given }), JSON.stringify(ownProcessId())],
  };
}

/** Where the probe works. */
export interface Setting {
  folder: string;
  env: Env;
  signal: AbortSignal;
  onOutput(text: string): void;
}
