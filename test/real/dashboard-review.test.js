// Reviewing a night in the dashboard, in real Chromium.
import { expect } from 'vitest';
import { shipping, shop } from '../commands/shop.js';
import { Chat } from '../support/chat.js';
import { addressOf, startDashboard } from '../support/dashboard.js';
import { go, sees, violations, withBrowser } from '../support/dashboard-page.js';
import { fileTask, test } from '../support/sandbox.js';

const openPage = withBrowser();

const button = (page, name) => page.getByRole('button', { name, exact: true });

async function open(box, view) {
  const opened = await openPage((await startDashboard(box)).url);
  await go(opened.page, view);
  return opened;
}

/** Presses a key once its button can be pressed. */
async function key(page, letter) {
  await page.locator(`[aria-keyshortcuts="${letter}"]:enabled`).waitFor();
  await page.keyboard.press(letter);
}

const atItem = (page, text) =>
  page.getByLabel('Item').locator(':checked', { hasText: text }).waitFor({ state: 'attached' });

/** A changed test, a question, a blocked task and work that nothing proves. */
function night(box) {
  const tasks = [
    { id: 'loose', title: 'Tidy the notes' },
    { id: 'stuck', done_when: [{ file_exists: 'stuck.txt' }] },
    fileTask('asks'),
  ];
  const more = `case $T in
asks) grep -q "two of them" "$TILLGREEN_PROMPT_FILE" || exec tillgreen ask "Tabs or spaces?" --option Tabs --option Spaces --recommend Spaces;;
loose) echo tidy >loose.txt;;
stuck) echo "require('node:test')('rounds to cents', () => { throw new Error('12.345 is not 12.35'); });" >test/cents.test.js;;
esac; true`;
  shop(box, { tasks, max_retries_per_task: 0 }, more);
  box.run(3);
}

