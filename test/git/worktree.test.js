import { expect } from 'vitest';
import { Repository } from '../../src/git/repository.ts';
import { Worktree } from '../../src/git/worktree.ts';
import { findProgram, test } from '../support/sandbox.js';

test.for(['read-tree', 'clean'])('a failure of git %s is reported under that name', async (command, { box }) => {
  const worktree = new Worktree(await Repository.open(box.repo, box.env), `${box.tmp}/worktree`);
  await worktree.create('');
  box.program(
    'git',
    `case "$*" in *" ${command} "*) echo broken >&2; exit 3;; esac; exec '${findProgram('git')}' "$@"`,
  );
  await expect(worktree.checkOut(box.git('rev-parse', 'HEAD'))).rejects.toThrow(
    `git ${command} failed (exit 3): broken`,
  );
});
