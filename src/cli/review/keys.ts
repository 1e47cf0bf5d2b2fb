// One key, or one line, from the person at the terminal.

import { createInterface, emitKeypressEvents, type Key } from 'node:readline';
import { canRedraw } from '../../ui/terminal/style.ts';

/** Ctrl-C, or a terminal that has gone. */
export class Interrupted extends Error {}

const NAMES: Record<string, string> = { return: 'enter', pagedown: 'space', right: 'n', escape: 'q' };

/** Shows `prompt` until one of `wanted` is pressed, and gives that key. */
export async function readKey(prompt: string, wanted: readonly string[]): Promise<string> {
  const { stdin, stdout } = process;
  emitKeypressEvents(stdin);
  stdin.setRawMode(true).resume();
  stdout.write(prompt);
  const listening = new AbortController();
  try {
    return await new Promise((resolve, reject) => {
      const onEnd = () => reject(new Interrupted());
      const onKey = (_: string | undefined, { name = '', ctrl, meta }: Key) => {
        const key = NAMES[name] ?? name;
        if (ctrl && (name === 'c' || name === 'd')) onEnd();
        else if (!ctrl && (!meta || name === 'escape') && wanted.includes(key)) resolve(key);
      };
      stdin.on('keypress', onKey).on('end', onEnd);
      listening.signal.addEventListener('abort', () => stdin.off('keypress', onKey).off('end', onEnd));
    });
  } finally {
    listening.abort();
    stdin.setRawMode(false).pause();
    const above = prompt.split('\n').length - 1;
    stdout.write(canRedraw(stdout) ? `\r${'\x1b[A'.repeat(above)}\x1b[J` : '\n');
  }
}

/** Undefined if the person thinks better of it, with Ctrl-C or Ctrl-D. */
export function readLine(prompt: string): Promise<string | undefined> {
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  return new Promise((resolve) => {
    let typed: string | undefined;
    lines.on('SIGINT', () => lines.close());
    lines.on('close', () => {
      if (typed === undefined) process.stdout.write('\n');
      resolve(typed);
    });
    lines.question(prompt, (text) => {
      typed = text.trim();
      lines.close();
    });
  });
}