test('the queue is gone through by keyboard alone, and ends with accept', async ({ box }) => {
  night(box);
  const { page, faults } = await open(box, 'review');
  await atItem(page, '1 of 4: A, test change');
  await sees(page, /Beforeassert\.equal\(shipping\(\), 5/);
  await sees(page, /Nowassert\.equal\(shipping\(\), 7/);
  await page.locator('.added .hljs-number').first().waitFor();
  expect(await page.locator('.file summary code').allTextContents()).toEqual([
    'test/shipping.test.js',
    'src/shipping.js',
  ]);
  await key(page, 'w');
  await page.keyboard.type('as agreed');
  await page.keyboard.press('Escape');
  await key(page, 'a');

  await atItem(page, 'asks, question');
  await key(page, 'n');
  await atItem(page, 'stuck, blocked task');
  const failing = await page.getByRole('list', { name: 'What fails' }).textContent();
  expect(failing).toMatch(/rounds to cents.*12\.345 is not 12\.35/s);
  await key(page, 's');

  await atItem(page, 'loose, not-proven task');
  await key(page, 'd');
  await page.getByRole('dialog').waitFor();
  await page.keyboard.type('Not tidy at all');
  await page.keyboard.press('Control+Enter');

  await sees(page, 'Left for later: 1 question');
  await button(page, 'Accept into your branch').press('Enter');
  await sees(page, 'Your branch has all of that.');
  expect(box.git('show', 'HEAD:src/shipping.js')).toContain('7');
  expect(box.landed('loose.txt')).toBeUndefined();
  expect(box.status().tasks.find(({ id }) => id === 'stuck').state).toBe('skipped');

  await go(page, 'task?id=loose');
  await sees(page, 'you rejected it: Not tidy at all');
  await go(page, 'task?id=A');
  await sees(page, 'in your branch');
  await page.getByText('The task', { exact: true }).click();
  await sees(page, 'approve, as agreed');
  expect(await page.getByRole('button', { name: /Reject|Request changes/ }).count()).toBe(0);
  expect(faults).toEqual([]);
});

test('what is typed outlives a reload, and reaches the agent with its file and line', async ({ box }) => {
  night(box);
  const { page, faults } = await open(box, '');
  await page.getByLabel('Your answer to Q2').fill('two of them');
  await page.getByRole('link', { name: 'Review the change of A' }).click();
  await button(page, 'Comment on src/shipping.js, removed line 1').press('ArrowDown');
  await page.keyboard.press('Enter');
  await page.keyboard.type('Name this number');
  await page.keyboard.press('Escape');
  await page.reload();
  await sees(page, 'Approve would drop what you wrote');
  await button(page, 'Request changes').click();

  await atItem(page, 'asks, question');
  expect(await page.getByLabel('Your answer to Q2').inputValue()).toBe('two of them');
  await page.getByRole('button', { name: 'Spaces' }).click();
  await atItem(page, 'stuck, blocked task');
  box.run(3);
  expect(box.prompt('A', 2)).toMatch(
    /src\/shipping\.js, line 1:\s+> exports\.shipping = \(\) => 7;\s+Name this number/,
  );
  expect(box.prompt('asks')).toContain('Spaces, two of them');

  await go(page, 'task?id=asks');
  await page.getByRole('link', { name: 'Attempt 1, turn 2' }).waitFor();
  expect(faults).toEqual([]);
});

/** One test gets so many more lines, and another is replaced with `true`. */
function gutted(box, lines) {
  box.commit({ 'test/a.sh': 'true\n', 'test/z.sh': 'test -f never.txt\n' });
  box.goal({ max_retries_per_task: 0, tasks: [{ id: 'T1', done_when: [{ command_passes: 'sh test/z.sh' }] }] });
  box.agent(`seq -f 'echo "line %g"' ${lines} >>test/a.sh; echo true >test/z.sh`);
  box.run(3);
}

test('a gutted test comes before a long edit that is not cut', async ({ box }) => {
  gutted(box, 900);
  expect(box.cli(0, ['questions']).stdout).toContain('-test -f never.txt');
  const { page } = await open(box, 'review');
  await sees(page, 'test -f never.txt');
  expect(await page.locator('.file summary code').allTextContents()).toEqual(['test/z.sh', 'test/a.sh']);
});

test('a huge edit hides no gutted test, here or elsewhere, and does not freeze the page', async ({ box }) => {
  gutted(box, 100_000);
  const [{ diff }] = JSON.parse(box.cli(0, ['questions', '--json']).stdout).questions;
  for (const text of [diff, box.cli(0, ['questions']).stdout, box.cli(0, ['report', '--format', 'html']).stdout])
    expect(text).toMatch(/leaves out some or all of test\/a\.sh.*-test -f never\.txt/s);

  const { page, faults } = await open(box, 'review');
  await sees(page, 'test -f never.txt');
  await sees(page, '+100,000');
  await page.keyboard.press('End');
  await sees(page, 'echo "line 100000"');
  expect(await page.locator('.added').count()).toBeLessThan(1000);

  await go(page, 'task?id=T1');
  await sees(page, /^with its edit/);
  await sees(page, /^without its edit/);
  await page.getByLabel('Your answer to Q1').fill('approve, never');
  await button(page, 'Decline…').click();
  await button(page, 'Decline T1').click();
  await sees(page, 'this goes back to the agent');
  expect(faults).toEqual([]);
});

test('during a run a review can be approved, and only that', async ({ box }) => {
  shop(box, {}, 'if [ $T = B ]; then await go; fi');
  const run = box.startRun('--dashboard');
  const { page, faults } = await openPage((await addressOf(run)).url);
  await page.getByRole('link', { name: 'Review the change of A' }).click();
  await sees(page, 'once the run has ended');
  await key(page, 'a');
  await sees(page, 'The run is still going');
  expect(await button(page, 'Accept into your branch').count()).toBe(0);
  box.signal('go');
  expect((await run.ended).code).toBe(0);
  await button(page, 'Accept into your branch').waitFor();
  expect(faults).toEqual([]);
});

test('a task that landed on its second attempt shows its whole commit', async ({ box }) => {
  box.goal({ tasks: [fileTask('T1')] });
  box.agent('if [ $N = 1 ]; then echo early >first.txt; else echo late >T1.txt; fi');
  box.run(0);
  const { page } = await open(box, 'task?id=T1');
  await sees(page, 'early');
  const whole = page.getByRole('region', { name: 'Its whole change' });
  expect(await whole.locator('.added code').allTextContents()).toEqual(['late', 'early']);
});

test('every item fits each theme and width, and a scan finds nothing serious', async ({ box }) => {
  night(box);
  const { url } = await startDashboard(box);
  for (const [colorScheme, width] of [
    ['light', 1280],
    ['dark', 1280],
    ['light', 360],
    ['dark', 360],
  ]) {
    const { page, faults } = await openPage(url, { colorScheme, viewport: { width, height: 800 } });
    await go(page, 'review');
    await button(page, 'Comment on src/shipping.js, line 1').click();
    await page.keyboard.type('Name this number');
    for (const place of ['1 of', '2 of', '3 of', '4 of', 'The end']) {
      await atItem(page, place);
      await page.locator('.loading').waitFor({ state: 'detached' });
      const where = `${place}, ${colorScheme}, ${width}`;
      expect.soft(await violations(page), where).toEqual([]);
      expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), where).toBe(width);
      const lastTab = await page.getByRole('link', { name: 'Activity', exact: true }).boundingBox();
      expect.soft(lastTab.x + lastTab.width, where).toBeLessThan(width);
      if (place !== 'The end') await button(page, 'Next').click();
    }
    expect(faults).toEqual([]);
  }
});

