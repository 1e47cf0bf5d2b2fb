// Merging a commit onto another parent takes four git processes. A line of commits that needs no merge takes four in all.

import type { Change, Repository } from './repository.ts';

/** fast-import wants a name for the line. It is reset at the end, and so never written. */
const REF = 'refs/tillgreen-transplant';

/**
 * Makes the beginning of `commits` again on `onto`, with their authors and messages, and gives the new ids. It stops at
 * the first that does not follow the one before, or that changes a path in which `onto` differs from the line's start.
 */
export async function transplant(
  repo: Repository,
  commits: readonly { commit: string; parent: string }[],
  onto: string,
): Promise<string[]> {
  const start = commits[0]?.parent;
  if (!start) return [];
  const differing = (await repo.changes(start, onto)).map(({ path }) => `${path}/`);
  // A name that is not UTF-8 could not be written back.
  const needsMerge = ({ path }: Change) =>
    path.includes('\ufffd') || differing.some((other) => other.startsWith(`${path}/`) || `${path}/`.startsWith(other));
  const line: { commit: string; changes: Change[] }[] = [];
  for (const { commit, parent } of commits) {
    if (parent !== (line.at(-1)?.commit ?? start)) break;
    const changes = await repo.changes(parent, commit);
    if (changes.some(needsMerge)) break;
    line.push({ commit, changes });
  }
  if (line.length === 0) return [];

  const [committer, stored] = await Promise.all([
    repo.git(['var', 'GIT_COMMITTER_IDENT']),
    repo.git(
      [
        'rev-list',
        '--no-walk=unsorted',
        '--stdin',
        '--format=%x00%P%x00%an <%ae> %ad%x00%B%x00',
        '--date=raw',
        '--encoding=UTF-8',
      ],
      {
        input: line.map(({ commit }) => `${commit}\n`).join(''),
      },
    ),
  ]);
  const facts = stored.split('\0');
  const script = line.flatMap(({ changes }, at) => {
    const [parents = '', author, message = ''] = facts.slice(4 * at + 1, 4 * at + 4);
    return [
      `commit ${REF}\nmark :${at + 1}\nauthor ${author}\ncommitter ${committer.trim()}`,
      `data ${Buffer.byteLength(message)}\n${message}\nfrom ${at === 0 ? onto : `:${at}`}`,
      ...parents
        .split(' ')
        .slice(1)
        .map((merged) => `merge ${merged}`),
      // Deletions come first, since a folder may take a file's name.
      ...changes.flatMap(({ path, after }) => (after ? [] : `D ${quoted(path)}`)),
      ...changes.flatMap(({ path, after }) => (after ? `M ${after.mode} ${after.blob} ${quoted(path)}` : [])),
      `\nget-mark :${at + 1}`,
    ];
  });
  const args = ['-c', 'core.ignorecase=false', 'fast-import', '--quiet', '--date-format=raw-permissive'];
  return (await repo.git(args, { input: `${script.join('\n')}\nreset ${REF}\n` })).trim().split('\n');
}

const quoted = (path: string) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
