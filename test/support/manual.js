// Reads the manual's examples, and types the commands that it or the program prints, as a reader would.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { packageRoot } from './sandbox.js';

export const textOf = (page) => fs.readFileSync(path.join(packageRoot, page), 'utf8');

/** The text of each of a page's code blocks in that language. */
export function blocksIn(page, language) {
  const blocks = [...textOf(page).matchAll(/^```(\w*)\n(.*?)\n```$/gms)];
  return blocks.filter(([, named]) => named === language).map(([, , code]) => code);
}

/** The lines of each `sh` block of a page. */
export function commandsIn(page) {
  return blocksIn(page, 'sh').map((block) => block.split('\n'));
}

/** What a command printed under "Next:". */
export function nextSteps(stdout) {
  return stdout.split('\nNext:\n')[1].trim().split(/\n */);
}

/**
 * Each command must succeed. A `run` that names no agent finds a script called `claude`, which is the sandbox's agent.
 * Gives the folder that the commands end in.
 */
export async function typeAll(box, commands, from = box.repo) {
  box.program(
    'claude',
    `[ "$1" = --version ] && exit\npuppet <"$TILLGREEN_PROMPT_FILE" >&2\necho '{"type":"result","result":"Done."}'`,
  );
  let cwd = from;
  for (const command of commands) {
    const { code, output } = await box.start(['sh', '-ec', `${command}\npwd >"$NOTES/cwd"`], { cwd }).ended;
    expect(code, `${command}\n${output.slice(-4000)}`).toBe(0);
    cwd = box.note('cwd').trimEnd();
  }
  return cwd;
}
