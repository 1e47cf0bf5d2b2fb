import { expect } from 'vitest';
import { fileTask, test } from '../../support/sandbox.js';

const report = (box, format) => box.cli(0, ['report', '--format', format]).stdout;

test('the summary and each report say where the time went, and count every run of the gate', ({ box }) => {
  // A's first candidate fails only once B's gate is running on top of it, which then has to be cancelled.
  box.program(
    'gate',
    `printf . >>"$NOTES/gate-runs"
await() { until [ -e "$NOTES/$1" ]; do [ -d "$NOTES" ] || exit 1; sleep 0.02; done; }
[ -e flaw ] || exit 0
if [ -e B.txt ]; then touch "$NOTES/behind"; await never; fi
touch "$NOTES/ahead"; await behind; exit 1`,
  );
  const tasks = ['A', 'B'].map((id) => ({ id, done_when: [{ command_passes: `test -e ${id}.txt` }] }));
  box.goal({ jobs: 2, setup: 'true', gates: ['gate'], tasks });
  box.agent('case $T$N in A1) touch flaw;; A2) rm flaw;; B1) await ahead;; esac; touch $T.txt');
  expect(box.run(0).stdout).toMatch(/^Time: [\d.]+ times the agents' own \S+ · .*\d%.* · [\d.]+ gate runs a commit$/m);

  const [time] = JSON.parse(report(box, 'json')).times;
  expect(time).toMatchObject({ commits: 2, gate_runs: box.note('gate-runs').length, complete: true });
  expect(Object.values(time.parts).reduce((sum, { wall_ms }) => sum + wall_ms, 0)).toBe(time.wall_ms);
  const unused = Object.keys(time.parts).filter((part) => time.parts[part].total_ms === 0);
  expect(unused).toEqual(['waiting']);
  expect(report(box, 'md')).toMatch(/## Where the time went\s+The run of .*\s+- Agents: [\s\S]*- Checks thrown away/);
  expect(report(box, 'html')).toMatch(/Where the time went.*>Agents<.*>Checks thrown away/s);
});

test('the report says which commits shared a run of the gates, and on which of them that was', ({ box }) => {
  // The gate of the first group holds on until two more tasks wait behind it.
  box.program(
    'gate',
    `git rev-parse HEAD >>"$NOTES/gated"
[ -e A.txt ] || exit 0
until [ -e "$NOTES/prompt-D-1" ]; do [ -d "$NOTES" ] || exit 1; sleep 0.02; done`,
  );
  box.goal({ batch_gates: 4, gates: ['gate'], tasks: ['A', 'B', 'C', 'D'].map((id) => fileTask(id)) });
  box.agent('touch $T.txt');
  box.run(0);

  const { tasks, shared_gates: groups } = JSON.parse(report(box, 'json'));
  const group = groups.find((one) => one.tasks.includes('B'));
  expect(group.tasks).toContain('C');
  for (const { id, commit, checks } of tasks) {
    const ranOn = checks.find(({ name }) => name === 'gate: gate').ran_on;
    expect(box.note('gated'), id).toContain(ranOn ?? commit);
  }
  const short = group.commit.slice(0, 8);
  for (const format of ['md', 'html']) {
    expect(report(box, format)).toContain(`: checked on ${short}`);
    expect(report(box, format)).toContain(`ran on the later commit ${short}, not on this one`);
  }
});
