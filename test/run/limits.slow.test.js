import { describe, expect } from 'vitest';
import { ends, run } from '../support/runs.js';
import { fileTask, isAlive, test, until } from '../support/sandbox.js';

describe('--budget', () => {
  test('begins no turn that it cannot expect to pay for, also side by side', ({ box }) => {
    box.goal({ jobs: 4, agent: 'claude', tasks: ['A', 'B', 'C', 'D', 'E'].map((id) => fileTask(id)) });
    box.program(
      'claude',
      `cat >/dev/null; touch $TILLGREEN_TASK.txt; echo '{"type":"result","is_error":false,"result":"ok","total_cost_usd":0.4}'`,
    );
    box.cli(3, ['run', 'goal.yaml', '--budget', '1']);
    expect(box.status()).toMatchObject({ state: 'stopped', reason: 'budget', cost_usd: 0.8 });
    box.cli(0, ['run', 'goal.yaml', '--budget=$1.20']);
    expect(box.status().cost_usd).toBe(2);
  });

  test('is refused for an agent that reports no cost', ({ box }) => {
    box.goal({ tasks: [fileTask('A')] });
    box.agent('touch A.txt');
    expect(box.run(2, '--budget', '5').stderr).toMatch(/prices[\s\S]*--max-rounds[\s\S]*--until/);
    expect(box.run(2, '--budget', 'lots').stderr).toContain('not an amount');
    expect(box.calls()).toEqual([]);
  });
});

describe.concurrent('--until', () => {
  test('stops a turn that is still running then, at no cost in attempts', async ({ box }) => {
    box.goal({ tasks: [fileTask('A')] });
    box.agent('touch half; signal agent; await never');
    await run(box, 3, '--until', '8s');
    expect(isAlive(box.note('agent'))).toBe(false);
    expect(box.status()).toMatchObject({ reason: 'deadline', tasks: [{ state: 'pending', attempts: 0 }] });
    expect(box.landed('half', 'tillgreen-work/g/A')).toBe('');
  });

  test('with --wait, stays up for an answer though another task would take too long', async ({ box }) => {
    box.goal({ tasks: [fileTask('long', { estimate: '2h' }), fileTask('short')], human_gates: ['short'] });
    box.agent('touch $T.txt');
    const started = box.startRun('--until', '1h', '--wait');
    await until(() => box.read('.tillgreen/goals/g/journal.jsonl')?.includes('tip-checked'));
    box.cli(0, ['answer', 'Q1', 'approve']);
    await ends(started, 3);
    expect(box.states()).toEqual({ long: 'pending', short: 'done' });
    expect(box.status()).toMatchObject({ state: 'stopped', reason: 'deadline' });
  });
});
