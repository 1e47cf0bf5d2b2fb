import { describeRefusal, isSystemError, Refusal } from '../errors.ts';
import { plainText } from '../text/plain-text.ts';
import { spellUnseen } from '../text/text.ts';
import { quoted, styleFor } from '../ui/terminal/style.ts';

export const exitCodes = { success: 0, unexpected: 1, refused: 2, workLeft: 3, interrupted: 130 } as const;

const ended = (text: string) => (text.endsWith('\n') ? text : `${text}\n`);

/** A result. */
export function print(text: string): void {
  process.stdout.write(spellUnseen(ended(text)));
}

/** Someone else's file. A pipe gets it exactly, and a terminal only its plain text. */
export function printFile(text: string): void {
  process.stdout.write(ended(process.stdout.isTTY ? plainText(text) : text));
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Progress, or anything else that is not a result. */
export function say(text: string): void {
  process.stderr.write(spellUnseen(ended(text)));
}

export function note(text: string): void {
  say(`${styleFor(process.stderr)('cyan', 'note:')} ${quoted(text, '')}`);
}

export function warn(text: string): void {
  say(`${styleFor(process.stderr)('yellow', 'warning:')} ${quoted(text, '')}`);
}

export function fail(error: unknown): void {
  say(`${styleFor(process.stderr)('red', 'error:')} ${quoted(explain(error), '')}`);
}

function explain(error: unknown): string {
  if (error instanceof Refusal) return describeRefusal(error);
  // The system's or git's own errors name their cause. Anything else is our bug, and its stack will be wanted.
  if (isSystemError(error) || (error instanceof Error && error.name === 'GitError')) {
    return `${error.message}\nMend that and run again: no work is lost.`;
  }
  const trace = error instanceof Error ? error.stack : String(error);
  return `${trace}\nThis is a bug in tillgreen. Run again to carry on: no work is lost.`;
}
