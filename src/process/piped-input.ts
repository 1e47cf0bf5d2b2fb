import { fstatSync } from 'node:fs';
import { isatty } from 'node:tty';
import { Refusal } from '../errors.ts';

interface PipedInputOptions {
  /** How long a pipe may stay silent before it counts as empty. The default is short, for input that is optional. */
  waitMs?: number;
  /** More than this is refused. */
  maxBytes?: number;
}

/**
 * What was piped or redirected to this process; empty for a terminal. Agents often leave stdin open and never write to
 * it, so the first byte is awaited only for a while. After it the input is read to its end, and never cut short.
 */
export async function readPipedInput({
  waitMs = 250,
  maxBytes = 1024 * 1024,
}: PipedInputOptions = {}): Promise<string> {
  if (isatty(0)) return '';
  const chunks: Buffer[] = [];
  let size = 0;
  // On a busy machine the timer may be due before the first read, so waiting input gets one more turn.
  const giveUp = () => setImmediate(() => size === 0 && process.stdin.push(null));
  if (Number.isFinite(waitMs) && !fstatSync(0).isFile()) setTimeout(giveUp, waitMs).unref();
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > maxBytes)
      throw new Refusal(`The input is over the limit of ${maxBytes / 2 ** 20} MB.`, 'Shorten it, or split it up.');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString('utf8');
}
