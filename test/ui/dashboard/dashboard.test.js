// The dashboard's server, over HTTP. The page is tested in test/real/.

import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect } from 'vitest';
import { Chat } from '../../support/chat.js';
import { addressOf, startDashboard } from '../../support/dashboard.js';
import { Sandbox } from '../../support/plain-sandbox.js';
import { fileTask, isAlive, test, until } from '../../support/sandbox.js';
import { hasBubblewrap } from '../../support/system-sandbox.js';

/** Sends the path and the headers exactly as they are given, which fetch would not. */
async function send({ port, token }, target, { body, ...given } = {}) {
  const all = Object.entries({ Authorization: `Bearer ${token}`, ...given });
  const headers = Object.fromEntries(all.filter(([, value]) => value !== null));
  const method = body ? 'POST' : 'GET';
  // A connection of its own: the server may close an idle one unnoticed, while a command blocks this process.
  const request = http.request({ host: '127.0.0.1', port, path: target, headers, method, agent: false });
  return (await once(request.end(JSON.stringify(body)), 'response'))[0];
}

async function call(...args) {
  const response = await send(...args);
  const body = await text(response);
  const json = response.headers['content-type']?.includes('json') ? JSON.parse(body) : undefined;
  return { status: response.statusCode, headers: response.headers, body, json };
}

async function* stream(server, headers) {
  let rest = '';
  for await (const chunk of (await send(server, '/api/stream', headers)).setEncoding('utf8')) {
    const blocks = (rest + chunk).split('\n\n');
    rest = blocks.pop();
    for (const block of blocks) yield Object.fromEntries(block.split('\n').map((line) => line.split(/: (.*)/s)));
  }
}

async function nextView(events, holds = () => true) {
  for (;;) {
    const { event, id, data } = (await events.next()).value;
    if (event === 'view' && holds(JSON.parse(data))) return { id, ...JSON.parse(data) };
  }
}

