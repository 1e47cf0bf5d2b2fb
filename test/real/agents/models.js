// Who works and who reviews, on which model, and who pays.
import { expect } from 'vitest';
import { fileTask } from '../../support/sandbox.js';
import { test, textOf } from '../support/rig.js';

test("a task has its own model, and another vendor's reviews it", async ({ box, rig }) => {
  box.goal({
    agent: 'claude',
    model: 'claude-sonnet-4-5',
    review: { agent: 'codex', model: 'reading-model' },
    tasks: [fileTask('a', { model: 'claude-haiku-4-5' }), fileTask('b', { review: false })],
  });
  const steps = [
    { write: 'a.txt', content: 'one\n' },
    { text: 'Wrote a.' },
    { text: 'CHANGES REQUESTED: it should say two.' },
    { shell: 'echo two >a.txt' },
    { text: 'Mended a.' },
    { write: 'b.txt' },
    { text: 'Wrote b.' },
  ];
  box.write({ 'tillgreen.yaml': { work_ahead: false } });
  box.commit({});
  const { code, output, requests } = await rig.run(['tillgreen', 'run', 'goal.yaml'], {
    agents: ['claude', 'codex'],
    steps,
  });
  expect(code, output).toBe(0);
  const [haiku, sonnet] = ['haiku', 'sonnet'].map((name) => `/v1/messages claude-${name}-4-5`);
  expect(requests.map(({ route, body }) => `${route} ${body.model}`)).toEqual([
    ...[haiku, haiku, '/v1/responses reading-model', haiku, haiku],
    ...[sonnet, sonnet],
  ]);
  expect(textOf(requests[3])).toContain('it should say two');
  expect(output).toContain('claude is billed to the key in ANTHROPIC_AUTH_TOKEN.');
  expect(output).toContain('codex is billed to the provider "scripted" of its config.toml.');
});

test('Claude Code takes a key over its login, and preflight says so', async ({ box, rig }) => {
  const login = { accessToken: 'made-up', expiresAt: Date.now() + 3_600_000, scopes: ['user:inference'] };
  box.write({
    [`${box.home}/.claude.json`]: { oauthAccount: { emailAddress: 'user@example.com' } },
    [`${box.home}/.claude/.credentials.json`]: { claudeAiOauth: login },
  });
  box.goal({ tasks: [fileTask('a')] });
  const script = `unset ANTHROPIC_AUTH_TOKEN; tillgreen preflight goal.yaml
    export ANTHROPIC_API_KEY=made-up-key; tillgreen preflight goal.yaml; echo hi | claude -p --output-format stream-json --verbose`;
  const { stdout } = await rig.run(['sh', '-c', script], { agents: ['claude'], steps: [{ text: 'Hello.' }] });
  expect(stdout.match(/claude is billed.*/g)).toEqual([
    'claude is billed to your Claude login.',
    'claude is billed to the key in ANTHROPIC_API_KEY, and not to your login. To use that, unset ANTHROPIC_API_KEY.',
  ]);
  expect(stdout).toContain('"apiKeySource":"ANTHROPIC_API_KEY"');
});

test('a misspelt model blocks its own task with the reason, and is not waited out as a limit', async ({ box, rig }) => {
  box.goal({ max_retries_per_task: 0, tasks: [fileTask('a'), fileTask('b', { model: 'hiaku', depends_on: ['a'] })] });
  const steps = [
    { write: 'a.txt' },
    { text: 'Wrote a.' },
    { status: 404, type: 'not_found_error', message: 'model: hiaku', times: 20 },
  ];
  const { code, output } = await rig.run(['tillgreen', 'run', 'goal.yaml'], { agents: ['claude'], steps });
  expect(code, output).toBe(3);
  expect(box.status().tasks).toMatchObject([{ state: 'done' }, { state: 'blocked' }]);
  expect(output).toMatch(/issue with the selected model \(hiaku\)/);
});
