import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { Chat } from '../support/chat.js';
import { fileTask, packageRoot, test } from '../support/sandbox.js';
import { hasTerminal, inTerminal } from '../support/terminal.js';

/** A night that leaves one of everything, in the reverse of the order in which it matters. */
function night(box) {
  box.commit({ 'test/check.sh': 'grep -q old value\n', value: 'old\n' });
  box.goal({
    gates: ['sh test/check.sh'],
    max_retries_per_task: 0,
    tasks: [fileTask('proven'), { id: 'weak' }, { id: 'poor' }, fileTask('stuck'), fileTask('asks'), fileTask('edits')],
  });
  box.agent(`case $T$N in
stuck1) echo half >half.txt;;
asks1) grep -q 'A: blue' "$TILLGREEN_PROMPT_FILE" && touch asks.txt || tillgreen ask 'Colour?' --option red --option blue;;
edits1) touch edits.txt; echo new >value; echo 'grep -q new value' >test/check.sh;;
weak1) seq 100 >weak.txt;;
*) echo $T $N >>$T.txt;;
esac`);
  box.run(3);
}

test('in a pipe, review prints what needs a person in order, with whole diffs and commands', ({ box }) => {
  night(box);
  const { stdout } = box.cli(0, ['review']);
  expect(stdout.match(/^\w+(?=: Do )/gm)).toEqual(['edits', 'asks', 'stuck', 'weak', 'poor']);
  expect(stdout).toMatch(/\+grep -q new value[\s\S]*\+new\n[\s\S]*\+half[\s\S]*tillgreen retry stuck[\s\S]*\+100\n/);
  expect(box.cli(0, ['report']).stdout.split('\n').slice(0, 10).join('\n')).toMatch(
    /1 test change, 1 question, 1 blocked task, 2 not-proven tasks: `tillgreen review`[\s\S]*tillgreen accept/,
  );
  for (const args of [['review'], ['diff', 'weak'], ['amend', 'weak', 'x']])
    expect(box.cli(2, args, { env: { TILLGREEN_ROLE: 'worker' } }).stderr).toContain('is for the person');
});

test.runIf(hasTerminal)('in a terminal, one key settles each, and the end offers to accept', async ({ box }) => {
  night(box);
  const first = inTerminal(box, 'tillgreen review');
  await first.press(/1\/5 test change[\s\S]*quit/, 'a');
  await first.press(/2\/5 question[\s\S]*quit/, '2');
  await first.press(/3\/5 blocked task[\s\S]*quit/, 't');
  await first.press(/more lines: space[\s\S]*quit/, 'c');
  await first.press(/should change/, 'Count to ten\r');
  await first.press(/5\/5[\s\S]*quit/, 'r');
  await first.press(/Why\?/, 'Wrong file\r');
  await first.press(/Accept what has landed/, 'n');
  expect(await first.ended).toBe(0);
  expect([box.trailers(), box.task('edits').state]).toEqual([['proven', 'edits'], 'done']);

  box.run(0);
  expect([box.prompt('weak', 2), box.prompt('poor', 2)]).toEqual([
    expect.stringContaining('Count to ten'),
    expect.stringContaining('Wrong file'),
  ]);
  const second = inTerminal(box, 'tillgreen review');
  await second.press(/1\/2[\s\S]*quit/, 'a');
  await second.press(/2\/2[\s\S]*quit/, 'r');
  await second.press(/Why\?/, 'No\r');
  await second.press(/Accept what has landed/, 'y');
  expect(await second.ended).toBe(0);
  expect([box.exists('weak.txt'), box.exists('poor.txt')]).toEqual([true, false]);
  expect(box.cli(0, ['review']).stdout).toContain('Nothing in g needs you');
});

test('diff shows a commit and its repair, of any size, with no secret', ({ box }) => {
  box.commit({ '.gitattributes': '*.js -diff\n' });
  box.goal({ tasks: [fileTask('A'), fileTask('B')], acceptance: [{ command: 'test -e mended' }] });
  box.agent(`[ $ROLE = repair ] && { echo yes >mended; exit; }
if [ $N = 1 ]; then seq 100000 >$T.long; echo 'hidden()' >$T.js; else echo last-words-0123 >$T.txt; fi`);
  box.run(0);
  const { stdout } = box.cli(0, ['diff', 'B']);
  expect(stdout).toMatch(/\n\+100000\n[\s\S]*\+last-words-0123\n[\s\S]*\+hidden\(\)\n# Repair[\s\S]*\+yes\n$/);
  expect(stdout).not.toContain('A.long');
  expect(box.cli(0, ['diff', 'A'], { env: { MY_TOKEN: 'last-words-0123' } }).stdout).toContain('+[redacted]');
  expect(box.cli(2, ['diff', 'Z']).stderr).toContain('has no task Z');
});

test.runIf(hasTerminal)("diff goes through git's pager, and is printed if that is missing", async ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  box.agent(`printf 'one\\033[2Jtwo\\n' >A.txt`);
  box.run(0);
  box.git('config', 'core.pager', 'cat >"$NOTES/core"');
  await inTerminal(box, 'tillgreen diff A').ended;
  expect(box.note('core')).toContain('\x1b[32m+one\ufffd[2Jtwo');
  box.git('config', 'pager.diff', 'no-such-pager');
  const missing = inTerminal(box, 'tillgreen diff A');
  await missing.press(/\+one/, '');
  expect(await missing.ended).toBe(0);
});

test("a chat's work has a diff and a review too, with nothing that needs a branch", ({ box }) => {
  box.goal({ gates: ['true'], tasks: [{ id: 'A' }] });
  box.cli(0, ['init', '--host', 'cursor']);
  const chat = new Chat(box);
  chat.shell(0, 'start', 'goal.yaml');
  box.write({ 'new file.txt': 'written\n' });
  chat.stop();
  expect(box.cli(0, ['diff', 'A']).stdout).toContain('+written');
  const { stdout } = box.cli(0, ['review']);
  expect(stdout).toMatch(/1 not-proven task[\s\S]*\+written/);
  expect(stdout).not.toContain('tillgreen reject');
});

test('the library has the same commands', ({ box }) => {
  box.goal({ gates: ['true'], tasks: [{ id: 'A' }, fileTask('B'), fileTask('C'), fileTask('D')] });
  box.agent('echo $T >$T.txt');
  box.run(0);
  const script = `import * as t from '${pathToFileURL(join(packageRoot, 'dist/index.js'))}';
const goal = await t.loadGoal('goal.yaml');
console.log((await t.reviewItems(goal))[0].kind, await t.diffOfTask(goal, 'A'));
await t.rejectTasks(goal, ['B'], 'No');
await t.amendTask(goal, 'C', 'Shorter');
await t.acceptGoal(goal, { tasks: ['D'] });`;
  expect(box.exec(['node', '--input-type=module', '-e', script]).output).toMatch(/^not-proven diff[\s\S]*\+A\n+$/);
  expect([box.exists('D.txt'), box.trailers(), box.task('C').state]).toEqual([true, ['A'], 'pending']);
});
