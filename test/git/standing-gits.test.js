import fs from 'node:fs';
import { expect } from 'vitest';
import { moveBranch } from '../../src/git/branches.ts';
import { Repository } from '../../src/git/repository.ts';
import { findProgram, isAlive, test, until } from '../support/sandbox.js';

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

test('they answer as ordinary calls do, again and again', async ({ box }) => {
  const { repo, head, commit } = await withCommit(box);
  const paths = ['README.md', '新 name.txt', 'two\nlines', 'empty.txt', 'gone.txt', ''];
  const questions = () =>
    Promise.all([
      repo.changes(head, commit),
      repo.patch(head, commit, { context: 0, maxBytes: 1 << 20 }),
      repo.patch(head, commit, { context: 0, maxBytes: 30 }),
      ...paths.map((path) => repo.read(`${commit}:${path}`)),
    ]);
  const expected = await questions();
  expect(expected[0]).toHaveLength(5);
  await repo.withStandingGits(async () => {
    for (let round = 0; round < 3; round++) expect(await questions()).toEqual(expected);
  });
});

test('a commit that is gone is an error, and not one that changes nothing', async ({ box }) => {
  const { repo, head, commit } = await withCommit(box);
  fs.rmSync(box.path(`.git/objects/${commit.slice(0, 2)}/${commit.slice(2)}`));
  await expect(repo.withStandingGits(() => repo.changes(head, commit))).rejects.toThrow(/diff-tree failed/);
});

test('a branch moves only from where it is, whatever others do meanwhile', async ({ box }) => {
  const { repo, head, commit } = await withCommit(box);
  box.program('git', `case "$*" in *--stdin) echo $$ >"$NOTES/git";; esac; exec '${findProgram('git')}' "$@"`);
  await repo.withStandingGits(async () => {
    expect(await moveBranch(repo, 'ours', null, head)).toBe(true);
    box.git('branch', '--force', 'ours', 'HEAD~');
    box.git('pack-refs', '--all');
    for (const from of [head, null]) expect(await moveBranch(repo, 'ours', from, commit)).toBe(false);
    expect(await moveBranch(repo, 'ours', box.git('rev-parse', 'HEAD~'), head)).toBe(true);

    box.git('symbolic-ref', 'refs/heads/ours', 'refs/heads/main');
    expect(await moveBranch(repo, 'ours', head, commit)).toBe(true);
    expect(box.git('rev-parse', 'main', 'ours')).toBe(`${head}\n${commit}`);

    process.kill(Number(box.note('git')), 'SIGKILL');
    await until(() => !isAlive(box.note('git')));
    expect(await moveBranch(repo, 'ours', commit, null)).toBe(true);
    expect(await moveBranch(repo, 'other', null, head)).toBe(true);
  });
  expect(box.git('branch', '--format=%(refname:short)')).toBe('main\nother');
  expect(isAlive(box.note('git'))).toBe(false);
});
