import { expect, vi } from 'vitest';
import { git, tryGit } from '../../src/git/git.ts';
import { findProgram, isAlive, test, until } from '../support/sandbox.js';

const AWKWARD = `a 'b' "c" $(touch made) \`touch made\` \\ \n%s * é 汉字 \u0081\u0088 😀 `;

test('arguments, variables, input and the folder reach git as they are', async ({ box }) => {
  box.write({ [`${AWKWARD}/file`]: '' });
  box.program('git', 'for last; do :; done; printf "%s|%s|%s|%s|" "$last" "$GIT_ONE" "$OTHER" "$(pwd -P)"; cat');
  const cwd = box.path(AWKWARD);
  for (const input of [AWKWARD, undefined, 'a\0b', AWKWARD.repeat(1000)]) {
    const env = { ...box.env, GIT_ONE: AWKWARD, OTHER: AWKWARD };
    expect(await git([AWKWARD], { cwd, env, input })).toBe(`${AWKWARD}|${AWKWARD}|${AWKWARD}|${cwd}|${input ?? ''}`);
  }
  expect(await git(['next'], { cwd: box.repo, env: { ...box.env, OTHER: AWKWARD } })).toBe(
    `next||${AWKWARD}|${box.repo}|`,
  );
  expect(await git(['next'], { cwd: box.repo, env: box.env })).toBe(`next|||${box.repo}|`);
});

test('calls side by side get their own bytes, errors and exit codes', async ({ box }) => {
  const bytes = Buffer.from(Array.from({ length: 300_000 }, (_, at) => at % 251));
  box.commit({ 'large.bin': bytes });
  const call = (name, more) =>
    tryGit(['cat-file', 'blob', `HEAD:${name}`], { cwd: box.repo, env: box.env, encoding: 'latin1', ...more });
  for (let round = 0; round < 2; round++) {
    expect(await Promise.all([call('large.bin'), call('large.bin', { maxBytes: 3 }), call('none')])).toEqual([
      { code: 0, stdout: bytes.toString('latin1'), stderr: '' },
      { code: 0, stdout: '\0\x01\x02', stderr: '' },
      { code: 128, stdout: '', stderr: expect.stringMatching(/^fatal: .*none.*\n$/) },
    ]);
  }
});

test('a missing folder or a missing git rejects', async ({ box }) => {
  for (const options of [
    { cwd: box.path('none'), env: box.env },
    { cwd: box.repo, env: { PATH: box.tmp } },
  ])
    await expect(tryGit(['version'], options)).rejects.toMatchObject({ code: 'ENOENT' });
});

test.runIf(process.platform === 'linux')(
  'a shell that is killed fails one call, and an idle one ends',
  async ({ box }) => {
    const options = { cwd: box.repo, env: box.env };
    box.program('git', 'kill -9 $PPID');
    expect((await tryGit(['version'], options)).code).toBe(128);
    box.program('git', `echo $PPID >"$NOTES/shell"; exec '${findProgram('git')}' "$@"`);
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    try {
      expect(await git(['version'], options)).toMatch(/^git version/);
      expect(isAlive(box.note('shell'))).toBe(true);
      vi.runAllTimers();
    } finally {
      vi.useRealTimers();
    }
    await until(() => !isAlive(box.note('shell')));
  },
);
