import { afterEach, expect, test, vi } from 'vitest';
import { maskOf, redacted, secretsIn } from '../../src/secrets/mask.ts';

afterEach(() => vi.unstubAllEnvs());

test('a secret is the value of a variable named like one, or the password in a URL', () => {
  const env = { NPM_TOKEN: 'one', DATABASE: 'postgres://me:two@host/db', HOME: '/home/me', API_KEY_FILE: 'three' };
  expect(secretsIn(Object.entries(env))).toEqual(['one', 'two', 'three']);
});

test.each([
  ['a value that holds another, whole', ['password', 'password-and-more'], 'a password-and-more', 'a [redacted]'],
  ['a value inside JSON', ['with"quote!'], JSON.stringify({ a: 'with"quote!' }), '{"a":"[redacted]"}'],
  ['no short value', ['true'], 'true', 'true'],
])('a mask hides %s', (_, secrets, text, masked) => {
  expect(maskOf(secrets)(text)).toBe(masked);
});

test("a chat's record hides the same values, and what looks like a secret too", () => {
  vi.stubEnv('DATABASE', 'postgres://me:in-the-url@host/db');
  expect(redacted('psql in-the-url --password other', 100)).toBe('psql [redacted] --password [redacted]');
});
