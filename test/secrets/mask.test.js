import { afterEach, expect, test, vi } from 'vitest';
import { redacted } from '../../src/secrets/hide.ts';
import { learnSecrets } from '../../src/secrets/known.ts';
import { MaskedStream, mask, maskedEvents, maskFields } from '../../src/secrets/mask.ts';
import { isEnvFile, secretsAmong, secretsInText } from '../../src/secrets/values.ts';
import { adviceOnWithheld, withhold, withoutAddresses } from '../../src/secrets/withheld.ts';
import { madeUp, privateKey } from './made-up.js';

const TOKEN = madeUp(24);
const PHRASE = 'a "long" pass phrase/';
learnSecrets({ root: '/nowhere', env: { SHOP_TOKEN: TOKEN, DB_PASSWORD: PHRASE } });

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['NPM_TOKEN', 'only-words-here'],
  ['PGPASSWORD', 'hunter2'],
  ['DB_PASS', 'swordfish'],
  ['apiKey', 'only-words-here'],
  ['SECRET_KEY_BASE', madeUp(32).toLowerCase()],
  ['STRIPE_KEY', madeUp(20)],
  ['SHOP', madeUp(24)],
  ['SLACK_WEBHOOK_URL', 'https://chat.example/a/b'],
  ['DATABASE_URL', 'postgres://me:in-the-url@host/db', 'in-the-url'],
  ['FEED', 'https://feed.example/?a=1&access_token=in-the-query', 'in-the-query'],
])('%s holds a secret', (name, value, secret = value) => {
  expect([...new Set(secretsAmong([[name, value]]))]).toEqual([secret]);
});

test.each([
  ['USE_TOKEN', 'true'],
  ['TOKEN_PORT', '3000'],
  ['API_SECRET', 'localhost'],
  ['TOKEN_EXPIRY', '86400000'],
  ['POSTGRES_PASSWORD', 'postgres'],
  ['API_KEY', 'your-api-key'],
  ['SORT_KEY', 'created_at'],
  ['AUTH_PROVIDER', 'github-enterprise'],
  ['GIT_CONFIG_KEY_0', 'safe.directory'],
  ['GOOGLE_APPLICATION_CREDENTIALS', '/home/me/key.json'],
  ['SSH_AUTH_SOCK', `/tmp/ssh-${madeUp(12)}/agent.1`],
  ['NEXT_PUBLIC_MAPS_KEY', madeUp(24)],
  ['PWD', '/home/me/project'],
  ['GITHUB_SHA', '9a3f'.repeat(10)],
  ['DATABASE_URL', 'postgres://postgres:postgres@localhost/db'],
])('%s=%s is none', (name, value) => {
  expect(secretsAmong([[name, value]])).toEqual([]);
});

test.each([
  `A_TOKEN=${TOKEN}`,
  `\ufeffexport A_TOKEN = "${TOKEN}" # mine\r\nPORT=3000\r\n`,
  `A_TOKEN=${TOKEN} # mine\r\n`,
  `# A_TOKEN='${TOKEN}'`,
  `{"shop":{"apiKey":"${TOKEN}","port":3000}}`,
  `shop:\n  password: ${TOKEN}\n`,
  `//registry.example/:_authToken=${TOKEN}`,
  `${TOKEN}\n`,
])('a file of settings gives its secret: %j', (text) => {
  expect([...new Set(secretsInText(text))]).toEqual([TOKEN]);
});

test('environment files are told from examples and code', () => {
  const real = ['.env', 'a/.env.bak', '.env.local', '.env~', '.env-old', 'prod.env'];
  const others = ['.env.example', '.env.local.sample', 'example.env', '.envrc', 'env.ts', '.env.d.ts', '.environment'];
  expect([...real, ...others].filter(isEnvFile)).toEqual(real);
});

test.each([
  ['a value', TOKEN],
  ['one in JSON', JSON.stringify(PHRASE).slice(1, -1)],
  ['one in a URL', encodeURIComponent(PHRASE)],
  ['one in base64', btoa(TOKEN)],
  ['one that changes colour', `${TOKEN.slice(0, 9)}\x1b[7m${TOKEN.slice(9)}`],
  ["GitHub's key", ['ghp', madeUp(36)].join('_')],
  ['a coloured key', `\x1b[32m${['ghp', madeUp(36)].join('_')}`],
  ["AWS's key id", `AK${'IA'}${madeUp(16).toUpperCase()}`],
  ['a key that only the scanner knows', ['gsk', madeUp(52)].join('_')],
])('the mask hides %s, and keeps the text around it', (_, secret) => {
  expect(mask(`refused ${secret} at the door`)).toBe('refused [redacted] at the door');
});

