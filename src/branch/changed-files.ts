import { existsSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { fields, type GitOptions, tryGit } from '../git/git.ts';
import { filesOf } from '../git/readable-patch.ts';
import { cleanEnv } from '../process/environment.ts';
import { hide } from '../secrets/hide.ts';
import { mask } from '../secrets/mask.ts';
import { isEnvFile, secretsInText } from '../secrets/values.ts';
import type { Change, ChangedFile } from '../views/report.ts';

const FLAGS = ['-r', '-M', '--relative', '--no-ext-diff', '--no-textconv'];
/** Caps on one change's diff. */
const MOST_FILES = 30;
const MOST_LINES = 1000;
const MOST_BYTES = 60_000;

/** `addFiles` and `addDiffs` fill in its `files`. */
export type CommitRange = Omit<Change, 'kind'>;

/** Where git finds a goal's commits: a chat keeps its snapshots in the goal's folder, with or without a repository. */
export function storeOf(root: string, folder: string, inChat: boolean): GitOptions {
  const env = cleanEnv(process.env);
  const snapshots = join(folder, 'snapshots');
  if (!inChat) return { cwd: root, env };
  return existsSync(join(snapshots, 'HEAD'))
    ? { cwd: root, env: { ...env, GIT_DIR: snapshots, GIT_WORK_TREE: root } }
    : { cwd: root, env: { ...env, GIT_OBJECT_DIRECTORY: join(snapshots, 'objects') } };
}

/** Fills in the files of every change, with one call of git. They stay null where git fails. */
export async function addFiles(all: readonly CommitRange[], store: GitOptions): Promise<void> {
  if (all.length === 0) return;
  const ask = async (args: string[], lines: string[]) =>
    (await tryGit(args, { ...store, input: `${lines.join('\n')}\n` }).catch(() => undefined))?.stdout ?? '';
  // One commit that is gone would end the call for all that follow it.
  const known = await ask(['cat-file', '--batch-check=%(objectname)'], all.flatMap(endsOf));
  const exists = new Set(known.split('\n'));
  const changes = all.filter((change) => endsOf(change).every((commit) => exists.has(commit)));
  const input = changes.map((change) => endsOf(change).toReversed().join(' '));
  const parts = fields(await ask(['diff-tree', '--stdin', '--always', '--numstat', '-z', ...FLAGS], input)).values();

  const waiting = changes.values();
  let files: ChangedFile[] = [];
  for (const part of parts) {
    const [, added, removed, path] = /^(\d+|-)\t(\d+|-)\t(.*)$/s.exec(part) ?? [];
    if (path === undefined) {
      files = [];
      Object.assign(waiting.next().value ?? {}, { files });
      continue;
    }
    const renamedFrom = path === '' ? (parts.next().value ?? '') : null;
    files.push({
      path: path || (parts.next().value ?? ''),
      renamed_from: renamedFrom,
      added: added === '-' ? null : Number(added),
      removed: removed === '-' ? null : Number(removed),
    });
  }
}

/** Fills in the diffs of the changes' files, within the caps. Files at the `urgent` paths get the room first. */
export async function addDiffs(
  changes: readonly CommitRange[],
  store: GitOptions,
  urgent: ReadonlySet<string | null> = new Set(),
): Promise<void> {
  const isUrgent = ({ path }: ChangedFile) => Number(urgent.has(path));
  const shown = (change: CommitRange) => withinCaps((change.files ?? []).toSorted((a, b) => isUrgent(b) - isUrgent(a)));
  const small = await wholeDiffs(
    changes.filter((change) => change.files && shown(change).length === change.files.length),
    store,
  );
  const load = async (change: CommitRange) => {
    const files = shown(change);
    if (files.length === 0) return;
    const names = files.flatMap(({ path, renamed_from }) => (renamed_from ? [renamed_from, path] : [path]));
    const args = ['--literal-pathspecs', 'diff-tree', '-p', '--no-commit-id', ...FLAGS, ...endsOf(change), '--'];
    const stdout = small.get(change) ?? (await tryGit([...args, ...names], { ...store, maxBytes: MOST_BYTES })).stdout;
    const patches = filesOf(stdout);
    // The last patch was cut at the cap, and a reader would take it for whole.
    if (Buffer.byteLength(stdout) >= MOST_BYTES) patches.pop();
    for (const file of files) {
      const own = patches.flatMap(({ path, diff }) => (path === file.path ? diff : []));
      if (own.length > 0) file.diff = maskedDiff(file.path, own.join(''));
    }
  };
  const limit = pLimit(4);
  await Promise.all(changes.map((change) => limit(load, change)));
}

/** The diffs of changes that are shown whole, with one call of git. Those that prove too large are left out. */
async function wholeDiffs(changes: readonly CommitRange[], store: GitOptions): Promise<Map<CommitRange, string>> {
  if (changes.length === 0) return new Map();
  const input = changes.map((change) => `${endsOf(change).toReversed().join(' ')}\n`).join('');
  const maxBytes = changes.length * MOST_BYTES;
  const { code, stdout } = await tryGit(['diff-tree', '--stdin', '--always', '-p', ...FLAGS], {
    ...store,
    input,
    maxBytes,
  });
  const diffs = stdout.split(/(?<=^|\n)[\da-f]{40,64}\n/).slice(1);
  if (code !== 0 || diffs.length !== changes.length || Buffer.byteLength(stdout) >= maxBytes) return new Map();
  const pairs = changes.map((change, at) => [change, diffs[at] ?? ''] as const);
  return new Map(pairs.filter(([, diff]) => Buffer.byteLength(diff) < MOST_BYTES));
}

/** An environment file that an agent wrote may hold secrets that are known nowhere else. */
export function maskedDiff(path: string, diff: string): string {
  return mask(isEnvFile(path) ? hide(diff, secretsInText(diff)) : diff);
}

function endsOf({ from, to }: CommitRange): string[] {
  return from === null ? [to] : [from, to];
}

function withinCaps(files: readonly ChangedFile[]): ChangedFile[] {
  const chosen: ChangedFile[] = [];
  let left = MOST_LINES;
  for (const file of files) {
    const lines = (file.added ?? 0) + (file.removed ?? 0);
    if (lines === 0 || lines > left || chosen.length === MOST_FILES) continue;
    left -= lines;
    chosen.push(file);
  }
  return chosen;
}
