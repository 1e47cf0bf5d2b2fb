import type { State } from '../engine/state.ts';
import { tryGit } from '../git/git.ts';
import { log, notTaken } from '../git/history.ts';
import { Repository } from '../git/repository.ts';
import { cleanEnv } from '../process/environment.ts';

/** Whether something has landed, and `head` has all of it, by a merge, a squash or picks. */
export async function isTaken(repo: Repository, { base, tip, tasks }: State, head: string): Promise<boolean> {
  if (tip === '' || !(await repo.commitOf(tip))) return false;
  if (tip === base) return tasks.some((task) => task.commit) && repo.isAncestor(tip, head);
  return (await notTaken(repo, await log(repo, `${base}..${tip}`), head)).length === 0;
}

/** `isTaken` for the checkout at `root`. Undefined where there is no need to ask, or git cannot say. */
export async function isTakenIn(root: string, state: State): Promise<boolean | undefined> {
  if (!state.branch || state.landings.length === 0) return undefined;
  try {
    const env = cleanEnv(process.env);
    const { code, stdout } = await tryGit(['rev-parse', '--verify', 'HEAD^{commit}'], { cwd: root, env });
    if (code !== 0) return undefined;
    const head = stdout.trim();
    // So it is at the end of most runs, and the full answer takes eight more calls of git.
    if (head === state.base && head !== state.tip) return false;
    return await isTaken(await Repository.open(root, env), state, head);
  } catch {
    return undefined;
  }
}
