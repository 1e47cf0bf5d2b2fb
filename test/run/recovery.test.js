import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect } from 'vitest';
import { branches, ends, expectTidy, killAt, run } from '../support/runs.js';
import { fileTask, findProgram, isAlive, test } from '../support/sandbox.js';

const killedRun = path.join(import.meta.dirname, 'killed-run.js');
const canMount = spawnSync('unshare', ['-rm', 'mount', '--version']).status === 0;

/** A first turn that leaves a commit and an untracked file, runs `then`, and hangs. The next one finishes. */
function halfDone(box, then = 'true') {
  box.goal({ tasks: [fileTask('a')] });
  box.agent(`
    if [ -e "$NOTES/half" ]; then touch a.txt; exit; fi
    echo 1 >committed; git add committed; git commit -qm mine; echo 2 >untracked
    ${then}; signal half; await never`);
}

const filesOf = (box, ref = 'tillgreen/g') => box.git('diff', '--name-only', 'main', ref).split('\n');

describe.concurrent('after a kill', () => {
  test('the orphaned agent is ended, and its work is built on at no cost in attempts', async ({ box }) => {
    halfDone(box);
    const agent = await killAt(box, 'half');
    expect(box.status().state).toBe('interrupted');
    await run(box, 0);
    expect(isAlive(agent)).toBe(false);
    expect(filesOf(box)).toEqual(['a.txt', 'committed', 'untracked']);
    expect(box.task('a').attempts).toBe(1);
    expectTidy(box);
  });

  test('a checkout that git was still making is ended too', async ({ box }) => {
    box.write({ '.gitattributes': 'README.md filter=slow\n' });
    box.goal({ tasks: [fileTask('a')] });
    box.agent('touch a.txt');
    box.program('smudge', '[ -e "$NOTES/smudging" ] && exec cat; echo $$ >"$NOTES/smudging"; exec sleep 600');
    box.git('config', 'filter.slow.smudge', 'smudge');
    const filter = await killAt(box, 'smudging');
    await run(box, 0);
    expect(isAlive(filter)).toBe(false);
    expectTidy(box);
  });

  test('`clear` saves what only the worktree held', async ({ box }) => {
    halfDone(box);
    const agent = await killAt(box, 'half');
    expect(box.cli(0, ['clear']).output).toContain('tillgreen-work/g/a');
    expect(isAlive(agent)).toBe(false);
    expect(filesOf(box, 'tillgreen-work/g/a')).toEqual(['committed', 'untracked']);
    expect(box.worktrees()).toEqual([]);
  });

  test.for([
    ['the journal', (box) => box.path('.tillgreen')],
    ["the worktree's git directory", (box) => `${box.worktrees()[0]}.notes/git`],
  ])('the work is saved though %s has been deleted', async ([, folderOf], { box }) => {
    halfDone(box);
    const agent = await killAt(box, 'half');
    fs.rmSync(folderOf(box), { recursive: true });
    await run(box, 0);
    expect(isAlive(agent)).toBe(false);
    expect(filesOf(box)).toEqual(['a.txt', 'committed', 'untracked']);
    expectTidy(box);
  });

  test('files that git cannot take are set aside, and named', async ({ box }) => {
    halfDone(box, 'mkdir .GIT; echo 3 >.GIT/x');
    await killAt(box, 'half');
    await run(box, 0);
    const [, folder] = /Its files are in (.*)\.$/m.exec(box.status().warnings.join('\n'));
    expect(box.read(path.join(folder, 'untracked'))).toBe('2\n');
  });

  test('stale locks stop nothing, and those of the checkout are left alone', async ({ box }) => {
    halfDone(box, 'touch "$(git rev-parse --git-dir)/index.lock" "$(git rev-parse --git-dir)/HEAD.lock"');
    await killAt(box, 'half');
    const locks = ['index', 'config', 'refs/heads/tillgreen/g', 'refs/heads/tillgreen-work/g/a'];
    box.write(Object.fromEntries(locks.map((name) => [`.git/${name}.lock`, ''])));
    await run(box, 0);
    expect(filesOf(box)).toEqual(['a.txt', 'committed', 'untracked']);
    expect(locks.filter((name) => box.exists(`.git/${name}.lock`))).toEqual(['index', 'config']);
    expectTidy(box);
  });

  test('between moving the branch and noting it, the task lands once', async ({ box }) => {
    box.goal({ agent: { command: 'puppet' }, tasks: [fileTask('a')] });
    box.agent('touch a.txt');
    await box.start(['node', killedRun, 'checked:1']).ended;
    box.git('branch', '--force', 'tillgreen/g', 'tillgreen-work/g/a');
    await run(box, 0);
    expect(box.calls()).toEqual(['a']);
    expect(box.task('a')).toMatchObject({ evidence: 'proven', commit: box.git('rev-parse', 'tillgreen/g') });
    expectTidy(box);
  });

  test('git forgets worktrees that were deleted with the whole state folder', async ({ box }) => {
    box.goal({ jobs: 2, agent: { command: 'puppet' }, tasks: [fileTask('a'), fileTask('b')] });
    box.agent('touch $T.txt');
    await box.start(['node', killedRun, 'final-checked:1']).ended;
    fs.rmSync(path.join(box.home, '.local'), { recursive: true });
    await run(box, 0);
    expectTidy(box);
  });
});

