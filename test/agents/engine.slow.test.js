// Whole runs, with scripts that play the named programs.
import { describe, expect } from 'vitest';
import { fileTask, test, until } from '../support/sandbox.js';

const command = ['tillgreen', 'run', 'goal.yaml'];
const run = (box, code = 0, env) => box.cli(code, command.slice(1), { env });
/** `$NAME`s in the events are the shell's. */
const print = (...events) => `cat <<END\n${events.map((event) => JSON.stringify(event)).join('\n')}\nEND\n`;
const WORK = 'touch $T.txt\n';

const claudeSays = (more) => print({ type: 'result', session_id: 'chat-$T-$N', result: 'Tried idea $N.', ...more });
const claudeFails = (status) => claudeSays({ is_error: true, api_error_status: status, result: `Error ${status}` });
const claudeLimited = (resetsAt) =>
  print({ type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt } }) + claudeFails(429);
const codexSays = (input_tokens = 1000, output_tokens = 100) =>
  print(
    { type: 'thread.started', thread_id: 'thread' },
    { type: 'turn.completed', usage: { input_tokens, output_tokens } },
  );
const copilotSays = print({ type: 'result', exitCode: 0 });
const inHours = (hours) => Math.floor(Date.now() / 1000) + hours * 3600;

/** Each start is noted as "PROGRAM TASK ATTEMPT", with its arguments and prompt. */
function install(box, scripts) {
  for (const [name, script] of Object.entries(scripts)) {
    box.program(
      name,
      `T=$TILLGREEN_TASK N=$TILLGREEN_ATTEMPT
echo "${name} $T $N" >>"$NOTES/calls"; echo "$@" >"$NOTES/args-$T-$N"; ${name === 'claude' ? 'head -n 1 | node -p "JSON.parse(fs.readFileSync(0)).message.content"' : 'cat'} >"$NOTES/prompt-$T-$N"
${script}`,
    );
  }
}

test('with no agent named, the one that is installed works, and the run says which', ({ box }) => {
  install(box, { agent: 'exit 1', codex: WORK + codexSays() });
  box.goal({ tasks: [fileTask('a')] });
  expect(run(box).stderr).toContain('with codex');
  expect(box.calls()).toEqual(['codex a 1']);
});

test("`args` replace the permissions, and `env` is the agent's alone", ({ box }) => {
  install(box, { codex: `echo "$ACCOUNT" >a.txt\n${codexSays()}` });
  box.goal({
    agent: { name: 'codex', args: ['--profile', 'night'], env: { ACCOUNT: 'key $MINE' } },
    gates: ['test -z "$ACCOUNT"'],
    tasks: [fileTask('a')],
  });
  expect(run(box, 2).stderr).toContain('needs the variable MINE');
  run(box, 0, { MINE: 'made-up' });
  expect(box.note('args-a-1')).toBe('exec --json --config allow_login_shell=false --profile night -\n');
  expect(box.landed('a.txt')).toBe('key made-up\n');
});

// These spend seconds waiting for the program's own timers.
describe.concurrent('waits', () => {
  test('a Cursor that streams outlives the idle limit, and a silent one is ended', async ({ box }) => {
    const thinks = print({ type: 'thinking', subtype: 'delta' });
    install(box, {
      'cursor-agent': `case "$T $*" in a*stream-json*) ;; *) sleep 600;; esac
for i in $(seq 30); do\n${thinks}sleep 0.1; done\n${WORK}${print({ type: 'result' })}`,
    });
    box.goal({ idle_timeout: '2s', max_retries_per_task: 0, jobs: 2, tasks: [fileTask('a'), fileTask('b')] });
    expect(await box.start(command).ended).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('b agent timed out in silence'),
    });
    expect(box.states()).toEqual({ a: 'done', b: 'blocked' });
  });

  test('an agent that has worked, and then fails at once on every task, is waited for', async ({ box }) => {
    install(box, {
      claude: `if [ $T != a ] && [ ! -e "$NOTES/lifted" ]; then echo Come back later >&2; exit 1; fi\n${WORK}${claudeSays()}`,
    });
    box.goal({ agent: 'claude', tasks: ['a', 'b', 'c'].map((id) => fileTask(id)) });
    const { ended } = box.start(command);
    await until(() => box.calls().length >= 4 && box.status().state === 'waiting');
    box.signal('lifted');
    expect((await ended).code).toBe(0);
    expect(box.status().tasks.map((task) => task.attempts)).toEqual([1, 1, 1]);
  });
});

