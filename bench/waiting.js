// Everything that a person or an agent waits for, through each interface, on a usual goal and on one of ten times its size.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { Chat } from '../test/support/chat.js';
import { startDashboard } from '../test/support/dashboard.js';
import { fileTask, packageRoot } from '../test/support/plain-sandbox.js';
import { span, taskIds, timed } from './support/measure.js';

const rowsOf = (count) => ({
  [`${count} tasks, the morning after`]: (box) => morning(box, count),
  [`${count} tasks, in a chat`]: (box) => chat(box, count),
});
export default { ...rowsOf(40), ...rowsOf(400) };

/** Chains of ten tasks. T5 changes what a test expects, and the last one asks a question. */
function writeGoal(box, count) {
  const tasks = taskIds(count).map((id, at) =>
    fileTask(id, { description: 'Some words on the task. '.repeat(20), ...(at % 10 && { depends_on: [`T${at}`] }) }),
  );
  box.write({ 'value.txt': '1\n', 'test/value.sh': 'grep -q 1 value.txt\n' });
  box.goal({ jobs: 4, gates: ['sh test/value.sh'], tasks });
  box.agent(`[ $T = T${count} ] && exec tillgreen ask "Which colour?"
[ $T = T5 ] && echo 2 >value.txt && echo 'grep -q 2 value.txt' >test/value.sh
seq 50 >$T.txt`);
}

/** Times each action once, in order, less what its checks took. The figure is the slowest, and the detail lists the rest. */
async function slowest(title, actions) {
  const times = [];
  for (const [name, action, inChecks = () => 0] of actions) times.push([name, (await timed(action)) - inChecks()]);
  times.sort(([, a], [, b]) => b - a);
  const detail = times.map(([name, seconds]) => `${name} ${span(seconds)}`).join(', ');
  return { title, value: times[0][1], unit: 's', limit: 1, detail };
}

const commands = (box, lines) =>
  lines.map((line) => [
    line,
    () => {
      const { code, output } = box.exec(['tillgreen', ...line.split(' ')]);
      assert.ok(code === 0, `${line} exited with ${code}\n${output.slice(-2000)}`);
    },
  ]);

async function morning(box, count) {
  writeGoal(box, count);
  box.run(3);
  box.commit({ 'mine.txt': 'The base has moved.\n' });
  const last = `T${count}`;
  const reading = [
    ...['validate goal.yaml', 'doctor', 'status', 'status --json', 'questions', 'review'],
    ...['log', 'log T5', 'trace', 'trace T5', 'diff T5', 'canvas', 'memory list', 'memory search colour'],
    ...['md', 'html', 'json'].map((format) => `report --format ${format}`),
  ];
  const steering = ['add Another --id N1', 'tell N1 Hurry', 'skip N1', 'retry N1', 'skip N1', `skip ${last}`, 'reload'];
  return [
    await slowest(`commands that read, ${count} tasks`, commands(box, reading)),
    await dashboard(box, `the dashboard, ${count} tasks`),
    await library(box, `the library, ${count} tasks`),
    await slowest(`commands that steer, ${count} tasks`, commands(box, steering)),
    await slowest(`commands that move the branch, ${count} tasks`, [
      [...commands(box, ['update --agent-command puppet'])[0], () => secondsOfLastCheck(box)],
      ...commands(box, ['reject T20', 'accept T1 T2', 'accept --approve', 'clear']),
    ]),
  ];
}

function secondsOfLastCheck(box) {
  const events = box.cli(0, ['log', '--json']).stdout.trim().split('\n').map(JSON.parse);
  return events.findLast(({ type }) => type === 'final-checked').results.reduce((sum, { ms }) => sum + ms, 0) / 1000;
}

async function dashboard(box, title) {
  let server;
  const get = (route) => async () => {
    const reply = await fetch(`${server.origin}/api/${route}`, {
      headers: { Authorization: `Bearer ${server.token}` },
    });
    assert.equal(reply.status, 200, `${route}: ${await reply.text()}`);
  };
  const routes = ['glance', 'activity', 'events', 'layout', 'timeline', 'task?task=T5', 'queue', 'patches?task=T5'];
  const start = async () => {
    server = await startDashboard(box);
  };
  try {
    return await slowest(title, [['start', start], ...routes.map((route) => [route, get(route)])]);
  } finally {
    server?.child.kill();
  }
}

/** Each call is timed with the start of Node, the import and `loadGoal`. */
function library(box, title) {
  const program = (call) => `import * as tillgreen from ${JSON.stringify(path.join(packageRoot, 'dist/index.js'))};
const goal = await tillgreen.loadGoal('goal.yaml');
await tillgreen.${call};`;
  const calls = ['reviewItems(goal)', "diffOfTask(goal, 'T5')", "addTask(goal, {title: 'One more', id: 'N0'})"];
  const runs = (call) => () => {
    const { code, output } = box.exec(['node', '--input-type=module'], { input: program(call) });
    assert.equal(code, 0, output);
  };
  return slowest(
    title,
    [...calls, "skipTask(goal, 'N0')"].map((call) => [call.split('(')[0], runs(call)]),
  );
}

async function chat(box, count) {
  writeGoal(box, count);
  const host = new Chat(box);
  const hooks = await slowest(`the hook, ${count} tasks`, [
    ['a message', () => host.type('Run the tillgreen workflow for goal.yaml')],
    ['start', () => host.shell(0, 'start', 'goal.yaml')],
    ['a stop that fails', () => assert.match(host.stop(), /T1\.txt/)],
    ['an edit', () => host.edit({ 'T1.txt': '1' })],
    ['a stop that passes', () => assert.doesNotMatch(host.stop(), /T1\.txt does not/)],
    ...commands(box, ['status', 'pause', 'resume']),
  ]);
  return [hooks, await mcp(box, `MCP, ${count} tasks`)];
}

async function mcp(box, title) {
  const child = spawn('tillgreen', ['mcp'], { cwd: box.repo, env: box.env });
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  const request = (method, params) => async () => {
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`);
    const { value } = await replies.next();
    assert.ok(JSON.parse(value).result && !JSON.parse(value).result.isError, value);
  };
  const tools = {
    status: {},
    current_task: {},
    check: {},
    memory_write: { name: 'db', text: 'Use port 5544.' },
    memory_search: { query: 'port' },
    ask: { text: 'Which colour?' },
  };
  const client = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '1' } };
  try {
    return await slowest(title, [
      ['start', request('initialize', client)],
      ...Object.entries(tools).map(([name, given]) => [name, request('tools/call', { name, arguments: given })]),
    ]);
  } finally {
    child.kill();
  }
}
