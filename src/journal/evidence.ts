// The files in a goal's state folder that its journal points to: logs, prompts and screenshots.

import { readFileSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CheckResult } from '../engine/results.ts';
import { isInside } from '../files/files.ts';
import { lastBytes, plainText } from '../text/plain-text.ts';

const PNG = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1');
const MOST_FILE_BYTES = 32 * 2 ** 20;
const MOST_LOG_BYTES = 200_000;

/** The end of a check's output. */
export function logOf(folder: string, { log }: CheckResult): string | undefined {
  const text = readStateFile(folder, log)?.toString();
  if (text === undefined) return undefined;
  const end = lastBytes(text, MOST_LOG_BYTES);
  return `${end.length < text.length ? `[The start is in ${log}, in the goal's state folder.]\n` : ''}${plainText(end)}`;
}

export function screenshotOf(folder: string, check: { screenshot?: string | null }): Buffer<ArrayBuffer> | undefined {
  const bytes = readStateFile(folder, check.screenshot ?? undefined);
  return bytes?.subarray(0, PNG.length).equals(PNG) ? bytes : undefined;
}

/** A regular file in the goal's state folder. An agent may have written there, so no link leads out of it. */
export function readStateFile(folder: string, path: string | undefined): Buffer<ArrayBuffer> | undefined {
  if (path === undefined) return undefined;
  try {
    const file = realpathSync(resolve(folder, path));
    const found = statSync(file);
    const isOurs = isInside(file, realpathSync(folder)) && found.isFile() && found.size <= MOST_FILE_BYTES;
    return isOurs ? readFileSync(file) : undefined;
  } catch {
    return undefined;
  }
}
