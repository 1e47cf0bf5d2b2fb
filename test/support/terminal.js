// Runs a command on a terminal of its own, through util-linux's `script`.

import { spawn, spawnSync } from 'node:child_process';
import { onTestFinished } from 'vitest';
import { findProgram, until } from './sandbox.js';

export const hasTerminal = /util-linux/.test(spawnSync('script', ['--version'], { encoding: 'utf8' }).stdout ?? '');

/** `press` waits until what was printed since the last press matches, and then types. `ended` gives the exit code. */
export function inTerminal(box, command) {
  const env = { ...box.env, TERM: 'xterm-256color', SHELL: '/bin/sh' };
  const child = spawn(findProgram('script'), ['-qec', command, '/dev/null'], { cwd: box.repo, env });
  onTestFinished(() => child.kill('SIGKILL'));
  let screen = '';
  child.stdout.setEncoding('utf8').on('data', (text) => {
    screen += text;
  });
  child.stdin.on('error', () => {});
  return {
    ended: new Promise((resolve) => child.on('close', resolve)),
    async press(pattern, keys) {
      await until(() => pattern.test(screen)).catch(() => {
        throw new Error(`The terminal never showed ${pattern}:\n${screen}`);
      });
      screen = '';
      child.stdin.write(keys);
    },
  };
}
