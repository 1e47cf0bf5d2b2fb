// The hook program: loading this file runs it. Whatever happens, it prints one JSON object and exits 0, because a host
// may take anything else for a refusal.

import { fstatSync, readSync } from 'node:fs';
import { messageOf } from '../errors.ts';
import { answerHook } from '../modes/chat/hook/answer.ts';
import { refreshCanvas } from '../ui/canvas/refresh.ts';
import { patiently, write } from './descriptors.ts';

const INPUT_LIMIT = 32 * 2 ** 20;
/** Input past the limit is still read for a while, so that the host does not write to a closed pipe. */
const DRAIN_LIMIT = 8 * INPUT_LIMIT;

let answer: object = {};

process.on('exit', () => {
  write(1, `${JSON.stringify(answer)}\n`);
  process.exitCode = 0;
});
process.on('uncaughtException', giveUp);

Promise.resolve()
  .then(async () => {
    answer = await answerHook(readInput(), complain, refreshCanvas);
    process.exit();
  })
  .catch(giveUp);

function giveUp(error: unknown): never {
  complain(error);
  process.exit();
}

function complain(error: unknown): void {
  write(2, `tillgreen hook: ${messageOf(error)}\n`);
}

function readInput(): string {
  // A terminal would never end its input.
  if (fstatSync(0).isCharacterDevice()) return '';
  const chunks: Buffer[] = [];
  let size = 0;
  while (size < DRAIN_LIMIT) {
    const chunk = Buffer.allocUnsafe(2 ** 16);
    const length = patiently(() => readSync(0, chunk));
    if (length === 0) break;
    size += length;
    if (size <= INPUT_LIMIT) chunks.push(chunk.subarray(0, length));
  }
  if (size > INPUT_LIMIT) throw new Error('The input is over 32 MB, and was ignored.');
  return Buffer.concat(chunks).toString();
}