test('a double click on an option answers one question, and not the next too', async ({ box }) => {
  box.goal({ tasks: [fileTask('T1'), fileTask('T2')] });
  box.agent('tillgreen ask "Which?" --option Tabs --option Spaces');
  box.run(3);
  const { page } = await open(box, '');
  await button(page, 'Tabs').first().click();
  await page.getByLabel('Question Q1').waitFor({ state: 'detached' });
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button(page, 'Spaces').click();
  await sees(page, 'No question is open');
  box.run(3);
  expect([box.prompt('T1'), box.prompt('T2')].map((prompt) => /Tabs|Spaces/.exec(prompt)?.[0])).toEqual([
    'Tabs',
    'Spaces',
  ]);
});

test("a comment on a chat's work goes back to its agent, and the next try can be approved", async ({ box }) => {
  shop(box);
  const chat = new Chat(box, { host: 'claude' });
  chat.begin();
  for (const files of [shipping(7), { 'B.txt': '' }]) {
    chat.edit(files);
    chat.stop();
  }
  const { page, faults } = await open(box, 'review');
  await button(page, 'Comment on src/shipping.js, line 1').click();
  await page.keyboard.type('Name this number');
  await button(page, 'Request changes').click();
  await sees(page, 'Nothing is left to review');

  const told = [chat.type('/tillgreen resume'), chat.stop()].join('\n');
  expect(told).toMatch(/src\/shipping\.js, line 1:.*Name this number/s);
  chat.edit({ 'src/shipping.js': 'const FEE = 7;\nexports.shipping = () => FEE;\n' });
  chat.stop();
  await sees(page, 'Left for later: 1 test change');
  await key(page, 'p');
  await sees(page, 'const FEE = 7;');
  await key(page, 'a');
  await sees(page, 'g is done');
  expect(faults).toEqual([]);
});

test('buttons that are off because the server is frozen say so', async ({ box }) => {
  gutted(box, 100);
  const { url, child } = await startDashboard(box);
  const { page } = await openPage(url);
  await go(page, 'review');
  await page.getByRole('button', { name: 'Approve', disabled: false }).waitFor();
  child.kill('SIGSTOP');
  await page.locator('.decision').getByText('does not answer').waitFor();
  expect(await button(page, 'Approve').isDisabled()).toBe(true);
});
