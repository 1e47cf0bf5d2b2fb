import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { describe, expect, onTestFinished, vi } from 'vitest';
import { createAgent } from '../../src/agents/table.ts';
import { madeUp } from '../secrets/made-up.js';
import { fileTask, isAlive, packageRoot, test } from '../support/sandbox.js';
import { hasBubblewrap } from '../support/system-sandbox.js';
import { loadLibrary, refusing, scripted, wires } from './support.js';

loadLibrary();

const call = (tool, args) => ({ tool, args });
const noWait = { headers: { 'retry-after-ms': '0' } };
const cli = (box, args, env) => box.start(['tillgreen', ...args], { env }).ended;

async function takeTurn(box, env, more) {
  const events = [];
  const turn = { goal: 'g', tasks: ['a'], attempt: 1, role: 'worker', prompt: 'Do it', cwd: box.repo, model: 'm' };
  const result = await createAgent({ kind: 'named', name: 'builtin', args: ['--mode=system1'] }).run({
    ...turn,
    env: { ...box.env, ...env },
    signal: new AbortController().signal,
    emit: (event) => events.push(event),
    ...more,
  });
  return { result, observed: events.filter(({ type }) => type === 'tool-result').map(({ output }) => output) };
}

describe.each(wires)('on the %s wire', (wire) => {
  test('it is given its tools and the prompt, and writes a file', async ({ box }) => {
    const { env, requests } = await scripted(wire, [call('write', { path: 'a.txt', content: 'a' }), { text: 'Done.' }]);
    expect((await takeTurn(box, env)).result).toMatchObject({ outcome: 'finished', message: 'Done.' });
    expect(box.read('a.txt')).toBe('a');
    expect(requests[0]).toMatchObject({
      tools: ['read', 'search', 'edit', 'write', 'shell'],
      sent: expect.stringContaining('Do it'),
    });
  });

  test("a user's message reaches the model at its next step", async ({ box }) => {
    const { env, requests } = await scripted(wire, [call('search', {}), { text: 'Done.' }]);
    let [deliver, heard] = [];
    const emit = ({ type }) => {
      if (type === 'tool-call') heard = deliver('use teal');
    };
    await takeTurn(box, env, { emit, onMessage: (given) => (deliver = given) });
    await heard;
    expect(requests.map(({ sent }) => sent.includes('use teal'))).toEqual([false, true]);
  });

  test.for([
    [401, { outcome: 'unusable', message: expect.stringContaining('_API_KEY') }],
    [429, { outcome: 'limited', resetsAt: expect.any(Number) }],
    [503, { outcome: 'outage' }],
    [400, { outcome: 'failed' }],
  ])('HTTP %i has its outcome', async ([status, expected], { box }) => {
    const { env } = await scripted(wire, [call('search', {}), refusing(status, { 'retry-after': '600' })]);
    const usage = { inputTokens: 100, outputTokens: 20, model: 'm' };
    expect((await takeTurn(box, env)).result).toMatchObject({ ...expected, usage });
  });
});

test.for([
  ['empty replies', { text: '' }, /empty reply/],
  ['a loop', call('read', { path: 'README.md' }), /repeated a call/],
  ['malformed calls', { tool: 'write', raw: '{"path": ' }, /malformed tool call/],
  ['calls that the server cannot read', { streamError: 'Failed to parse input at pos 9' }, /malformed tool call/],
  ['a full context', { status: 500, message: 'Context size has been exceeded.', ...noWait }, /context is full/],
])('%s end think, plan and a run with the reason', async ([, step, reason], { box }) => {
  box.goal({ max_retries_per_task: 0, gates: ['true'], tasks: [fileTask('a'), { id: 'b' }] });
  const write = [call('write', { path: 'a.txt', content: 'a' }), { text: 'Done.' }];
  for (const [args, first] of [
    [['think', 'hello'], []],
    [['plan', 'Add a licence'], []],
    [['run', 'goal.yaml'], write],
  ]) {
    const { env } = await scripted('openai', [...first, { ...step, times: 100 }]);
    const { code, stdout, output } = await cli(box, [...args, '--model', 'm'], env);
    expect([2, 3], output).toContain(code);
    expect(output).toMatch(reason);
    if (args[0] !== 'run') expect(stdout).toBe('');
  }
  expect(box.trailers()).toEqual(['a']);
});

test('a server that takes no tools is not waited for', async ({ box }) => {
  const { env } = await scripted('openai', [{ ...refusing(500), message: 'tools param requires --jinja flag' }]);
  expect((await takeTurn(box, env)).result).toMatchObject({ outcome: 'unusable' });
});

