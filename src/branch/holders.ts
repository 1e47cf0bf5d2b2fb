// A squash or a rebase leaves a task's own commit on no branch. People are then shown the one that holds its work.

import type { FoundCommit, Holders } from '../engine/events.ts';
import { trailers } from '../engine/git-names.ts';
import type { State } from '../engine/state.ts';
import { type LoggedCommit, logNaming } from '../git/history.ts';
import type { Repository } from '../git/repository.ts';

/** For each task's commit that none of `revisions` has: their latest commit with its trailer, if there is one. */
export async function holdersOf(repo: Repository, state: State, revisions: readonly string[]): Promise<Holders> {
  const own = state.tasks.flatMap(({ id, commit }) => (commit ? { id, commit } : []));
  if (own.length === 0) return {};
  const list = (...args: string[]) =>
    repo.git(['rev-list', '--ignore-missing', '--stdin', ...args], {
      input: own.map(({ commit }) => `${commit}\n`).join(''),
    });
  const [existing, outside] = await Promise.all([list('--no-walk'), list('--not', ...revisions)]);
  const stray = own.filter(({ commit }) => !existing.includes(commit) || outside.includes(commit));
  if (stray.length === 0) return {};
  const marked = await logNaming(repo, state.goal.id, ...revisions);
  return Object.fromEntries(
    stray.map(({ id, commit }) => [
      commit,
      withTrailerOf(marked, state.goal.id, { tasks: [id], repair: false })?.commit ?? null,
    ]),
  );
}

/** The last of `commits` that names this landing. A squash quotes the messages of its commits, indented. */
export function withTrailerOf(
  commits: readonly LoggedCommit[],
  goal: string,
  { tasks, repair }: Pick<FoundCommit, 'tasks' | 'repair'>,
): LoggedCommit | undefined {
  const key = repair ? trailers.repair : trailers.task;
  const wanted = [`${key}: ${tasks[0]}`, `${trailers.goal}: ${goal}`];
  const has = (message: string, line: string) =>
    message.includes(line) && message.split('\n').some((one) => one.trim() === line);
  return commits.findLast(({ message }) => wanted.every((line) => has(message, line)));
}
