// A worker that was killed finds the edits of its open turns on its disk. They stay on that machine, under a ref.

import type { StartedTurn } from '../../engine/state.ts';
import type { Repository } from '../../git/repository.ts';
import { openTurn, saveTurn } from '../../steps/capture.ts';
import { safeName } from '../../text/safe-name.ts';
import type { Pool } from '../../workspace/pool.ts';
import { REFS } from './transport.ts';

export interface KeptTurn {
  task: string;
  /** A ref, or a folder for files that git could not take. */
  place: string;
}

/** A turn that is given out again begins at the same commit. */
const refOf = (task: string, commit: string) => `${REFS}/killed/${safeName(task)}/${commit.slice(0, 12)}`;

export async function keepOpenTurns(repo: Repository, pool: Pool): Promise<KeptTurn[]> {
  const kept: KeptTurn[] = [];
  for (const { worktree } of pool.workersOnDisk().map((number) => pool.slot(number))) {
    const turn = openTurn(worktree);
    if (!turn) continue;
    const ref = refOf(turn.task, turn.commit);
    try {
      await saveTurn({ repo, pool }, worktree, turn, async (commit) => {
        await repo.git(['update-ref', ref, commit]);
        kept.push({ task: turn.task, place: ref });
      });
    } catch {
      kept.push({ task: turn.task, place: await worktree.setAside() });
    }
  }
  return kept;
}

/** The commit that a turn goes on from: its own, or what it had made of that when this worker was killed. */
export async function startOf(repo: Repository, task: string, { base, commit }: StartedTurn): Promise<string> {
  const kept = await repo.commitOf(refOf(task, commit));
  return kept && (await repo.commitOf(`${kept}~`)) === base ? kept : commit;
}

export async function forgetKilledTurn(repo: Repository, task: string, { commit }: StartedTurn): Promise<void> {
  await repo.tryGit(['update-ref', '-d', refOf(task, commit)]);
}
