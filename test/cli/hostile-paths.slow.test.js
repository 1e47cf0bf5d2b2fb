// The project, HOME, TMPDIR and the package itself all lie under a folder with an awkward name.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Chat } from '../support/chat.js';
import { fileTask, packageRoot, Sandbox } from '../support/sandbox.js';

const { bin, files } = JSON.parse(fs.readFileSync(path.join(packageRoot, 'package.json'), 'utf8'));

/** With the package installed as the project's dependency. */
function sandboxUnder(name) {
  const box = new Sandbox(name);
  onTestFinished(() => box.remove());
  const installed = box.path('node_modules/tillgreen');
  for (const part of [...files, 'package.json'])
    fs.cpSync(path.join(packageRoot, part), path.join(installed, part), { recursive: true });
  box.env.INSTALLED = installed;
  for (const [program, file] of Object.entries(bin)) box.program(program, `exec node "$INSTALLED/${file}" "$@"`);
  box.commit({ '.gitignore': 'node_modules\n秘 密.env\n', 'package.json': { devDependencies: { tillgreen: '*' } } });
  return box;
}

const UNICODE = 'мой проект 我的 项目 cafe\u0301';
const SHELL = `it's "100%" $HOME #1 (a) [b] {c,d} & \`e\`; f?*`;
const BOTH = `${UNICODE} ${SHELL}`;

test('a night, from preflight to accept', () => {
  const box = sandboxUnder(BOTH);
  const [first, second, goal] = ['задача 一', 'tâche 二', '计划 один/моя цель.yaml'];
  box.commit({
    'тесты 测试/мой.test.js': '// Protected.\n',
    [goal]: {
      jobs: 2,
      setup: 'test -f "秘 密.env"',
      copy: ['秘 密.env'],
      state_file: 'ход работы.md',
      gates: ['cat /dev/stdin >/dev/stdout'],
      tasks: [first, second].map((id) => fileTask(id, { title: id })),
    },
  });
  box.write({ '秘 密.env': '' });
  box.agent(`set -e
      touch "$T.txt"; echo "// $T" >"тесты 测试/$T.test.js"; test -f "$TILLGREEN_PROMPT_FILE"
      tillgreen memory write --shared "$T" "заметка $T"
      taskctl write-sub-memory "мои 笔记.md" "своё" </dev/null
      tillgreen check
      echo "$T" >>"$NOTES/sound"`);
  const options = { cwd: box.path('计划 один') };
  box.cli(0, ['preflight', 'моя цель.yaml', '--agent-command', 'puppet'], options);
  box.cli(0, ['run', 'моя цель.yaml', '--agent-command', 'puppet'], options);
  expect(box.note('sound').trim().split('\n').sort()).toEqual([first, second].sort());
  expect(box.cli(0, ['memory', 'read', first]).stdout).toContain(`заметка ${first}`);
  expect(box.cli(0, ['report']).stdout).toContain(`тесты 测试/${first}.test.js`);
  expect(box.read('ход работы.md')).toContain(first);

  box.cli(0, ['reject', first]);
  box.cli(0, ['accept']);
  expect([first, second].map((id) => box.exists(`${id}.txt`))).toEqual([false, true]);
  box.cli(0, ['run']);
  box.cli(0, ['accept']);
  expect(box.exists(`${first}.txt`)).toBe(true);
  box.cli(0, ['clear']);
  expect(box.worktrees()).toEqual([]);
});

// A vendored copy's path is written into the commands, and how it is quoted depends on its characters.
test.for([
  ['a dependency', BOTH],
  ['vendored', UNICODE],
  ['vendored', SHELL],
])('a chat, through the commands that init writes: %s, under %s', ([way, name]) => {
  const box = sandboxUnder(name);
  if (way === 'vendored') {
    box.cli(0, ['vendor', `tools/${name}`]);
    fs.rmSync(box.path('node_modules'), { recursive: true });
    box.env.INSTALLED = box.path(`tools/${name}`);
  }
  box.goal({ tasks: [fileTask('задача 一')] });
  box.cli(0, ['init', '--host', 'cursor,claude,codex,gemini']);
  const [{ command }] = JSON.parse(box.read('.cursor/hooks.json')).hooks.stop;
  const hook = (input) => JSON.parse(box.exec(['sh', '-c', command], { input }).stdout);
  const chat = new Chat(box);
  chat.begin();
  const push = chat.payload('beforeShellExecution', '', { command: 'rm -rf .tillgreen', cwd: box.repo });
  expect(hook(push).permission).toBe('deny');
  expect(hook(chat.stopPayload()).followup_message).toContain('задача 一.txt');

  const server = JSON.parse(box.read('.cursor/mcp.json')).mcpServers.tillgreen;
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`;
  expect(box.exec([server.command, ...server.args], { input }).stdout).toContain('"name":"tillgreen"');

  chat.edit({ 'задача 一.txt': '' });
  hook(chat.stopPayload());
  expect(box.status().state).toBe('done');
  expect(box.exec(['tillgreen', 'doctor']).output).not.toMatch(/✗.*hook/i);
});

test("taskctl's own layout", () => {
  const box = sandboxUnder(BOTH);
  const taskctl = (args, cwd) => {
    const { code, output, stdout } = box.exec(['taskctl', ...args], { cwd });
    expect(code, output).toBe(0);
    return stdout;
  };
  taskctl(['init', 'T1']);
  taskctl(['join', 'T1', 'one']);
  const session = box.worktrees().find((folder) => folder.endsWith('one'));
  fs.writeFileSync(path.join(session, 'новый 文件.txt'), 'work\n');
  taskctl(['write-common-memory', 'общее 笔记.md', 'слова'], session);
  expect(taskctl(['common-memory'], session)).toContain('слова');
  taskctl(['merge'], session);
  expect(box.git('-C', session, 'status', '--porcelain')).toBe('');
});

test('the demo', () => {
  sandboxUnder(BOTH).cli(0, ['demo']);
});
