import { fields, GitError, type GitOptions, tryGit } from './git.ts';

export interface MergedTree {
  tree: string;
  /** Undefined for a clean merge. A conflict between renamed folders names no file. */
  conflicts?: string[];
  messages: { paths: string[]; type: string; text: string }[];
}

/** `style` is that of the markers. */
export async function mergeTree(
  place: GitOptions,
  ours: string,
  theirs: string,
  style: 'merge' | 'diff3',
): Promise<MergedTree> {
  const args = ['-c', `merge.conflictStyle=${style}`, 'merge-tree', '--write-tree', '--name-only', '-z', ours, theirs];
  const result = await tryGit(args, place);
  const [tree, ...rest] = fields(result.stdout);
  // It exits 1 for a conflict and for a bad argument alike, but only a conflict prints a tree.
  if (!tree || result.code > 1) throw new GitError(args, result);
  if (result.code === 0) return { tree, messages: [] };
  const end = rest.indexOf('');
  const messages: MergedTree['messages'] = [];
  // Each is a number, that many paths, a type and a text.
  for (let at = end + 1; /^\d+$/.test(rest[at] ?? ''); ) {
    const paths = rest.slice(at + 1, at + 1 + Number(rest[at]));
    at += paths.length + 3;
    const [type = '', text = ''] = rest.slice(at - 2, at);
    if (text.startsWith('CONFLICT')) messages.push({ paths, type, text });
  }
  return { tree, conflicts: rest.slice(0, end), messages };
}
