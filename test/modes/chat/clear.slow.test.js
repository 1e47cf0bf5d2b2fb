import { expect } from 'vitest';
import { Chat } from '../../support/chat.js';
import { fileTask, test } from '../../support/sandbox.js';

test.for([
  ['a terminal', (chat) => chat.box.cli(0, ['clear']).stdout],
  ['the chat', (chat) => chat.type('/tillgreen clear')],
])('clear from %s also cleans up after a headless run that was killed', async ([, clear], { box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('B')] });
  box.agent('touch $T.txt; [ $T = A ] || { signal working; await never; }');
  const run = box.startRun();
  await box.signalled('working');
  run.child.kill('SIGKILL');
  await run.ended;
  expect(box.worktrees()).not.toEqual([]);
  const chat = new Chat(box);
  chat.begin();
  const said = clear(chat);
  expect(box.worktrees()).toEqual([]);
  expect(said).toContain('tillgreen/g');
  expect(box.landed('B.txt', 'tillgreen-work/g/B')).toBe('');
  expect(box.landed('A.txt')).toBe('');
  box.cli(2, ['status']);
});
