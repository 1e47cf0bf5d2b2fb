import { expect, vi } from 'vitest';
import { Repository } from '../../src/git/repository.ts';
import { test } from '../support/sandbox.js';

const dates = { GIT_AUTHOR_DATE: '2020-02-02T02:02:02+05:30', GIT_COMMITTER_DATE: '2021-01-01T01:01:01-08:00' };

test("a run's standing git makes the very commits that commit-tree would", async ({ box }) => {
  box.commit({ 'a.txt': 'a' });
  const [tree, ...parents] = box.git('rev-parse', 'HEAD^{tree}', 'HEAD', 'HEAD^').split('\n');
  const trace = `${box.notes}/trace`;
  const open = (more) => Repository.open(box.repo, { ...box.env, ...dates, GIT_AUTHOR_NAME: '作者 7', ...more });
  const [plain, quick] = [await open(), await open({ GIT_TRACE: trace })];
  const commitsOf = (repo) =>
    Promise.all([
      repo.commit(tree, parents, '导出 "orders"\r\n\nTillgreen-Task: a\n'),
      repo.commit(tree, [], 'No parent, and no end of line'),
    ]);
  expect(await quick.withStandingGits(() => commitsOf(quick))).toEqual(await commitsOf(plain));
  expect(box.read(trace)).not.toContain('commit-tree');
});

test('each commit is dated when it is made', async ({ box }) => {
  const repo = await Repository.open(box.repo, box.env);
  const tree = box.git('rev-parse', 'HEAD^{tree}');
  const commit = await repo.withStandingGits(() => {
    vi.setSystemTime(2_000_000_000_000);
    return repo.commit(tree, [], 'Later\n').finally(() => vi.useRealTimers());
  });
  expect(box.git('log', '-1', '--format=%at %ct', commit)).toBe('2000000000 2000000000');
});
