import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Refusal } from '../../src/errors.ts';
import { loadGoal } from '../../src/goals/load-goal.ts';
import { load, refusalOf, root, withSettings, withTask } from './files.js';

const withCondition = (entry) => withTask(`done_when: [${entry}]`);
const withTasks = (...tasks) => `tasks:\n${tasks.map((task) => `  - {title: T, ${task}}\n`).join('')}`;

test.each([
  ['', 1, '"tasks" is missing'],
  ['tasks:', 1, '"tasks" has no value'],
  ['tasks: []', 1, 'needs at least one task'],
  ['- a', 1, 'the file must be a mapping of keys to values, not a list'],
  ['tasks:\n  - id: a', 2, '"title" is missing'],
  ['tasks:\n  - Do it', 2, 'an entry of "tasks" must be a mapping'],
  [withSettings('gate: x'), 1, 'unknown key "gate"; the nearest known key is "gates"'],
  [withSettings('__proto__: {jobs: 2}'), 1, 'unknown key "__proto__"'],
  [withSettings('jobs: 1.5'), 1, 'must be a whole number, 1 or more'],
  [withSettings('jobs: 1\njobs: 2'), 2, 'duplicate key "jobs"'],
  [withSettings('protection: no'), 1, 'must be one of strict, flag, off'],
  [withSettings('gates:\n  - a\n  - echo b: c'), 3, 'needs quotes'],
  [withSettings('gates: ["a\\0"]'), 1, 'NUL'],
  [withSettings('gates: ! grep TODO src'), 1, 'quote it'],
  [withSettings('gates: [a, b'), 2, 'still open'],
  [withSettings('title: Fix: it'), 1, 'needs quotes'],
  [withSettings('title: "C:\\dir"'), 1, 'single quotes'],
  [withSettings('copy: *.env'), 1, 'quote it'],
  [withSettings('x-a: &a [*a]'), 1, 'no anchor "a" ends above'],
  [withSettings('<<: 1'), 1, 'merges only mappings'],
  [withSettings('id: a\n<<<<<<< HEAD\njobs: 1'), 2, 'merge conflict'],
  [withSettings('```yaml'), 1, 'Markdown fence'],
  [withSettings('id: a\ntitle:\u00a0A'), 2, 'no-break space'],
  ['{\n  // Why\n  "tasks": []\n}', 2, 'comments begin with "#"'],
  [withSettings('id: a\n---'), 3, 'a second YAML document'],
  [withSettings('agent: {name: a, command: b}'), 1, 'needs one of "name", "command" and "acp"'],
  [withSettings('human_gates:\n  - b'), 2, 'unknown task "b"; the nearest id is "a"'],
  ['tasks:\n\t- id: a', 2, 'tab'],
  [withTask('depend_on: []'), 4, 'the nearest known key is "depends_on"'],
  [withTask('timeout: soon'), 4, 'must be a duration'],
  [withTask('files: [../x]'), 4, 'must stay inside the project'],
  [withCondition('{file_exists: "C:\\\\x"}'), 4, 'must stay inside the project'],
  [withCondition('npm test'), 4, 'put `command_passes:` before a command'],
  [withSettings('protect: ["*a*a*a*a*a*a*b"]'), 1, 'over 6 stars in one name'],
  [withCondition('{file_exist: a}'), 4, 'the nearest known key is "file_exists"'],
  [withCondition('{page_shows: {start: npm start}}'), 4, 'needs "text" or "selector"'],
  [withCondition('{page_shows: {start: x, text: y, path: "http://localhost/"}}'), 4, 'not a whole address'],
  [withCondition('{component_test_passes: ../Button}'), 4, 'must stay inside the project'],
  [withCondition('{file_exists: a, command_passes: b}'), 4, 'several conditions in one entry'],
  [withCondition('{command_passes: }'), 4, 'needs a value'],
  [withCondition('{command_passes: {run: a, input: b}}'), 4, 'the nearest known key is "inputs"'],
  [withCondition('{file_contains: {path: a}}'), 4, 'needs either "text" or "pattern"'],
  [withCondition('{file_contains: {path: a, pattern: (}}'), 4, 'is not a JavaScript regular expression'],
  [withTasks('id: "a,b"'), 2, 'must not hold commas'],
  [withTasks('id: 1', 'id: "1"'), 3, 'duplicate task id "1"'],
  [withTasks('id: a', 'id: A'), 3, 'differ only in case'],
  [withTasks('id: one', 'id: two, after: on'), 3, 'unknown task "on"; the nearest id is "one"'],
  [withTasks('id: a, depends_on: a'), 2, 'waits for itself'],
  [withTasks('id: a, after: b', 'id: b, depends_on: c', 'id: c, depends_on: a'), 4, 'cycle: a -> b -> c -> a'],
  ['gates: [{run: a, inputs: []}]\ntasks: [{id: a, title: A}]\n', 1, 'has empty "inputs"'],
  ['gates: [{run: a, dormant: true}]\ntasks: [{id: a, title: A}]\n', 1, 'needs "inputs"'],
  ['batch_gates: 0\ntasks: [{id: a, title: A}]\n', 1, 'batch_gates'],
])('%j has one problem, on line %i: %s', (content, line, cause) => {
  const [, ...problems] = refusalOf(() => load(content)).split('\n');
  expect(problems).toEqual([expect.stringContaining(cause)]);
  expect(problems[0]).toMatch(new RegExp(`^goal.yaml:${line}:\\d+: `));
});

