// Input on both sides of each limit. The tests assert what becomes of it, and bench/limits.js times it.

import assert from 'node:assert/strict';
import path from 'node:path';
import { fileTask, packageRoot } from '../../support/plain-sandbox.js';

const MB = 2 ** 20;
export const CAP_MB = 512;

const upTo = (count, each) => Array.from({ length: count }, (_, at) => each(at + 1));
const lines = (count, line) => upTo(count, (n) => `${line(n)}\n`).join('');
const words = (length) => 'some words '.repeat(length / 11 + 1).slice(0, length);

/** Each format's file name, and a plan in it of `count` tasks that each say `text`. */
const plans = {
  goal: [
    'goal.yaml',
    (count, text) => `tasks:\n${lines(count, (n) => `- {id: ${n}, title: A, description: a${text}}`)}`,
  ],
  speckit: ['tasks.md', (count, text) => lines(count, (n) => `- [ ] T${`${n}`.padStart(3, 0)} Build\n  a${text}`)],
  kiro: ['.kiro/specs/a/tasks.md', (count, text) => lines(count, (n) => `- [ ] ${n}. Build\n  - a${text}`)],
  checklist: ['todo.md', (count, text) => lines(count, (n) => `- [ ] Build part ${n}\n  a${text}`)],
  'cursor-plan': [
    'a.plan.md',
    (count, text) => `---\ntodos:\n${lines(count, (n) => `- {id: t${n}, content: a${text}, status: pending}`)}---\n`,
  ],
  'orchestration-state': [
    'orchestration-state.md',
    (count, text) =>
      `## Queue\n|id|title|status|notes|\n|-|-|-|-|\n${lines(count, (n) => `|T${n}|Build|pending|a${text}|`)}`,
  ],
  taskmaster: [
    'tasks.json',
    (count, details) =>
      JSON.stringify({ master: { tasks: upTo(count, (id) => ({ id, title: 'A', status: 'pending', details })) } }),
  ],
  ralph: [
    'prd.json',
    (count, description) =>
      JSON.stringify({ userStories: upTo(count, (n) => ({ id: `S${n}`, title: 'A', passes: false, description })) }),
  ],
};

/** A plan of exactly `bytes`, nearly all of them in its tasks. */
const filled = (plan, count, bytes) =>
  plan(count, words(Math.floor((bytes - plan(count, '').length) / count) - 50)).padEnd(bytes);

/** As many short tasks as fit in 16 MB and a million lines. */
const crowded = (plan) => plan(Math.min(490_000, Math.floor((16 * MB) / (plan(10_000, '').length / 10_000 + 4))), '');

/** Runs one of the built programs under the cap, and adds the CPU seconds and the peak megabytes that it took. */
function capped(box, [program, ...args], input) {
  const flags = [`--max-old-space-size=${CAP_MB}`, '--require', path.join(import.meta.dirname, 'record-usage.cjs')];
  const result = box.exec(['node', ...flags, path.join(packageRoot, 'dist', `${program}.cjs`), ...args], { input });
  assert.ok(box.note('usage'), result.stderr);
  return { ...result, ...JSON.parse(box.note('usage')) };
}

const validating = (name, text) => (box) => {
  box.write({ [name]: text() });
  return capped(box, ['tillgreen', 'validate', name, '--json']);
};

const yaml = (extra) => `tasks: [{id: a, title: A}]\n${extra}`;
const nested = (depth) => `x-a: ${'['.repeat(depth - 1)}a${']'.repeat(depth - 1)}\n`;
const repeated = (times) => `x-a: &a ${words(MB - 100)}\nx-b: [${'*a,'.repeat(times - 1)}]\n`;
const bomb = `x-0: &0 a\n${lines(40, (n) => `x-${n}: &${n} [*${n - 1}, *${n - 1}]`)}`;
const yamlFiles = {
  'a goal': (extra) => validating('goal.yaml', () => yaml(extra)),
  'front matter': (extra) => validating('a.plan.md', () => `---\ntodos: [{id: a, content: A}]\n${extra}---\n`),
  'tillgreen.yaml': (extra) => (box) => {
    box.write({ 'tillgreen.yaml': extra });
    return validating('goal.yaml', () => yaml(''))(box);
  },
};

/** A force-push, which the guard refuses if it reads the payload. `fill` gives JSON of at most the length that it is asked for. */
const hooking = (bytes, fill) => (box) => {
  box.write({ 'tillgreen.yaml': 'guard: {always: true}\n' });
  const call = { hook_event_name: 'PreToolUse', session_id: 'c1', cwd: box.repo, tool_name: 'Bash' };
  const start = `${JSON.stringify(call).slice(0, -1)},"tool_input":{"command":"git push -f","more":`;
  return capped(box, ['hook'], `${start}${fill(bytes - Buffer.byteLength(start) - 2)}}}`);
};
const text = (length) => `"${words(length - 2)}"`;
/** Of two keys with one name, the later counts. */
const command = (length) => `0,"command":"${'echo a; '.repeat(length / 8 - 2)}git push -f"`;

