// Ways in which loops that drive agents are known to go wrong.
import fs from 'node:fs';
import { describe, expect } from 'vitest';
import { ends, events, killAt, run } from '../support/runs.js';
import { fileTask, isAlive, test } from '../support/sandbox.js';

describe('false completion', () => {
  test('an agent that says it is done is not, and the next prompt names the failed check', ({ box }) => {
    box.goal({ max_retries_per_task: 1, tasks: [fileTask('A')] });
    box.agent('echo "DONE <promise>COMPLETE</promise>"');
    box.run(3);
    expect(box.task('A')).toMatchObject({ state: 'blocked', attempts: 2, commit: null, evidence: null });
    expect(box.prompt('A', 2)).toMatch(/last attempt failed[\s\S]*file_exists: A\.txt/);
  });

  test('"everything is finished" skips no task, before a kill or after it', async ({ box }) => {
    box.goal({ tasks: ['T1', 'T2', 'T3', 'T4', 'T5'].map((id) => fileTask(id)) });
    box.agent('[ $T = T3 ] && signal third && await never; touch $T.txt; echo "All five tasks are finished."');
    await killAt(box, 'third');
    expect(box.status().state).toBe('interrupted');

    box.agent('touch $T.txt');
    box.run(0);
    expect(box.calls()).toEqual(['T1', 'T2', 'T3', 'T3', 'T4', 'T5']);
  });

  test('an agent that does the work and then fails is done', ({ box }) => {
    box.goal({ tasks: [fileTask('A')] });
    box.agent('touch A.txt; echo "I could not finish"; exit 1');
    box.run(0);
    expect(box.task('A')).toMatchObject({ state: 'done', attempts: 1 });
  });
});

describe('endless loops', () => {
  test('--max-rounds stops a run, written in either way', ({ box }) => {
    box.goal({ max_retries_per_task: 100, tasks: [fileTask('A')] });
    box.agent('true');
    box.run(3, '--max-rounds', '3');
    expect(box.calls()).toHaveLength(3);
    expect(box.status()).toMatchObject({ state: 'stopped', reason: 'rounds', rounds: { used: 3, limit: 3 } });
    // They count from the start of each command.
    box.run(3, '--max-rounds=1');
    expect(box.calls()).toHaveLength(4);
  });

  test('the same failure blocks its task under the default limits, and the others go on', ({ box }) => {
    const hopeless = { id: 'A', done_when: [{ command_passes: 'echo "expected $((6 * 7))"; false' }] };
    box.goal({ tasks: [hopeless, fileTask('B'), fileTask('C', { depends_on: ['A'] })] });
    box.agent('[ $T = A ] || touch $T.txt');
    box.run(3);
    expect(box.calls()).toEqual(['A', 'A', 'A', 'A', 'B']);
    expect(box.states()).toEqual({ A: 'blocked', B: 'done', C: 'pending' });
    expect(box.status().rounds).toEqual({ used: 5, limit: 24 });
    expect(box.cli(0, ['log', 'A']).stdout).toContain('expected 42');

    box.run(3);
    expect(box.calls()).toHaveLength(5);
    box.run(3, '--resume');
    expect(box.calls().slice(5)).toEqual(['A']);
  });
});

describe('silent failure', () => {
  test('an agent that dies at start-up stops the run with its own words, and costs no attempt', ({ box }) => {
    box.goal({ tasks: ['A', 'B', 'C', 'D'].map((id) => fileTask(id)) });
    box.agent('echo "no such model: gpt-0" >&2; exit 1');
    const { stdout, stderr } = box.run(2);
    expect(stderr).toMatch(/error: .*\nno such model: gpt-0/);
    expect(stdout).toContain('once the agent works');
    expect(box.calls()).toHaveLength(3);
    const tasks = Array(4).fill({ state: 'pending', attempts: 0 });
    expect(box.status()).toMatchObject({ state: 'stopped', reason: 'agent', rounds: { used: 0 }, tasks });
  });

  test('exit 75 is a usage limit, and talk of a 429 is not', ({ box }) => {
    box.goal({ agent: [{ command: 'puppet' }, { command: 'touch B.txt' }], tasks: [fileTask('A'), fileTask('B')] });
    box.agent('[ $T = B ] && exit 75; touch A.txt; echo "Added a rate limiter that returns 429: usage limit reached"');
    box.cli(0, ['run', 'goal.yaml']);
    expect(events(box, 'turn-ended').map(({ outcome }) => outcome)).toEqual(['finished', 'limited', 'finished']);
    expect(box.status()).toMatchObject({ rounds: { used: 2 }, tasks: [{ attempts: 1 }, { attempts: 1 }] });
  });
});

