import { expect } from 'vitest';
import { Chat } from '../support/chat.js';
import { fileTask, test, until } from '../support/sandbox.js';
import { contents, stopHook } from './support.js';

test("init replaces TaskSolver's hook and scripts, keeps the user's, and --remove puts them back", ({ box }) => {
  const old = {
    command: 'node node_modules/react-task-solver/dist/hooks/orchestrate-stop.js',
    timeout: 600,
    loop_limit: 15,
  };
  const scripts = {
    'task:run': 'tasksolver-run',
    'task:status': 'tasksolver-status --json',
    'task:watch': './watch.sh',
    'task:sync-hooks': 'tasksolver-sync-hooks',
    'hook:stop': old.command,
  };
  box.commit({ '.cursor/hooks.json': { version: 1, hooks: { stop: [old] } }, 'package.json': { scripts } });
  const original = contents(box.repo);
  expect(box.cli(0, ['doctor']).stdout).toContain('orchestrate-stop.js');
  expect(box.cli(0, ['init', '--scripts']).stdout).toContain('task:watch is your own');
  expect(JSON.parse(box.read('.cursor/hooks.json')).hooks.stop).toEqual([
    { command: 'tillgreen hook', timeout: 3600, loop_limit: null },
  ]);
  expect(JSON.parse(box.read('package.json')).scripts).toMatchObject({
    ...scripts,
    'task:resume': 'tillgreen resume',
    'hook:stop': 'tillgreen hook-stop',
  });
  box.cli(0, ['init', '--scripts']);
  box.cli(0, ['init', '--remove']);
  expect(contents(box.repo)).toEqual(original);
});

test('task:run stays the program that picks cursor-sdk, and --remove leaves it to TaskSolver', ({ box }) => {
  const scriptsAfter = (flag, scripts) => {
    box.write({ 'package.json': { scripts } });
    box.cli(0, ['init', flag]);
    return JSON.parse(box.read('package.json')).scripts;
  };
  const theirs = { 'task:run': 'tasksolver-run', 'task:sync-hooks': 'tasksolver-sync-hooks', 'my:own': 'tillgreen' };
  expect(scriptsAfter('--remove', theirs)).toEqual(theirs);
  expect(scriptsAfter('--scripts', { 'task:run': 'tsx task-solver/src/run.ts' })['task:run']).toBe('tasksolver-run');
});

test('--scripts needs a package.json', ({ box }) => {
  expect(box.cli(2, ['init', '--scripts']).stderr).toContain('no package.json');
  expect(box.git('status', '--porcelain')).toBe('');
});

test('tasksolver-run and tasksolver-status are run and status', ({ box }) => {
  box.goal({ tasks: [fileTask('a')] });
  box.agent('touch a.txt');
  expect(box.exec(['tasksolver-run', 'goal.yaml', '--agent-command', 'puppet', '--resume']).code).toBe(0);
  expect(JSON.parse(box.exec(['tasksolver-status', '--json']).stdout).state).toBe('done');
  expect(box.exec(['tasksolver-run', 'missing.yaml']).code).toBe(2);
});

test('tasksolver-sync-hooks fits the hooks to a goal, and init does not undo that', ({ box }) => {
  const slow = { id: 'a', done_when: [{ command_passes: { run: 'make e2e', timeout: '2h' } }] };
  box.goal({ max_auto_rounds: 80, tasks: [slow], acceptance: [{ command: 'make' }] });
  expect(box.exec(['tasksolver-sync-hooks', 'goal.yaml']).stdout).toContain('8160 s');
  expect(box.exists('tillgreen.yaml')).toBe(false);
  box.cli(0, ['init']);
  expect(stopHook(box)).toEqual({ command: 'tillgreen hook', timeout: 8160, loop_limit: null });
});

test('the scripts walk the goal that state/active-goal.json names', ({ box }) => {
  box.write({ 'package.json': {}, 'state/active-goal.json': { goalPath: 'goal.yaml' } });
  box.goal({ tasks: [fileTask('a')] });
  box.cli(0, ['init', '--scripts']);
  const { scripts } = JSON.parse(box.read('package.json'));
  const run = (name, args = '') => box.exec(['sh', '-c', `${scripts[name]} ${args}`]);
  for (const name of Object.keys(scripts)) expect(run(name, '--help').code, name).toBe(0);
  expect(run('task:sync-hooks').stdout).toContain('The hooks fit g');
  expect(JSON.parse(run('hook:stop').stdout).followup_message).toContain('a.txt');
  box.write({ 'a.txt': '' });
  run('hook:stop');
  expect(JSON.parse(run('task:goal', 'status --json').stdout).state).toBe('done');
});

test('npm run task:status --watch, typed as TaskSolver has it, waits for the goal and follows it', async ({ box }) => {
  box.write({
    'package.json': { scripts: { 'task:status': 'tasksolver-status' } },
    'state/active-goal.json': { goalPath: 'goal.yaml' },
  });
  box.goal({ setup: [], tasks: [fileTask('a')] });
  box.agent('touch a.txt');
  const watch = box.start(['npm', 'run', '--silent', 'task:status', '--watch', '--json']);
  await until(() => watch.seen.stderr.includes('Waiting for goal.yaml'));
  box.run(0);
  const { code, stdout } = await watch.ended;
  expect([code, JSON.parse(stdout.trim().split('\n').at(-1)).state]).toEqual([0, 'done']);
});

const progress = {
  'state/g.json': { goalId: 'g', status: 'interrupted', completedTasks: ['a', 'b'], currentTask: 'c' },
};
const threeTasks = { tasks: ['a', 'b', 'c'].map((id) => fileTask(id)) };

