import { describe, expect } from 'vitest';
import { ends, expectTidy, recorded, run } from '../support/runs.js';
import { fileTask, isAlive, test } from '../support/sandbox.js';

describe.concurrent('from another terminal', () => {
  test('`pause` lets the running turn land, and begins no other until `resume`', async ({ box }) => {
    box.goal({ tasks: [fileTask('a'), fileTask('b')] });
    box.agent('signal $T; await go; touch $T.txt');
    const running = run(box, 0);
    await box.signalled('a');
    expect(box.cli(0, ['pause', 'g']).stdout).toContain('tillgreen resume g');
    box.signal('go');
    await recorded(box, 'landed', 'a');
    expect(box.status()).toMatchObject({ state: 'paused', tasks: [{ state: 'done' }, { state: 'pending' }] });
    box.cli(0, ['resume']);
    await running;
    expect(box.trailers()).toEqual(['a', 'b']);
  });

  test('`pause --now` ends the turn, keeps its work and counts no attempt', async ({ box }) => {
    box.goal({ tasks: [fileTask('a')] });
    box.agent('if [ -e half ]; then mv half a.txt; else echo half >half; signal a; await never; fi');
    const running = run(box, 0);
    const agent = await box.signalled('a');
    box.cli(0, ['pause', '--now']);
    await recorded(box, 'captured');
    expect(isAlive(agent)).toBe(false);
    expect(box.landed('half', 'tillgreen-work/g/a')).toBe('half\n');
    box.cli(0, ['resume']);
    await running;
    expect(box.task('a').attempts).toBe(1);
    expectTidy(box);
  });

  test('`resume --force` gives a blocked task its retries back in a live run', async ({ box }) => {
    box.goal({ jobs: 2, max_retries_per_task: 0, tasks: [fileTask('a'), fileTask('b')] });
    box.agent('case $T$N in a1) exit ;; a2) signal again ;; b1) await again ;; esac; touch $T.txt');
    const running = run(box, 0);
    await recorded(box, 'task-blocked', 'a');
    box.cli(0, ['resume', '--force']);
    await running;
    expect(box.trailers().sort()).toEqual(['a', 'b']);
  });

  test('Ctrl-C ends a paused run, and the next one is not paused', async ({ box }) => {
    box.goal({ tasks: [fileTask('a')] });
    box.agent('[ -e a.txt ] || { touch a.txt; signal a; await never; }');
    const started = box.startRun();
    await box.signalled('a');
    box.cli(0, ['pause']);
    started.child.kill('SIGINT');
    await ends(started, 130);
    await run(box, 0);
    expectTidy(box);
  });
});