describe.concurrent('in a live run', () => {
  test('a worktree that is deleted under a check costs no attempt', async ({ box }) => {
    const check = '[ -e a.txt ] && { [ -e "$NOTES/once" ] || { touch "$NOTES/once"; rm -rf "$PWD"; false; }; }';
    box.goal({ max_retries_per_task: 0, tasks: [{ id: 'a', done_when: [{ command_passes: check }] }] });
    box.agent('touch a.txt');
    await run(box, 0);
    expect(box.note('once')).toBeDefined();
    expectTidy(box);
  });

  test("a worktree that is deleted under an agent is not taken for the agent's deletion of every file", async ({
    box,
  }) => {
    box.goal({ tasks: [fileTask('a')] });
    box.agent('here=$PWD; rm -rf "$here"; mkdir "$here"; touch "$here/a.txt"');
    await run(box, 0);
    expect(filesOf(box)).toEqual(['a.txt']);
    expectTidy(box);
  });

  test('a second run is refused, also once the journal has been deleted', async ({ box }) => {
    box.goal({ tasks: [fileTask('a')] });
    box.agent('touch a.txt; signal a; await go');
    const first = run(box, 0);
    await box.signalled('a');
    expect((await run(box, 2)).output).toContain('already running');
    box.git('clean', '-fdxq');
    expect((await run(box, 2)).output).toContain('still running');
    box.signal('go');
    await first;
    await run(box, 0);
    expect(box.calls()).toEqual(['a']);
    expectTidy(box);
  });

  test.skipIf(!canMount)('a full disk ends the run, blames no task and loses no work', async ({ box }) => {
    box.goal({ max_retries_per_task: 0, tasks: [fileTask('a'), fileTask('b')] });
    box.agent(`
      if [ $T = b ] && [ ! -e "$NOTES/full" ]; then echo paid for >early; signal full; cat /dev/zero >"$DISK/filler"; fi
      echo $T >$T.txt`);
    // The repository and the worktrees share a small disk, which only these processes can see.
    const script = `
      ${findProgram('mount')} -t tmpfs -o size=8m tmpfs "$DISK" && cp -R . "$DISK/repo" && cd "$DISK/repo" || exit
      tillgreen run goal.yaml --agent-command puppet; echo "first: $?"
      rm "$DISK/filler"
      tillgreen run goal.yaml --agent-command puppet && git push --quiet --all '${box.repo}'`;
    const env = { DISK: box.tmp, XDG_STATE_HOME: box.tmp };
    const { output } = await ends(box.start([findProgram('unshare'), '-rm', 'sh', '-c', script], { env }), 0);
    expect(output).toMatch(/no space.*first: 1/is);
    expect(box.trailers()).toEqual(['a', 'b']);
    expect(box.landed('early')).toBe('paid for\n');
    expect(branches(box)).toEqual(['main', 'tillgreen/g']);
  });
});
