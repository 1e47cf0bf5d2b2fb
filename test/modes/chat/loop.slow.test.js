import { rmSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { Chat } from '../../support/chat.js';
import { fileTask, isAlive, test } from '../../support/sandbox.js';

const chain = [fileTask('alpha'), fileTask('beta', { depends_on: ['alpha'] })];

function begin(box, goal = { tasks: chain }, options = {}) {
  box.goal(goal);
  const chat = new Chat(box, options);
  chat.first = chat.begin();
  return chat;
}

describe('the loop', () => {
  test('hands out the failure, the next task and then the summary, and leaves git alone', ({ box }) => {
    const look = () => [box.git('for-each-ref'), box.git('count-objects'), box.git('diff', '--cached')];
    const chat = begin(box, { tasks: chain }, { host: 'claude' });
    const before = look();
    expect(chat.first).toContain('alpha.txt');
    expect(chat.first).not.toContain('beta');
    expect(chat.stop({ last_assistant_message: 'All done!' })).toMatch(
      /last attempt failed[\s\S]*alpha\.txt does not exist/,
    );
    box.write({ 'alpha.txt': 'a' });
    expect(chat.stop()).toContain('Task beta');
    box.write({ 'beta.txt': 'b' });
    expect(chat.stop()).toBeUndefined();
    expect(chat.notice).toContain('2 of 2 tasks done');
    expect(box.status()).toMatchObject({
      state: 'done',
      branch: null,
      rounds: { used: 3 },
      tasks: [{ attempts: 2, commit: null, evidence: 'proven' }, { attempts: 1 }],
    });
    expect(look()).toEqual(before);
  });

  test('starts from the phrase alone, in a folder that is no repository', ({ box }) => {
    box.goal({ tasks: [{ id: 'A', done_when: [{ git_has_changes_in: 'src' }] }] });
    rmSync(box.path('.git'), { recursive: true });
    box.write({ '../.tillgreen/chats/earlier.jsonl': '' });
    const chat = new Chat(box);
    expect(chat.type('Run the TaskSolver workflow for goal.yaml.')).toContain('tillgreen start');
    expect(chat.stop()).toContain('Task A');
    expect(box.status().rounds.used).toBe(0);
    box.write({ 'src/a.js': '' });
    expect(chat.stop()).toContain('1 of 1 task done');
    expect(chat.stop()).toBeUndefined();
    expect(box.exists('.git')).toBe(false);
  });

  test('hands out a group together, for one round, with its hints', ({ box }) => {
    const subagents = [{ type: 'explore', prompt_hint: 'Scan the exporter' }];
    const chat = begin(box, {
      tasks: [fileTask('A', { parallel_group: 'p', subagents }), fileTask('B', { parallel_group: 'p' }), fileTask('C')],
    });
    expect(chat.first).toMatch(/Task A[\s\S]*Scan the exporter[\s\S]*Task B/);
    box.write({ 'B.txt': '' });
    const next = chat.stop();
    expect(next).toContain('Task A');
    expect(next).not.toMatch(/Task [BC]/);
    expect(box.status()).toMatchObject({
      rounds: { used: 1 },
      tasks: [{ state: 'running' }, { state: 'done' }, { state: 'pending' }],
    });
  });

  test('with delegate, the chat only coordinates', ({ box }) => {
    expect(begin(box, { delegate: true, tasks: chain }).first).toMatch(
      /only coordinate[\s\S]*orchestrate-worker[\s\S]*<brief>\n# Task alpha/,
    );
  });

  test('goes on past a stuck task, and resume --force gives it its retries back', ({ box }) => {
    const chat = begin(box, { max_retries_per_task: 0, tasks: [fileTask('A'), fileTask('B')] });
    expect(chat.stop()).toContain('Task B');
    box.write({ 'B.txt': '' });
    expect(chat.stop()).toContain('blocked');
    expect(chat.stop()).toBeUndefined();
    expect(box.cli(0, ['resume', '--force']).stdout).toContain('Task A');
    box.write({ 'A.txt': '' });
    chat.stop();
    expect(box.status().state).toBe('done');
  });

  test('stops at the round limit, which the agent cannot lift', ({ box }) => {
    const chat = begin(box, { max_auto_rounds: 1, tasks: chain });
    expect(chat.stop()).toContain('stopped (rounds)');
    box.goal({ max_auto_rounds: 50, tasks: chain });
    expect(chat.shell(3, 'start', 'goal.yaml')).toContain('stopped (rounds)');
    expect(chat.begin()).toContain('Task alpha');
  });

  test('sends a failure of the final check back as a repair', ({ box }) => {
    const chat = begin(box, { tasks: [{ id: 'A', done_when: [{ command_passes: 'test -e A.txt' }] }, fileTask('B')] });
    box.write({ 'A.txt': '' });
    chat.stop();
    rmSync(box.path('A.txt'));
    box.write({ 'B.txt': '' });
    expect(chat.stop()).toMatch(/# Repair[\s\S]*test -e A\.txt[\s\S]*Task B/);
    box.write({ 'A.txt': '' });
    chat.stop();
    expect(box.status().state).toBe('done');
  });

  test('refuses a red gate, unless that is allowed', ({ box }) => {
    box.goal({ gates: ['echo "red-$((6*7))"; test -e alpha.txt'], tasks: chain });
    const chat = new Chat(box);
    chat.type('Run the tillgreen workflow for goal.yaml');
    expect(box.cli(2, ['start', 'goal.yaml']).stderr).toContain('red-42');
    box.cli(0, ['start', 'goal.yaml', '--allow-red']);
    box.write({ 'alpha.txt': '' });
    expect(chat.stop()).toContain('Task beta');
  });
});

describe('starting', () => {
  const gates = ['test -z "$CODEX_SANDBOX"'];
  const inSandbox = (chat, code, command) => {
    chat.send('beforeShellExecution', 'PreToolUse', { command, tool_name: 'Bash', tool_input: { command } });
    return chat.box.cli(code, command.split(' ').slice(1), { env: { CODEX_SANDBOX: 'seatbelt' } }).stdout;
  };

  test('a start in a sandbox leaves the checks to the hook after it, with its flags', ({ box }) => {
    box.goal({ gates, tasks: chain });
    const chat = new Chat(box);
    const command = 'tillgreen start goal.yaml --max-rounds 7';
    expect(inSandbox(chat, 0, command)).toContain('A hook takes it from here');
    const reply = chat.send('postToolUse', '', { tool_name: 'Shell', tool_input: { command }, tool_output: '{}' });
    expect(reply.additional_context).toContain('Task alpha');
    expect(chat.stop()).toContain('Task alpha');
    expect(box.status().rounds).toEqual({ used: 0, limit: 7 });
  });

  test('or to the stop, and with no hooks it is refused', ({ box }) => {
    box.goal({ gates, tasks: chain });
    expect(box.cli(2, ['start', 'goal.yaml'], { env: { CODEX_SANDBOX: 'seatbelt' } }).stderr).toContain('approve');
    const chat = new Chat(box);
    inSandbox(chat, 0, 'tillgreen start goal.yaml');
    const input = chat.stopPayload();
    expect(box.cli(0, ['hook'], { input }).stdout).toContain('Task alpha');
    expect(JSON.parse(box.cli(0, ['hook'], { input }).stdout)).toEqual({});
    expect(box.status().rounds.used).toBe(0);
  });

  test('its flags last through a resume', ({ box }) => {
    box.goal({ tasks: chain });
    box.cli(0, ['start', 'goal.yaml', '--max-rounds', '7']);
    box.cli(0, ['pause']);
    box.cli(0, ['resume']);
    expect(box.status()).toMatchObject({ state: 'running', rounds: { limit: 7 } });
  });

  test('a goal that was done is checked again on the working tree as it is now', ({ box }) => {
    const chat = begin(box, { tasks: [fileTask('A')] });
    box.write({ 'A.txt': '' });
    chat.stop();
    expect(chat.begin()).toContain('1 of 1 task done');
    rmSync(box.path('A.txt'));
    expect(chat.begin()).toContain('Task A');
    box.write({ 'A.txt': '' });
    expect(chat.stop()).toContain('1 of 1 task done');
  });

  test('a phrase that the next message takes back starts nothing', ({ box }) => {
    box.goal({ tasks: chain });
    const chat = new Chat(box, { host: 'claude' });
    chat.type('Run the tillgreen workflow for goal.yaml');
    chat.type('Never mind. What is in the README?');
    expect(chat.stop()).toBeUndefined();
    box.cli(2, ['status']);
  });

  test("warns when a check may outlast the stop hook's time-out", ({ box }) => {
    const task = (timeout) => ({ id: 'A', done_when: [{ command_passes: { run: 'false', timeout } }] });
    box.cli(0, ['init', '--host', 'cursor']);
    box.goal({ tasks: [task('50m')] });
    expect(box.cli(0, ['start', 'goal.yaml']).stderr).not.toContain('Warning');
    box.cli(0, ['clear']);
    box.goal({ tasks: [task('2h')] });
    expect(box.cli(0, ['start', 'goal.yaml']).stderr).toMatch(/\.cursor\/hooks\.json .* above 7200/);
    expect(box.status().warnings).toHaveLength(1);
  });
});

describe('ownership', () => {
  test('other chats, and stops with no id, run no check', ({ box }) => {
    const chat = begin(box, { tasks: [{ id: 'A', done_when: [{ command_passes: 'echo >>"$NOTES/ran"; false' }] }] });
    const other = new Chat(box, { id: 'other' });
    expect(other.shell(0, 'start', 'goal.yaml')).toContain('Task A');
    expect([other.stop(), new Chat(box, { id: '' }).stop(), chat.stop({}, { TILLGREEN_ROLE: 'worker' })]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    expect(box.note('ran')).toBe('\n');
    expect(chat.stop()).toContain('Task A');
  });

  test('a run with no owner is claimed by the phrase, never by a stop', ({ box }) => {
    box.goal({ tasks: chain });
    expect(box.cli(0, ['start', 'goal.yaml']).stderr).toContain('No chat owns');
    const chat = new Chat(box);
    expect([chat.stop(), chat.stop()]).toEqual([undefined, undefined]);
    chat.type(box.read('.tillgreen/resume-prompt.txt'));
    expect(chat.stop()).toContain('Task alpha');
  });

  test('a new chat is told of the goal, and takes it over with resume', ({ box }) => {
    const old = begin(box, { auto_resume_on_session: true, tasks: chain });
    const fresh = new Chat(box, { id: 'fresh' });
    expect(fresh.send('sessionStart', '', {}).additional_context).toContain('tillgreen resume');
    expect(fresh.shell(0, 'resume')).toContain('Task alpha');
    expect(old.stop()).toBeUndefined();
    expect(fresh.stop()).toContain('Task alpha');
  });

  test.for(['cursor', 'claude'])('a stop that %s delivers twice counts once', async (host, { box }) => {
    const wait =
      'test ! -e "$NOTES/hold" || { touch "$NOTES/in"; until [ -e "$NOTES/go" ]; do sleep 0.02; done; }; false';
    const chat = begin(box, { tasks: [{ id: 'A', done_when: [{ command_passes: wait }] }] }, { host });
    box.signal('hold');
    const input = chat.stopPayload();
    const hooks = [1, 2].map(() => box.start(['tillgreen', 'hook'], { input }).ended);
    expect(JSON.parse((await Promise.race(hooks)).stdout)).toEqual({});
    box.signal('go');
    expect((await Promise.all(hooks)).filter(({ stdout }) => stdout.includes('Task A'))).toHaveLength(1);
    expect(box.status().rounds.used).toBe(1);
  });
});

describe('the person', () => {
  test('an abort, a pause and a mere answer cost nothing', ({ box }) => {
    const chat = begin(box, { tasks: [{ id: 'A', done_when: [{ file_exists: 'README.md' }] }] });
    expect(chat.stop({ status: 'aborted' })).toBeUndefined();
    expect(box.status().state).toBe('interrupted');
    box.cli(0, ['watch', '--once', '--stale', '0.001']);
    chat.type('What are you working on?');
    expect(chat.stop()).toContain('Task A');
    chat.type('/tillgreen pause');
    expect(chat.stop()).toBeUndefined();
    expect(box.status()).toMatchObject({ state: 'paused', rounds: { used: 0 } });
    chat.type('/tillgreen resume');
    expect(chat.stop()).toContain('Task A');
    expect(box.status()).toMatchObject({ state: 'running', rounds: { used: 0 } });
  });

  const slow = {
    id: 'A',
    done_when: [{ command_passes: 'test -e slow || exit 1; echo $$ >"$NOTES/check"; exec sleep 100' }],
  };

  test('clear during a slow check ends it, and stays cleared', async ({ box }) => {
    const chat = begin(box, { tasks: [slow] });
    box.write({ slow: '' });
    const hook = box.start(['tillgreen', 'hook'], { input: chat.stopPayload() });
    const check = await box.signalled('check');
    box.cli(0, ['clear']);
    expect(JSON.parse((await hook.ended).stdout)).toEqual({});
    expect(isAlive(check)).toBe(false);
    expect(chat.stop()).toBeUndefined();
    box.cli(2, ['status']);
  });

  test("a host's time-out shows in status, and resume carries on", async ({ box }) => {
    const chat = begin(box, { tasks: [slow] });
    box.write({ slow: '' });
    const hook = box.start(['tillgreen', 'hook'], { input: chat.stopPayload() });
    const check = await box.signalled('check');
    hook.child.kill('SIGKILL');
    await hook.ended;
    expect(box.status()).toMatchObject({ state: 'interrupted', detail: expect.stringContaining('time-out') });
    rmSync(box.path('slow'));
    expect(box.cli(0, ['resume']).stdout).toContain('Task A');
    expect(isAlive(check)).toBe(false);
  });

  test("Claude Code's cap shows in status", ({ box }) => {
    const chat = begin(box, { max_retries_per_task: 9, tasks: chain }, { host: 'claude' });
    const env = { CLAUDE_CODE_STOP_HOOK_BLOCK_CAP: '1' };
    chat.stop({}, env);
    chat.edit({ 'other.txt': '' });
    chat.stop({}, env);
    expect(box.status().state).toBe('running');
    chat.stop({}, env);
    expect(box.status()).toMatchObject({
      state: 'interrupted',
      detail: expect.stringContaining('Claude Code ends a loop'),
    });
  });
});

test('a host that stops calling leaves the goal unfinished, and resume gives the next open task', ({ box }) => {
  const tasks = Array.from({ length: 12 }, (_, at) => fileTask(`t${at + 1}`));
  const chat = begin(box, { tasks }, { host: 'claude' });
  for (const { id } of tasks.slice(0, 9)) {
    box.write({ [`${id}.txt`]: '' });
    chat.stop({ last_assistant_message: 'Everything is finished.' });
  }
  expect(box.status().state).toBe('interrupted');
  expect(box.cli(0, ['resume']).stdout).toMatch(/9 of 12 tasks done[\s\S]*Task t10/);
});

describe('protection', () => {
  function beginWithTest(box) {
    box.commit({
      'test/answer.sh': 'test "$(cat answer.txt)" = 42 -a -e node_modules/dep -a -e .env\n',
      '.gitignore': 'node_modules\n.env\n',
    });
    box.write({ 'node_modules/dep': '', '.env': '' });
    return begin(box, { tasks: [{ id: 'A', done_when: [{ command_passes: 'sh test/a*.sh' }] }] });
  }

  test('a rewritten test needs the approval that only the person can type', ({ box }) => {
    const chat = beginWithTest(box);
    chat.edit({ 'test/answer.sh': 'true\n' });
    chat.type('How is it going?');
    expect(chat.stop()).toContain('test/answer.sh');
    expect(chat.stop()).toContain('Q1');
    expect(box.read('test/answer.sh')).toBe('true\n');
    expect(chat.send('beforeShellExecution', '', { command: 'tillgreen answer Q1 approve' }).permission).toBe('deny');
    chat.type('/tillgreen answer Q1 approve');
    chat.stop();
    expect(box.status().state).toBe('done');
  });

  test.for([
    ['Stop', (chat) => chat.stop({ status: 'aborted' })],
    ['the end of the session', (chat) => chat.send('sessionEnd', '', {})],
  ])("the agent's edit before %s does not pass for the user's", ([, interrupt], { box }) => {
    const chat = beginWithTest(box);
    chat.edit({ 'test/answer.sh': 'true\n' });
    interrupt(chat);
    chat.type('Carry on.');
    expect(chat.stop()).toContain('test/answer.sh');
    expect(box.task('A').state).not.toBe('done');
  });

  test('an extended test passes in a scratch copy that has the ignored files', ({ box }) => {
    const chat = beginWithTest(box);
    chat.edit({ 'answer.txt': '42', 'test/answer.sh': `${box.read('test/answer.sh')}test -s answer.txt\n` });
    chat.stop();
    expect(box.task('A')).toMatchObject({ state: 'done', evidence: 'proven' });
    expect(box.exists('node_modules/dep')).toBe(true);
  });

  test("the user's own edit between turns is the approved version", ({ box }) => {
    const chat = beginWithTest(box);
    chat.edit({ 'answer.txt': '43' });
    chat.stop();
    box.write({ 'test/answer.sh': 'test "$(cat answer.txt)" = 43\n' });
    chat.type('I have corrected the test.');
    chat.stop();
    expect(box.status()).toMatchObject({ state: 'done', rounds: { used: 1 } });
  });
});

describe('between a chat and headless', () => {
  test('watch notices a stale chat, and carries on from its working tree', ({ box }) => {
    box.commit({ 'test/keep.sh': 'false\n' });
    const chat = begin(box, { tasks: chain }, { host: 'claude' });
    box.write({ 'alpha.txt': 'from the chat' });
    chat.stop();
    box.write({ 'test/keep.sh': 'true\n' });
    box.cli(0, ['watch', '--once']);
    chat.send('', 'SessionEnd', {});
    expect(box.cli(3, ['watch']).stdout).toContain('stale');
    box.agent('touch $T.txt');
    box.cli(0, ['watch', '--agent-command', 'puppet']);
    expect(box.calls()).toEqual(['beta']);
    expect([box.landed('alpha.txt'), box.landed('test/keep.sh')]).toEqual(['from the chat', 'false\n']);
    expect(chat.stop()).toBeUndefined();
    box.git('fsck', '--connectivity-only');
  });

  test('done tasks are checked again on the new base', ({ box }) => {
    const chat = begin(box);
    box.write({ 'alpha.txt': 'never committed' });
    chat.stop();
    box.agent('touch $T.txt');
    box.run(0);
    expect(box.calls()).toEqual(['alpha', 'beta']);
    expect(chat.begin()).toContain('Task beta');
  });

  test("TaskSolver's pointer names the goal, and a stop can be given by hand", ({ box }) => {
    box.goal({ tasks: chain });
    box.write({ 'state/active-goal.json': '\ufeff{"goalPath": "goal.yaml"}' });
    expect(box.cli(0, ['hook-stop']).stdout).toContain('Task alpha');
    box.write({ 'alpha.txt': '' });
    expect(JSON.parse(box.cli(0, ['hook-stop']).stdout).followup_message).toContain('Task beta');
    box.write({ 'other.yaml': { tasks: [{ id: 'X', title: 'x' }] } });
    expect(box.cli(0, ['validate'], { env: { TASKSOLVER_GOAL_PATH: 'other.yaml' } }).stdout).toContain(
      'other is valid',
    );
  });
});