describe('after a night', () => {
  let box;
  let server;
  const act = (body, headers) => call(server, '/api/action', { body, ...headers });
  const inState = (name) => box.path(`.tillgreen/goals/g/${name}`);

  beforeAll(async () => {
    box = new Sandbox();
    const loud = { command_passes: 'echo said by the check; test -e T1.txt' };
    const tasks = [
      { id: 'T1', files: ['T1.txt', 'never.txt'], done_when: [loud] },
      ...['T2', 'T3', 'T4'].map((id) => fileTask(id)),
    ];
    box.goal({ max_retries_per_task: 0, human_gates: ['T4'], tasks });
    box.agent(`[ $T = T1 ] || exit 0
echo made >T1.txt; echo "Thought: all is well"
tillgreen dashboard 2>"$NOTES/refusal"; cd "$NOTES/../repo"; env -u TILLGREEN_ROLE tillgreen dashboard 2>>"$NOTES/refusal"; true`);
    box.run(3);
    server = await startDashboard(box);
  }, 120_000);
  afterAll(() => box.remove());

  test('an agent cannot start a dashboard of its own', () => {
    expect(box.note('refusal').match(/is for the person who runs the goal/g)).toHaveLength(2);
  });

  test('data and actions need the token', async () => {
    const answer = { type: 'answer', question: 'Q1', text: 'approve' };
    for (const Authorization of [null, 'Bearer ', `Bearer ${'x'.repeat(server.token.length)}`]) {
      for (const route of ['stream', 'task?task=T1', 'activity', 'sources', 'log?check=0'])
        expect((await call(server, `/api/${route}`, { Authorization })).status).toBe(401);
      for (const action of [answer, { type: 'start' }]) expect((await act(action, { Authorization })).status).toBe(401);
    }
    expect(
      (await call(server, `/api/action?token=${server.token}`, { body: answer, Authorization: null })).status,
    ).toBe(401);
    expect(box.status().questions).toHaveLength(1);
    expect(box.exec(['grep', '-rlF', '-e', server.token, box.repo, box.home, box.tmp]).stdout).toBe('');
  });

  test('another Host or Origin is refused, token or not', async () => {
    const { port, origin } = server;
    const strangers = [
      { Host: `example.invalid:${port}` },
      { Host: `localhost.example.invalid:${port}` },
      { Origin: 'http://example.invalid' },
      { Origin: 'null' },
      { Origin: `http://127.0.0.1:${port + 1}` },
    ];
    for (const headers of strangers) {
      expect((await call(server, '/', headers)).status).toBe(403);
      for (const type of ['resume', 'start']) expect((await act({ type }, headers)).status).toBe(403);
    }
    expect((await call(server, '/api/ping', { Origin: origin })).status).toBe(200);
    expect((await call(server, '/api/ping', { Host: 'localhost:9000' })).status).toBe(200);
    expect((await call(server, '/')).headers['content-security-policy']).toContain("default-src 'none'");
  });

  test('no path leads to a file', async () => {
    const paths = [
      '/../package.json',
      '/%2e%2e/%2e%2e/package.json',
      '/..%5ctillgreen.cjs',
      '/tillgreen.cjs',
      '/app.js/../../index.js',
    ];
    const queries = [
      'log?check=../journal.jsonl',
      'log?check=length',
      'screenshot?check=0',
      'task?goal=../goals/g&task=T1',
      'task?task=../T1',
    ];
    for (const target of [...paths, ...queries.map((query) => `/api/${query}`)])
      expect((await call(server, target)).status, target).toBeOneOf([400, 404]);
    expect((await call(server, '/api/activity?chat=../goals/g/journal')).json.total).toBe(0);
  });

  test('a task has its prompt, claim, evidence and diff', async () => {
    const { turn } = (await call(server, '/api/task?task=T1')).json;
    expect(turn).toMatchObject({
      prompt: box.prompt('T1'),
      reply: { thought: 'all is well' },
      first_look: [{ ok: false }],
      results: [{ ok: true, has_log: true }],
      files: [{ path: 'T1.txt', added: 1 }],
      untouched: ['never.txt'],
    });
    for (const query of ['task=T1', 'task=T1&turn=1'])
      expect((await call(server, `/api/patches?${query}`)).json[0].files[0].diff).toContain('+made');
    const log = `/api/log?check=${turn.results[0].number}`;
    expect((await call(server, log)).json).toBe('said by the check\n');

    for (const name of fs.readdirSync(inState('logs/T1')).filter((file) => file.endsWith('.log'))) {
      fs.rmSync(path.join(inState('logs/T1'), name));
      fs.symlinkSync(box.path('README.md'), path.join(inState('logs/T1'), name));
    }
    expect((await call(server, log)).status).toBe(404);
  });

  test('the edits of an agent that reports none are taken from its diffs', async () => {
    const { files, latest } = (await call(server, '/api/activity?kind=edit')).json;
    expect(files).toMatchObject([{ path: 'T1.txt', edits: 1 }]);
    expect(latest).toMatchObject([{ task: 'T1', text: 'T1.txt (from the diff)' }]);
  });

  test('a stream that resumes gets what it has missed, and no repeat', async () => {
    const first = stream(server);
    const before = await nextView(first);
    await first.return();
    expect(before.goal.questions).toMatchObject([{ id: 'Q1', kind: 'before' }]);

    const unchanged = stream(server, { 'Last-Event-ID': before.id });
    expect((await unchanged.next()).value.event).toBe('pulse');
    await unchanged.return();

    expect((await act({ type: 'answer', question: 'Q1', text: 'approve' })).json.message).toBe(
      'Answered. Carry on with: tillgreen run g',
    );
    const resumed = stream(server, { 'Last-Event-ID': before.id });
    expect((await nextView(resumed)).goal.questions).toEqual([]);
    await resumed.return();
  });

  test('between runs, an action says what to type next', async () => {
    const next = 'g is not running. Carry on with: tillgreen run g';
    expect((await act({ type: 'retry', task: 'T2' })).json.message).toBe(
      'Gave T2 its retries back. Carry on with: tillgreen run g',
    );
    expect(box.states()).toMatchObject({ T2: 'pending', T3: 'blocked' });
    expect((await act({ type: 'resume' })).json.message).toBe(next);
    expect((await act({ type: 'pause', now: false })).json.message).toContain('nothing to pause');
    expect((await act({ type: 'reject', task: 'T1', reason: 'Too short' })).json.message).toContain('Rejected T1');
    expect(box.trailers()).toEqual([]);
  });

  test('a bad action is refused with its cause', async () => {
    const refused = async (body) => ((reply) => `${reply.status} ${reply.json.message}`)(await act(body));
    expect(await refused({ type: 'retry', task: 'T4' })).toMatch(/^409 T4 has not run out of retries/);
    expect(await refused({ type: 'answer', question: 'Q9', text: 'yes' })).toMatch(/^409 There is no question Q9/);
    expect(await refused({ type: 'clear' })).toMatch(/^400 /);
    expect(await refused({ type: 'answer', question: 'Q1', text: 'x'.repeat(100_001) })).toMatch(/^413 /);
  });

  test('no request chooses the agent, or gives a run any other flag', async () => {
    for (const more of [{ agentCommand: 'touch chosen' }, { agent: 'claude' }, { file: 'other.yaml' }])
      expect((await act({ type: 'start', ...more })).status).toBe(400);
    const { status, json } = await act({ type: 'start', budget: '--agent-command=true' });
    expect([status, json.message]).toEqual([409, expect.stringContaining('is not an amount')]);
  });

  test("the signal for Node's debugger opens none", async () => {
    const own = box.start(['tillgreen', 'dashboard'], { env: { NODE_OPTIONS: '--inspect-port=0' } });
    const address = await addressOf(own);
    own.child.kill('SIGUSR1');
    expect((await call(address, '/api/ping')).status).toBe(200);
    own.child.kill('SIGINT');
    expect((await own.ended).stderr).not.toContain('Debugger');
  });

  test('a port that is taken, or no port, is refused', () => {
    expect(box.cli(2, ['dashboard', '--port', `${server.port}`]).stderr).toContain('it is in use');
    expect(box.cli(2, ['dashboard', '--port', '70000']).stderr).toContain('is not a port');
  });

  test('a goal that is cleared and begun again is followed, and Ctrl-C ends the stream', async () => {
    const events = stream(server);
    await nextView(events);
    box.cli(0, ['clear']);
    box.goal({ title: 'Anew', tasks: [fileTask('N1')] });
    box.agent('touch N1.txt');
    box.run(0);
    expect((await nextView(events, ({ goal }) => goal?.state === 'done')).goal).toMatchObject({
      title: 'Anew',
      tasks: [{ id: 'N1' }],
    });

    server.child.kill('SIGINT');
    let last;
    for await (const { event } of events) last = event;
    expect(last).toBe('end');
    expect((await server.ended).code).toBe(0);
  });
});

