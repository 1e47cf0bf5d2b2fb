// Merging a commit onto another parent takes four git processes. A line of commits that needs no merge takes four in all.

import type { LoggedCommit } from './history.ts';
import type { Change, Repository } from './repository.ts';

/** fast-import wants a name for the line. It is reset at the end, and so never written. */
const REF = 'refs/tillgreen-transplant';

/**
 * Makes the beginning of `commits` again on `onto`, with their authors and messages, and gives each one's new id. It
 * stops at a gap, a merge, an empty commit, or a change to a path in which `onto` differs from the line's start.
 */
export async function transplant(
  repo: Repository,
  commits: readonly LoggedCommit[],
  onto: string,
): Promise<Map<string, string>> {
  const start = commits[0]?.parent;
  if (!start) return new Map();
  const differing = (await repo.changes(start, onto)).map(({ path }) => `${path}/`);
  // A name that is not UTF-8 could not be written back.
  const needsMerge = ({ path }: Change) =>
    path.includes('\ufffd') || differing.some((other) => other.startsWith(`${path}/`) || `${path}/`.startsWith(other));
  const line: { commit: string; changes: Change[] }[] = [];
  for (const { commit, parent, isMerge } of commits) {
    if (isMerge || parent !== (line.at(-1)?.commit ?? start)) break;
    const changes = await repo.changes(parent, commit);
    if (changes.length === 0 || changes.some(needsMerge)) break;
    line.push({ commit, changes });
  }
  if (line.length === 0) return new Map();

  const format = ['--format=%x00%an <%ae> %ad%x00%B%x00', '--date=raw', '--encoding=UTF-8'];
  const input = line.map(({ commit }) => `${commit}\n`).join('');
  const [committer, listed] = await Promise.all([
    repo.git(['var', 'GIT_COMMITTER_IDENT']),
    repo.git(['rev-list', '--no-walk=unsorted', '--stdin', ...format], { input }),
  ]);
  const facts = listed.split('\0');
  const script = line.flatMap(({ changes }, at) => {
    const [author, message = ''] = facts.slice(3 * at + 1, 3 * at + 3);
    return [
      `commit ${REF}\nmark :${at + 1}\nauthor ${author}\ncommitter ${committer.trim()}`,
      `data ${Buffer.byteLength(message)}\n${message}\nfrom ${at === 0 ? onto : `:${at}`}`,
      // Deletions come first, since a folder may take a file's name.
      ...changes.flatMap(({ path, after }) => (after ? [] : `D ${quoted(path)}`)),
      ...changes.flatMap(({ path, after }) => (after ? `M ${after.mode} ${after.blob} ${quoted(path)}` : [])),
      `\nget-mark :${at + 1}`,
    ];
  });
  const args = ['-c', 'core.ignorecase=false', 'fast-import', '--quiet', '--date-format=raw-permissive'];
  const ids = (await repo.git(args, { input: `${script.join('\n')}\nreset ${REF}\n` })).split('\n');
  return new Map(line.map(({ commit }, at) => [commit, ids[at] ?? '']));
}

const quoted = (path: string) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
