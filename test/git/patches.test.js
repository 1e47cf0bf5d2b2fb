import { expect } from 'vitest';
import { addDiffs, addFiles } from '../../src/branch/changed-files.ts';
import { filesOf } from '../../src/git/readable-patch.ts';
import { test } from '../support/sandbox.js';

test('a patch is split by file, whatever the files are called', async ({ box }) => {
  const names = ['plan b/a.js', 'say "hi".js', 'é.js'];
  box.commit({ 'old.txt': 'kept\n'.repeat(9) });
  box.git('mv', 'old.txt', 'new "name".txt');
  box.commit(Object.fromEntries(names.map((name) => [name, `${name}\n`])));
  expect(filesOf(box.git('diff', '-M', 'HEAD~')).map(({ path }) => path)).toEqual(['new "name".txt', ...names]);

  const change = { from: box.git('rev-parse', 'HEAD~'), to: box.git('rev-parse', 'HEAD'), files: null };
  const store = { cwd: box.repo, env: box.env };
  await addFiles([change], store);
  await addDiffs([change], store);
  for (const name of names) expect(change.files.find(({ path }) => path === name).diff).toContain(`\n+${name}\n`);
});
