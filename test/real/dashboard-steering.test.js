// Steering a run from the dashboard, in real Chromium.
import { expect } from 'vitest';
import { addressOf, startDashboard } from '../support/dashboard.js';
import { go, press, sees, violations, withBrowser } from '../support/dashboard-page.js';
import { fileTask, test, until } from '../support/sandbox.js';

const open = withBrowser();
const button = (page, name) => page.getByRole('button', { name });

test('a frozen server is not live, and is again once it answers', async ({ box }) => {
  box.goal({ tasks: [fileTask('T1')] });
  const { url, child } = await startDashboard(box);
  const { page } = await open(url);
  const status = page.locator('.connection');
  await status.getByText('Live').waitFor();
  child.kill('SIGSTOP');
  await status.getByText('Offline').waitFor();
  expect(await button(page, 'Start').isDisabled()).toBe(true);
  child.kill('SIGCONT');
  await status.getByText('Live').waitFor();
  expect(await page.getByRole('alert').count()).toBe(0);
});

test('a double click pauses, a toast leaves, and the page outlasts a run that it ends', async ({ box }) => {
  box.goal({ tasks: [fileTask('T1')] });
  box.agent('await go; touch T1.txt');
  const run = box.startRun('--dashboard');
  const { page, faults } = await open((await addressOf(run)).url);
  await sees(page, 'agent at work');

  // The second click comes once the button reads Resume.
  await button(page, 'Pause').click();
  await page.getByRole('button', { name: 'Resume', disabled: false }).waitFor();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.locator('.toast').getByText('Paused g').waitFor();
  await page.locator('.toast').waitFor({ state: 'detached' });
  expect(box.status().state).toBe('paused');

  await press(page, 'End the run');
  expect((await run.ended).code).toBe(130);
  box.signal('go');
  await press(page, 'Carry on');
  await page.keyboard.press('Enter');
  await page.getByRole('img', { name: '1 of 1 task done' }).waitFor();
  await until(() => box.status().state === 'done');
  expect(faults).toEqual([]);
});

test('a failed acceptance has no green tick, and a task that asks is not also blocked', async ({ box }) => {
  box.goal({ max_retries_per_task: 0, acceptance: [{ command: 'test -e never.txt' }], tasks: [fileTask('T1')] });
  box.agent('touch $T.txt');
  box.run(3);
  const { page } = await open((await startDashboard(box)).url);
  const needs = page.getByRole('region', { name: 'Needs you' });
  await needs.getByText(/does not pass the final check.*never\.txt/).waitFor();
  expect(await needs.locator('.good').count()).toBe(0);
  await go(page, 'review');
  const failed = page.getByRole('region', { name: 'What failed last' });
  await failed.getByText('acceptance: test -e never.txt').waitFor();
  await go(page, 'task?id=T1');
  await button(page, 'Request changes').waitFor();
  expect(await failed.locator('.good').count()).toBe(0);
  await press(page, 'Retry T1');
  await sees(page, 'Gave T1 its retries back');
  await go(page, '');

  box.cli(0, ['clear']);
  box.goal({ tasks: [fileTask('T2')] });
  box.agent('tillgreen ask "Which?"');
  box.run(3);
  await sees(page, '1 question open');
  expect(await page.locator('.figures, .banner').allTextContents()).not.toContainEqual(expect.stringMatching(/block/));
});

test('by keyboard: a goal is started, told, added to and skipped in, and outlives the server', async ({ box }) => {
  box.goal({ agent: { command: 'puppet' }, jobs: 1, tasks: [fileTask('T1'), fileTask('T2')] });
  box.agent('[ $T = T1 ] && await go; [ $T = extra ] && await finish; touch $T.txt');
  const server = await startDashboard(box, 'goal.yaml');
  const { page, faults } = await open(server.url);
  const { keyboard } = page;

  await button(page, 'Start').press('Enter');
  await keyboard.type('5');
  await keyboard.press('Enter');
  await page.getByRole('dialog').getByText('--budget cannot be kept').waitFor();
  expect(await violations(page)).toEqual([]);
  await page.getByLabel('Budget').clear();
  await keyboard.press('Enter');
  await sees(page, 'The run has begun');

  await go(page, 'task?id=T1');
  await button(page, 'Tell').press('Enter');
  await keyboard.type('Use tabs');
  await keyboard.press('Escape');
  await page.locator('dialog').waitFor({ state: 'detached' });
  await keyboard.press('Enter');
  await page.getByLabel('Your message').waitFor();
  await page.reload();
  await page.getByRole('button', { name: 'Tell', disabled: false }).press('Enter');
  expect(await page.getByLabel('Your message').inputValue()).toBe('Use tabs');
  await keyboard.press('Control+Enter');
  await sees(page, 'Told T1');

  await go(page, 'task?id=T2');
  await page.getByRole('heading', { name: 'Do T2' }).waitFor();
  await button(page, /^Skip$/).press('Enter');
  await page.getByRole('button', { name: 'Bring back', disabled: false }).waitFor();
  await keyboard.press('Enter');
  await page.getByRole('button', { name: /^Skip$/, disabled: false }).waitFor();
  await keyboard.press('Enter');
  await button(page, 'Bring back').waitFor();

  await go(page, 'tasks');
  await button(page, 'Add a task').press('Enter');
  await keyboard.type('One more');
  await keyboard.press('Control+Enter');
  await page.getByRole('dialog').getByText('Nothing could decide').waitFor();
  for (const text of ['test -e extra.txt', 'T1', 'extra']) {
    await keyboard.press('Tab');
    await keyboard.type(text);
  }
  await keyboard.press('Enter');
  await page.getByRole('link', { name: 'Pending extra One more' }).waitFor();
  await button(page, 'Reload the goal').press('Enter');
  await sees(page, 'goal.yaml has nothing new');

  server.child.kill('SIGINT');
  await server.ended;
  await sees(page, 'The dashboard has closed');
  box.signal('go');
  box.signal('finish');
  await until(() => box.status().state === 'done');
  expect(box.states()).toEqual({ T1: 'done', T2: 'skipped', extra: 'done' });
  expect(box.exec(['sh', '-c', 'cat "$NOTES"/prompt-T1-*']).stdout).toContain('Use tabs');
  expect(faults).toEqual([]);
});

test('a run that stops at a red gate says so, and can be started all the same', async ({ box }) => {
  box.goal({ agent: { command: 'puppet' }, gates: ['test -e T1.txt'], tasks: [fileTask('T1')] });
  box.agent('touch T1.txt');
  const { page } = await open((await startDashboard(box)).url);
  await press(page, 'Start');
  await press(page, /^Run$/);
  await page.locator('.toast.bad').getByText('test -e T1.txt').waitFor();
  await press(page, 'Carry on');
  await page.getByLabel('Start though a gate fails').check();
  await press(page, /^Run$/);
  await until(() => box.status().state === 'done');

  expect(box.trailers()).toEqual(['T1']);
});

test("the run's branch is updated once the user's has moved", async ({ box }) => {
  box.goal({ tasks: [fileTask('T1')] });
  box.agent('signal began; await go; touch T1.txt');
  const run = box.startRun();
  await box.signalled('began');
  box.commit({ 'mine.txt': 'mine' });
  box.signal('go');
  await run.ended;
  const { page } = await open((await startDashboard(box)).url);
  await press(page, 'Update from your branch');
  await page.locator('.toast.good').waitFor();
  await until(() => box.landed('mine.txt'));
  expect(box.trailers()).toEqual(['T1']);
});
