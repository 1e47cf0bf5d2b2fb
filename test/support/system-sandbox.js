import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

/** Whether bubblewrap works on this machine. Tests of what it refuses are skipped where it does not. */
export const hasBubblewrap = spawnSync('bwrap', ['--ro-bind', '/', '/', 'true']).status === 0;

export const removeBubblewrap = (box) => fs.rmSync(path.join(box.bin, 'bwrap'), { force: true });

/** A run's warnings, less those that depend on whether this machine has a sandbox. */
export const warningsOf = (box) => box.status().warnings.filter((text) => !text.includes('run with no sandbox'));
