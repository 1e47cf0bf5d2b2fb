import path from 'node:path';
import { expect } from 'vitest';
import { inReview, shipping, shop } from '../../commands/shop.js';
import { Chat } from '../../support/chat.js';
import { test } from '../../support/sandbox.js';

/** Does both tasks, and gives the chat with what it was told last. */
function finish(box) {
  const chat = new Chat(box, { host: 'claude' });
  chat.begin();
  chat.edit(shipping(7));
  expect(chat.stop()).toContain('Task B');
  chat.edit({ 'B.txt': '' });
  const last = chat.stop() ?? chat.notice;
  expect(box.status()).toMatchObject(inReview);
  return { chat, last };
}

test('the loop goes on past a review, lists it last, and is done once the user approves', ({ box }) => {
  shop(box);
  const { chat, last } = finish(box);
  expect(last).toMatch(/Q1[\s\S]*shipping is a flat fee/);
  const command = 'tillgreen answer Q1 approve';
  const own = chat.send('', 'PreToolUse', { tool_name: 'Bash', tool_input: { command } });
  expect(own.hookSpecificOutput?.permissionDecision).toBe('deny');

  chat.type(`/${command}`);
  expect(box.status()).toMatchObject({ state: 'done', tasks: [{ state: 'done', evidence: 'proven' }, {}] });
  expect(chat.stop()).toBeUndefined();
});

test('any other answer gives the task back to the agent, with that reason', ({ box }) => {
  shop(box);
  const { chat } = finish(box);
  chat.type('/tillgreen answer Q1 Keep the old fee for members');
  expect(chat.stop()).toMatch(/Task A[\s\S]*Keep the old fee for members/);
  expect(box.task('A').state).toBe('running');
});

test('a vendored copy has the grammars and the reporters that it takes', ({ box }) => {
  const copy = path.join(box.root, 'copy');
  box.cli(0, ['vendor', copy]);
  box.program('tillgreen', `exec node '${copy}/dist/tillgreen.cjs' "$@"`);
  shop(box);
  finish(box);
  // A grammar finds the assertion, and a reporter names the test that fails without the edit.
  const [{ text, tests }] = box.status().questions;
  expect(tests[0].now).toEqual([expect.stringContaining('assert.equal(shipping(), 7')]);
  expect(text.split('\n')[0]).toMatch(/Without that it fails .*shipping is a flat fee/);
});
