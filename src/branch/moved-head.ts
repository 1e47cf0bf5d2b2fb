import { headHasMoved } from '../engine/git-names.ts';
import type { State } from '../engine/state.ts';
import type { Repository } from '../git/repository.ts';
import { isHeadPlainlyAt } from './as-left.ts';

export async function noteOnHead(repo: Repository, state: State, head: string): Promise<string | undefined> {
  return state.base === head || (await repo.isAncestor(head, state.tip)) ? undefined : headHasMoved(state.goal.id);
}

/** At the end of a run that began with HEAD at `before`. Usually it is still there, and git need not be asked. */
export async function noteOnHeadSince(repo: Repository, state: State, before: string): Promise<string | undefined> {
  if (state.tip === state.base || isHeadPlainlyAt(repo.top, before)) return undefined;
  return noteOnHead(repo, state, (await repo.commitOf('HEAD')) ?? before);
}
