import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createInterface } from 'node:readline';
import { parse } from 'smol-toml';
import { expect, onTestFinished } from 'vitest';
import { shop } from '../commands/shop.js';
import { Chat } from '../support/chat.js';
import { fileTask, packageRoot, test } from '../support/sandbox.js';

/** Plays a host, which passes on few variables. Any line on stdout that is not the awaited reply fails the test. */
async function connect(box, { command, args }, { cwd = box.repo, env } = {}) {
  const child = spawn(command, args, { cwd, env: { PATH: box.bin, HOME: box.home, ...env } });
  onTestFinished(() => child.kill('SIGKILL'));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let id = 0;
  async function request(method, params) {
    send({ id: ++id, method, params });
    const reply = JSON.parse((await lines.next()).value);
    expect(reply.id).toBe(id);
    return reply.result;
  }
  const clientInfo = { name: 'test', version: '1' };
  await request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
  send({ method: 'notifications/initialized' });
  const call = async (name, given = {}) => (await request('tools/call', { name, arguments: given })).content[0].text;
  return { child, request, call };
}

const onPath = { command: 'tillgreen', args: ['mcp'] };

test("serves a chat's task, and has no tool that finishes one", async ({ box }) => {
  box.goal({ tasks: [{ id: 'A', done_when: [{ command_passes: 'echo "got $((6 * 7))"; false' }] }] });
  const { child, request, call } = await connect(box, onPath);
  expect((await request('tools/list')).tools.map(({ name }) => name).join(' ')).toBe(
    'status current_task check ask memory_list memory_read memory_search memory_write',
  );
  expect(await call('check')).toContain('No task is under way');

  const chat = new Chat(box);
  chat.begin();
  expect(await call('current_task')).toContain('# Task A');
  expect(await call('check')).toMatch(/got 42[\s\S]*1 of 1 check failed/);
  await call('memory_write', { name: 'db', text: 'use port 5544', shared: true });
  expect(await call('memory_search', { query: 'port' })).toContain('db.md');
  await call('ask', { text: 'Which colour?' });
  chat.stop();
  expect(await call('status')).toContain('Which colour?');
  child.stdin.end();
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('knows a headless task by its worktree alone', async ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  box.agent('[ $N = 2 ] && touch A.txt && exit; signal began; await done');
  const run = box.startRun();
  await box.signalled('began');
  const { call } = await connect(box, onPath, { cwd: box.worktrees()[0] });
  expect(await call('memory_write', { name: 'mine', text: 'only-for-A' })).toContain('task A alone');
  expect(await call('memory_read', { name: 'mine' })).toBe('only-for-A\n');
  box.signal('done');
  expect((await run.ended).code).toBe(0);
  expect(box.prompt('A', 2)).toContain('only-for-A');
});

test('its status shows a task in review', async ({ box }) => {
  shop(box);
  box.run(3);
  const { call } = await connect(box, onPath);
  expect(await call('status')).toMatch(/1 in review[\s\S]*Q1 on A[\s\S]*shipping is a flat fee/);
});

test("init registers it beside the user's servers, and takes it out to the byte", async ({ box }) => {
  const theirs = {
    '.mcp.json': '{\r\n\t"mcpServers": {\r\n\t\t"db": {"command": "db"}\r\n\t}\r\n}',
    '.gemini/settings.json': '{ "mcpServers": {} }\n',
    '.codex/config.toml': '# mine\n[mcp_servers.db]\ncommand = "db"',
  };
  box.commit({ ...theirs, '.gitignore': 'node_modules\n' });
  fs.mkdirSync(box.path('node_modules'));
  fs.symlinkSync(packageRoot, box.path('node_modules/tillgreen'));
  const init = ['init', '--host', 'cursor,claude,codex,gemini'];
  box.cli(0, init);
  expect(box.cli(0, init).stdout).toContain('Already set up');
  expect(box.exec(['tillgreen', 'doctor']).stdout.match(/registered in/g)).toHaveLength(4);

  const { env, ...server } = JSON.parse(box.read('.cursor/mcp.json')).mcpServers.tillgreen;
  expect(JSON.stringify(server)).not.toContain(box.root);
  for (const file of ['.mcp.json', '.gemini/settings.json'])
    expect(JSON.parse(box.read(file)).mcpServers.tillgreen).toEqual(server);
  expect(parse(box.read('.codex/config.toml')).mcp_servers).toMatchObject({ db: { command: 'db' }, tillgreen: server });
  const [variable] = Object.keys(env);
  const { call } = await connect(box, server, { cwd: box.home, env: { [variable]: box.repo } });
  expect(await call('status')).toBe(`No goal is under way in ${box.repo}.`);

  // As in a teammate's clone, which has no record of the originals.
  fs.rmSync(box.path('.tillgreen'), { recursive: true });
  box.cli(0, ['init', '--remove']);
  expect(box.git('status', '--porcelain')).toBe('');
});

test("an entry of the user's own stays, and broken TOML stops init", ({ box }) => {
  const own = '{"mcpServers": {"tillgreen": {"command": "./wrap.sh", "args": []}}}';
  box.write({ '.mcp.json': own, '.codex/config.toml': 'model =\n' });
  expect(box.cli(2, ['init', '--host', 'codex']).stderr).toContain('.codex/config.toml:1');
  expect(box.exists('AGENTS.md')).toBe(false);
  box.cli(0, ['init', '--host', 'claude']);
  box.cli(0, ['init', '--remove']);
  expect(box.read('.mcp.json')).toBe(own);
});
