// What each real program may do by default, and what becomes of a refusal.
import { expect } from 'vitest';
import { fileTask } from '../../support/sandbox.js';
import { hasBubblewrap } from '../../support/system-sandbox.js';
import { test, textOf } from '../support/rig.js';

const command = ['tillgreen', 'run', 'goal.yaml'];
const done = { text: 'Done.' };
const settings = ['.vscode/settings.json', '.husky/notes', '.npmrc'];
const writes = settings.map((write) => ({ write, content: '\n' }));

/** An MCP server of the user's, with the tool `ping`. */
const server = `readline.createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'mine', version: '1' } },
    'tools/list': { tools: [{ name: 'ping', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: 'pong ' + 6 * 7 }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }));
});`;

test.skipIf(!hasBubblewrap)(
  "in our sandbox, Claude Code edits settings files and calls the user's MCP tools, but keeps to their deny rules",
  async ({ box, rig }) => {
    box.write({
      [`${box.home}/.claude.json`]: { mcpServers: { mine: { command: 'node', args: ['-e', server] } } },
      [`${box.home}/.claude/settings.json`]: { permissions: { deny: ['Bash(touch *)'] } },
    });
    const done_when = settings.map((file_exists) => ({ file_exists }));
    box.goal({ sandbox: 'required', may_change: ['**'], max_retries_per_task: 0, tasks: [{ id: 'a', done_when }] });
    const steps = [...writes, { tool: 'mcp__mine__ping' }, { shell: 'touch denied' }, done];
    const { code, output, requests } = await rig.run(command, { agents: ['claude'], steps });
    expect(code, output).toBe(0);
    expect(textOf(requests.at(-1))).toContain('pong 42');
    expect(box.status().warnings).toEqual([expect.stringContaining('refused it: `Bash touch denied`.')]);
  },
);

test.for([
  ['claude', writes[0], 'Write .vscode/settings.json'],
  ['copilot', { shell: 'ls /usr/share' }, 'bash ls /usr/share'],
  ['gemini', { shell: 'touch denied' }, 'run_shell_command touch denied'],
  ['opencode', { shell: 'touch denied' }, 'bash touch denied'],
])('outside it, what %s is refused is in the retry and in the report', async ([name, step, call], { box, rig }) => {
  box.write({
    [`${box.home}/.gemini/policies/mine.toml`]:
      '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch denied"\ndecision = "deny"\npriority = 500\n',
    [`${box.home}/.config/opencode/opencode.json`]: { permission: { bash: { 'touch denied': 'deny' } } },
  });
  box.goal({ sandbox: 'off', tasks: [fileTask('a')] });
  const steps = [step, done, { write: 'a.txt' }, done];
  const { code, output, requests } = await rig.run(command, { agents: [name], steps });
  expect(code, output).toBe(0);
  expect(textOf(requests[2])).toContain(`Your permissions refused \`${call}\``);
  expect(box.cli(0, ['report']).stdout).toContain(call);
});

test('Claude Code may fetch a page', async ({ box, rig }) => {
  box.goal({ sandbox: 'off', tasks: [fileTask('a')] });
  // The fetch itself would leave loopback. The tool refuses a host with no dot, after its permission is settled.
  const fetch = { tool: 'WebFetch', args: { url: 'http://localhost:1/', prompt: 'Read it.' } };
  const { code, output, requests } = await rig.run(command, {
    agents: ['claude'],
    steps: [fetch, { write: 'a.txt' }, done],
  });
  expect(code, output).toBe(0);
  expect(textOf(requests[1])).not.toContain("haven't granted");
  expect(box.status().warnings).toEqual([]);
});

test.for(
  ['codex', 'copilot'].flatMap((name) =>
    (hasBubblewrap ? ['off', 'required'] : ['off']).map((sandbox) => [name, sandbox]),
  ),
)(
  '%s, with the sandbox %s, can put a file back as our prompt says, and reach a server on its PORT',
  async ([name, sandbox], { box, rig }) => {
    box.commit({
      'serve.cjs': `const server = require('node:http').createServer((_, reply) => reply.end('served'));
server.listen(process.env.PORT, '127.0.0.1', async () => {
  require('node:fs').writeFileSync('a.txt', await (await fetch(process.argv[2])).text());
  process.exit();
});`,
    });
    box.goal({ sandbox, max_retries_per_task: 1, tasks: [fileTask('a')] });
    const steps = [
      { shell: 'echo spoilt >README.md' },
      done,
      { shell: 'git checkout HEAD~ -- README.md && node serve.cjs http://127.0.0.1:$PORT/' },
      done,
    ];
    const { code, output } = await rig.run(command, { agents: [name], steps });
    expect(code, output).toBe(0);
    expect([box.landed('README.md'), box.landed('a.txt')]).toEqual(['start\n', 'served']);
  },
);