test('a goal in a chat appears by itself, with what the chat did', async ({ box }) => {
  box.goal({ tasks: [fileTask('T1'), fileTask('T2')] });
  const server = await startDashboard(box);
  const events = stream(server);
  expect((await nextView(events)).goal).toBeNull();

  const chat = new Chat(box);
  chat.begin();
  chat.edit({ 'T1.txt': 'by the chat\n' });
  chat.stop();
  await nextView(events, ({ goal }) => goal?.tasks[0].state === 'done');
  await events.return();
  expect((await call(server, '/api/task?task=T1')).json.turn).toMatchObject({
    prompt: expect.stringMatching(/0 of 2 tasks done.*Do T1/s),
    steps: [{ kind: 'edit', files: ['T1.txt'] }],
    files: [{ path: 'T1.txt' }],
  });
  expect((await call(server, '/api/patches?task=T1')).json[0].files[0].diff).toContain('+by the chat');
  expect((await call(server, '/api/activity?chat=owner')).json.files).toMatchObject([{ path: 'T1.txt', edits: 1 }]);

  const act = async (body) => (await call(server, '/api/action', { body })).json.message;
  expect(await act({ type: 'pause', now: false })).toContain('Paused g');
  expect(await act({ type: 'resume' })).toContain('send it: /tillgreen resume');
  expect(box.status().state).toBe('running');
  expect(await act({ type: 'reject', task: 'T1' })).toContain('runs in a chat');
});

