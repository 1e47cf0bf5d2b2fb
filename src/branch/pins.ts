// A candidate is on no branch until it lands, and `git gc` deletes what no ref holds. So each worker has a ref for its own.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { State, Work } from '../engine/state.ts';
import { quietly, replaceFile } from '../files/files.ts';
import { isLoose } from '../git/commit-writer.ts';
import { outwaitGc } from '../git/gc.ts';
import type { Repository } from '../git/repository.ts';
import { safeName } from '../text/safe-name.ts';

const pinsOf = (goal: string) => `refs/tillgreen-candidates/${safeName(goal)}/`;

export async function pin(
  { repo, state }: { repo: Repository; state: State },
  { worker }: Work,
  commit: string,
): Promise<void> {
  // A gc that has already listed the refs would prune it from under this one.
  await outwaitGc(repo.commonDir);
  const ref = pinsOf(state.goal.id) + worker;
  // Nearly every landing comes by here, and a file takes a tenth of the time of a process. Only git can say
  // whether it still has a commit that is no loose file.
  if (!isLoose(repo.commonDir, commit) || existsSync(join(repo.commonDir, 'reftable')))
    await repo.git(['update-ref', '--no-deref', ref, commit]);
  else
    quietly(() => replaceFile(join(repo.commonDir, ref), `${commit}\n`, { makeFolder: true, drafts: repo.commonDir }));
}

export async function unpinAll(repo: Repository, goal: string): Promise<void> {
  const input = await repo.git(['for-each-ref', '--format=delete %(refname)', pinsOf(goal)]);
  if (input) await repo.tryGit(['update-ref', '--no-deref', '--stdin'], { input });
}
