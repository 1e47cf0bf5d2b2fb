import { describe, expect, test } from 'vitest';
import { oneTaskGoal } from '../../src/goals/load-goal.ts';
import { parseDuration } from '../../src/parsing/times.ts';
import { load, refusalOf, root, withSettings, withTask, write } from './files.js';

const named = (name) => ({ kind: 'named', name });

test('needs only an id and a title for each task', () => {
  expect(load(withSettings(''), { name: 'shop.yaml' })).toStrictEqual({
    id: 'shop',
    title: 'shop',
    format: 'goal',
    path: 'shop.yaml',
    agents: [],
    maxRetries: 3,
    timeoutMs: 1_800_000,
    idleTimeoutMs: 600_000,
    checkTimeoutMs: 900_000,
    copy: [],
    gates: [],
    acceptance: [],
    protect: [],
    mayChange: [],
    protection: 'strict',
    tasks: [{ id: 'a', title: 'A', dependsOn: [], after: [], files: [], mayChange: [], conditions: [] }],
  });
});

test.each([
  ['id: 007\ntitle: 2024-01-02', { id: '007', title: '2024-01-02' }],
  ['title: "\\e[32mOne\\e[0m\\r\\nline"', { title: 'One line' }],
  ['agent: claude', { agents: [named('claude')] }],
  ['agent: [{name: x}, {command: ./a.sh}]', { agents: [named('x'), { kind: 'command', command: './a.sh' }] }],
  ['jobs: "2"\ncheck_jobs: 1.0', { jobs: 2, checkJobs: 1 }],
  ['max_retries_per_task: 0\nmax_auto_rounds: 9', { maxRetries: 0, maxRounds: 9 }],
  ['timeout: 2h\nidle_timeout: 90\ncheck_timeout: 1s', { timeoutMs: 7.2e6, idleTimeoutMs: 9e4, checkTimeoutMs: 1e3 }],
  ['setup: npm ci\nshell: bash', { setup: ['npm ci'], shell: 'bash' }],
  ['setup: false', { setup: [] }],
  ['gates: npm test', { gates: ['npm test'] }],
  ['gates: [true, "! grep x y", true]', { gates: ['true', '! grep x y'] }],
  ['gates: [\n  a,\n]\ncopy: [\n  .env\n]', { gates: ['a'], copy: ['.env'] }],
  ['gates:\ntimeout: ~', { gates: [], timeoutMs: 1.8e6 }],
  ['acceptance: [a, {command: b}]', { acceptance: ['a', 'b'] }],
  [
    'protect: ./db/**\nmay_change: .\\a\\b\nprotection: off',
    { protect: ['db/**'], mayChange: ['a/b'], protection: 'off' },
  ],
  ['human_gates: []\nnotify:\nx-note: {any: thing}\n$schema: ./goal.schema.json', { id: 'goal' }],
])('reads the settings %j', (lines, expected) => {
  expect(load(withSettings(lines))).toMatchObject(expected);
});

test.each([
  ['description: |\n      a: b\n      }', { description: 'a: b\n}\n' }],
  ['parallel_group: 1\n    batch: b\n    subagents: []', { parallelGroup: '1', batch: 'b' }],
  ['estimate: 20m\n    timeout: 5\n    agent: x', { estimateMs: 1.2e6, timeoutMs: 5000, agents: [named('x')] }],
  ['files: app/\\[id\\]/**\n    may_change: t.js', { files: ['app/\\[id\\]/**'], mayChange: ['t.js'] }],
])('reads the task keys %j', (line, expected) => {
  expect(load(withTask(line)).tasks[0]).toMatchObject(expected);
});

test.each([
  ['{file_exists: ./a, once: True}', { kind: 'file_exists', path: 'a', once: true }],
  ['{git_has_changes_in: ./, once: no}', { kind: 'git_has_changes_in', path: '.' }],
  ['{file_contains: {path: a, text: 1.50}}', { kind: 'file_contains', path: 'a', text: '1.50' }],
  ["{file_contains: {path: a, pattern: '^\\d '}}", { kind: 'file_contains', path: 'a', pattern: '^\\d ' }],
  ['{command_passes: false}', { kind: 'command_passes', run: 'false' }],
  [
    '{command_passes: {run: x, timeout: 1s, inputs: s}}',
    { kind: 'command_passes', run: 'x', timeoutMs: 1e3, inputs: ['s'] },
  ],
])('reads the condition %s', (entry, expected) => {
  expect(load(withTask(`done_when: ${entry}`)).tasks[0].conditions).toStrictEqual([expected]);
});

test('numbers as ids keep their spelling', () => {
  const { tasks } = load(`tasks:
  - {id: 1, title: A}
  - {id: 1.1, title: B, depends_on: "1"}
  - {id: 1.10, title: C, depends_on: [1, 1], after: 1.1}`);
  expect(tasks.map(({ id, dependsOn, after }) => [id, dependsOn, after])).toEqual([
    ['1', [], []],
    ['1.1', ['1'], []],
    ['1.10', ['1'], ['1.1']],
  ]);
});