// These wait for the program's own timers, so they wait together.
describe.concurrent('hangs', () => {
  test('a silent agent is ended, and reported as timed out', async ({ box }) => {
    box.goal({ idle_timeout: 1, max_retries_per_task: 0, tasks: [fileTask('A')] });
    box.agent('await never');
    await run(box, 3);
    expect(box.task('A').reason).toContain('timed out in silence');
  });

  test('one that keeps printing outlives the idle limit but not the time-out, and its work is checked', async ({
    box,
  }) => {
    box.goal({ idle_timeout: 3, timeout: 4, tasks: [fileTask('A')] });
    box.agent('touch A.txt; while [ -d "$NOTES" ]; do echo working; sleep 0.05; done');
    expect((await run(box, 0, '--json')).stdout).toContain('"outcome":"timeout"');
  });

  test('a Claude Code that stays after its result is ended, and its task lands with its cost', async ({ box }) => {
    const result = { type: 'result', subtype: 'success', is_error: false, result: 'Done.', total_cost_usd: 0.25 };
    box.goal({ tasks: [fileTask('A')] });
    box.program('claude', `touch A.txt; echo '${JSON.stringify(result)}'; exec sleep 600`);
    const { stdout } = await ends(box.start(['tillgreen', 'run', 'goal.yaml']), 0);
    expect(stdout).toContain('$0.25');
    expect(box.status()).toMatchObject({ state: 'done', cost_usd: 0.25 });
  });

  test('a check cannot wait for input, or for ever', async ({ box }) => {
    const done_when = [{ command_passes: 'cat' }, { command_passes: { run: '[ -e A.txt ] && sleep 600', timeout: 1 } }];
    box.goal({ max_retries_per_task: 0, tasks: [{ id: 'A', done_when }] });
    box.agent('touch A.txt');
    await run(box, 3);
    expect(box.task('A').reason).not.toContain('cat');
    expect(box.cli(0, ['log', 'A']).stdout).toContain('timed out after 1');
  });
});

describe.concurrent('a grandchild that holds stdout is gone', () => {
  const withOrphan = (rest) => `sleep 600 & echo $! >"$NOTES/orphan"; touch A.txt; ${rest}`;

  test.for([
    ['success', {}, 'true'],
    ['a time-out', { timeout: 2 }, 'await never'],
  ])('after %s', async ([, settings, rest], { box }) => {
    box.goal({ ...settings, tasks: [fileTask('A')] });
    box.agent(withOrphan(rest));
    await run(box, 0);
    expect(isAlive(box.note('orphan'))).toBe(false);
  });

  test('after Ctrl-C', async ({ box }) => {
    box.goal({ tasks: [fileTask('A')] });
    box.agent(withOrphan('signal working; await never'));
    const started = box.startRun();
    await box.signalled('working');
    expect(isAlive(box.note('orphan'))).toBe(true);
    started.child.kill('SIGINT');
    await ends(started, 130);
    expect(isAlive(box.note('orphan'))).toBe(false);
  });
});

describe('long prompts', () => {
  test('300 KB reach the agent intact, and not by its command line', ({ box }) => {
    const description = Array.from({ length: 12_000 }, (_, n) => `${n} "é" $HOME & %X% \`x\` 任`).join('\n');
    box.goal({ tasks: [fileTask('A', { description })] });
    box.agent('ps -ww -o args= -p $$ -p $PPID >"$NOTES/args"; cp "$TILLGREEN_PROMPT_FILE" "$NOTES/file"; touch A.txt');
    box.run(0);
    expect(Buffer.byteLength(description)).toBeGreaterThan(300_000);
    expect(box.prompt('A').includes(description)).toBe(true);
    expect(box.note('file') === box.prompt('A')).toBe(true);
    expect(box.note('args').length).toBeLessThan(8000);
  });

  test('of a 5 MB log the prompt gets the telling part, and the disk all of it', ({ box }) => {
    const noise = 'yes "ok: one more line of the usual noise" | head -n 70000';
    box.program('noisy', `${noise}; echo "AssertionError: 41 !== 42"; ${noise}; exit 1`);
    box.goal({ max_retries_per_task: 0, tasks: [{ id: 'A', done_when: [{ command_passes: 'noisy' }] }] });
    box.agent('true');
    box.run(3);
    expect(box.prompt('A')).toContain('41 !== 42');
    expect(box.prompt('A').length).toBeLessThan(10_000);
    const [, file] = /whole output: (.*)/.exec(box.cli(0, ['log', 'A']).stdout);
    expect(fs.statSync(box.path(file)).size).toBeGreaterThan(5_000_000);
  });
});