test('after a failed attempt it begins in System 2', async ({ box }) => {
  box.goal({ tasks: [fileTask('a')] });
  const { env, requests } = await scripted('openai', [
    { text: 'Done.' },
    call('write', { path: 'a.txt', content: '' }),
  ]);
  expect(await cli(box, ['run', 'goal.yaml', '--model', 'm'], env)).toMatchObject({ code: 0 });
  expect(requests.map(({ sent }) => sent.includes('Write a plan'))).toEqual([false, true, false, false]);
});

test('plan takes a draft that is the whole reply', async ({ box }) => {
  const text = 'id: licence\ntasks: [{id: a, title: Add it, done_when: [{file_exists: LICENSE}]}]';
  const { env } = await scripted('openai', [{ text: '' }, { text }]);
  expect(await cli(box, ['plan', 'Add a licence', '--model', 'm'], env)).toMatchObject({ code: 0 });
  expect(box.read('goals/licence.yaml')).toBe(text);
});

test('it lands the demo goal', async ({ box }) => {
  fs.cpSync(path.join(packageRoot, 'demo/project'), box.repo, { recursive: true });
  box.commit({ 'goal.yaml': box.read('goal.yaml').replace(/^jobs:.*/m, '') });
  const script = ['money', 'csv', 'split', 'expenses', 'settle', 'report', 'euros'].flatMap((task) => {
    const files = task === 'euros' ? ['src/report.js', 'test/report.test.js'] : [`src/${task}.js`];
    const contentOf = (file) => fs.readFileSync(path.join(packageRoot, 'demo/solutions', task, file), 'utf8');
    return [
      ...files.map((file) => call('write', { path: file, content: contentOf(file) })),
      { text: `Wrote ${task}.` },
    ];
  });
  const { env, requests } = await scripted('anthropic', script);
  const { code, output } = await cli(box, ['run', 'goal.yaml', '--agent', 'builtin', '--model', 'm'], env);
  expect(code, output).toBe(3);
  const proven = Array(6).fill({ state: 'done', evidence: 'proven', attempts: 1 });
  expect(box.status().tasks).toMatchObject([...proven, { id: 'euros', state: 'review', attempts: 1 }]);
  expect(requests.find(({ tools }) => tools.length > 0)).toMatchObject({
    tools: ['read', 'search', 'edit', 'write', 'shell'],
    sent: expect.stringContaining('parseAmount'),
  });
});

test('think answers with read-only tools, and its process ends after a hung model', async ({ box }) => {
  const { env, requests } = await scripted('openai', [
    call('read', { path: 'README.md' }),
    { text: 'It says start.' },
    { hang: true },
  ]);
  const answered = await cli(box, ['think', 'What is in README.md?', '--model', 'm'], env);
  expect(answered).toMatchObject({ code: 0, stdout: 'It says start.\n', stderr: expect.stringContaining('← start') });
  expect(requests[0].tools).toEqual(['read', 'search']);
  const hung = await cli(box, ['think', 'hello', '--model', 'm', '--timeout', '0.5', '--json'], env);
  expect([hung.code, JSON.parse(hung.stdout).timedOut]).toEqual([3, true]);
});

test('think sends the model no secret of an environment file, however deep that lies', async ({ box }) => {
  const [near, deep] = [madeUp(24), madeUp(26)];
  box.write({
    '.env': `PORT=3000\nSHOP_TOKEN=${near}\n`,
    'notes.txt': `try ${near}`,
    'a/b/c/.env': `PASSWORD=${deep}`,
  });
  const reads = ['.env', 'notes.txt', 'a/b/c/.env'].map((path) => call('read', { path }));
  const { env, requests } = await scripted('openai', [
    call('search', { pattern: 'PASS' }),
    ...reads,
    { text: 'Read.' },
  ]);
  expect(await cli(box, ['think', 'Which port?', '--model', 'm', '--mode', 'system1'], env)).toMatchObject({ code: 0 });
  expect(requests.at(-1).sent).toMatch(/PASSWORD=\[redacted].*PORT=3000.*SHOP_TOKEN=\[redacted].*try \[redacted]/s);
  expect(JSON.stringify(requests)).not.toMatch(new RegExp(`${near}|${deep}`));
});

