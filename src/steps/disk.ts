import { statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { GitError } from '../git/git.ts';
import type { Context } from '../workspace/context.ts';

const LEAST_BYTES = 1 << 20;
const LEAST_FILES = 16;

/** On a full disk everything fails, and no task is to blame. The run ends, and the next one recovers its work. */
export function throwIfDiskIsFull({ repo, pool, journal }: Pick<Context, 'repo' | 'pool' | 'journal'>): undefined {
  for (const path of [repo.commonDir, pool.home.folder, journal.folder, tmpdir()]) {
    if (isFull(path)) throw Object.assign(new Error(`No space is left on the disk of ${path}`), { code: 'ENOSPC' });
  }
  return undefined;
}

export function isOutOfSpace(error: Error): boolean {
  if (error instanceof GitError) return /Out of diskspace|No space left|quota exceeded/i.test(error.message);
  return 'code' in error && /^(?:ENOSPC|EDQUOT|EFBIG)$/.test(String(error.code));
}

/** A file system that sets no limit gives a total of 0. */
function isFull(path: string): boolean {
  try {
    const { bavail, bsize, blocks, ffree, files } = statfsSync(path);
    return (blocks > 0 && bavail * bsize < LEAST_BYTES) || (files > 0 && ffree < LEAST_FILES);
  } catch {
    return false;
  }
}
