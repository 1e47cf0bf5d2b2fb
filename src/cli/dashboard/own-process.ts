import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { join } from 'node:path';
import type { Project } from '../../journal/project.ts';
import { packageRoot } from '../../packages/manifest.ts';

/** Starts a command of ours that outlives this process and its terminal. */
export function startDetached({ root }: Project, args: readonly string[], stdio: StdioOptions): ChildProcess {
  const program = join(packageRoot(), 'dist/tillgreen.cjs');
  return spawn(process.execPath, [program, ...args], { cwd: root, stdio, detached: true, windowsHide: true });
}