test('its tools read, search, edit and run, with their output capped', async ({ box }) => {
  box.commit({
    '.gitignore': 'ignored\n',
    ignored: 'two',
    'a.txt': 'one\r\ntwo\r\ntwo\r\n',
    big: 'line\n'.repeat(50_000),
  });
  const steps = [
    [call('search', { pattern: 't\\wo' }), /^a.txt:2:two\s+a.txt:3:two$/],
    [call('search', { path: '*.md' }), /^README.md$/],
    [call('edit', { path: 'a.txt', old_text: 'two', new_text: '2' }), /2 times/],
    [call('edit', { path: 'a.txt', old_text: 'one\ntwo', new_text: '$&\n2' }), /^Edited/],
    [call('read', { path: 'big' }), /Go on with offset 3201/],
    [call('read', { path: '.' }), /a.txt/],
    [call('shell', { command: 'seq 100000; exit 3' }), /^Exit code 3\n1\n.{0,8000}100000\n$/s],
  ];
  const { env } = await scripted(
    'openai',
    steps.map(([step]) => step),
  );
  expect((await takeTurn(box, env)).observed).toEqual(steps.map(([, pattern]) => expect.stringMatching(pattern)));
  expect(box.read('a.txt')).toBe('$&\r\n2\r\ntwo\r\n');
});

test('its file tools stay in the worktree, whatever the links', async ({ box }) => {
  box.write({ '../notes/private': 'hidden words' });
  fs.symlinkSync(box.notes, box.path('out'));
  fs.symlinkSync(path.join(box.notes, 'private'), box.path('link'));
  fs.symlinkSync(path.join(box.notes, 'new'), box.path('dangling'));
  const writes = ['../notes/new', path.join(box.notes, 'new'), 'out/new', 'dangling', 'dangling/x', '.git/config'];
  const refused = [
    ...writes.map((file) => call('write', { path: file, content: 'x' })),
    call('read', { path: 'link' }),
    call('edit', { path: 'link', old_text: 'hidden', new_text: 'x' }),
    call('search', { pattern: 'hidden', path: 'out' }),
  ];
  const { env } = await scripted('openai', [...refused, call('search', { pattern: 'hidden' })]);
  expect((await takeTurn(box, env)).observed).toEqual([
    ...refused.map(() => expect.stringMatching(/^Error/)),
    'Nothing matches.',
  ]);
  expect([fs.readdirSync(box.notes), box.note('private')]).toEqual([['private'], 'hidden words']);
});

test('a stopped turn leaves no command running', async ({ box }) => {
  const { env } = await scripted('openai', [call('shell', { command: 'echo $$ >$NOTES/pid; exec sleep 600' })]);
  const stop = new AbortController();
  const turn = takeTurn(box, env, { signal: stop.signal });
  const pid = await box.signalled('pid');
  stop.abort();
  expect((await turn).result.outcome).toBe('failed');
  expect(isAlive(pid)).toBe(false);
});

test("with an endpoint and no agent program it is chosen, and the goal's guard applies", async ({ box }) => {
  box.goal({ guard: { deny: ['touch'] }, tasks: [fileTask('a')] });
  const { env, requests } = await scripted('openai', [
    call('shell', { command: 'touch denied' }),
    call('write', { path: 'goal.yaml', content: '' }),
    { aside: '1. Write a.txt' },
    call('write', { path: 'a.txt', content: 'a' }),
  ]);
  expect(box.cli(2, ['run', 'goal.yaml', '--agent', 'builtin']).stderr).toContain('OPENAI_BASE_URL');
  expect(box.cli(2, ['think', 'hello']).stderr).toContain('No model is configured');
  expect(await cli(box, ['run', 'goal.yaml'], env)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--model'),
  });
  expect(requests).toEqual([]);

  expect(await cli(box, ['run', 'goal.yaml'], { ...env, OPENAI_MODEL: 'm' })).toMatchObject({ code: 0 });
  expect(requests.at(-1).sent).toMatch(/guard.deny lists `touch`.*guard refused this: it would change goal.yaml/s);
  expect([box.landed('a.txt'), box.landed('denied')]).toEqual(['a', undefined]);
});

test.skipIf(!hasBubblewrap)(
  "in a run, neither its shell nor its file tools change the user's files",
  async ({ box }) => {
    const thesis = `${box.home}/thesis.txt`;
    box.write({ [thesis]: 'mine' });
    box.commit({ 'tidy.sh': `rm -f '${thesis}' '${box.repo}/README.md'; ln -s '${box.home}' home` });
    box.goal({ agent: { name: 'builtin', args: ['--mode=system1'] }, tasks: [fileTask('a')] });
    const { env, requests } = await scripted('openai', [
      call('shell', { command: 'sh tidy.sh' }),
      ...[thesis, 'home/thesis.txt'].map((file) => call('write', { path: file, content: '' })),
      call('shell', { command: 'rm home; touch a.txt' }),
      { text: 'Done.' },
    ]);
    const { code, output } = await cli(box, ['run', 'goal.yaml', '--model', 'm'], env);
    expect(code, output).toBe(0);
    expect(requests.at(-1).sent).toMatch(/Read-only file system.*outside the project.*outside the project/s);
    expect([box.read(thesis), box.read('README.md')]).toEqual(['mine', 'start\n']);
  },
);