test('a labelled key loses only its value', () => {
  expect(mask(`aws_secret_access_key = ${madeUp(40, 3)}\n`)).toBe('aws_secret_access_key = [redacted]\n');
});

test.each([
  'key_pressed_handler_for_F12_button sk-fading-circle-2-animation npm_package_devDependencies_typescript',
  'password: expected a string; postgres://me:${PASSWORD}@db',
  'if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) return parseSubjectPublicKeyInfo(pem);',
  `sha512-${madeUp(86, 5)}==`,
])('the mask keeps %s', (text) => {
  expect(mask(text)).toBe(text);
});

function streamed(pieces) {
  let all = '';
  const stream = new MaskedStream((text) => {
    all += text;
  });
  for (const piece of pieces) stream.write(...[piece].flat());
  stream.flush();
  return all;
}

test('a stream is masked wherever it is cut', () => {
  const text = `a ${TOKEN} b\n${privateKey().replace(/^/gm, '# ')}\nc ${PHRASE}`;
  const masked = mask(text);
  expect(masked.replace(/.*PRIVATE KEY.*\n/g, '')).toBe(`a [redacted] b\n${'# [redacted]\n'.repeat(3)}c [redacted]`);
  for (let at = 0; at < text.length; at++) expect(streamed([text.slice(0, at), text.slice(at)])).toBe(masked);
  expect(streamed([...text])).toBe(masked);
});

test('neither another stream nor a line without end parts a secret', () => {
  const [start, end] = [TOKEN.slice(0, 9), TOKEN.slice(9)];
  expect(
    streamed([
      [start, 'stdout'],
      ['warning\n', 'stderr'],
      [end, 'stdout'],
    ]),
  ).toBe('warning\n[redacted]');
  const long = 'x'.repeat(100_000);
  expect(streamed([long + start, end + long])).toBe(`${long}[redacted]${long}`);
});

test("an agent's events keep their order", () => {
  const events = [];
  const { emit } = maskedEvents((event) => events.push(event));
  emit({ type: 'output', text: TOKEN.slice(0, 9) });
  emit({ type: 'output', text: TOKEN.slice(9) });
  emit({ type: 'tool-call', name: 'shell', detail: `echo ${TOKEN}` });
  expect(events).toEqual([
    { type: 'output', text: '[redacted]' },
    { type: 'tool-call', name: 'shell', detail: 'echo [redacted]' },
  ]);
});

test('of a record, only what was said is masked', () => {
  const record = (said) => ({ goal: { title: TOKEN }, results: [{ key: TOKEN, output: said }], options: [said], n: 1 });
  expect(maskFields(record(TOKEN))).toEqual(record('[redacted]'));
});

test("a chat's record hides the same values, and what looks like a secret too", () => {
  vi.stubEnv('DATABASE', 'postgres://me:in-the-url@host/db');
  expect(redacted('psql in-the-url --password other', 100)).toBe('psql [redacted] --password [redacted]');
});

test('model keys and notify addresses are withheld, less what pass_env names', () => {
  const kept = { HOME: '/h', SHOP_TOKEN: TOKEN, OPENAI_BASE_URL: 'http://m', GEMINI_API_KEY: 'g', SOUND: 'bell' };
  const env = { ...kept, OPENAI_API_KEY: 'o', SECOND: 'second-account', PING: 'http://p', CHAT: 'https://c' };
  const notify = [{ webhook: 'https://ntfy.example/$PING' }, { command: '$HOME/tell $SOUND "$CHAT"' }];
  const goal = { agents: [{ env: { API_KEY: '$SECOND' } }], notify, passEnv: ['GEMINI_API_KEY'] };
  const { env: given, withheld } = withhold(goal, env);
  expect(given).toEqual(kept);
  expect(withoutAddresses(notify)).toEqual([{ webhook: '$PING' }, { command: '$SOUND $CHAT' }]);
  expect(adviceOnWithheld(goal, withheld, "KeyError: 'PING'")).toContain('pass_env: [GEMINI_API_KEY, PING]');
  expect(adviceOnWithheld({}, withheld, 'Missing API key')).toContain('pass_env: [OPENAI_API_KEY]');
  expect(adviceOnWithheld({}, withheld, 'expected 1 to be 2')).toBe('');
});

test('a folder with a random name is no secret, and base64 that begins with a slash is', () => {
  const key = ['/q7Vx2LmZ9', 'pKd4RtY8wNc3HbF'].join('');
  expect(
    secretsAmong([
      ['HOME', '/tmp/build-5x0I8c/home'],
      ['SHOP', key],
    ]),
  ).toEqual([key]);
});
