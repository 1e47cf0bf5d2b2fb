import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Failing, Outcome } from '../engine/results.ts';
import { digestOf, readIfThere, replaceFile } from '../files/files.ts';
import { firstBytes } from '../text/plain-text.ts';

/** A test that passed or failed. */
export interface RanTest {
  /** Readable, unique in its list, and the same in every worktree and at every commit. */
  id: string;
  /** Its own name, without its suites, class, module or package. */
  name: string;
  /** Its source, relative to the command's folder, where the runner tells it. */
  file?: string;
}

/** In bytes. Once messages have used their share, the rest goes to bare names. */
const WITH_MESSAGES = 6000;
const IN_ALL = 7800;
const LONGEST_ID = 400;

/** Returns the file's name in `folder`, which equal sets share. Undefined if it cannot be written. */
export function writeTestList(folder: string, tests: readonly RanTest[]): string | undefined {
  const text = JSON.stringify(tests.toSorted((a, b) => (a.id < b.id ? -1 : 1)));
  const list = `logs/tests/${digestOf(text, 32)}.json`;
  try {
    if (!existsSync(join(folder, list))) replaceFile(join(folder, list), text, { makeFolder: true });
    return list;
  } catch {
    return undefined;
  }
}

/** Undefined if the file is gone. */
export function readTestList(folder: string, list: string): RanTest[] | undefined {
  try {
    return JSON.parse(readIfThere(join(folder, list)));
  } catch {
    return undefined;
  }
}

/** The tests that ran in a result. None if it has no list, or that is gone. */
export function testsIn(folder: string, result: Pick<Outcome, 'tests'> | undefined): RanTest[] {
  return (result?.tests?.list && readTestList(folder, result.tests.list)) || [];
}

export const idsOf = (tests: readonly RanTest[]): Set<string> => new Set(tests.map(({ id }) => id));

/** Names the failures, each with its message, in less than 8 KB. */
export function describeFailing(failing: readonly Failing[]): string {
  const shown: string[] = [];
  let bytes = 0;
  for (const { id, message } of failing) {
    const name = `✗ ${firstBytes(id, LONGEST_ID)}`;
    const whole = message ? `${name}\n${message.replace(/^(?=.)/gm, '    ')}` : name;
    const entry = bytes + Buffer.byteLength(whole) <= WITH_MESSAGES ? whole : name;
    bytes += Buffer.byteLength(entry) + 1;
    if (bytes > IN_ALL) break;
    shown.push(entry);
  }
  const more = failing.length - shown.length;
  return [...shown, ...(more > 0 ? [`And ${more} more.`] : [])].join('\n');
}
