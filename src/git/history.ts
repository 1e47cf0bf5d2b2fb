import type { FoundCommit } from '../engine/events.ts';
import { trailers } from '../engine/git-names.ts';
import { bisect } from './bisect.ts';
import { fields } from './git.ts';
import type { Repository } from './repository.ts';

/** How far into the user's own commits to look for the one that squashed ours. */
const MOST_SQUASH_CANDIDATES = 30;

export interface LoggedCommit extends FoundCommit {
  /** The goal that it was made for, if we made it. */
  goal: string | undefined;
  message: string;
  isMerge: boolean;
}

/** The commits of `revisions` along first parents, oldest first. `tasks` is empty for those that are not ours. */
export async function log(repo: Repository, ...revisions: string[]): Promise<LoggedCommit[]> {
  const output = await repo.git([
    'log',
    '-z',
    '--first-parent',
    '--reverse',
    '--format=%H %T %P%n%B',
    ...revisions,
    '--',
  ]);
  return fields(output).map((entry) => {
    const [head = '', ...lines] = entry.split('\n');
    const [commit = '', tree = '', ...parents] = head.trim().split(' ');
    const [parent = ''] = parents;
    repo.note(commit, tree, parents);
    // The subject is a task's title, which may look like a trailer.
    const values = (key: string) =>
      lines.slice(1).flatMap((line) => (line.startsWith(`${key}: `) ? [line.slice(key.length + 2)] : []));
    const [tasks, repaired] = [values(trailers.task), values(trailers.repair)];
    const repair = tasks.length === 0 && repaired.length > 0;
    return {
      commit,
      parent,
      isMerge: parents.length > 1,
      message: lines.join('\n'),
      goal: values(trailers.goal)[0],
      tasks: repair ? repaired : tasks,
      repair,
    };
  });
}

/** Those whose messages name the goal, as ours do and a squash of them. */
export function logNaming(repo: Repository, goal: string, ...revisions: string[]): Promise<LoggedCommit[]> {
  return log(repo, '--fixed-strings', `--grep=${trailers.goal}: ${goal}`, ...revisions);
}

/** Those of `commits`, a line given oldest first, that the user has not merged, squashed or picked into `head`. */
export async function notTaken<C extends FoundCommit>(
  repo: Repository,
  commits: readonly C[],
  head: string,
): Promise<C[]> {
  const rest = commits.slice(await countTaken(repo, commits, head));
  const last = rest.at(-1);
  if (!last) return [];
  const marks = await repo.git(['rev-list', '--cherry-mark', '--right-only', `${head}...${last.commit}`, '--']);
  const unpicked = rest.filter(({ commit }) => !marks.includes(`=${commit}`));
  const squashed = unpicked.length > 1 ? await squashedAmong(repo, unpicked, `${last.commit}..${head}`) : [];
  return unpicked.filter((one) => !squashed.includes(one));
}

/** Those that one commit of `range` holds together: it quotes their trailers, and changes just what they do. */
async function squashedAmong<C extends FoundCommit>(repo: Repository, commits: readonly C[], range: string) {
  const squashed: C[] = [];
  for (const theirs of await log(repo, '--fixed-strings', `--grep=${trailers.task}: `, range)) {
    const named = commits.filter(({ tasks }) => tasks.some((id) => theirs.tasks.includes(id)));
    if (named.length < 2 || !theirs.parent) continue;
    let tip = theirs.parent;
    for (const { commit, parent } of named)
      tip = await repo.commit((await repo.replay(commit, parent, tip)).tree, [tip], 'As if picked');
    if ((await repo.treeOf(tip)) === (await repo.treeOf(theirs.commit))) squashed.push(...named);
  }
  return squashed;
}

/** How many commits from the start of the line are in `head`. */
async function countTaken(repo: Repository, commits: readonly FoundCommit[], head: string): Promise<number> {
  const last = commits.at(-1);
  const common = last && (await repo.mergeBase(last.commit, head));
  if (!common) return 0;
  const merged = commits.findIndex(({ commit }) => commit === common) + 1;
  if (merged === commits.length || common === head) return merged;

  // A commit has been taken if merging it changes nothing. The user may have edited the same lines since, so the
  // commits of theirs that touch our files are asked too.
  const holds = async (theirs: string, at: number) => {
    const ours = commits[at]?.commit ?? '';
    const { tree, conflicts } = await repo.merge(theirs, ours);
    return (
      conflicts.length === 0 &&
      tree === (await repo.treeOf(theirs)) &&
      (await repo.treeOf(ours)) !== (await repo.treeOf(common))
    );
  };
  const paths = (await repo.changes(common, commits[merged]?.commit ?? common)).slice(0, 50).map(({ path }) => path);
  const touching = await repo.git([
    '--literal-pathspecs',
    'rev-list',
    '--reverse',
    `${common}..${head}`,
    '--',
    ...paths,
  ]);
  let taken = merged;
  for (const theirs of new Set([head, ...touching.split('\n').filter(Boolean).slice(0, MOST_SQUASH_CANDIDATES)])) {
    if (await holds(theirs, commits.length - 1)) return commits.length;
    if (taken === commits.length - 1 || !(await holds(theirs, taken))) continue;
    // Each of the line holds all that is beneath it.
    taken = await bisect(taken, commits.length - 1, async (at) => !(await holds(theirs, at)));
  }
  return taken;
}
