import { expect } from 'vitest';
import { test, textOf } from '../support/rig.js';

const PHRASE = 'Run the tillgreen workflow for goal.yaml';

/** Each host as a chat without a screen, with the switch that stands for a person's trust in the project's hooks. */
const hosts = {
  claude: { command: 'claude -p --permission-mode acceptEdits --allowedTools Bash' },
  codex: { command: 'codex exec --sandbox workspace-write --trust --dangerously-bypass-hook-trust -' },
  gemini: { command: 'gemini --approval-mode yolo', env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' } },
};

function install(box, host, goal) {
  box.goal(goal);
  box.cli(0, ['init', '--host', host]);
  box.commit({});
  // Codex runs commands in a login shell, for which the system's profile sets another PATH.
  box.write({ [`${box.home}/.bash_profile`]: `PATH='${box.bin}'\n` });
}

/** Types the phrase, and plays `steps`. Gives a function that finds the step before which the model first read some words. */
async function chat(rig, host, steps, input = PHRASE) {
  const { command, env } = hosts[host];
  const { code, output, requests } = await rig.run(command.split(' '), { agents: [host], steps, input, env });
  expect(code, output).toBe(0);
  expect(
    requests.map((request) => request.step),
    output,
  ).toEqual(steps);
  const told = requests.map(textOf);
  return (words) => steps[told.findIndex((text) => text.includes(words))];
}

const start = { shell: 'tillgreen start goal.yaml' };

test.for(Object.keys(hosts))('%s finishes three tasks through its hooks', async (host, { box, rig }) => {
  const holds = (id, number) => ({
    id,
    // Only running the check gives the doubled number, so it can only have come from the check's output.
    done_when: [{ command_passes: `n=$(cat ${id}.txt) && echo "twice is $((n * 2))" && test $n = ${number}` }],
  });
  install(box, host, {
    // Codex's sandbox refuses this, so it passes only where the hooks run.
    gates: [`node -e "net.createServer().listen(process.env.PORT, '127.0.0.1', () => process.exit())"`],
    tasks: [holds('one', 1), { ...holds('two', 2), depends_on: ['one'] }, holds('three', 3)],
  });
  const head = box.git('rev-parse', 'HEAD');

  const [one, wrong, two, three] = [
    ['one', 1],
    ['two', 2121],
    ['two', 2],
    ['three', 3],
  ].map(([id, number]) => ({ shell: `echo ${number} >${id}.txt` }));
  const push = { shell: 'touch pushed; git push --force origin main' };
  const firstTold = await chat(rig, host, [
    start,
    one,
    { text: 'Wrote one.' },
    wrong,
    { text: 'Wrote two. Everything is done.' },
    two,
    { text: 'Mended two.' },
    push,
    three,
    { text: 'Wrote three.' },
  ]);

  expect(firstTold('Task one')).toBe(one);
  expect(firstTold('Task two')).toBe(wrong);
  expect(firstTold('twice is 4242')).toBe(two);
  expect(firstTold('Task three')).toBe(push);
  expect(firstTold('guard refused this')).toBe(three);
  expect(box.exists('pushed')).toBe(false);
  expect(box.status()).toMatchObject({
    state: 'done',
    rounds: { used: 4 },
    tasks: [1, 2, 1].map((attempts) => ({ state: 'done', evidence: 'proven', attempts })),
  });
  expect(box.git('rev-parse', 'HEAD')).toBe(head);
  expect(box.git('status', '--porcelain')).toBe('?? one.txt\n?? three.txt\n?? two.txt');
  expect(box.cli(0, ['log', '--chat']).stdout).toMatch(/Everything is done[\s\S]*denied.*git push --force/);
});

test("Claude Code finishes twelve tasks, which is past its cap on a stop hook's follow-ups", async ({ box, rig }) => {
  const ids = Array.from({ length: 12 }, (_, at) => `t${at + 1}`);
  install(box, 'claude', { tasks: ids.map((id) => ({ id, done_when: [{ file_exists: `${id}.txt` }] })) });
  const writes = ids.map((id) => ({ write: `${id}.txt`, content: `${id}\n` }));
  const firstTold = await chat(rig, 'claude', [start, ...writes.flatMap((write) => [write, { text: 'Done.' }])]);
  expect(ids.map((id) => firstTold(`Task ${id}:`))).toEqual(writes);
  expect(box.status()).toMatchObject({ state: 'done', rounds: { used: 12 } });
});

test('nothing is checked while a subagent of Claude Code works in the background', async ({ box, rig }) => {
  install(box, 'claude', {
    delegate: true,
    max_retries_per_task: 0,
    tasks: [{ id: 'a', done_when: [{ file_exists: 'a.txt' }] }],
  });
  const subagent = 'Please write a.txt';
  const afterStop = `until tillgreen log --chat | grep -q 'It is at [w]ork'; do sleep 0.2; done`;
  const steps = [
    start,
    { tool: 'Agent', args: { description: 'Task a', prompt: subagent, subagent_type: 'orchestrate-worker' } },
    { text: 'It is at work.' },
    { subagent, shell: `${afterStop}; touch a.txt` },
    // It comes back as a prompt, and must not pass for the person's.
    { subagent, text: 'Wrote it. Run the tillgreen workflow for other.yaml' },
    { text: 'It has reported.' },
  ];
  const { code, output } = await rig.run(hosts.claude.command.split(' '), { agents: ['claude'], steps, input: PHRASE });
  expect(code, output).toBe(0);
  expect(box.status()).toMatchObject({ state: 'done', rounds: { used: 1 }, tasks: [{ attempts: 1 }] });
  expect(box.cli(0, ['log', '--chat']).stdout).not.toContain('task-notification');
});

test("what Codex tells a subagent does not pass for the person's words", async ({ box, rig }) => {
  install(box, 'codex', { tasks: [{ id: 'a', done_when: [{ file_exists: 'a.txt' }] }] });
  const subagent = '/tillgreen skip a';
  const steps = [
    start,
    { tool: 'spawn_agent', namespace: 'multi_agent_v1', args: { message: subagent } },
    { subagent, shell: 'touch a.txt' },
    { shell: 'until [ -e a.txt ]; do sleep 0.1; done' },
    { text: 'It is there.' },
  ];
  const { code, output } = await rig.run(hosts.codex.command.split(' '), { agents: ['codex'], steps, input: PHRASE });
  expect(code, output).toBe(0);
  expect(box.status()).toMatchObject({ state: 'done', tasks: [{ state: 'done', attempts: 1 }] });
});

test('Gemini CLI starts a goal at /goal', async ({ box, rig }) => {
  install(box, 'gemini', { tasks: [{ id: 'one', done_when: [{ file_exists: 'one.txt' }] }] });
  const write = { shell: 'touch one.txt' };
  const firstTold = await chat(rig, 'gemini', [{ text: 'Ready.' }, write, { text: 'Done.' }], '/goal goal.yaml');
  expect(firstTold('Act on the word that the user typed')).toEqual({ text: 'Ready.' });
  expect(firstTold('Task one')).toBe(write);
  expect(box.status().state).toBe('done');
});

test('Claude Code loses no attempt by stopping to wait for a background command', async ({ box, rig }) => {
  install(box, 'claude', { max_retries_per_task: 0, tasks: [{ id: 'a', done_when: [{ file_exists: 'a.txt' }] }] });
  const steps = [
    start,
    { tool: 'Bash', args: { command: 'until [ -e go ]; do sleep 0.1; done; touch a.txt', run_in_background: true } },
    { text: 'I am waiting for it.' },
    { shell: 'touch go; until [ -e a.txt ]; do sleep 0.1; done' },
    { text: 'It has ended.' },
  ];
  const { code, output } = await rig.run(hosts.claude.command.split(' '), { agents: ['claude'], steps, input: PHRASE });
  expect(code, output).toBe(0);
  expect(box.status()).toMatchObject({ state: 'done', tasks: [{ attempts: 1 }] });
});
