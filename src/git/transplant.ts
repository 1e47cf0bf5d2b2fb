// Merging a commit onto another parent takes four git processes. A line of commits that needs no merge takes four in all.

import type { LoggedCommit } from './history.ts';
import type { Change, Repository } from './repository.ts';

/** fast-import wants a name for the line. It is reset at the end, and so never written. */
const REF = 'refs/tillgreen-transplant';

export interface Contents {
  mode: string;
  bytes: Buffer;
}

/** Files that are written afresh for each commit, whatever it did to them. */
export interface Rewritten {
  has(path: string): boolean;
  /** Those of each commit that is moved. */
  filesOf(line: readonly LoggedCommit[]): Promise<ReadonlyMap<string, Contents>[]>;
}

/**
 * Makes the beginning of `commits` again on `onto`, with their authors and messages, and gives each one's new id. It
 * stops at a gap, a merge, an empty commit, or a change that meets what `onto` has changed since the line's start.
 */
export async function transplant(
  repo: Repository,
  commits: readonly LoggedCommit[],
  onto: string,
  rewritten?: Rewritten,
): Promise<Map<string, string>> {
  const start = commits[0]?.parent;
  if (!start) return new Map();
  const changesOf = async (from: string, to: string) =>
    (await repo.changes(from, to)).filter(({ path }) => !rewritten?.has(path));
  const theirs = await changesOf(start, onto);
  const differing = theirs.map(({ path }) => `${path}/`);
  // A name that is not UTF-8 could not be written back.
  const needsMerge = ({ path }: Change) =>
    path.includes('\ufffd') || differing.some((other) => other.startsWith(`${path}/`) || `${path}/`.startsWith(other));
  const line: (LoggedCommit & { changes: Change[] })[] = [];
  for (const one of commits) {
    const { commit, parent, isMerge } = one;
    if (isMerge || parent !== (line.at(-1)?.commit ?? start)) break;
    const changes = await changesOf(parent, commit);
    if (changes.length === 0 || changes.some(needsMerge)) break;
    if (mayMoveAddition(theirs, changes) || mayMoveAddition(changes, theirs)) break;
    line.push({ ...one, changes });
  }
  if (line.length === 0) return new Map();

  const format = ['--format=%x00%an <%ae> %ad%x00%B%x00', '--date=raw', '--encoding=UTF-8'];
  const input = line.map(({ commit }) => `${commit}\n`).join('');
  const [committer, listed, files] = await Promise.all([
    repo.git(['var', 'GIT_COMMITTER_IDENT']),
    repo.git(['rev-list', '--no-walk=unsorted', '--stdin', ...format], { input }),
    rewritten?.filesOf(line),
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
      ...[...(files?.[at] ?? [])].flatMap(([path, { mode, bytes }]) => [
        `M ${mode} inline ${quoted(path)}\ndata ${bytes.length}`,
        bytes,
      ]),
      `\nget-mark :${at + 1}`,
    ];
  });
  const args = ['-c', 'core.ignorecase=false', 'fast-import', '--quiet', '--date-format=raw-permissive'];
  const parts = [...script, `reset ${REF}`].flatMap((part) => [Buffer.from(part), Buffer.from('\n')]);
  const ids = (await repo.git(args, { input: Buffer.concat(parts) })).split('\n');
  return new Map(line.map(({ commit }, at) => [commit, ids[at] ?? '']));
}

/** Whether `one` may have renamed a folder to which `other` adds a file. */
function mayMoveAddition(one: readonly Change[], other: readonly Change[]): boolean {
  const topOf = ({ path }: Change) => (path.includes('/') ? [path.split('/')[0]] : []);
  const added = new Set(other.filter(({ before }) => !before).flatMap(topOf));
  return (
    one.some(({ before }) => !before) &&
    one
      .filter(({ after }) => !after)
      .flatMap(topOf)
      .some((top) => added.has(top))
  );
}

const quoted = (path: string) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