describe('limits', () => {
  test('a limit moves the work so far to the next agent, and costs no attempt', async ({ box }) => {
    install(box, { claude: `echo half >half.txt\n${claudeLimited(inHours(2))}`, codex: WORK + codexSays() });
    const last = 'touch "$NOTES/last"; until [ -e "$NOTES/go" ]; do [ -d "$NOTES" ] || exit 1; sleep 0.02; done';
    box.goal({ agent: ['claude', 'codex'], tasks: [fileTask('a'), fileTask('b')], acceptance: [last] });
    const { ended } = box.start(command);
    await until(() => box.note('last') === '');
    // One agent is still limited, but the final check does not wait for it.
    expect(box.status()).toMatchObject({ state: 'running', waiting_until: null });
    box.signal('go');
    expect((await ended).code).toBe(0);
    expect(box.calls()).toEqual(['claude a 1', 'codex a 1', 'codex b 1']);
    expect(box.landed('half.txt')).toBe('half\n');
    expect(box.status().rounds.used).toBe(2);
  });

  test('with every agent limited the run waits, and shows the earliest reset', async ({ box }) => {
    const resetsAt = inHours(2);
    install(box, { claude: `if [ "$SECOND" ]; then\n${claudeLimited(resetsAt)}else\n${claudeLimited(inHours(5))}fi` });
    box.goal({ agent: ['claude', { name: 'claude', env: { SECOND: 'account' } }], tasks: [fileTask('a')] });
    const { child, seen, ended } = box.start(command);
    await until(() => box.calls().length === 2 && box.status().state === 'waiting');
    const time = new Date(resetsAt * 1000);
    expect(box.status()).toMatchObject({ waiting_until: time.toISOString(), tasks: [{ attempts: 0 }] });
    const clock = new RegExp(`until .*\\d:${String(time.getMinutes()).padStart(2, '0')}`);
    expect(box.cli(0, ['status']).stdout).toMatch(clock);
    await expect.poll(() => seen.stderr, { timeout: 20_000 }).toMatch(clock);
    child.kill('SIGINT');
    expect((await ended).code).toBe(130);
  });

  test('a reset within a day is waited for, and a later one stops the run with its time', async ({ box }) => {
    const resetsAt = inHours(100);
    install(box, { claude: claudeLimited(resetsAt) });
    box.goal({ tasks: [fileTask('a')] });
    run(box, 3);
    const { reason, detail } = box.status();
    expect(reason).toBe('usage-limit');
    const time = new Date(resetsAt * 1000).toISOString().slice(0, 16).replace('T', ' ');
    expect(detail).toMatch(new RegExp(`claude is at its usage limit until ${time} UTC.*--until`));

    install(box, { claude: claudeLimited(inHours(20)) });
    const { child, ended } = box.start(command);
    await until(() => box.status().state === 'waiting');
    child.kill('SIGINT');
    expect((await ended).code).toBe(130);
  });

  test('a bad key stops that agent only, and the run once there is no other', ({ box }) => {
    install(box, { claude: claudeFails(401), codex: WORK + codexSays() });
    box.goal({ agent: ['claude', 'codex'], tasks: [fileTask('a'), fileTask('b'), fileTask('c', { agent: 'claude' })] });
    expect(run(box, 2).output).toContain('Claude Code is not logged in');
    expect(box.calls()).toEqual(['claude a 1', 'codex a 1', 'codex b 1']);
    expect(box.status()).toMatchObject({
      reason: 'agent',
      tasks: [{ state: 'done' }, { state: 'done' }, { state: 'pending', attempts: 0 }],
    });
  });
});

