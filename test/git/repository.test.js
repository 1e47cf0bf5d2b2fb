import fs from 'node:fs';
import { expect } from 'vitest';
import { moveBranch } from '../../src/git/branches.ts';
import { Repository } from '../../src/git/repository.ts';
import { test } from '../support/sandbox.js';

/** A repository, and a commit that it has made on HEAD: an edit, a rename, a deletion and a new file. */
async function withCommit(box) {
  box.commit({ 'old name.txt': 'same\n'.repeat(20), 'gone.txt': 'gone\n', 'empty.txt': '' });
  const repo = await Repository.open(box.repo, box.env);
  const head = await repo.commitOf('HEAD');
  const files = new Map([
    ['README.md', await repo.write('no line end')],
    ['old name.txt', null],
    ['新 name.txt', await repo.entry(head, 'old name.txt')],
    ['gone.txt', null],
    ['two\nlines', await repo.write('汉字\n')],
  ]);
  return { repo, head, commit: await repo.commit(await repo.editTree(await repo.treeOf(head), files), [head], 'x\n') };
}

test("a commit's changes, patch and files are read, whatever their names", async ({ box }) => {
  const { repo, head, commit } = await withCommit(box);
  expect((await repo.changes(head, commit)).map(({ path, before, after }) => [path, !!before, !!after])).toEqual([
    ['README.md', true, true],
    ['gone.txt', true, false],
    ['old name.txt', true, false],
    ['two\nlines', false, true],
    ['新 name.txt', false, true],
  ]);
  const patch = await repo.patch(head, commit, { maxBytes: 1 << 20 });
  expect(patch).toContain('rename to 新 name.txt');
  expect(await repo.patch(head, commit, { maxBytes: 30 })).toBe(patch.slice(0, 30));
  const paths = ['README.md', 'two\nlines', 'empty.txt', 'gone.txt', ''];
  const texts = await Promise.all(paths.map((path) => repo.read(`${commit}:${path}`)));
  expect(texts).toEqual(['no line end', '汉字\n', '', undefined, undefined]);
});

test('a commit that is gone is an error, and not one that changes nothing', async ({ box }) => {
  const { repo, head, commit } = await withCommit(box);
  fs.rmSync(box.path(`.git/objects/${commit.slice(0, 2)}/${commit.slice(2)}`));
  await expect(repo.changes(head, commit)).rejects.toThrow(/diff-tree failed/);
});

test('a branch moves only from where it is, whatever others do meanwhile', async ({ box }) => {
  const { repo, head, commit } = await withCommit(box);
  expect(await moveBranch(repo, 'ours', null, head)).toBe(true);
  box.git('branch', '--force', 'ours', 'HEAD~');
  box.git('pack-refs', '--all');
  for (const from of [head, null]) expect(await moveBranch(repo, 'ours', from, commit)).toBe(false);
  expect(await moveBranch(repo, 'ours', box.git('rev-parse', 'HEAD~'), head)).toBe(true);

  box.git('symbolic-ref', 'refs/heads/ours', 'refs/heads/main');
  expect(await moveBranch(repo, 'ours', head, commit)).toBe(true);
  expect(box.git('rev-parse', 'main', 'ours')).toBe(`${head}\n${commit}`);

  expect(await moveBranch(repo, 'ours', commit, null)).toBe(true);
  expect(await moveBranch(repo, 'other', null, head)).toBe(true);
  expect(box.git('branch', '--format=%(refname:short)')).toBe('main\nother');
});
