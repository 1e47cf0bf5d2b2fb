// What the projects of all languages share.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { findProgram } from '../../support/plain-sandbox.js';

/** Shell lines, with their backslashes as written. */
export const sh = String.raw;

export const needs = (run) => ({ done_when: [{ command_passes: run }] });

export const counting = (pattern) => (output) =>
  [...output.matchAll(pattern)].reduce((sum, [, number = 1]) => sum + Number(number), 0);

/** What a program of this machine prints, or undefined if it is absent or fails. */
export function ask(program, ...args) {
  const { status, stdout } = spawnSync(program, args, { encoding: 'utf8' });
  return status === 0 ? stdout.trim() : undefined;
}

/** Puts those of the named programs that this machine has on a sandbox's PATH. */
export function lend(box, ...names) {
  for (const name of names) {
    const file = findProgram(name);
    if (file) fs.symlinkSync(file, path.join(box.bin, name));
  }
}
