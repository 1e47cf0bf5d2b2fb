import fs from 'node:fs';
import { expect } from 'vitest';
import { log, notTaken } from '../../src/git/history.ts';
import { Repository } from '../../src/git/repository.ts';
import { transplant } from '../../src/git/transplant.ts';
import { test } from '../support/sandbox.js';

const DESCRIBED = ['log', '--no-walk=unsorted', '--raw', '--no-abbrev', '--format=%an <%ae> %aI%n%B'];

test('a line of commits is moved whole, as far as the first that needs a merge', async ({ box }) => {
  box.commit({ thing: 'a file\n', 'shared/a.txt': 'a\n' });
  const base = box.git('rev-parse', 'HEAD');
  box.commit({ 'left-out.txt': '' });
  box.write({ 'a "b"\\ c\n新.txt': 'odd\n' });
  box.git('add', '--all');
  box.git(
    'commit',
    '--author=Zoë <z@example.com>',
    '--date=2020-01-02T03:04:05+05:30',
    '--message=汉字\n\ndata 3\nfrom :1',
  );
  fs.rmSync(box.path('thing'));
  box.commit({ 'thing/inside.txt': 'a folder\n' });
  box.commit({ 'shared/a.txt': 'edited\n' });
  box.commit({ 'left-out.txt': 'edited\n' });
  box.commit({ 'last.txt': '' });
  const refs = box.git('for-each-ref');

  const repo = await Repository.open(box.repo, box.env);
  const line = (await log(repo, `${base}..HEAD`)).slice(1);
  const moved = [...(await transplant(repo, line, base)).values()];
  expect(box.git(...DESCRIBED, ...moved)).toBe(box.git(...DESCRIBED, ...line.slice(0, 3).map(({ commit }) => commit)));
  expect(box.git('rev-parse', `${moved[2]}~3`)).toBe(base);
  expect(box.git('for-each-ref')).toBe(refs);
});

test('a file is not moved onto a folder of its name', async ({ box }) => {
  box.commit({ 'thing/a.txt': '' });
  const base = box.git('rev-parse', 'HEAD');
  fs.rmSync(box.path('thing'), { recursive: true });
  box.commit({ 'other.txt': '' });
  box.commit({ thing: '' });
  const repo = await Repository.open(box.repo, box.env);
  expect(await transplant(repo, await log(repo, 'HEAD~..HEAD'), base)).toEqual(new Map());
});

test('a new file and a rename of its folder are left to a merge, whichever is moved', async ({ box }) => {
  box.commit({ 'lib/a.txt': 'a\n' });
  box.git('branch', 'renamed');
  box.commit({ 'lib/new.txt': '' });
  box.git('switch', '--quiet', 'renamed');
  box.git('mv', 'lib', 'src');
  box.git('commit', '--quiet', '--message=Rename');
  const repo = await Repository.open(box.repo, box.env);
  for (const [moved, onto] of [
    ['main', 'renamed'],
    ['renamed', 'main'],
  ])
    expect(await transplant(repo, await log(repo, `${moved}~..${moved}`), await repo.commitOf(onto))).toEqual(
      new Map(),
    );
});

test.for([1, 2, 5, 6])('a squash of the first %i of 7 commits leaves the others not taken', async (count, { box }) => {
  const base = box.git('rev-parse', 'HEAD');
  for (let at = 0; at < 7; at++) box.commit({ [`${at}.txt`]: `${at}\n` });
  const repo = await Repository.open(box.repo, box.env);
  const line = await log(repo, `${base}..HEAD`);
  const squash = await repo.commit(await repo.treeOf(line[count - 1].commit), [base], 'Squashed\n');
  expect(await notTaken(repo, line, squash)).toEqual(line.slice(count));
});