const rpc = (id, method, params) => `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`;
const noteWriters = {
  'the CLI': (note) => (box) => capped(box, ['tillgreen', 'memory', 'write', '--shared', 'big.md'], note),
  taskctl: (note) => (box) => {
    box.goal({ tasks: [fileTask('a')] });
    box.cli(0, ['start', 'goal.yaml']);
    return capped(box, ['taskctl', 'write-common-memory', 'big.md'], note);
  },
  MCP: (note) => (box) => {
    const clientInfo = { name: 'test', version: '1' };
    const input =
      rpc(1, 'initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo }) +
      rpc(undefined, 'notifications/initialized') +
      rpc(2, 'tools/call', { name: 'memory_write', arguments: { name: 'big.md', shared: true, text: note } });
    return capped(box, ['tillgreen', 'mcp'], input);
  },
  'the outbox': (note) => (box) => {
    box.write({ [path.join(box.notes, 'note')]: `{"name":"big.md","shared":true}\n${note}` });
    box.goal({ tasks: [fileTask('a')] });
    box.agent('touch a.txt; mkdir -p "$TILLGREEN_OUTBOX"; mv "$NOTES/note" "$TILLGREEN_OUTBOX/1.note"');
    return capped(box, ['tillgreen', 'run', 'goal.yaml', '--agent-command', 'puppet']);
  },
};
const andRead = (write) => (box) => {
  const result = write(box);
  const { stdout } = box.exec(['tillgreen', 'memory', 'list', '--json']);
  return { ...result, output: `${result.output}\n${stdout}` };
};
const aNote = (bytes) => `${words(bytes - 2)}.\n`;

/** Each is `[title, act, expected output]`. */
export const past = [
  ...Object.entries(plans).flatMap(([format, [name, plan]]) => [
    [
      `${format}: 10,001 tasks in 16 MB`,
      validating(name, () => filled(plan, 10_001, 16 * MB)),
      /limit of 10,000 tasks/,
    ],
    [`${format}: 16 MB of short tasks`, validating(name, () => crowded(plan)), /10,000 tasks/],
    [`${format}: 16 MB and a byte`, validating(name, () => filled(plan, 100, 16 * MB + 1)), /limit of 16 MB/],
  ]),
  ...Object.entries(yamlFiles).flatMap(([where, holding]) => [
    [`YAML in ${where}: 65 deep`, holding(nested(65)), /more than 64 deep/],
    [`YAML in ${where}: expands to 17 MB`, holding(repeated(17)), /aliases expanded/],
    [`YAML in ${where}: an alias bomb`, holding(bomb), /aliases expanded/],
  ]),
  ['hook: 32 MB and a byte', hooking(32 * MB + 1, text), /^\{\}\n.*over 32 MB/],
  ['hook: 100 MB', hooking(100 * MB, text), /^\{\}\n.*over 32 MB/],
  [
    'hook: 32 MB of tiny values',
    hooking(32 * MB, (length) => `[${'{},'.repeat(length / 3 - 1)}0]`),
    /^\{\}\n.*a million/,
  ],
  ['hook: 32 MB of brackets', hooking(32 * MB, (length) => '['.repeat(length)), /^\{\}\n.*a million/],
  ['hook: a command of 31 MB', hooking(32 * MB, () => command(31 * MB)), /"deny".*over 1 MB/],
  ...Object.entries(noteWriters).flatMap(([way, writing]) =>
    [
      ['1 MB and a byte', MB + 1],
      ['64 MB', 64 * MB],
    ].map(([size, bytes]) => [
      `note by ${way}: ${size}`,
      (box) => andRead(writing(aNote(bytes)))(box),
      /(over the limit of 1 MB|exceeded maximum size).*"notes": \[\]/s,
    ]),
  ),
];

export const inside = [
  ...Object.entries(plans).map(([format, [name, plan]]) => [
    `${format}: 10,000 tasks in 16 MB`,
    (box) => {
      const result = validating(name, () => filled(plan, 10_000, 16 * MB))(box);
      const read = result.code === 0 && JSON.parse(result.stdout);
      return { ...result, output: read ? `${read.format} ${read.tasks.length}` : result.output };
    },
    new RegExp(`^${format} 10000$`),
  ]),
  ...Object.entries(yamlFiles).flatMap(([where, holding]) => [
    [`YAML in ${where}: 64 deep`, holding(nested(64)), /"id": "a"/],
    [`YAML in ${where}: expands to 16 MB`, holding(repeated(16)), /"id": "a"/],
  ]),
  ['hook: 32 MB of text', hooking(32 * MB, text), /force-push/],
  ['hook: nearly a million values', hooking(32 * MB, () => `[${'{},'.repeat(499_000)}0]`), /force-push/],
  ['hook: a command of 1 MB', hooking(32 * MB, () => command(MB)), /force-push/],
  ...Object.entries(noteWriters).map(([way, writing]) => [
    `note by ${way}: 1 MB`,
    (box) => andRead(writing(aNote(MB)))(box),
    /"bytes": 1048576/,
  ]),
];
