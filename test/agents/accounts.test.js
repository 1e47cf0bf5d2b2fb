import { expect } from 'vitest';
import { accountOf } from '../../src/agents/table.ts';
import { test } from '../support/sandbox.js';

const claudeLogin = { '.claude.json': { oauthAccount: {} } };
const chatGpt = { '.codex/auth.json': { auth_mode: 'chatgpt', tokens: {} } };
const google = '\ufeff// mine\r\n{"security": {"auth": {"selectedType": "oauth-personal"}}}';

test.for([
  ['claude', {}, {}, undefined],
  ['claude', { '.claude.json': '{' }, { ANTHROPIC_API_KEY: 'k' }, /^the key in ANTHROPIC_API_KEY$/],
  ['claude', claudeLogin, { ANTHROPIC_API_KEY: '' }, /Claude login/],
  ['claude', claudeLogin, { ANTHROPIC_API_KEY: 'k' }, /key in/, 'ANTHROPIC_API_KEY'],
  [
    'claude',
    { '.claude/settings.json': { env: { CLAUDE_CODE_USE_BEDROCK: '1' } } },
    { ANTHROPIC_API_KEY: 'k' },
    /Bedrock/,
  ],
  ['claude', { ...claudeLogin, '.claude/settings.json': { apiKeyHelper: 'x' } }, {}, /apiKeyHelper/],
  ['claude', {}, { CLAUDE_CODE_OAUTH_TOKEN: 'k', CLAUDE_CODE_USE_VERTEX: '0' }, /subscription/],
  ['codex', chatGpt, { OPENAI_API_KEY: 'k' }, /ChatGPT login/],
  ['codex', chatGpt, { CODEX_API_KEY: 'k' }, /key in/, 'CODEX_API_KEY'],
  ['codex', { '.codex/auth.json': { OPENAI_API_KEY: 'k' }, '.codex/config.toml': '[' }, {}, /logged in with/],
  ['codex', { ...chatGpt, '.codex/config.toml': '\ufeffmodel_provider = "azure"\r\n' }, {}, /"azure"/],
  ['gemini', { '.gemini/settings.json': google }, { GEMINI_API_KEY: 'k' }, /Google login/],
  ['gemini', {}, { GEMINI_API_KEY: 'k', GOOGLE_GENAI_USE_VERTEXAI: 'false' }, /Gemini API key/],
  ['copilot', {}, { GITHUB_TOKEN: 'k', GH_TOKEN: 'k' }, /key in GH_TOKEN/],
  ['cursor', {}, { CURSOR_API_KEY: 'k' }, /key in CURSOR_API_KEY/],
  ['builtin', {}, { OPENAI_API_KEY: 'k', ANTHROPIC_API_KEY: 'k', ANTHROPIC_MODEL: 'm' }, /ANTHROPIC_API_KEY/],
  ['builtin', {}, { OPENAI_BASE_URL: 'http://localhost:1/v1' }, undefined],
  ['opencode', {}, { OPENAI_API_KEY: 'k' }, undefined],
])('%s with %j and %j is billed to %s', ([name, files, env, payer, overridesLogin], { box }) => {
  for (const [file, content] of Object.entries(files)) box.write({ [`${box.home}/${file}`]: content });
  const account = accountOf({ kind: 'named', name }, { HOME: box.home, ...env }, box.repo);
  const variable = /^the key in (\w+)$/.exec(account?.payer)?.[1];
  expect(account).toEqual(payer && { payer: expect.stringMatching(payer), variable, overridesLogin });
});

test("an agent's own env chooses its account", ({ box }) => {
  const spec = { kind: 'named', name: 'claude', env: { ANTHROPIC_API_KEY: '$WORK' } };
  expect(accountOf(spec, { HOME: box.home, WORK: 'k' }, box.repo)).toEqual({
    payer: 'the key in ANTHROPIC_API_KEY',
    variable: 'ANTHROPIC_API_KEY',
  });
});
