// The dashboard in real Chromium.
import { once } from 'node:events';
import net from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { shop } from '../commands/shop.js';
import { Chat } from '../support/chat.js';
import { addressOf, startDashboard } from '../support/dashboard.js';
import { go, press, sees, violations, withBrowser } from '../support/dashboard-page.js';
import { fileTask, findProgram, test } from '../support/sandbox.js';

const HOSTILE = '<img src=x onerror=window.hit=1><script>window.hit=1</script>';
const VIEWS = {
  '': '.figures',
  tasks: 'a.task-row',
  graph: '.node',
  timeline: 'a.bar',
  'task?id=hostile': '.diff',
  activity: 'button.event',
  'activity?chat=owner': '.heat button',
};

const open = withBrowser();

async function visit(page, view, shown = VIEWS[view]) {
  await go(page, view);
  await page.locator(shown).first().waitFor();
}

const row = (page, id, state) => page.getByRole('link', { name: new RegExp(`^${state} ${id} `) });

test('a live run is followed and steered without a reload', async ({ box }) => {
  box.goal({ jobs: 3, max_retries_per_task: 0, tasks: ['slow', 'asks', 'fails'].map((id) => fileTask(id)) });
  box.agent(`case $T in
slow) echo "thinking aloud"; await go ;;
asks) grep -q "Tabs, please" "$TILLGREEN_PROMPT_FILE" || exec tillgreen ask "Tabs or spaces?" --option Spaces; await finish ;;
fails) [ $N = 1 ] && exit 0 ;;
esac
env >"$NOTES/env"; touch $T.txt`);
  const run = box.startRun('--dashboard', '--wait');
  const { url, token } = await addressOf(run);
  const { page, faults } = await open(url);
  await page.evaluate(() => Object.assign(window, { isSamePage: true }));
  expect(page.url()).not.toContain(token);

  await visit(page, 'task?id=slow', '.claims');
  await sees(page, 'thinking aloud');
  await page.getByRole('link', { name: 'Tasks' }).click();
  await row(page, 'slow', 'Running').waitFor();
  box.signal('go');
  await row(page, 'slow', 'Done').waitFor();
  expect(box.note('env')).not.toContain(token);

  await page.getByRole('link', { name: 'Overview' }).click();
  await press(page, 'Pause');
  await page.getByLabel('Your answer to Q1').fill('Tabs, please');
  await page.keyboard.press('Control+Enter');
  await sees(page, 'Answered.');
  expect(box.status()).toMatchObject({ state: 'paused', questions: [] });
  await press(page, 'Resume');
  await page.getByRole('region', { name: 'Right now' }).getByText('Do asks').waitFor();

  await press(page, /^Retry fails/);
  await page.getByRole('img', { name: '2 of 3 tasks done' }).waitFor();
  box.signal('finish');
  expect((await run.ended).code).toBe(0);
  await page.getByRole('img', { name: '3 of 3 tasks done' }).waitFor();
  expect(await page.title()).toContain('3 of 3 tasks done');
  expect(await page.evaluate(() => window.isSamePage)).toBe(true);
  expect(faults).toEqual([]);
});

/** A night with a landing, a failure and a question, and a chat. Whatever can be is hostile. */
function hostileNight(box) {
  const says = `cat "$NOTES/hostile"`;
  box.write({ [`${box.notes}/hostile`]: HOSTILE });
  const tasks = [
    { id: 'hostile', title: HOSTILE, description: HOSTILE, done_when: [{ command_passes: `${says}; false` }] },
    fileTask('lands'),
    fileTask('asks', { depends_on: ['lands'] }),
    fileTask('waits', { after: ['hostile'], depends_on: ['asks'] }),
  ];
  box.goal({ title: HOSTILE, max_retries_per_task: 1, tasks });
  box.agent(`${says}; [ $T = asks ] && exec tillgreen ask "$(${says})" --option "$(${says})" --option No --recommend No
${says} >>$T.txt`);
  box.run(3);
  const chat = new Chat(box);
  chat.type(HOSTILE);
  chat.edit({ '<img src=x onerror=window.hit=1>.js': '' });
  const edit = { tool_name: 'Write', tool_input: { file_path: box.path('missed.js') }, error_message: HOSTILE };
  chat.send('postToolUseFailure', '', edit);
  chat.send('afterAgentResponse', '', { text: `All done. ${HOSTILE}` });
}

