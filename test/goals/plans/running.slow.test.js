import { expect } from 'vitest';
import { Chat } from '../../support/chat.js';
import { test } from '../../support/sandbox.js';
import { backlogTask, samples } from './samples.js';

const flags = ['--gate', 'true', '--agent-command', 'puppet'];
const commit = (box, format, more) => {
  box.commit({ [samples[format].path]: samples[format].text, ...more });
  return samples[format].path;
};

test("a Backlog.md folder runs by its dependencies, and each commit marks its own task's file", ({ box }) => {
  const [first, second] = ['backlog/tasks/task-1 - Show.md', 'backlog/tasks/task-2 - Add.md'];
  box.commit({
    'backlog/config.yml': 'statuses: ["To Do", "Shipped"]\n',
    [first]: backlogTask(1, 'Show rows', 'To Do', '\n  - task-2'),
    [second]: backlogTask(2, 'Add rows', 'To Do'),
  });
  box.agent(`echo $T >>log.txt; echo spoilt >>'${first}'`);
  box.cli(0, ['run', 'backlog/tasks', ...flags]);
  expect(box.calls()).toEqual(['TASK-2', 'TASK-1']);
  expect(box.landed(first, 'tillgreen/backlog-tasks~1')).toBe(box.read(first));
  box.cli(0, ['accept']);
  expect(box.read(second)).toBe(backlogTask(2, 'Add rows', 'Shipped').replace('[ ]', '[x]'));
  expect(box.cli(0, ['validate', 'backlog/tasks']).stdout).toMatch(/2 done; nothing left to do/);
});

test("in a chat, a Backlog.md folder is marked in the working tree, and an agent's own mark is taken back", ({
  box,
}) => {
  const [first, second] = ['backlog/tasks/task-1 - Add.md', 'backlog/tasks/task-2 - Show.md'];
  const done = (number, title) => backlogTask(number, title, 'Done').replace('[ ]', '[x]');
  const waiting = backlogTask(2, 'Show rows', 'To Do');
  box.commit({
    'tillgreen.yaml': 'gates: ["true"]\n',
    [first]: backlogTask(1, 'Add rows', 'To Do'),
    [second]: waiting,
  });
  const chat = new Chat(box, { host: 'claude' });
  chat.begin('backlog/tasks');
  box.write({ 'rows.txt': 'a\n', [second]: done(2, 'Show rows') });
  chat.stop();
  expect([box.read(first), box.read(second)]).toEqual([done(1, 'Add rows'), waiting]);
  expect(box.status().tasks.map(({ state }) => state)).toEqual(['done', 'running']);
});

test('a checkpoint goes to no agent, and its answer goes to the task after it', ({ box }) => {
  const path = commit(box, 'gsd-plan');
  box.agent('echo $T >>log.txt; cp $TILLGREEN_PROMPT_FILE prompt.txt');
  box.cli(3, ['run', path, '--id', 'pages', ...flags]);
  expect(box.calls()).toEqual(['1']);
  box.cli(0, ['answer', 'Q1', 'approve: ten rows a page']);
  box.cli(0, ['run']);
  expect(box.calls()).toEqual(['1', '3']);
  expect(box.landed('prompt.txt', 'tillgreen/pages')).toContain('ten rows a page');
  box.write({ [path.replace('PLAN', 'SUMMARY')]: 'Done.\n' });
  expect(box.cli(0, ['validate', path]).stdout).toMatch(/3 done/);
});

