// A stretch of a repository's history, read as a plan.
import { execFileSync } from 'node:child_process';

/**
 * The last `count` first-parent commits up to `end`, oldest first, with the commit beneath them (`base`) and the tree
 * that they lead to.
 */
export function readCommits(repository, end, count) {
  const bytes = (...args) => execFileSync('git', ['-C', repository, ...args], { maxBuffer: Infinity, stdio: 'pipe' });
  const text = (...args) => bytes(...args).toString();
  const hashes = text('rev-list', '--first-parent', `--max-count=${count + 1}`, `${end}^{commit}`, '--')
    .split('\n')
    .filter(Boolean)
    .reverse();
  if (hashes.length <= count) throw new Error(`${end} has too short a history: at most ${hashes.length - 1} commits.`);

  const commits = hashes.slice(1).map((hash, index) => {
    const change = ['-r', '--no-renames', hashes[index], hash];
    return {
      id: `T${index + 1}-${hash.slice(0, 7)}`,
      subject: text('show', '--no-patch', '--format=%s', hash).trim(),
      files: text('diff-tree', '-z', '--name-only', ...change)
        .split('\0')
        .filter(Boolean),
      patch: bytes('diff-tree', '--binary', ...change),
    };
  });
  return { base: hashes[0], commits, tree: text('rev-parse', `${hashes.at(-1)}^{tree}`).trim() };
}

/** A task waits for the commits that last changed its files, so that its patch applies; in a chain, for the one before. */
export function tasksOf(commits, { chain }) {
  return commits.map(({ id, subject, files }, index) => {
    const earlier = commits.slice(0, index);
    const needed = chain ? earlier.slice(-1) : files.map((file) => earlier.findLast((one) => one.files.includes(file)));
    return {
      id,
      title: subject || 'A commit with no subject',
      depends_on: earlier.filter((one) => needed.includes(one)).map((one) => one.id),
      kind: files.length === 0 ? 'checkpoint' : undefined,
    };
  });
}
