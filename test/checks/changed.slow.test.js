import { expect } from 'vitest';
import { Chat } from '../support/chat.js';
import { fileTask, test } from '../support/sandbox.js';

const runs = (box, name) => (box.note(name) ?? '').split('\n').filter(Boolean);
const LISTED = `{ tr '\\0\\n' '|?' <"$TILLGREEN_CHANGED"; echo; } >>"$NOTES/listed"`;
const DIFFED = `{ git diff --name-only "$TILLGREEN_BASE...HEAD" | tr '\\n' '|'; echo; } >>"$NOTES/diffed"`;

test('a check is told what a landing changes, and that everything has at the first and the final check', ({ box }) => {
  box.commit({ 'gate.sh': `${LISTED}\n${DIFFED}\n`, old: '' });
  box.goal({ gates: ['sh gate.sh'], tasks: [fileTask('A'), fileTask('B')] });
  box.agent(`touch $T.txt; if [ $T = B ]; then rm old; touch "$(printf 'a b\\né')"; fi`);
  box.run(0);
  const [first, ...rest] = runs(box, 'listed');
  expect(first).toContain('gate.sh|goal.yaml|old|');
  expect(rest).toEqual(['A.txt|', 'B.txt|a b?é|old|', expect.stringMatching(/^A.txt\|B.txt\|.*gate.sh\|goal.yaml\|$/)]);
  expect(runs(box, 'diffed').map((line) => line.includes('gate.sh'))).toEqual([true, false, false, true]);
  expect(runs(box, 'diffed')[1]).toBe('A.txt|');
});

test('what a gate for changed files misses is repaired, and the repair is checked on every file', ({ box }) => {
  box.commit({ 'user.sh': 'test -e used\n', used: '' });
  const gate = `for file in $(tr '\\0' ' ' <"$TILLGREEN_CHANGED"); do case $file in *.sh) sh $file || exit 1;; esac; done`;
  box.goal({ gates: [gate], tasks: [fileTask('A'), fileTask('B')] });
  box.agent('case $T$N in A1) touch A.txt; rm used;; A2) touch idle;; A3) touch used;; *) touch $T.txt;; esac');
  box.run(0);
  expect([box.calls(), box.trailers('Tillgreen-Repair')]).toEqual([['A', 'B', 'A', 'A'], ['A']]);
});

test("a landing's outcome does not serve a first look that is told of other changes", ({ box }) => {
  const done_when = [{ command_passes: 'test -s "$TILLGREEN_CHANGED"' }];
  box.goal({ tasks: ['A', 'B'].map((id) => ({ id, done_when })) });
  box.agent('touch $T.txt');
  box.run(0);
  expect(box.task('B').evidence).toBe('proven');
});

test("`tillgreen check` tells an agent's checks the same", ({ box }) => {
  box.goal({ gates: [`${LISTED}; git cat-file -e $TILLGREEN_BASE`], tasks: [fileTask('A')] });
  box.agent('touch A.txt; tillgreen check && touch "$NOTES/passed"');
  box.run(0);
  expect([box.note('passed'), runs(box, 'listed').slice(1, 3)]).toEqual(['', ['A.txt|', 'A.txt|']]);
});

test("in a chat, the base is beneath the agent's own commits", ({ box }) => {
  box.goal({ gates: [`${LISTED}; ${DIFFED}`], tasks: [fileTask('A')] });
  const chat = new Chat(box);
  chat.begin();
  box.commit({ 'A.txt': '' });
  chat.stop();
  expect(box.status().state).toBe('done');
  expect(runs(box, 'listed').map((line) => line.includes('goal.yaml'))).toEqual([true, false, true]);
  expect(runs(box, 'diffed').map((line) => line.includes('A.txt'))).toEqual([false, true, true]);
});
