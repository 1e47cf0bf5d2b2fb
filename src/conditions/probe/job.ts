import { join } from 'node:path';
import type { Page } from '../../engine/goal.ts';
import { packageRoot } from '../../packages/manifest.ts';
import type { Env } from '../../process/environment.ts';
import type { Program } from '../condition.ts';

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
}

/**
 * A check that takes several steps runs in a process of its own, the probe. It is then one command like any other, with
 * a time-out, a log, a place among the `check_jobs`, and an entry in the ledger for all that it starts.
 */
export function probe(name: string, job: ProbeRequest): Program {
  const file = join(packageRoot(), 'dist/probe.js');
  return { name, argv: (given) => [process.execPath, file, JSON.stringify({ ...job, ...given })] };
}

/** Where the probe does its job. */
export interface Setting {
  folder: string;
  env: Env;
  signal: AbortSignal;
  onOutput(text: string): void;
}
