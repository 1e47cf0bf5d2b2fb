import { posix } from 'node:path';
import type { Conflict } from '../engine/events.ts';
import type { Goal } from '../engine/goal.ts';
import type { SavedWork } from '../engine/task-state.ts';
import { log } from '../git/history.ts';
import type { Blob, Repository } from '../git/repository.ts';
import { mergeManifest } from '../packages/manifest.ts';
import { isLockfile } from '../packages/package-managers.ts';
import { clashInstructions, clashingFiles, migrationClashes } from './migrations.ts';
import { replayWork } from './ticks.ts';

const MOST_PATHS = 50;
const MOST_COMMITS = 10;

/** Work on top of a tip that has moved on. Paths are from the project's root. */
export interface MergedWork extends Pick<Conflict, 'files' | 'lockfiles' | 'details' | 'origin'> {
  /** It holds markers or clashing migrations in `files`, and the tip's version of `lockfiles`. */
  tree: string;
  /** The commits that landed meanwhile, as a range. */
  since: string;
}

/** Replays work on `tip`, and settles the conflicts that need no judgement. */
export async function mergeWork(
  repo: Repository,
  goal: Goal,
  { commit, base }: Pick<SavedWork, 'commit' | 'base'>,
  tip: string,
): Promise<MergedWork> {
  const { tree, conflicts, details } = await replayWork(repo, goal, { commit, base }, tip);
  const settled = new Map<string, Blob | null>();
  for (const path of conflicts) {
    if (isLockfile(path)) settled.set(path, await repo.entry(tip, path));
    if (posix.basename(path) !== 'package.json') continue;
    const [old = '', landed = '', own = ''] = await Promise.all(
      [base, tip, commit].map((side) => repo.read(`${side}:${path}`)),
    );
    const merged = mergeManifest(old, landed, own);
    if (merged) settled.set(path, await repo.write(merged));
  }
  const clashes = await migrationClashes(repo, tip, await repo.changes(tip, tree));
  const marked = conflicts.filter((path) => !settled.has(path)).map((path) => repo.inProject(path));
  return {
    tree: await repo.editTree(tree, settled),
    files: [...new Set([...marked, ...clashingFiles(clashes)])],
    lockfiles: conflicts.filter(isLockfile).map((path) => repo.inProject(path)),
    details: details + clashInstructions(clashes),
    origin: commit,
    since: `${base}..${tip}`,
  };
}

/** What a resolver is told. */
export async function conflictOf(
  repo: Repository,
  { files, lockfiles, details, origin, since }: MergedWork,
): Promise<Conflict> {
  const paths = files.slice(0, MOST_PATHS).map((path) => repo.inRepository(path));
  const touching = new Set((await repo.git(['--literal-pathspecs', 'rev-list', since, '--', ...paths])).split('\n'));
  const landed = (await log(repo, since)).filter(({ commit }) => touching.has(commit));
  const byPeople = landed
    .filter(({ tasks }) => tasks.length === 0)
    .slice(-MOST_COMMITS)
    .map(
      ({ commit, message }) =>
        `\nThe landed side has ${commit.slice(0, 8)}: ${message.split('\n', 1)[0]?.slice(0, 120)}`,
    );
  const others = [...new Set(landed.flatMap(({ tasks }) => tasks))];
  return { files, lockfiles, details: details + byPeople.join(''), others, origin };
}

/** The files of an earlier conflict in which the work still has markers. */
export async function stillMarked(repo: Repository, { commit, conflict }: SavedWork): Promise<string[]> {
  const marked: string[] = [];
  for (const file of conflict?.files ?? []) {
    if (/^(?:<{7}|>{7}) |^={7}\r?$/m.test((await repo.read(`${commit}:${repo.inRepository(file)}`)) ?? ''))
      marked.push(file);
  }
  return marked;
}