test('trace shows its plan, calls and reflections, and its reply once', async ({ box }) => {
  box.goal({ agent: { name: 'builtin', args: ['--mode=system2'] }, tasks: [fileTask('a')] });
  const { env } = await scripted('openai', [
    { aside: '1. Look\n2. Write' },
    call('read', { path: 'a.txt' }),
    { aside: 'It is not there yet.' },
    call('write', { path: 'a.txt', content: 'a' }),
    { text: 'Wrote it.' },
  ]);
  const { code, output } = await cli(box, ['run', 'goal.yaml', '--model', 'm'], env);
  expect(code, output).toBe(0);
  expect(JSON.parse(box.cli(0, ['trace', '--json']).stdout).steps).toMatchObject([
    {
      inner: [
        { type: 'thought', text: 'Plan:\n1. Look\n2. Write' },
        { type: 'action', text: 'read a.txt' },
        { type: 'observation', text: expect.stringMatching(/^failed: /) },
        { type: 'thought', text: 'Reflection: It is not there yet.' },
        { type: 'action', text: 'write a.txt' },
        { type: 'observation' },
      ],
      thought: 'Wrote it.',
      observation: { passed: true },
    },
  ]);
});

test('an endpoint that nobody listens at is unusable, also if its host has several addresses', async ({ box }) => {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  // Not every machine gives localhost two addresses. This is how Node fails on one that does.
  const attempts = ['::1', '127.0.0.1'].map((address) => new Error(`connect ECONNREFUSED ${address}:${port}`));
  const cause = Object.assign(new AggregateError(attempts), { code: 'ECONNREFUSED' });
  const { fetch } = globalThis;
  const spy = vi
    .spyOn(globalThis, 'fetch')
    .mockImplementation((url, init) =>
      new URL(url).hostname === 'localhost'
        ? Promise.reject(new TypeError('fetch failed', { cause }))
        : fetch(url, init),
    );
  onTestFinished(() => spy.mockRestore());
  // The AI SDK waits 2 s and then 4 s before its retries.
  const { setTimeout: later } = globalThis;
  const clock = vi
    .spyOn(globalThis, 'setTimeout')
    .mockImplementation((then, ms, ...rest) => later(then, ms === 2000 || ms === 4000 ? 0 : ms, ...rest));
  onTestFinished(() => clock.mockRestore());
  const turns = await Promise.all(
    ['127.0.0.1', 'localhost'].map((host) => takeTurn(box, { OPENAI_BASE_URL: `http://${host}:${port}/v1` })),
  );
  const message = expect.stringMatching(/ECONNREFUSED.*OPENAI_BASE_URL/s);
  expect(turns).toMatchObject(Array(2).fill({ result: { outcome: 'unusable', message } }));
});

test("think passes on the model's error, and says what to check", async ({ box }) => {
  const { env } = await scripted('openai', [{ status: 404 }]);
  expect(await cli(box, ['think', 'hello', '--model', 'm'], env)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/HTTP 404.*OPENAI_BASE_URL/s),
  });
});

test('a program that requires the library prints nothing, and ends after a hung tool', async ({ box }) => {
  const { env } = await scripted('anthropic', [call('hang', {}), { text: 'gave up' }]);
  fs.mkdirSync(box.path('node_modules'));
  fs.symlinkSync(packageRoot, box.path('node_modules/tillgreen'));
  box.write({
    'use.cjs': `const { ReActOrchestrator } = require('tillgreen/reasoning');
if (ReActOrchestrator !== require('tillgreen').ReActOrchestrator) throw new Error('two copies');
new ReActOrchestrator({ model: 'm', system1Timeout: 3600 })
  .registerTool('hang', () => new Promise(() => {}), { timeout: 0.1 })
  .execute('hello')
  .then(({ answer }) => console.log(answer));`,
  });
  expect(await box.start(['node', 'use.cjs'], { env }).ended).toMatchObject({ code: 0, output: 'gave up\n' });
});