describe('an agent that has read the token still cannot act', () => {
  /** Gives a command that asks the dashboard to skip T2, and notes the status of the reply. */
  async function skipping(box) {
    const { origin, token } = await startDashboard(box);
    const request = {
      method: 'POST',
      headers: { Authorization: `Bearer ${token}` },
      body: '{"type":"skip","task":"T2"}',
    };
    box.write({
      [`${box.notes}/skip.cjs`]: `fetch('${origin}/api/action', ${JSON.stringify(request)})
  .then(({ status }) => require('node:fs').appendFileSync(__dirname + '/replies', status + ' '));`,
    });
    return `${process.execPath} ${box.notes}/skip.cjs`;
  }

  test('in a turn or a check', async ({ box }) => {
    const skip = await skipping(box);
    const checked = { id: 'T1', done_when: [{ command_passes: `${skip}; test -e T1.txt` }] };
    box.goal({ jobs: 1, sandbox: 'off', tasks: [checked, fileTask('T2')] });
    box.agent(`[ $T = T1 ] && env -i ${skip}; touch $T.txt`);
    box.run(0);
    expect(box.note('replies')).toMatch(/^(403 ){3,}$/);
    expect(box.states()).toEqual({ T1: 'done', T2: 'done' });
  });

  test('from a process in the sandbox that has left its parent and its variables', async ({ box, skip }) => {
    skip(!hasBubblewrap);
    box.goal({ jobs: 1, tasks: [fileTask('T1'), fileTask('T2')] });
    box.agent(`[ $T = T1 ] && (env -i ${box.bin}/setsid -f ${await skipping(box)}); await replies; touch $T.txt`);
    box.run(0);
    expect(box.note('replies')).toBe('403 ');
  });

  test("from a chat's shell, though the person can", async ({ box }) => {
    box.goal({ tasks: [fileTask('T1'), fileTask('T2')] });
    new Chat(box).begin();
    const skip = await skipping(box);
    for (const env of [{ CURSOR_AGENT: '1' }, { CLAUDECODE: '1' }, {}]) box.exec(['sh', '-c', skip], { env });
    expect(box.note('replies')).toBe('403 403 200 ');
  });
});

test('`run --dashboard` exits with its run and leaves the page up, until another wants its port', async ({ box }) => {
  box.goal({ max_retries_per_task: 0, tasks: [fileTask('T1')] });
  box.agent('[ $N = 1 ] || touch T1.txt');
  const stayed = ({ stderr }) => /To close it now: kill (\d+)/.exec(stderr)?.[1];
  const first = box.startRun('--dashboard');
  const address = await addressOf(first);
  const ended = await first.ended;
  expect(ended.code).toBe(3);
  expect((await call(address, '/api/action', { body: { type: 'retry', task: 'T1' } })).status).toBe(200);
  expect(box.exec(['grep', '-rlF', '-e', address.token, box.repo, box.home, box.tmp]).stdout).toBe('');

  const second = box.run(0, '--dashboard', '--port', `${address.port}`);
  expect((await call(address, '/api/ping')).status).toBe(401);
  expect([isAlive(stayed(ended)), isAlive(stayed(second))]).toEqual([false, true]);
  process.kill(Number(stayed(second)));
  await until(() => !isAlive(stayed(second)));
  expect(stayed(box.run(2, '--dashboard', '--budget', '1'))).toBeUndefined();
});
