// A run's git calls, in surroundings that users really have.

import fs from 'node:fs';
import path from 'node:path';
import { describe, expect } from 'vitest';
import { tryGit } from '../../src/git/git.ts';
import { ends, expectTidy, run } from '../support/runs.js';
import { fileTask, findProgram, isAlive, test, until } from '../support/sandbox.js';

const RUN = ['tillgreen', 'run', 'goal.yaml', '--agent-command', 'puppet'];

describe.concurrent('a run lands its tasks', () => {
  test.for([
    ['with GIT_FLUSH=0', () => ({ GIT_FLUSH: '0' })],
    ['with a temporary folder that is none', (box) => ({ TMPDIR: box.path('README.md/tmp') })],
    ['with a function named git', () => ({ 'BASH_FUNC_git%%': '() { echo Hello; command git "$@"; }' })],
  ])('%s', async ([, envOf], { box }) => {
    box.goal({ tasks: [fileTask('a'), fileTask('b')] });
    box.agent('touch $T.txt');
    await ends(box.start(RUN, { env: envOf(box) }), 0);
    expect(box.trailers()).toEqual(['a', 'b']);
  });

  test('whose manifest names a package beside the repository, and never the checkout by that way', async ({ box }) => {
    const own = path.basename(box.path('.'));
    box.write({
      '../shared-ui/package.json': { name: 'ui', version: '1.0.0' },
      '../unnamed/package.json': {},
      'lib/package.json': {},
    });
    box.commit({
      'package.json': {
        scripts: { clean: 'rm -rf ../unnamed' },
        dependencies: { ui: 'file:../shared-ui', own: `file:../${own}/lib` },
      },
    });
    const gates = [`cat ../shared-ui/package.json && [ ! -e ../unnamed ] && [ ! -e ../${own} ]`];
    box.goal({ setup: 'true', gates, tasks: [fileTask('a')] });
    box.agent('touch a.txt');
    await run(box, 0);
    expectTidy(box);
    expect(box.read('../shared-ui/package.json')).toContain('1.0.0');
  });

  test('though a check leaves a folder that nobody may write', async ({ box }) => {
    box.goal({ gates: ['mkdir cache && touch cache/a && chmod 555 cache'], tasks: [fileTask('a'), fileTask('b')] });
    box.agent('touch $T.txt');
    // Root may write anywhere, until it gives up that right.
    const humble = process.getuid() === 0 ? [findProgram('setpriv'), '--bounding-set=-dac_override'] : [];
    await ends(box.start([...humble, ...RUN]), 0);
    expectTidy(box);
  });

  test("and leaves the repository's format alone, whatever git is told about worktrees", async ({ box }) => {
    box.git('config', '--global', 'worktree.useRelativePaths', 'true');
    box.goal({ tasks: [fileTask('a')] });
    box.agent('touch a.txt');
    const before = box.read('.git/config');
    await run(box, 0);
    expect(box.read('.git/config')).toBe(before);
  });
});

test('a file that a gate has built before is no proof of the work', async ({ box }) => {
  const build = 'mkdir -p out && touch out/a';
  box.goal({ gates: [build], tasks: [{ id: 'a', done_when: [{ command_passes: build }, { file_exists: 'out/a' }] }] });
  box.agent('true');
  await run(box, 0);
  expect(box.status().tasks[0].evidence).toBe('checked');
});

test('a git that gives no answer is ended with all that it started, in a shell and without one', async ({ box }) => {
  box.program('git', 'sleep 600 & echo $! >"$NOTES/pid"; wait');
  for (const signal of [undefined, new AbortController().signal]) {
    const call = tryGit(['add'], { cwd: box.repo, env: box.env, timeoutMs: 2000, signal });
    await expect(call).rejects.toThrow('git gave no answer in 2s');
    await until(() => !isAlive(box.note('pid')));
    fs.rmSync(`${box.notes}/pid`);
  }
});
