import { expect, test } from 'vitest';
import { bubblewrap } from '../../src/sandbox/bubblewrap.ts';
import { cachesFor } from '../../src/sandbox/caches.ts';
import { readRefusals } from '../../src/sandbox/refusals.ts';
import { isWritable, settle } from '../../src/sandbox/rules.ts';
import { seatbelt } from '../../src/sandbox/seatbelt.ts';

const open = (path) => ({ path, writable: true });
const closed = (path) => ({ path, writable: false });

test('the innermost rule holds, and rules that change nothing are dropped', () => {
  const rules = settle([
    open('/t/home/w'),
    closed('/t/home'),
    open('/t'),
    open('/t/a'),
    closed('/usr'),
    closed('/t/b'),
    open('/t/b'),
  ]);
  expect(rules).toEqual([open('/t'), closed('/t/home'), open('/t/home/w')]);
  const paths = ['/t/x', '/t/home/x', '/t/home/w/x', '/t/home/w.notes', '/tt'];
  expect(paths.map((path) => isWritable(rules, path))).toEqual([true, false, true, false, false]);
});

test("macOS's profile denies all writes, and then has each rule from outer to inner", () => {
  const [flag, profile] = seatbelt.args([open('/t'), closed('/t/my "code"')], '/t', {
    paths: ['/Users/a/.claude.json'],
  });
  expect([flag, ...profile.split('\n').filter((line) => line.includes('file-write'))]).toEqual([
    '-p',
    '(deny file-write*)',
    '(allow file-write* (subpath "/dev"))',
    '(allow file-write* (subpath "/t"))',
    String.raw`(deny file-write* (subpath "/t/my \"code\""))`,
    String.raw`(allow file-write* (regex "^/Users/a/\\.claude\\.json(\\..*)?$"))`,
  ]);
});

test('caches are where the variables say, and only those of installed tools are made', () => {
  const env = { HOME: '/h', CARGO_HOME: '/c', GOPATH: '/g:/other', npm_config_cache: '/n', UV_CACHE_DIR: 'relative' };
  const { paths, folders } = cachesFor('/nowhere', env);
  expect(paths).toEqual(expect.arrayContaining(['/c/registry', '/g/pkg/mod', '/n', '/h/.cache']));
  expect([folders, paths.filter((path) => ['/c', '/g', 'relative'].includes(path))]).toEqual([[], []]);
});

function explain(output, system = bubblewrap) {
  const around = { refusal: () => system.refusal, rules: () => [open('/w')], home: '/h', checkout: '/h/shop' };
  const reader = readRefusals(around);
  for (const piece of output.match(/.{1,7}/gs)) reader.write(piece);
  return reader.explain();
}

test.for([
  "touch: cannot touch '/h/.tool/log': Read-only file system",
  '/opt/bin/tool.sh: 3: cannot create /h/.tool/log: Read-only file system',
  '/bin/bash: line 1: /h/.tool/log: Read-only file system',
  "Error: EROFS: read-only file system, mkdir '/h/.tool/a/b'\n    at /opt/tool/index.js:1",
  "OSError: [Errno 30] Read-only file system: '/h/.tool/my notes'",
  'error: failed to create directory `/h/.tool/x`\n\nCaused by:\n  Read-only file system (os error 30)',
  'java.io.FileNotFoundException: /h/.tool/x.lock (Read-only file system)',
  'go: mkdir /h/.tool: read-only file system',
])('the line to add is found in: %s', (output) => {
  expect(explain(`${output}\n`)).toContain('`writable: [~/.tool]`');
});

test('a failure that is not the sandbox’s gets no explanation', () => {
  expect(explain("touch: cannot touch '/w/disk/x': Read-only file system\n")).toBeUndefined();
  expect(explain('kill: (1) - Operation not permitted\n', seatbelt)).toBeUndefined();
  expect(explain('mkdir: /h/.tool: Operation not permitted\n', seatbelt)).toContain('[~/.tool]');
  expect(explain('sudo: The "no new privileges" flag is set\n')).toContain('`sandbox: off`');
});
