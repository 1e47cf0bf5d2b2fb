import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { quietly, readIfThere } from '../files/files.ts';

import { anyOf } from '../text/text.ts';
import { GitError } from './git.ts';

const POLL_MS = 100;
const PATIENCE_MS = 10 * 60_000;

/** The notes of a `git gc` that was waited for in vain. Its process id may be another program's by now. */
const givenUp = new Set<string>();

const PRUNED = anyOf(
  [
    /(?:bad|missing) (?:\w+ )?(?:object|revision)|unknown revision|not something we can merge/,
    /(?:not a|nonexistent|invalid|unable to read)(?: valid)?(?: '?\w+'?)? (?:object|tree|sha1)|unable to read [0-9a-f]{40}/,
    // It also removes the empty folder that an object was about to be put in.
    /unable to (?:write file|create temporary file).*No such file or directory/,
  ],
  'i',
);

/** Whether a call failed for want of an object, as when a gc has pruned one that no ref held yet. */
export const lacksObject = (error: unknown) => error instanceof GitError && PRUNED.test(error.message);

/** Waits for a `git gc` that is at work in a repository, and says whether there was one. */
export async function outwaitGc(commonDir: string): Promise<boolean> {
  const running = () => {
    const note = readIfThere(join(commonDir, 'gc.pid'));
    const [pid, host] = note.trim().split(' ');
    return host === hostname() && !givenUp.has(note) && quietly(() => process.kill(Number(pid), 0)) ? note : undefined;
  };
  let waited = 0;
  for (let note = running(); note; note = running()) {
    await sleep(POLL_MS);
    waited += POLL_MS;
    if (waited >= PATIENCE_MS) givenUp.add(note);
  }
  return waited > 0;
}

const MOST_TRIES = 5;

/** Does `work` again if a gc has pruned what it had just made. `forget` drops whatever remembers such objects. */
export async function despitePruning<T>(
  work: () => Promise<T>,
  forget: () => unknown,
  signal?: AbortSignal,
): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (!lacksObject(error) || tries === MOST_TRIES || signal?.aborted) throw error;
      await forget();
    }
  }
}