describe('retries', () => {
  test('the first resumes, and later ones start fresh with what was tried', ({ box }) => {
    install(box, { claude: `echo $N >n.txt\n${claudeSays()}` });
    box.goal({ tasks: [{ id: 'a', done_when: [{ command_passes: 'echo "saw $(cat n.txt)"; grep -q 3 n.txt' }] }] });
    run(box);
    expect([1, 2, 3].map((attempt) => /--resume (\S+)/.exec(box.note(`args-a-${attempt}`))?.[1])).toEqual([
      undefined,
      'chat-a-1',
      undefined,
    ]);
    expect(box.prompt('a', 2)).toContain('saw 1');
    expect(box.prompt('a', 2)).not.toContain('# Task a');
    for (const words of ['# Task a', 'Tried idea 1.', 'Tried idea 2.', 'saw 2'])
      expect(box.prompt('a', 3)).toContain(words);
  });

  test('a conversation that is gone costs no attempt', ({ box }) => {
    install(box, {
      claude: `case "$*" in *--resume*) echo No conversation found >&2; exit 1;; esac\n[ $N = 1 ] || ${WORK}${claudeSays({ total_cost_usd: 0.25 })}`,
    });
    box.goal({ tasks: [fileTask('a')] });
    run(box);
    expect(box.calls()).toEqual(['claude a 1', 'claude a 2', 'claude a 2']);
    expect(box.prompt('a', 2)).toContain('# Task a');
    expect(box.status()).toMatchObject({ cost_usd: 0.5, cost_basis: 'reported' });
  });

  test('a task that is stuck moves from fast to deep to the next agent, and the next task begins again', ({ box }) => {
    install(box, { claude: `[ $T = a ] || ${WORK}${claudeSays()}`, codex: WORK + codexSays() });
    box.goal({
      agent: ['claude', 'codex'],
      models: { fast: 'small', deep: 'large' },
      tasks: [fileTask('a'), fileTask('b')],
    });
    run(box);
    const turns = box.calls().map((call) => {
      const [name, task, attempt] = call.split(' ');
      return [task, name, /--model=(\S+)/.exec(box.note(`args-${task}-${attempt}`))?.[1]].join(' ').trim();
    });
    expect(turns).toEqual([...['a claude small', 'a claude small', 'a claude large', 'a codex'], 'b claude small']);
  });
});

describe('cost', () => {
  const prices = { codex: { input: 2, output: 10 } };

  test.for([
    ['reported', ['claude'], prices, 0.25, [0.25]],
    ['estimated', ['claude', 'codex'], prices, 0.253, [0.25, 0.003]],
    ['partial', ['claude', 'copilot'], prices, 0.25, [0.25, null]],
    [null, ['codex'], undefined, null, [null]],
  ])('is %s with %j', ([basis, agents, given, total, each], { box }) => {
    install(box, {
      claude: WORK + claudeSays({ total_cost_usd: 0.25 }),
      codex: WORK + codexSays(),
      copilot: WORK + copilotSays,
    });
    box.goal({ prices: given, tasks: agents.map((agent) => fileTask(agent, { agent })) });
    run(box);
    const status = box.status();
    expect(status).toMatchObject({ cost_usd: total, cost_basis: basis });
    expect(status.tasks.map((task) => task.cost_usd)).toEqual(each);
  });

  test('is partial when a limit cut work short before its tokens were told', ({ box }) => {
    const item = { type: 'command_execution', command: 'npm test' };
    const error = { message: "You've hit your usage limit." };
    install(box, {
      codex: print({ type: 'item.completed', item }, { type: 'turn.failed', error }),
      claude: WORK + claudeSays({ total_cost_usd: 0.25 }),
    });
    box.goal({ agent: ['codex', 'claude'], prices, tasks: [fileTask('a')] });
    run(box);
    expect(box.status()).toMatchObject({ cost_usd: 0.25, cost_basis: 'partial' });
  });

  test('totals that cover a resumed conversation are counted once', ({ box }) => {
    const twice = (first, second) => `if [ $N = 1 ]; then\n${first}else\n${WORK}${second}fi`;
    install(box, {
      claude: twice(claudeSays({ total_cost_usd: 0.25 }), claudeSays({ total_cost_usd: 0.4 })),
      codex: twice(codexSays(1000, 100), codexSays(3000, 200)),
    });
    box.goal({ prices, tasks: [fileTask('a', { agent: 'claude' }), fileTask('b', { agent: 'codex' })] });
    run(box);
    expect(box.status().tasks).toMatchObject([
      { attempts: 2, cost_usd: 0.4, cost_basis: 'reported' },
      { attempts: 2, cost_usd: 0.008, cost_basis: 'estimated' },
    ]);
  });
});