test('names every problem of the goal and the defaults at once, in the order of each file', () => {
  const goal =
    'x-base: &base {timout: 1}\ntasks:\n  - {<<: *base, id: a, title: A, after: b}\n  - title: B\njobs: many';
  expect(refusalOf(() => load(goal, { defaults: 'jobs: 2\ntasks: []' }))).toBe(`The goal has problems:
goal.yaml:1:16: unknown key "timout"; the nearest known key is "timeout"
goal.yaml:3:41: unknown task "b"
goal.yaml:4:5: "id" is missing
goal.yaml:5:7: "jobs" must be a whole number, 1 or more
tillgreen.yaml:2:1: "tasks" belongs in a goal file, not in the defaults`);
});

test('names every mistake in quoting at once', () => {
  const goal = 'title: Fix: it\ntasks:\n  - id: a\n    title: "C:\\dir"\n  - title: @b\n    id: b\n';
  const [, ...problems] = refusalOf(() => load(goal)).split('\n');
  expect(problems).toEqual(
    [/:1:.*needs quotes/, /:4:.*single quotes/, /:5:.*needs quotes/].map((each) => expect.stringMatching(each)),
  );
});

test('says why a file cannot be read', () => {
  expect(refusalOf(() => load(undefined))).toBe('goal.yaml does not exist.');
  expect(refusalOf(() => loadGoal(root, { root }))).toMatch(/is a folder/);
  expect(refusalOf(() => load(Buffer.from('id: a\ntitle: Café', 'latin1')))).toBe('goal.yaml:2 is not valid UTF-8.');
});

test('a damaged goal is read or refused, and never crashes the reader', () => {
  const goal = `x-a: &a {files: [src/**], timeout: 5m}
agent: [claude, {command: "./a.sh"}]
tasks:
  - {<<: *a, id: 1, title: 'One'}
  - id: two
    title: Two
    description: |
      Text.
    depends_on: [1]
    done_when:
      - file_contains: {path: a, pattern: ^b}
      - command_passes: {run: npm test, inputs: src}
`;
  const piece = fc.constantFrom(
    ...'[]{}:,-?&*!|>"\'#%\\\n\t \0\ud800',
    '',
    ': ',
    '*a',
    '<<: ',
    '\n---\n',
    '~',
    '!!str ',
  );
  const edits = fc.array(fc.tuple(fc.nat(goal.length), fc.nat(8), piece), { minLength: 1, maxLength: 3 });
  const damaged = edits.map((all) =>
    all.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), goal),
  );
  const wrongValue = fc
    .tuple(fc.constantFrom('id', 'agent', 'setup', 'depends_on', 'done_when', 'tasks'), fc.jsonValue(), fc.boolean())
    .map(([key, value, isInTask]) => {
      const task = { id: 'a', title: 'A' };
      return JSON.stringify(isInTask ? { tasks: [{ ...task, [key]: value }] } : { tasks: [task], [key]: value });
    });
  const property = fc.property(fc.oneof(damaged, wrongValue, fc.uint8Array()), (content) => {
    try {
      return load(content).tasks.length > 0;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return /goal\.yaml:\d+/.test(error.message);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 600 });
});