test('in every view, theme and width, hostile text is inert and a scan finds nothing serious', async ({ box }) => {
  hostileNight(box);
  const { url } = await startDashboard(box);
  for (const [colorScheme, width] of [
    ['light', 1280],
    ['dark', 1280],
    ['light', 360],
  ]) {
    const { page, faults } = await open(url, { colorScheme, viewport: { width, height: 800 } });
    for (const view of Object.keys(VIEWS)) {
      await visit(page, view);
      const where = `#/${view}, ${colorScheme}, ${width}`;
      if (view !== 'timeline') expect(await page.locator('main').textContent(), where).toContain(HOSTILE);
      expect(await page.locator('main img, main script').count(), where).toBe(0);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), where).toBe(width);
      expect.soft(await violations(page), where).toEqual([]);
    }
    await page.getByRole('region', { name: 'Failed tool calls' }).getByRole('button').click();
    expect(await page.getByRole('dialog').textContent()).toContain(HOSTILE);
    expect(await violations(page)).toEqual([]);
    expect(await page.evaluate(() => window.hit)).toBeUndefined();
    expect(faults).toEqual([]);
  }
});

test('the morning: claims beside evidence, filters with an address, and a rejection by keyboard', async ({ box }) => {
  hostileNight(box);
  const { page, faults } = await open((await startDashboard(box)).url);

  await visit(page, 'task?id=hostile');
  await page.getByRole('link', { name: 'Attempt 1' }).click();
  await sees(page, 'Checks before the work');
  expect(await page.getByRole('region', { name: 'Claims' }).locator('blockquote').textContent()).toContain(HOSTILE);
  const evidence = page.getByRole('region', { name: 'Evidence' });
  await evidence.getByText('hostile.txt').click();
  expect(await evidence.locator('.added code').textContent()).toBe(HOSTILE);

  await visit(page, 'activity');
  await page.getByLabel('Goal or chat').selectOption('chat:owner');
  await sees(page, 'its last edit of missed.js failed');
  await page.getByLabel('Filter events').pressSequentially('missed');
  await page.reload();
  await sees(page, '1 of 4');
  expect(await page.getByLabel('Filter events').inputValue()).toBe('missed');

  await visit(page, 'task?id=lands', '.diff');
  await page.getByRole('button', { name: 'Reject' }).press('Enter');
  await page.getByLabel('What should the next attempt be told?').fill('Not like that');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await sees(page, 'Rejected lands.');
  expect(box.landed('lands.txt')).toBeUndefined();
  expect(faults).toEqual([]);
});

test("a check's screenshot is shown as evidence", async ({ box }) => {
  const chromium = process.env.TILLGREEN_BROWSER ?? ['chromium', 'google-chrome'].map(findProgram).find(Boolean);
  box.program('google-chrome-stable', `PATH=/usr/bin:/bin exec '${chromium}' "$@"`);
  box.write({
    'server.cjs': `require('node:http').createServer((_, response) => response.end('Export')).listen(process.env.PORT, '127.0.0.1');`,
  });
  box.goal({
    tasks: [{ id: 'T1', done_when: [{ page_shows: { start: 'node server.cjs', path: '/', text: 'Export' } }] }],
  });
  box.agent('touch T1.txt');
  box.run(0);
  const { page } = await open((await startDashboard(box)).url);
  await visit(page, 'task?id=T1', 'img.screenshot');
  expect(
    await page.locator('img.screenshot').evaluate((image) => image.decode().then(() => image.naturalWidth)),
  ).toBeGreaterThan(100);
});

