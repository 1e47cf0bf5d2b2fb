import type { Env } from '../process/environment.ts';
import { commitTreeArgs } from './commit-writer.ts';
import type { Repository } from './repository.ts';

/** What a commit keeps when it is made again. */
export interface Authorship {
  tree: string;
  parents: string[];
  message: string;
  /** Git's variables for its author. */
  author: Env;
}

export async function authorshipOf(repo: Repository, commit: string): Promise<Authorship> {
  const facts = await repo.git(['log', '-1', '--format=format:%an%x00%ae%x00%aI%x00%T%x00%P%x00%B', commit, '--']);
  const [name = '', email = '', date = '', tree = '', parents = '', message = ''] = facts.split('\0');
  const author = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
  return { tree, parents: parents.split(' ').filter(Boolean), message, author };
}

/** The commit again, with its author and its message, on another parent. */
export async function recommit(
  repo: Repository,
  commit: string,
  { tree, parent, merged = 'kept' }: { tree: string; parent: string; merged?: 'kept' | 'dropped' },
): Promise<string> {
  const { parents, message, author } = await authorshipOf(repo, commit);
  const args = commitTreeArgs(tree, [parent, ...(merged === 'kept' ? parents.slice(1) : [])]);
  return (await repo.git(args, { env: { ...repo.env, ...author }, input: message })).trim();
}
