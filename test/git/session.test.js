import { expect } from 'vitest';
import { moveAndDelete, moveBranch } from '../../src/git/branches.ts';
import { Repository } from '../../src/git/repository.ts';
import { test } from '../support/sandbox.js';

/** A repository, and a commit that it made itself, as a candidate is. */
async function withCandidate(box) {
  const base = box.git('rev-parse', 'HEAD');
  box.commit({ 'ä b.txt': 'one\n'.repeat(50_000) });
  const repo = await Repository.open(box.repo, box.env);
  return { repo, base, commit: await repo.commit(await repo.treeOf('HEAD'), [base], 'Candidate\n') };
}

test('a git that is kept running gives the diffs that a new one gives, also after one that was cut', async ({
  box,
}) => {
  const { repo, base, commit } = await withCandidate(box);
  for (const maxBytes of [100, 1 << 20])
    expect(await repo.patch(base, commit, { maxBytes })).toBe(await repo.patch(base, 'HEAD', { maxBytes }));
  expect(await repo.changes(base, commit)).toEqual(await repo.changes(base, 'HEAD'));
});

test('a commit that has been pruned is an error, and never an empty diff', async ({ box }) => {
  const { repo, base, commit } = await withCandidate(box);
  box.git('gc', '--quiet', '--prune=now');
  await expect(repo.changes(base, commit)).rejects.toThrow('diff-tree failed');
});

test('a change to refs that is refused changes none, and the next one works', async ({ box }) => {
  const { repo, base, commit } = await withCandidate(box);
  for (const branch of ['run', 'work']) expect(await moveBranch(repo, branch, null, base)).toBe(true);
  const land = (from) => moveAndDelete(repo, { branch: 'run', from: base, to: commit }, [{ branch: 'work', from }]);
  expect([await land(commit), box.git('rev-parse', 'run')]).toEqual([false, base]);
  expect([await land(base), box.git('rev-parse', 'run'), box.git('branch', '--list', 'work')]).toEqual([
    true,
    commit,
    '',
  ]);
});
