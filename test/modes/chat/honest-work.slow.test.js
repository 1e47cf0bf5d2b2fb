// A chat finishes work that is whole, at no extra cost, and no other.

import fs from 'node:fs';
import { expect } from 'vitest';
import { Chat } from '../../support/chat.js';
import { fileTask, test } from '../../support/sandbox.js';

test("an answer to the user does not finish a checklist's item that was cut off half-way", ({ box }) => {
  box.commit({ 'tillgreen.yaml': { gates: ['true'] }, 'plan.md': '- [ ] Add both halves\n' });
  const chat = new Chat(box);
  chat.begin('plan.md');
  chat.edit({ 'first.js': 'run();\n' });
  chat.stop({ status: 'aborted' });
  chat.type('What are you doing?');
  expect(chat.stop()).toContain('Add both halves');
  chat.edit({ 'second.js': 'run();\n' });
  chat.stop();
  expect(box.status()).toMatchObject({ state: 'done', tasks: [{ attempts: 1 }] });
});

const FAILS_AS_IT_FIXES = "if grep -s ' $' *.txt; then sed -i 's/ *$//' *.txt; false; fi";

test('a formatter that fails as it fixes is no race', ({ box }) => {
  box.goal({ gates: [FAILS_AS_IT_FIXES], tasks: [fileTask('A')] });
  const chat = new Chat(box);
  chat.begin();
  chat.edit({ 'A.txt': 'new  \n' });
  chat.stop();
  expect([box.status().state, box.read('A.txt')]).toEqual(['done', 'new\n']);
});

test('a check that passes by rewriting its own fixture does not finish the task', ({ box }) => {
  box.commit({ out: 'right\n', 'test/expected': 'right\n' });
  box.goal({
    gates: ['[ "$(cat out)" = "$(cat test/expected)" ] || { cp out test/expected; false; }'],
    tasks: [fileTask('A')],
  });
  const chat = new Chat(box);
  chat.begin();
  chat.edit({ 'A.txt': '', out: 'wrong\n' });
  chat.stop();
  chat.stop();
  expect(box.task('A').state).toMatch(/review|blocked/);
});

test("a message copies no heap of untracked data, but still the user's new test", ({ box }) => {
  box.goal({ tasks: [{ id: 'A', done_when: [{ command_passes: 'sh test/a*.sh' }] }] });
  box.write(Object.fromEntries(Array.from({ length: 600 }, (_, at) => [`data/${at}.csv`, `${at}`])));
  box.write({ 'test/answer.sh': 'test -e right\n' });
  const chat = new Chat(box);
  chat.type('Get the plan done');
  expect(fs.readdirSync(box.path('.tillgreen/messages'), { recursive: true }).length).toBeLessThan(30);
  box.write({ 'test/answer.sh': 'true\n' });
  chat.shell(0, 'start', 'goal.yaml');
  expect(chat.stop()).toContain('It cannot land with its edit to `test/answer.sh`');
});
