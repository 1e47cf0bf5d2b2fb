// What a check is told has changed, so that it can test only what that affects.

import { type State, stateOf, type Work } from '../engine/state.ts';
import { writeAnew } from '../files/files.ts';
import { type GitOptions, tryGit } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';

/** The commit that a check on `shown` compares it with. Undefined where every file counts as changed. */
export function baseOf(state: State, work: Work | undefined, shown: string): string | undefined {
  // A repair answers the final check, and so must run what that ran.
  if (!work || work.repair) return undefined;
  const { phase } = work;
  if (phase.name !== 'queued') return 'turn' in phase ? phase.turn.base : shown;
  if (!phase.stack || !('candidate' in phase.stack)) return undefined;
  const { candidate, onto } = phase.stack;
  const sharesGates = (state.goal.batchGates ?? 1) > 1;
  const beneath = state.branch ? (sharesGates ? state.tip : onto) : stateOf(state, work.task).saved?.base;
  if (candidate === beneath) return undefined;
  // What is beneath a candidate is tried to compare the two, so the same tests must be chosen there.
  return shown === beneath ? candidate : beneath;
}

/** From the project's root. */
export async function changedSince(repo: Repository, base: string | undefined, shown: string): Promise<string[]> {
  const paths = base ? (await repo.changes(base, shown)).map(({ path }) => path) : await repo.files(shown);
  return paths.filter((path) => path.startsWith(repo.prefix)).map((path) => path.slice(repo.prefix.length));
}

/** The paths go into `file`, since a variable has room for only so many, and cannot hold the NUL that ends each. */
export function changeVariables(base: string, paths: readonly string[], file: string) {
  writeAnew(file, paths.map((path) => `${path}\0`).join(''));
  return { TILLGREEN_BASE: base, TILLGREEN_CHANGED: file };
}

/**
 * The base for a check in a checkout whose history is not ours to shape. It is one of HEAD's ancestors: the last from
 * before the run, or the first of all where every file counts as changed. Empty if there is none.
 */
export async function baseInCheckout(place: GitOptions, { run }: State, isWhole: boolean): Promise<string> {
  const find = async (which: string) =>
    (await tryGit(['rev-list', '-1', '--first-parent', which, 'HEAD', '--'], place)).stdout.trim();
  // Dates are in whole seconds, and a commit from the run's first may be its agent's.
  const before = new Date(Date.parse(run.startedAt) - 1000).toISOString();
  return (!isWhole && (await find(`--before=${before}`))) || find('--max-parents=0');
}

const searches = new WeakMap<Repository, Promise<boolean>>();

/** Whether a command, or a script of the project's that it may call, asks for the base or the changed files. */
export async function mayAskForChanges(repo: Repository, { base }: State, command: string): Promise<boolean> {
  const names = 'TILLGREEN_(BASE|CHANGED)';
  if (new RegExp(names).test(command)) return true;
  const found = searches.get(repo) ?? repo.tryGit(['grep', '-qIE', names, base, '--']).then(({ code }) => code === 0);
  searches.set(repo, found);
  return found;
}