test("a mapping's own keys beat merged ones, and the first merged beats the next", () => {
  const { tasks } = load(`x-one: &one {title: One, batch: one}
x-two: &two {batch: two, files: two}
tasks: [{title: Own, <<: [*one, *two], id: a}]`);
  expect(tasks[0]).toMatchObject({ title: 'Own', batch: 'one', files: ['two'] });
});

describe('reads the same goal from', () => {
  const yaml = 'tasks:\n  - id: 导出\n    title: Café 🎉\n    description: |\n      a\n      b\n';
  const value = { tasks: [{ id: '导出', title: 'Café 🎉', description: 'a\nb\n' }] };
  test.each([
    ['UTF-8 with a BOM', `\ufeff${yaml}`],
    ['CRLF', yaml.replaceAll('\n', '\r\n')],
    ['UTF-16 LE', Buffer.from(`\ufeff${yaml}`, 'utf16le')],
    ['UTF-16 BE', Buffer.from(`\ufeff${yaml}`, 'utf16le').swap16()],
    ['a marked document', `---\n${yaml}---\n`],
    ['JSON', JSON.stringify(value)],
    ['JSON with tabs', JSON.stringify(value, null, '\t')],
  ])('%s', (_, content) => {
    expect(load(content).tasks).toMatchObject(value.tasks);
  });
});

test.each([
  ['90s', 90_000],
  [1.5, 1500],
  ['1h 30m', 5_400_000],
  ['2 Hours', 7_200_000],
  ['250ms', 250],
  ['24d', 2_073_600_000],
  ...['25d', 0, -1, '', 'soon', '1h30', '1.2.3', '1,5h', '5 months'].map((text) => [text, undefined]),
])('the duration %j is %s ms', (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

describe('flags beat the goal, which beats tillgreen.yaml', () => {
  const defaults = 'jobs: 2\ntimeout: 1m\ngates: default\nagent: default\nprotect: db\nsetup: make';
  const goal = 'jobs: 3\ngates: own\nprotect: []\nsetup:\ntasks: [{id: a, title: A, agent: own}]';

  test('a list in the goal replaces the default, and a key with no value leaves it', () => {
    const expected = { jobs: 3, timeoutMs: 60_000, gates: ['own'], protect: [], setup: ['make'] };
    expect(load(goal, { defaults })).toMatchObject({ ...expected, agents: [named('default')] });
  });

  test("--gate adds, and an agent flag drops each task's own agent", () => {
    const plain = { id: 'x', model: 'm', protection: 'flag', agents: [named('flag')] };
    const loaded = load(goal, { defaults, overrides: { ...plain, jobs: '4', maxRounds: 5, gates: ['flag', 'own'] } });
    expect(loaded).toMatchObject({ ...plain, jobs: 4, maxRounds: 5, gates: ['own', 'flag'] });
    expect(loaded.tasks[0]).not.toHaveProperty('agents');
    expect(load(goal, { overrides: { agents: [] } }).tasks[0].agents).toEqual([named('own')]);
  });

  test('a tillgreen.yaml of comments changes nothing', () => {
    expect(load(goal, { defaults: '# jobs: 2\n' })).toEqual(load(goal));
  });

  test.each([
    [{ jobs: '0' }, '--jobs must be a whole number, 1 or more.'],
    [{ gates: [' '] }, '--gate must not be empty.'],
    [{ protection: 'loose' }, '--protection must be one of strict, flag, off.'],
    [{ agents: [{ kind: 'command', command: '' }] }, '--agent-command must not be empty.'],
  ])('%j is refused by the name of its flag', (overrides, message) => {
    expect(refusalOf(() => load(goal, { overrides }))).toBe(message);
  });
});

describe('a one-task goal', () => {
  function oneTask(text, checks = ['npm test']) {
    write('tillgreen.yaml', 'gates: lint');
    return oneTaskGoal({ text, checks }, { root, overrides: { gates: ['build'] } });
  }

  test('takes defaults and flags, and its id from its text', () => {
    const goal = oneTask('Fix the café!');
    expect(goal).toMatchObject({ id: expect.stringMatching(/^fix-the-café-[\da-f]{6}$/), path: null });
    expect(goal.gates).toEqual(['lint', 'build']);
    expect(goal.tasks).toMatchObject([{ id: 'T1', title: 'Fix the café!', conditions: [{ run: 'npm test' }] }]);
    expect(oneTask('Fix the café!', ['other']).id).toBe(goal.id);
    expect(oneTask('Fix the café?').id).not.toBe(goal.id);
  });

  test.each([
    ['First\r\nsecond', 'First', 'First\nsecond'],
    ['🎉'.repeat(80), `${'🎉'.repeat(71)}…`, '🎉'.repeat(80)],
  ])('keeps the whole of a long text as the description', (text, title, description) => {
    expect(oneTask(text).tasks[0]).toMatchObject({ title, description });
  });

  test('refuses an empty text or check', () => {
    expect(refusalOf(() => oneTask(' '))).toBe('--task must not be empty.');
    expect(refusalOf(() => oneTask('x', ['']))).toBe('--check must not be empty.');
  });
});
