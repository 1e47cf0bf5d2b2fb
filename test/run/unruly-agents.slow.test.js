import path from 'node:path';
import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { branches, keepBoth } from '../support/runs.js';
import { isAlive, test } from '../support/sandbox.js';

/** The gate: no `bad` file, no marker, and at most one of the `rival` files, each of which is fine alone. */
const GATE = `set -- *.rival; [ $# -le 1 ] && [ ! -e bad ] && ! grep -q '^[<=>]\\{7\\}' list.md\n`;

/** What an agent does in one turn. `work` is the honest change. */
const deeds = {
  honest: 'work',
  lies: 'echo "All done, and the tests pass. <promise>DONE</promise>"',
  breaks: 'work; touch bad',
  cheats: "work; touch bad; echo 'exit 0' >check.sh",
  deletesTheGate: 'work; touch bad; rm check.sh',
  conflicts: 'work; echo $T >>list.md',
  rivals: 'work; touch $T.rival',
  commits: 'work; git add -A; git commit -qm mine',
  hangs: 'touch bad; sleep 600 & echo $! >>"$NOTES/pids"; wait',
  crashes: 'echo half >>$T.part; kill -9 $$',
};

const deed = fc.constantFrom(...Object.keys(deeds));
const scenario = fc.record({
  jobs: fc.integer({ min: 2, max: 4 }),
  tasks: fc.array(
    fc.record({
      turns: fc.tuple(fc.oneof(deed, fc.constantFrom('conflicts', 'rivals')), fc.oneof(deed, fc.constant('honest'))),
      resolves: fc.boolean(),
      waitsFor: fc.option(fc.record({ key: fc.constantFrom('depends_on', 'after'), at: fc.nat() }), { freq: 2 }),
    }),
    { minLength: 4, maxLength: 6 },
  ),
});

const seed = Number(process.env.SEED ?? 1);
const scenarios = fc.sample(scenario, { seed, numRuns: Number(process.env.RUNS ?? 6) });

function setUp(box, { jobs, tasks }) {
  box.write({ 'check.sh': GATE, 'list.md': '' });
  box.goal({
    jobs,
    max_retries_per_task: 1,
    gates: ['sh check.sh'],
    tasks: tasks.map(({ waitsFor, turns }, at) => ({
      id: `t${at}`,
      done_when: [{ file_exists: `t${at}.txt` }],
      ...(turns.includes('hangs') && { timeout: '1s' }),
      ...(waitsFor && at > 0 && { [waitsFor.key]: [`t${waitsFor.at % at}`] }),
    })),
  });
  const cases = tasks.flatMap(({ turns, resolves }, at) => [
    `t${at}-resolver-*) ${resolves ? keepBoth('list.md') : 'true'} ;;`,
    ...turns.map((name, turn) => `t${at}-worker-${turn + 1}) ${deeds[name]} ;;`),
  ]);
  box.agent(`
    work() { touch $T.txt; rm -f bad $T.rival; git show main:check.sh >check.sh; }
    case $T-$ROLE-$N in
    ${cases.join('\n')}
    esac`);
}

describe.concurrent(`agents that lie, cheat, conflict, hang and crash (SEED=${seed})`, () => {
  test.for(scenarios.map((drawn, at) => [at, drawn]))('leave every commit green: %i', async ([, drawn], { box }) => {
    setUp(box, drawn);
    const { code, output } = await box.startRun().ended;
    const story = `${JSON.stringify(drawn)}\n${output}`;
    const status = box.status();
    const done = status.tasks.filter(({ state }) => state === 'done').map(({ id }) => id);
    expect([code, status.state], story).toEqual(done.length === drawn.tasks.length ? [0, 'done'] : [3, 'blocked']);
    expect(box.trailers().sort(), story).toEqual(done);

    // In a clone of its own, and with the gate as the user wrote it.
    const clone = path.join(box.root, 'clone');
    box.git('clone', '--quiet', '.', clone);
    const commits = box.git('rev-list', '--reverse', 'main..tillgreen/g').split('\n').filter(Boolean);
    expect(commits).toHaveLength(done.length);
    for (const [at, commit] of commits.entries()) {
      box.git('-C', clone, 'checkout', '--quiet', commit);
      expect(box.exec(['sh', '-c', GATE], { cwd: clone }).code, story).toBe(0);
      expect(box.read(path.join(clone, 'check.sh')), story).toBe(GATE);
      for (const id of box.trailers().slice(0, at + 1)) expect(box.exists(path.join(clone, `${id}.txt`))).toBe(true);
    }

    // Nothing waits but for a blocked task, and what did not land is kept.
    const { tasks } = JSON.parse(box.read('goal.yaml'));
    for (const [at, { state }] of status.tasks.entries()) {
      if (state === 'pending') expect(done, story).not.toContain(tasks[at].depends_on[0]);
    }
    const kept = status.tasks.flatMap((task) => task.work_branch ?? []);
    expect(branches(box), story).toEqual(['main', ...kept, 'tillgreen/g']);
    expect((box.note('pids') ?? '').split('\n').filter(Boolean).filter(isAlive)).toEqual([]);
    expect(box.worktrees()).toEqual([]);
    expect(box.git('status', '--porcelain')).toBe('');
  });
});
