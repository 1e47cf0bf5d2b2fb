import fs from 'node:fs';
import { expect } from 'vitest';
import { fileTask, test } from '../support/sandbox.js';
import { inReview, shop } from './shop.js';

/** A run that edits, deletes and adds files, and turns a file into a folder; and work of the user's in every stage. */
function nightAndDirt(box) {
  box.commit({ 'edited.txt': 'old\n', 'gone/old.txt': 'old\n', shape: 'a file\n', 'staged.txt': 'old\n' });
  box.goal({ tasks: [fileTask('A')] });
  box.agent(
    'echo A >A.txt; echo new >>edited.txt; rm -r gone shape; mkdir -p new/deep shape; touch new/deep/x shape/y; echo z >z.big',
  );
  box.run(0);
  box.write({ 'staged.txt': 'new\n' });
  box.git('add', 'staged.txt');
  box.write({ 'staged.txt': 'newer\n', 'scratch.txt': 'mine\n' });
}

const checkout = (box) => [
  box.exec(['sh', '-c', 'find . -name .git -prune -o -name .tillgreen -prune -o -print | sort']).stdout,
  box.git('ls-files', '--stage'),
  box.git('diff', 'HEAD'),
  box.git('rev-parse', 'HEAD'),
];

/** Git runs `script` when it comes to write the last file. Gives the way to mend that. */
function smudge(box, script) {
  box.write({ '.git/info/attributes': '*.big filter=big\n' });
  for (const [key, value] of Object.entries({ smudge: script, clean: 'cat', required: 'true' }))
    box.git('config', `filter.big.${key}`, value);
  return () => box.git('config', 'filter.big.smudge', 'cat');
}

function lock(box, name) {
  box.write({ [name]: '' });
  return () => fs.rmSync(box.path(name));
}

test('whatever stops git, the checkout is as it was, and accept works afterwards', ({ box }) => {
  nightAndDirt(box);
  const before = checkout(box);
  for (const [obstruct, complaint] of [
    [() => lock(box, '.git/refs/heads/main.lock'), 'main.lock'],
    [() => lock(box, '.git/index.lock'), 'index.lock'],
    [() => smudge(box, 'false'), 'filter'],
    // As a full disk leaves it.
    [() => smudge(box, ': >edited.txt; false'), 'filter'],
    [() => smudge(box, 'kill -9 $PPID'), 'Nothing has been changed'],
  ]) {
    const mend = obstruct();
    expect(box.cli(2, ['accept']).stderr).toContain(complaint);
    mend();
    expect(checkout(box)).toEqual(before);
  }
  box.cli(0, ['accept']);
  expect(box.git('status', '--porcelain')).toBe('MM staged.txt\n?? scratch.txt');
  expect(box.exists('.git/tillgreen-accept')).toBe(false);
});

test('after a kill half way, the next accept clears up, and spares what the user has written since', async ({
  box,
}) => {
  nightAndDirt(box);
  const mend = smudge(box, 'echo $PPID >"$NOTES/git"; while [ -e "$NOTES/git" ]; do sleep 0.05; done');
  const { child, ended } = box.start(['tillgreen', 'accept']);
  const git = await box.signalled('git');
  child.kill('SIGKILL');
  process.kill(git, 'SIGKILL');
  fs.rmSync(`${box.notes}/git`);
  await ended;
  mend();
  expect(box.cli(2, ['accept']).stderr).toContain('index.lock');
  fs.rmSync(box.path('.git/index.lock'));
  box.write({ 'A.txt': 'mine\n' });
  expect(box.cli(2, ['accept']).stderr).toContain('uncommitted work in A.txt.');
  expect([box.read('A.txt'), box.read('edited.txt'), box.read('shape')]).toEqual(['mine\n', 'old\n', 'a file\n']);
  fs.rmSync(box.path('A.txt'));
  box.cli(0, ['accept']);
  expect(box.git('status', '--porcelain')).toBe('MM staged.txt\n?? scratch.txt');
});

test.skipIf(process.getuid?.() === 0)('a folder that cannot be written is named', ({ box }) => {
  nightAndDirt(box);
  const before = checkout(box);
  fs.chmodSync(box.path('gone'), 0o555);
  const { stderr } = box.exec(['tillgreen', 'accept']);
  fs.chmodSync(box.path('gone'), 0o755);
  expect([stderr, checkout(box)]).toEqual([expect.stringContaining('gone cannot be written'), before]);
});

test('an accept that fails approves nothing', ({ box }) => {
  shop(box);
  box.run(3);
  lock(box, '.git/refs/heads/main.lock');
  box.cli(2, ['accept', '--approve']);
  expect(box.status()).toMatchObject(inReview);
});
