import os from 'node:os';
import { expect } from 'vitest';
import { pin } from '../../src/branch/pins.ts';
import { lacksObject } from '../../src/git/gc.ts';
import { Repository } from '../../src/git/repository.ts';
import { test } from '../support/sandbox.js';

test('a candidate that a running gc goes on to prune does not count as kept', async ({ box }) => {
  const repo = await Repository.open(box.repo, box.env);
  const commit = box.git('commit-tree', '-m', 'Formatted', 'HEAD^{tree}');
  box.write({ '.git/gc.pid': `${process.pid} ${os.hostname()}` });
  const pinning = pin({ repo, state: { goal: { id: 'g' } } }, { worker: 1 }, commit);
  box.exec(['rm', `.git/objects/${commit.slice(0, 2)}/${commit.slice(2)}`, '.git/gc.pid']);
  await expect(pinning).rejects.toSatisfy(lacksObject);
});