test("TaskSolver's progress is checked, and only what fails or is open gets an agent", ({ box }) => {
  box.commit({ 'a.txt': '', '.gitignore': 'state/\n' });
  box.goal(threeTasks);
  box.write(progress);
  box.agent('touch $T.txt');
  expect(box.cli(0, ['preflight', 'goal.yaml', '--agent-command', 'puppet']).output).toContain('has a, b as done');
  expect(box.run(0).output).toContain('state/g.json has a, b as done');
  expect(box.status().tasks.map(({ evidence }) => evidence)).toEqual(['imported', 'proven', 'proven']);

  // From here on the journal decides, whatever becomes of the file.
  box.goal({ tasks: [...threeTasks.tasks, { id: 'd', done_when: [{ command_passes: 'true' }] }] });
  box.write({ 'state/g.json': { completedTasks: ['d'] } });
  box.run(0);
  expect(box.calls()).toEqual(['b', 'c', 'd']);
});

test('a chat carries the progress on, but not one that its agent has written', ({ box }) => {
  box.goal(threeTasks);
  const chat = new Chat(box);
  chat.type('Run the TaskSolver workflow for goal.yaml');
  chat.edit({ ...progress, 'a.txt': '', 'b.txt': '' });
  chat.shell(2, 'start', 'goal.yaml');
  expect(chat.begin()).toContain('2 of 3 tasks done');
});

test('finished work that is not committed is not paid for again', ({ box }) => {
  box.goal(threeTasks);
  box.agent('touch $T.txt');
  box.write({ ...progress, 'a.txt': '', 'b.txt': '', '.cursor/agent-events.json': '[]' });
  expect(box.run(2).stderr).toContain('not committed: a.txt, b.txt.');
  box.git('add', 'a.txt', 'b.txt');
  box.git('commit', '--message', 'Work so far');
  box.run(0);
  expect(box.calls()).toEqual(['c']);
});

test('nor after preflight has asked a human gate', ({ box }) => {
  box.goal({ ...threeTasks, human_gates: ['c'] });
  box.agent('touch $T.txt');
  box.write({ ...progress, 'a.txt': '', 'b.txt': '' });
  box.exec(['tillgreen', 'preflight', 'goal.yaml', '--agent-command', 'puppet']);
  expect(box.exists('.tillgreen/goals/g/journal.jsonl')).toBe(true);
  expect(box.run(2).stderr).toContain('not committed: a.txt, b.txt.');
});

test('a task that nothing can check is not done because its goal once was', ({ box }) => {
  box.commit({ 'a.txt': '', 'state/g.json': { goalId: 'g', status: 'completed' } });
  box.goal({ gates: ['true'], tasks: [fileTask('a'), { id: 'added' }] });
  box.agent('touch $T.txt');
  box.run(0);
  expect(box.calls()).toEqual(['added']);
});

test('damaged progress stops the run before anything is recorded', ({ box }) => {
  box.goal(threeTasks);
  box.agent('true');
  box.write({ 'state/g.json': '{"completedTasks": ["a"' });
  expect(box.run(2).stderr).toContain('state/g.json is not a JSON object');
  expect(box.exists('.tillgreen/goals/g/journal.jsonl')).toBe(false);
});

test('/goal starts and controls a goal, except in a host that has a /goal of its own', ({ box }) => {
  box.goal(threeTasks);
  const chat = new Chat(box);
  chat.type('/goal goal.yaml');
  expect(chat.stop()).toContain('a.txt');
  expect(chat.type('/goal')).toContain('looked up its status');
  chat.type('/goal pause');
  expect(new Chat(box, { id: 'other', host: 'claude' }).type('/goal clear')).toBeUndefined();
  expect(box.status().state).toBe('paused');
  chat.type('/goal resume');
  expect(chat.stop()).toContain('a.txt');
  expect(chat.type('/goal clear')).toContain('cleared');
});

test("task:sync-vendor takes the project, and the old hook's path goes on working", ({ box }) => {
  const hook = 'tasksolver/dist/hooks/orchestrate-stop.js';
  box.write({ 'package.json': { scripts: { 'task:sync-vendor': 'tillgreen vendor' } }, [hook]: 'theirs' });
  box.goal({ tasks: [fileTask('a'), fileTask('b')] });
  box.write({ 'state/active-goal.json': { goalPath: 'goal.yaml' } });
  expect(box.cli(2, ['sync-vendor', 'missing']).stderr).toContain('is no folder');
  expect(box.cli(0, ['sync-vendor', 'repo'], { cwd: box.root }).stdout).toContain(
    'node tasksolver/dist/tillgreen.cjs init',
  );
  expect(box.read('tasksolver.old/dist/hooks/orchestrate-stop.js')).toBe('theirs');
  expect(box.cli(0, ['sync-vendor', '.']).stdout).toMatch(/^Updated/);
  box.commit({});

  const stop = (more) => {
    const input = JSON.stringify({ status: 'completed', loop_count: 0, workspace_roots: [box.repo], ...more });
    const { code, stdout } = box.exec(['node', box.path(hook)], { cwd: box.root, input });
    expect(code).toBe(0);
    return JSON.parse(stdout).followup_message;
  };
  expect(stop()).toContain('init` has been run');
  expect([stop({ loop_count: 1 }), box.exists('.tillgreen')]).toEqual([undefined, false]);
  box.cli(0, ['start']);
  box.write({ 'a.txt': '' });
  expect(stop({ status: 'aborted' })).toBeUndefined();
  expect(stop({ conversation_id: 'any' })).toContain('b.txt');
  box.write({ 'b.txt': '' });
  stop();
  expect([box.status().state, stop()]).toEqual(['done', undefined]);

  box.cli(0, ['init', '--scripts']);
  expect(JSON.parse(box.read('package.json')).scripts['task:sync-vendor']).toBe('tillgreen sync-vendor');
});
