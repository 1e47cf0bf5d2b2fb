import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { quietly, readIfThere } from '../files/files.ts';

const POLL_MS = 100;
const PATIENCE_MS = 10 * 60_000;

/** The notes of a `git gc` that was waited for in vain. Its process id may be another program's by now. */
const givenUp = new Set<string>();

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
