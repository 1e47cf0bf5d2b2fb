import { join } from 'node:path';
import type { Goal } from '../engine/goal.ts';
import { readIfThere } from '../files/files.ts';
import { fields, tryGit } from '../git/git.ts';
import { cleanEnv } from '../process/environment.ts';
import { manifestType, scriptsOf } from './manifests.ts';
import { protectionOf } from './patterns.ts';

/** The project's files that are protected now, in whole or in part. Outside a git repository none are known. */
export async function listProtected(goal: Goal, root: string): Promise<string[]> {
  if (goal.protection === 'off') return [];
  const listed = await tryGit(['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: root,
    env: cleanEnv(process.env),
  }).catch(() => ({ stdout: '' }));
  const kindOf = protectionOf(goal, scriptsOf(readIfThere(join(root, 'package.json'))));
  // They are the parts that an empty manifest would lose.
  const hasProtectedParts = (path: string) =>
    manifestType(path)?.(readIfThere(join(root, path)), path.endsWith('.json') ? '{}' : '', false) !== undefined;
  return fields(listed.stdout)
    .filter((path) => kindOf(path) || hasProtectedParts(path))
    .sort();
}