test('the page is right again after a reconnect, and says when its token is not', async ({ box }) => {
  box.goal({ human_gates: ['T1'], tasks: [fileTask('T1')] });
  box.agent('touch T1.txt');
  box.run(3);
  const { port, token } = await startDashboard(box);
  // A tunnel that can be cut.
  const sockets = new Set();
  const tunnel = net.createServer((near) => {
    const far = net.connect(port, '127.0.0.1');
    for (const socket of [near, far]) sockets.add(socket.on('error', () => {}));
    near.pipe(far).pipe(near);
  });
  await once(tunnel.listen(0, '127.0.0.1'), 'listening');
  const near = tunnel.address().port;
  const cut = () => {
    tunnel.close();
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(cut);

  const { page } = await open(`http://127.0.0.1:${near}/`);
  await sees(page, 'This page needs its token');
  await page.goto(`http://127.0.0.1:${near}/#token=${token}`);
  await page.getByRole('button', { name: 'Approve' }).waitFor();

  cut();
  await sees(page, 'The connection is lost');
  expect(await page.getByRole('button', { name: 'Approve' }).isDisabled()).toBe(true);
  box.cli(0, ['answer', 'Q1', 'approve']);
  box.run(0);
  tunnel.listen(near, '127.0.0.1');
  await page.getByRole('img', { name: '1 of 1 task done' }).waitFor();
  expect(await page.getByRole('alert').count()).toBe(0);
});

test("a review is approved on its task's page", async ({ box }) => {
  shop(box);
  box.run(3);
  const { page, faults } = await open((await startDashboard(box)).url);
  await visit(page, 'task?id=A', '.task-head');
  await sees(page, /Nowassert\.equal\(shipping\(\), 7/);
  expect(await violations(page)).toEqual([]);
  await press(page, 'Approve');
  await sees(page, 'Approved A');
  expect([box.status().state, faults]).toEqual(['done', []]);
});

test('a long list is one stop for Tab, and the arrow keys go through it', async ({ box }) => {
  box.goal({ tasks: [fileTask('T1')] });
  box.agent('touch T1.txt');
  box.run(0);
  const line = (_, n) =>
    `${JSON.stringify({ at: new Date(n * 1000).toISOString(), kind: 'reply', text: `Reply ${n}` })}\n`;
  const edit = JSON.stringify({ at: new Date(0).toISOString(), kind: 'edit', tool: 'Write', files: ['first.js'] });
  box.write({ '.tillgreen/chats/long.jsonl': `${edit}\n${Array.from({ length: 500 }, line).join('')}` });
  const { page, faults } = await open((await startDashboard(box)).url);
  await visit(page, 'activity?chat=long', 'button.event');
  const list = page.getByRole('region', { name: 'Events' });

  await list.focus();
  for (let at = 499; at >= 470; at--) {
    await page.getByText(`Reply ${at}`).waitFor({ state: 'attached' });
    await page.keyboard.press('ArrowDown');
  }
  await page.keyboard.press('Enter');
  expect(await page.getByRole('dialog').textContent()).toContain('Reply 470');
  await page.keyboard.press('Escape');
  await page.locator('.event:focus').waitFor();
  await page.keyboard.press('End');
  await list.getByText('first.js').waitFor();
  await page.keyboard.press('Tab');
  expect(await page.locator(':focus').getAttribute('title')).toBe('first.js');
  expect(faults).toEqual([]);
});

test('a run that is killed, and a goal that is cleared, are seen without a reload', async ({ box }) => {
  box.goal({ tasks: [fileTask('T1')] });
  box.agent('signal began; await never');
  const run = box.startRun();
  await box.signalled('began');
  const { page, faults } = await open((await startDashboard(box)).url);
  await visit(page, 'task?id=T1', '.claims');
  await sees(page, 'is under way');

  run.child.kill('SIGKILL');
  await page.getByRole('button', { name: 'Pause' }).waitFor({ state: 'detached' });
  expect(await page.locator('main').textContent()).not.toMatch(/is under way|Running/);
  await visit(page, '');
  await sees(page, 'tillgreen run g');

  await visit(page, 'activity', '.picker');
  box.cli(0, ['clear']);
  await sees(page, 'Nothing has been recorded yet');
  await visit(page, 'task?id=T1', '.empty');
  await sees(page, 'No goal has run');
  expect(faults).toEqual([]);
});
