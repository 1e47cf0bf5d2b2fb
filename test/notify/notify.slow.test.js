import { createServer } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { Project } from '../../src/journal/project.ts';
import { Notifier } from '../../src/notify/notifier.ts';
import { Chat } from '../support/chat.js';
import { fileTask, isAlive, test, until } from '../support/sandbox.js';
import { warningsOf } from '../support/system-sandbox.js';

const RECORD =
  'echo "$TILLGREEN_EVENT $TILLGREEN_GOAL $TILLGREEN_TASK $TILLGREEN_QUESTION $TILLGREEN_STATE" >>"$NOTES/events"; cat >>"$NOTES/messages"';

/** A server on loopback that records what it gets. It fails under /fail, and never answers under /hang. */
async function listen(firstAnswers = []) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    requests.push({ path: request.url, headers: request.headers, body });
    const status = firstAnswers.shift() ?? (request.url.startsWith('/fail') ? 500 : 204);
    if (status === 'hang up') request.socket.destroy();
    else if (!request.url.startsWith('/hang')) response.writeHead(status, { 'retry-after': 0 }).end();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return { host: `127.0.0.1:${server.address().port}`, to: (path) => requests.filter((one) => one.path === path) };
}

const notice = (more) => ({
  event: 'blocked',
  goal: 'g',
  tasks: ['A'],
  questions: [],
  state: null,
  title: 'A is blocked',
  details: [],
  ...more,
});

async function deliver(box, notify, notices, timeoutMs) {
  const failures = [];
  const onFailure = (text) => failures.push(text);
  const notifier = new Notifier({
    project: new Project(box.repo),
    state: { goal: { id: 'g', notify }, run: {} },
    env: box.env,
    onFailure,
    timeoutMs,
  });
  for (const one of notices) notifier.send(one);
  await notifier.settled();
  return failures;
}

test('a command and webhooks hear of a question, a block and the end', async ({ box }) => {
  const { host, to } = await listen();
  box.goal({
    max_retries_per_task: 0,
    notify: [
      { command: `${RECORD}; [ -z "$TILLGREEN_REPORT" ] || cp "$TILLGREEN_REPORT" "$NOTES/report"` },
      { webhook: '$CHAT_URL' },
      { webhook: `http://me:pass@${host}/topic#ntfy` },
      { webhook: '$BROKEN_URL' },
      { command: 'echo "cannot reach $BROKEN_URL"; exit 7' },
    ],
    tasks: [fileTask('A'), fileTask('B'), fileTask('C')],
  });
  box.agent(`case $T in A) tillgreen ask 'Tell <!channel> & @everyone?';; B) touch other;; C) touch C.txt;; esac`);
  Object.assign(box.env, { CHAT_URL: `http://${host}/s3cret`, BROKEN_URL: `http://${host}/fail/s3cret` });
  const { code, output } = await box.startRun().ended;

  expect([code, box.states().C]).toEqual([3, 'done']);
  expect(box.read('.tillgreen/goals/g/journal.jsonl')).not.toContain('me:pass');
  expect(box.note('events')).toBe('question g A Q1 \nblocked g B  \nend g  Q1 blocked\n');
  expect(box.note('messages')).toContain('Tell <!channel> & @everyone?\nAnswer: tillgreen answer Q1 TEXT --goal g');
  expect(box.note('report')).toContain('1 of 3 tasks done');

  const bodies = to('/s3cret').map(({ body }) => JSON.parse(body));
  expect(bodies.map(({ event }) => event)).toEqual(['question', 'blocked', 'end']);
  expect(bodies[0]).toMatchObject({
    text: expect.stringContaining('Tell &lt;!channel&gt; &amp; @everyone?'),
    content: expect.stringContaining('Tell <!channel> & @everyone?'),
    allowed_mentions: { parse: [] },
  });
  expect(to('/topic')[2]).toMatchObject({
    headers: { 'content-type': 'text/plain; charset=utf-8', authorization: `Basic ${btoa('me:pass')}` },
    body: expect.stringMatching(/^tillgreen g: the run ended, blocked: 1 of 3 tasks done, 1 open question/),
  });

  expect(warningsOf(box).toSorted()).toEqual([
    'The command of notify entry 5 failed: it exited with 7 (cannot reach URL).',
    'The webhook of notify entry 4 failed: it answered with HTTP 500.',
  ]);
  expect(output + box.read('.tillgreen/goals/g/journal.jsonl')).not.toContain('s3cret');
});

