// The run's branch with some commits left out, or in another order. It writes git objects, and nothing else.

import type { BranchHistory } from '../branch/adopt.ts';
import { moverOf, replayCommit } from '../branch/restack.ts';
import type { FoundCommit, Landing, Restacked } from '../engine/events.ts';
import type { ProtectedEdit } from '../engine/results.ts';
import type { State } from '../engine/state.ts';
import type { LoggedCommit } from '../git/history.ts';
import { recommit } from '../git/recommit.ts';
import type { Repository } from '../git/repository.ts';

export interface Clash {
  commit: LoggedCommit;
  /** From the project's root. */
  files: string[];
}

/** Puts `commits` on the branch's base, as far as the first that conflicts. With `tree`, that is the last one's. */
export async function restack(
  repo: Repository,
  state: State,
  { history, commits, tree: last }: { history: BranchHistory; commits: readonly LoggedCommit[]; tree?: string },
): Promise<Restacked | Clash> {
  const replayed = new Map<string, string>();
  let tip = history.base;
  const move = moverOf(repo, state, commits.slice(0, -1));
  for (const found of commits) {
    const moved = found.parent === tip ? found.commit : await move(found, tip);
    if (moved) {
      tip = moved;
      replayed.set(found.commit, tip);
      continue;
    }
    const { tree, conflicts } = await replayCommit(repo, state, found, tip);
    if (conflicts.length > 0) return { commit: found, files: conflicts.map((path) => repo.inProject(path)) };
    const wanted = (found === commits.at(-1) && last) || tree;
    tip = await recommit(repo, found.commit, { tree: wanted, parent: tip });
    replayed.set(found.commit, tip);
  }
  return {
    from: history.tip,
    tip,
    replayed: [...replayed].filter(([from, to]) => from !== to),
    landings: landingsAfter(state, history, replayed),
    edits: await editsAfter(repo, state, history, replayed),
  };
}

/** The journal says whose a commit is. A trailer alone could have been written by anyone. */
export function ownersOf(state: State, { commit }: FoundCommit): string[] {
  return state.landings.find((landing) => landing.commit === commit)?.tasks ?? [];
}

function landingsAfter(
  state: State,
  { base, commits }: BranchHistory,
  replayed: ReadonlyMap<string, string>,
): Landing[] {
  // A landing that changed nothing stands on the commit before it, which may be gone.
  const places = new Map<string, string>();
  for (const { commit, parent } of commits) places.set(commit, replayed.get(commit) ?? places.get(parent) ?? base);
  const line = [...replayed.values()];
  return state.landings
    .filter(({ commit }) => !commit || replayed.has(commit))
    .map((landing) => {
      const tip = places.get(landing.tip) ?? base;
      return { ...landing, tip, commit: landing.commit && tip };
    })
    .sort((a, b) => line.indexOf(a.tip) - line.indexOf(b.tip));
}

/** The protected edits of the commits that stay, each with the version that it now replaces. */
async function editsAfter(
  repo: Repository,
  state: State,
  history: BranchHistory,
  replayed: ReadonlyMap<string, string>,
): Promise<ProtectedEdit[]> {
  const waiting = new Set(state.edits);
  const edits: ProtectedEdit[] = [];
  for (const { commit, parent } of waiting.size > 0 ? history.commits : []) {
    const now = replayed.get(commit);
    for (const { path, before } of await repo.changes(parent, commit)) {
      const inProject = repo.inProject(path);
      const edit = [...waiting].find((one) => one.path === inProject && one.before?.blob === before?.blob);
      if (!edit) continue;
      waiting.delete(edit);
      if (now) edits.push({ ...edit, before: await repo.entry(`${now}~`, path) });
    }
  }
  // What no commit accounts for, as after a rebase by hand, is better reported than forgotten.
  return [...waiting, ...edits];
}