test("a roadmap goes by summaries, and a plan's checkpoint is a gate after it", ({ box }) => {
  const plan = samples['gsd-plan'];
  const path = commit(box, 'gsd-roadmap', {
    [plan.path]: plan.text,
    '.planning/phases/01-store/01-02-SUMMARY.md': 'Done.\n',
  });
  box.agent('cp $TILLGREEN_PROMPT_FILE prompt.txt');
  box.cli(3, ['run', path, '--id', 'map', ...flags]);
  expect(box.calls()).toEqual(['02-01']);
  expect(box.landed('prompt.txt', 'tillgreen/map')).toContain('Add paging');
  expect(box.landed('prompt.txt', 'tillgreen/map')).not.toContain('The list page');
  expect(box.landed(path, 'tillgreen/map')).toContain('- [x] 02-01-PLAN.md');
  expect(box.status().questions).toMatchObject([{ task: '02-01', text: expect.stringContaining('The list page') }]);
  expect(box.cli(0, ['import', path]).stdout).toMatch(/human_gates:\n {2}- after: '?02-01/);
});

test('an item that only verifies is done with no agent, and a fence is kept', ({ box }) => {
  const plan = '```markdown\n- [ ] Verify\n```\n';
  box.commit({ 'TODO.md': plan });
  box.agent('true');
  expect(box.cli(0, ['run', 'TODO.md', ...flags]).stderr).toMatch(
    /read as a plain checklist.*0% of its text is in no task/,
  );
  expect(box.landed('TODO.md', 'tillgreen/todo')).toBe(plan.replace('[ ]', '[x]'));
  expect(box.calls()).toEqual([]);
});

test('such an item gets an agent for a failing check, a red gate or a message, and has all its retries', ({ box }) => {
  const verify = (id, more) => ({ id, title: 'Verify', kind: 'verify', ...more });
  const goal = (gate, ...tasks) => ({ gates: [gate], max_retries_per_task: 0, tasks });
  box.commit({
    'a.yaml': goal('true', verify('plain'), verify('failing', { done_when: [{ file_exists: 'failing' }] })),
    'b.yaml': goal('test -e red', verify('red')),
  });
  box.agent('touch $T');
  box.cli(0, ['run', 'a.yaml', '--agent-command', 'puppet']);
  expect(box.calls()).toEqual(['failing']);
  box.cli(0, ['tell', 'plain', 'Look again']);
  box.cli(0, ['run']);
  box.cli(0, ['run', 'b.yaml', '--agent-command', 'puppet', '--allow-red']);
  expect(box.calls()).toEqual(['failing', 'plain', 'red']);
});

test('in a chat, such an item is handed to no one', ({ box }) => {
  box.commit({
    'tillgreen.yaml': 'gates: ["true"]\n',
    'TODO.md': '- [ ] Add rows\n- [ ] Run the tests\n- [ ] Show rows\n',
  });
  const chat = new Chat(box, { host: 'claude' });
  chat.begin('TODO.md');
  box.write({ 'rows.txt': 'a\n' });
  chat.stop();
  expect(box.status().tasks.map(({ state }) => state)).toEqual(['done', 'done', 'running']);
});

test("a plan's commands are proposed, and run only once taken", ({ box }) => {
  const path = commit(box, 'superpowers', { 'rows.test.js': "throw new Error('the command ran');\n" });
  box.agent('true');
  const proposed = box.cli(0, ['preflight', path, ...flags]).stdout;
  expect(proposed).toMatch(/1: node --test rows.test.js\n.*--take-checks/);
  expect(proposed).not.toMatch(/only-red|git commit|1 condition/);

  const validated = (plan, ...more) => {
    box.write({ 'goal.yaml': box.cli(0, ['import', plan, '--gate', 'true', ...more]).stdout });
    return box.cli(0, ['validate', 'goal.yaml']).stdout;
  };
  expect(validated(path)).not.toContain('command_passes');
  expect(box.read('goal.yaml')).toContain('# done_when:');
  expect(validated(path, '--take-checks')).toContain('command_passes: node --test rows.test.js');
  expect(validated(commit(box, 'ralphex'), '--take-checks')).toMatch(/Gates\n {2}true\n {2}make lint/);
  expect(validated(commit(box, 'plan-mode'), '--take-checks')).toMatch(/Acceptance\n {2}npm run build/);
});

const story =
  '# Story 1.1: Rows\n\nStatus: ready-for-dev\n\n## Tasks / Subtasks\n\n- [ ] Task 1: Add rows\n- [ ] Task 2: Show rows\n';
const sprint = (first, second) => `development_status:\r\n  1-1-rows: ${first} # next\r\n  1-1-rows-2: ${second}\r\n`;

test("a story's last task marks it in the sprint's file, beside the user's own edit", ({ box }) => {
  box.commit({ 'docs/1-1-rows.md': story, 'docs/sprint-status.yaml': sprint('ready-for-dev', 'backlog') });
  // Its tick there is no work of the agent's.
  box.agent('[ $T$N = 21 ] || echo $T >>log.txt');
  box.cli(0, ['run', 'docs/1-1-rows.md', '--id', 'rows', ...flags]);
  expect(box.calls()).toEqual(['1', '2', '2']);
  expect(box.git('diff', '--name-only', 'HEAD', 'tillgreen/rows~1')).not.toContain('sprint');
  box.commit({ 'docs/sprint-status.yaml': sprint('ready-for-dev', 'drafted') });
  box.cli(0, ['accept']);
  expect(box.read('docs/sprint-status.yaml')).toBe(sprint('review', 'drafted'));
});

test('in a chat, a finished track is marked in the list of tracks', ({ box }) => {
  const track = (name, mark = ' ') =>
    `- [${mark}] **Track: ${name}**\n*Link: [./tracks/${name}/](./tracks/${name}/)*\n\n---\n\n`;
  const path = 'conductor/tracks/rows/plan.md';
  box.commit({
    'tillgreen.yaml': 'gates: ["true"]\n',
    'conductor/tracks.md': track('rows-2') + track('rows', '~'),
    [path]: '- [ ] Task: Add rows\n- [ ] Task: Show rows\n',
  });
  const chat = new Chat(box, { host: 'claude' });
  chat.begin(path);
  for (const mark of ['~', 'x']) {
    box.write({ 'rows.txt': mark });
    chat.stop();
    expect(box.read('conductor/tracks.md')).toBe(track('rows-2') + track('rows', mark));
  }
  expect(box.status().state).toBe('done');
});

test('accept gives the command that closes what it took in beads', ({ box }) => {
  const issue = (id) => JSON.stringify({ id, title: `Write ${id}`, status: 'open', issue_type: 'task' });
  box.commit({ '.beads/issues.jsonl': `${issue('bd-1')}\n${issue('bd-2')}\n` });
  box.agent('echo $T >$T.txt');
  box.cli(0, ['run', '.beads/issues.jsonl', ...flags]);
  expect(box.cli(0, ['accept']).stdout).toContain('bd close bd-1 bd-2\n');
});
