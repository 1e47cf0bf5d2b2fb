// A candidate is on no branch until it lands, and `git gc` deletes what no ref holds. So each worker has a ref for its own.

import type { State, Work } from '../engine/state.ts';
import { GitError } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { safeName } from '../text/safe-name.ts';

const pinsOf = (goal: string) => `refs/tillgreen-candidates/${safeName(goal)}/`;

/** A lock that a killed git has left costs only the pin. */
export async function pin(
  { repo, state }: { repo: Repository; state: State },
  { worker }: Work,
  commit: string,
): Promise<void> {
  const args = ['update-ref', '--no-deref', pinsOf(state.goal.id) + worker, commit];
  const result = await repo.tryGit(args);
  if (result.code !== 0 && !result.stderr.includes('.lock')) throw new GitError(args, result);
}

export async function unpinAll(repo: Repository, goal: string): Promise<void> {
  const input = await repo.git(['for-each-ref', '--format=delete %(refname)', pinsOf(goal)]);
  if (input) await repo.tryGit(['update-ref', '--no-deref', '--stdin'], { input });
}