test('a webhook that cannot work is refused before the run, and not printed', ({ box }) => {
  box.goal({ notify: [{ webhook: '$HOOK' }], tasks: [fileTask('A')] });
  box.agent('touch A.txt');
  expect(box.run(2).stderr).toContain('needs the variable HOOK');
  box.env.HOOK = 's3cret';
  for (const { output } of [box.run(2), box.cli(2, ['start', 'goal.yaml'])]) {
    expect(output).toContain('is not an http or https URL');
    expect(output).not.toContain('s3cret');
  }
  expect(box.calls()).toEqual([]);
});

test('what hangs is given up', async ({ box }) => {
  const { host } = await listen();
  expect(await deliver(box, [{ webhook: `http://${host}/hang` }, { command: 'sleep 600' }], [notice()], 200)).toEqual([
    expect.stringContaining('ran out of time'),
    expect.stringContaining('ran out of time'),
  ]);
});

test('a webhook that is busy or hangs up is tried again, and one that refuses is not', async ({ box }) => {
  const { host, to } = await listen(['hang up', 429, 204, 404]);
  expect(await deliver(box, [{ webhook: `http://${host}/a` }], [notice()])).toEqual([]);
  expect(await deliver(box, [{ webhook: `http://${host}/b` }], [notice()])).toEqual([expect.stringContaining('404')]);
  expect([to('/a').length, to('/b').length]).toEqual([3, 1]);
});

test('a burst goes as one message, and a long one is cut to fit', async ({ box }) => {
  const { host, to } = await listen();
  const burst = Array.from({ length: 50 }, (_, at) => notice({ tasks: [`T${at}`], title: '漢'.repeat(300) }));
  expect(await deliver(box, [{ webhook: `http://${host}/a` }, { webhook: `http://${host}/b#ntfy` }], burst)).toEqual(
    [],
  );
  const bodies = to('/a').map(({ body }) => JSON.parse(body));
  expect(bodies.map(({ tasks, content }) => [tasks.length, content.length])).toEqual([[50, 2000]]);
  expect(Buffer.byteLength(to('/b')[0].body)).toBeLessThan(4096);
});

test('in a chat, the hook has delivered by the time it answers', ({ box }) => {
  box.goal({ notify: [{ command: RECORD }], tasks: [fileTask('A'), fileTask('B')] });
  const chat = new Chat(box);
  chat.begin();
  chat.shell(0, 'ask', 'Which?');
  expect(chat.stop()).toContain('Do B');
  expect(box.note('messages')).toContain('/tillgreen answer Q1');
  chat.edit({ 'B.txt': '' });
  chat.stop();
  expect(box.note('events')).toBe('question g A Q1 \nend g  Q1 blocked\n');
});

test.for(['caffeinate', 'systemd-inhibit'])(
  '%s holds off sleep until the run ends or is killed',
  async (name, { box }) => {
    box.program(name, 'echo $$ >"$NOTES/awake"; for last; do :; done; exec $last');
    box.goal({ tasks: [fileTask('A')] });
    box.agent('signal working; await go; touch A.txt');
    const run = box.startRun();
    const [keeper] = [await box.signalled('awake'), await box.signalled('working')];
    expect(isAlive(keeper)).toBe(true);
    if (name === 'caffeinate') run.child.kill('SIGKILL');
    else box.signal('go');
    await until(() => !isAlive(keeper));
    box.signal('go');
    expect((await run.ended).code).toBe(name === 'caffeinate' ? null : 0);
  },
);

test('a system that will not stay awake is passed over in silence', ({ box }) => {
  box.program('systemd-inhibit', 'echo Access denied >&2; exit 1');
  box.goal({ tasks: [fileTask('A')] });
  box.agent('touch A.txt');
  expect(box.run(0).output).not.toContain('denied');
});
