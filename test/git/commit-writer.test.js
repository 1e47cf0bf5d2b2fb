import fs from 'node:fs';
import { expect } from 'vitest';
import { Repository } from '../../src/git/repository.ts';
import { findProgram, test } from '../support/sandbox.js';

const MESSAGES = ['Plain\n', 'No line end', '\n# é 汉字 😀\r\n\ntree of life\n\n', ''];

/** A commit's text, with each time in seconds replaced by whether it is from the last minute. */
const textOf = (box, commit) =>
  box
    .exec(['git', 'cat-file', 'commit', commit])
    .stdout.replace(/(?<=> )\d+/g, (time) => Math.abs(Date.now() / 1000 - time) < 60);

test.for([
  {},
  { GIT_AUTHOR_NAME: 'Agent 007', GIT_AUTHOR_EMAIL: '1@example.invalid', TZ: 'XXX-5:30' },
  { GIT_FLUSH: '0' },
  { GIT_COMMITTER_DATE: '2001-02-03T04:05:06+07:00' },
])('a commit is what commit-tree makes, with %j', async (env, { box }) => {
  box.commit({ 'a.txt': 'a' });
  const [tree, head, parent] = box.git('rev-parse', 'HEAD^{tree}', 'HEAD', 'HEAD~').split('\n');
  const repo = await Repository.open(box.repo, { ...box.env, ...env });
  for (const parents of [[], [head], [head, parent], [head, head], ['main']])
    for (const input of MESSAGES) {
      const args = ['git', 'commit-tree', ...parents.flatMap((one) => ['-p', one]), tree];
      const theirs = box.exec(args, { env, input }).stdout.trim();
      expect(textOf(box, await repo.commit(tree, parents, input))).toBe(textOf(box, theirs));
    }
  expect(box.exec(['git', 'fsck', '--strict']).code).toBe(0);
  expect(fs.readdirSync(box.path('.git/objects')).filter((name) => name.startsWith('tmp'))).toEqual([]);
});

test.skipIf(process.platform === 'win32')('many commits take one process', async ({ box }) => {
  const [tree, head] = box.git('rev-parse', 'HEAD^{tree}', 'HEAD').split('\n');
  box.program('git', `echo "$*" >>"$NOTES/calls"; exec '${findProgram('git')}' "$@"`);
  const repo = await Repository.open(box.repo, box.env);
  const commits = await Promise.all(['a', 'b', 'c'].map((text) => repo.commit(tree, [head], text)));
  expect(box.note('calls').match(/hash-object|commit-tree/g)).toEqual(['hash-object']);
  expect(commits.map((commit) => box.git('log', '-1', '--format=%s', commit))).toEqual(['a', 'b', 'c']);
});

test('a name in Latin-1 is kept', async ({ box }) => {
  const [tree, head] = box.git('rev-parse', 'HEAD^{tree}', 'HEAD').split('\n');
  fs.appendFileSync(box.path('.git/config'), Buffer.from('[user]\nname = René\n', 'latin1'));
  const repo = await Repository.open(box.repo, box.env);
  expect(box.git('log', '-1', '--format=%an', await repo.commit(tree, [head], 'a'))).toBe('René');
});

test('a tree or a parent that is gone is an error', async ({ box }) => {
  const [tree, head] = box.git('rev-parse', 'HEAD^{tree}', 'HEAD').split('\n');
  const repo = await Repository.open(box.repo, box.env);
  const gone = '1'.repeat(head.length);
  await expect(repo.commit(gone, [head], 'a')).rejects.toThrow('not a valid');
  await expect(repo.commit(tree, [gone], 'a')).rejects.toThrow('not a valid');
});
