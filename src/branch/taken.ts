import { allLandings, holderOf, type State, stateOf } from '../engine/state.ts';
import { tryGit } from '../git/git.ts';
import { log, notTaken } from '../git/history.ts';
import { Repository } from '../git/repository.ts';
import { cleanEnv } from '../process/environment.ts';
import { isBranchAsLeft } from './as-left.ts';
import { holdersOf } from './holders.ts';
import { isAnyLost, lostFromHead } from './undone-accept.ts';

/** Whether something has landed, and `head` has all of it, by a merge, a squash or picks. */
export async function isTaken(repo: Repository, state: State, head: string): Promise<boolean> {
  const { base, tip, tasks } = state;
  const lost = await lostFromHead(repo, state, head);
  if (tip === '' || isAnyLost(lost) || !(await repo.commitOf(tip))) return false;
  if (tip === base) return tasks.some((task) => task.commit) && (lost !== undefined || repo.isAncestor(tip, head));
  return (await notTaken(repo, await log(repo, `${base}..${tip}`), head)).length === 0;
}

/** `isTaken` for the checkout at `root`. Undefined where there is no need to ask, or git cannot say. */
export async function isTakenIn(root: string, state: State): Promise<boolean | undefined> {
  if (!state.branch || allLandings(state).length === 0) return undefined;
  try {
    const env = cleanEnv(process.env);
    const { code, stdout } = await tryGit(['rev-parse', '--verify', 'HEAD^{commit}'], { cwd: root, env });
    if (code !== 0) return undefined;
    const head = stdout.trim();
    // So it is at the end of most runs, and the full answer takes eight more calls of git.
    if (head === state.base) return head === state.tip;
    const repo = await Repository.open(root, env);
    return state.tip === state.base
      ? !isAnyLost(await lostFromHead(repo, state, head))
      : await isTaken(repo, state, head);
  } catch {
    return undefined;
  }
}

/** Whether the checkout at `root` has the commit of a task, which can then be neither rejected nor amended. */
export async function isTaskTakenIn(root: string, state: State, task: string): Promise<boolean> {
  const own = stateOf(state, task);
  if (!own.commit) return false;
  try {
    const repo = await Repository.open(root, cleanEnv(process.env));
    const head = (await repo.commitOf('HEAD')) ?? state.base;
    const left = await notTaken(repo, await log(repo, `${state.base}..${state.tip}`), head);
    return !left.some(({ commit }) => commit === own.commit || commit === holderOf(state, own));
  } catch {
    return false;
  }
}

/** `state`, with its holders as git has them now, if someone has moved or deleted the branch since the journal saw it. */
export async function withPresentHolders(root: string, state: State): Promise<State> {
  if (isBranchAsLeft(root, state)) return state;
  try {
    const repo = await Repository.open(root, cleanEnv(process.env));
    // A state folder that was copied to another repository is only being read.
    if (!(await repo.commitOf(state.base))) return state;
    return { ...state, holders: await holdersOf(repo, state, ['HEAD', '--branches']) };
  } catch {
    return state;
  }
}
