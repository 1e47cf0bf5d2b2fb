import { describe, expect, test } from 'vitest';
import { judged, withObstacle } from '../../src/checks/outcome.ts';

const failed = (output, more) => ({ ok: false, cause: { type: 'exit', code: 1 }, output, ...more });
const failing = (...ids) =>
  failed('The whole output', { tests: { ran: 9 }, failing: ids.map((id) => ({ id, message: `${id} is wrong` })) });

describe('a red gate', () => {
  const gate = { kind: 'gate', mayFail: ['a', 'b'] };

  test.each([[['a', 'b']], [['b']]])('may go on failing %j', (ids) => {
    expect(judged(gate, failing(...ids))).toEqual({ ...failing(...ids), tolerated: true });
  });

  test('may fail no other test, even in place of one, and only that one is shown', () => {
    const outcome = judged(gate, failing('a', 'c'));
    expect(outcome.tolerated).toBeUndefined();
    expect(outcome.failing.map(({ id }) => id)).toEqual(['c']);
    expect(outcome.output).toBe('✗ c\n    c is wrong\n1 other failed from the start, and may go on failing.');
  });

  test.each([
    ['names no test', failed('SyntaxError')],
    ['has an empty list of failures', failing()],
    ['times out', { ...failing('a'), cause: { type: 'timeout' } }],
  ])('is not excused when it %s', (_, outcome) => {
    expect(judged(gate, outcome)).toEqual(outcome);
  });

  test('whose failures cannot be told apart may fail in any way', () => {
    expect(judged({ kind: 'gate', mayFail: 'any' }, failed('?')).tolerated).toBe(true);
  });

  test('that passes needs no excuse, and a green one gets none', () => {
    expect(judged(gate, { ok: true })).toEqual({ ok: true });
    expect(judged({ kind: 'gate' }, failing('a'))).toEqual(failing('a'));
  });
});

test.each([
  ['condition', { ran: 0 }, false],
  ['condition', { ran: 1 }, true],
  ['condition', undefined, true],
  ['gate', { ran: 0 }, true],
])('a %s that exits with 0 and reports %j passes: %s', (kind, tests, ok) => {
  expect(judged({ kind }, { ok: true, tests }).ok).toBe(ok);
});

const REFUSALS = {
  'npm, forbidden': 'npm error code E403\nnpm error 403 403 Forbidden - GET https://registry.example/left-pad',
  'npm 9, no login': 'npm ERR! code E401\nnpm ERR! Incorrect or missing password.',
  'npm, offline': 'npm error code ECONNREFUSED\nnpm error syscall connect',
  'npm, no such host': 'npm error code ENOTFOUND\nnpm error syscall getaddrinfo',
  pnpm: ' ERR_PNPM_FETCH_403  GET https://registry.example/left-pad: Forbidden - 403',
  'pnpm, offline': ' ERR_PNPM_META_FETCH_FAIL  GET https://registry.example/left-pad: request failed',
  yarn: 'error Error: https://registry.example/a/-/a-1.0.0.tgz: Request failed "403 Forbidden"',
  pip: '  ERROR: HTTP error 403 while getting https://files.example/six-1.16.0-py2.py3-none-any.whl',
  'pip, offline':
    "WARNING: Retrying (Retry(total=0, connect=None, read=None, redirect=None, status=None)) after connection broken by 'NewConnectionError()': /simple/six/",
  uv: `  × Failed to download \`six==1.16.0\`
  ├─▶ Failed to fetch: \`https://files.example/six-1.16.0-py2.py3-none-any.whl\`
  ╰─▶ HTTP status client error (403 Forbidden) for url (https://files.example/six-1.16.0-py2.py3-none-any.whl)`,
  'uv, offline': `error: Failed to fetch: \`https://index.example/simple/six/\`
  Caused by: error sending request for url (https://index.example/simple/six/)`,
  'go mod download':
    'go: example.com/a@v1.0.0: reading https://proxy.example/example.com/a/@v/v1.0.0.mod: 403 Forbidden',
  'go test':
    'main.go:4:2: example.com/a@v1.0.0: reading https://proxy.example/example.com/a/@v/v1.0.0.zip: 403 Forbidden',
  'go, offline':
    'go: example.com/a@v1.0.0: Get "https://proxy.example/example.com/a/@v/v1.0.0.mod": dial tcp: lookup proxy.example: no such host',
  cargo: `error: failed to download from \`https://crates.example/itoa/1.0.11/download\`

Caused by:
  failed to get successful HTTP response from \`https://crates.example/itoa/1.0.11/download\`, got 403`,
  'cargo, offline': `error: failed to get \`itoa\` as a dependency of package \`a v0.1.0\`

Caused by:
  [6] Couldn't resolve host name (Could not resolve host: index.example)`,
  Maven:
    '[ERROR] Failed to execute goal on project a: Could not resolve dependencies for project a:a:jar:1: Could not transfer artifact junit:junit:jar:4.13 from/to central (https://repo.example/maven2): status code: 403, reason phrase: Forbidden (403)',
  Gradle: "> Could not GET 'https://repo.example/junit-4.13.pom'. Received status code 403 from server: Forbidden",
};

test.each(Object.entries(REFUSALS))('the registry is the cause: %s', (_, output) => {
  expect(withObstacle(failed(`Installing\n${output}\n`)).cause).toEqual({ type: 'environment', what: 'registry' });
});

test.each([
  'npm error code ENOSPC',
  'Error: ENOSPC: no space left on device, write',
  'OSError: [Errno 28] No space left on device',
  'write /cache/a.a: disk quota exceeded',
])('the disk is the cause: %s', (output) => {
  expect(judged({ kind: 'gate' }, failed(output)).cause).toEqual({ type: 'environment', what: 'disk' });
});

test.each([
  'npm error code E404\nnpm error 404 Not Found - GET https://registry.example/lefft-pad',
  'npm error code ETARGET\nnpm error notarget No matching version found for left-pad@9.',
  'npm error code EUSAGE',
  ' ERR_PNPM_FETCH_404  GET https://registry.example/lefft-pad: Not Found - 404',
  ' ERR_PNPM_OUTDATED_LOCKFILE  Cannot install with "frozen-lockfile"',
  'ERROR: No matching distribution found for sixx',
  'go: example.com/a@v9.0.0: reading https://proxy.example/example.com/a/@v/v9.0.0.mod: 404 Not Found',
  'error: no matching package named `itoaa` found',
  '[ERROR] Could not find artifact junit:junit:jar:9 in central (https://repo.example/maven2)',
  'Error: ENOSPC: System limit for number of file watchers reached',
  'Expected 200, got 403 Forbidden',
])('this is left to the agent: %s', (output) => {
  expect(withObstacle(failed(output))).toEqual(failed(output));
});

test.each([REFUSALS['npm, forbidden'], 'No space left on device'])(
  "a test's own words are no obstacle: %s",
  (output) => {
    const outcome = { ...failing('reports the error'), output };
    expect(judged({ kind: 'gate' }, outcome)).toEqual(outcome);
  },
);
