import { expect } from 'vitest';
import { fileTask, test } from '../support/sandbox.js';

test('each condition refuses a near miss, says why, and is then proven', ({ box }) => {
  // The condition, the first attempt, what the second is told, and the second attempt.
  const cases = {
    exists: [
      { file_exists: 'a b/é.txt' },
      'mkdir "a b"',
      'a b/é.txt does not exist',
      'mkdir -p "a b"; touch "a b/é.txt"',
    ],
    text: [{ file_contains: { path: 't', text: 'a.c' } }, 'echo abc >t', 'does not contain "a.c"', 'echo a.c >t'],
    pattern: [
      { file_contains: { path: 'p', pattern: '^v\\d+$' } },
      'echo xv1 >p',
      'Nothing in p matches',
      "printf 'x\\r\\nv12\\r\\n' >p",
    ],
    command: [
      { command_passes: 'cat c >/dev/stderr; grep -q right c' },
      'echo "wrong $N" >c',
      'wrong 1\n[exit 1]',
      'echo right >c',
    ],
    changes: [
      { git_has_changes_in: 'src/' },
      'touch src2',
      'Nothing in src/ has changed',
      'mkdir src; touch src/x; git add -A; git commit -qm x',
    ],
  };
  const rows = Object.entries(cases);
  box.goal({ tasks: rows.map(([id, [condition]]) => ({ id, done_when: [condition] })) });
  const branches = rows.map(([id, [, first, , second]]) => `${id}-1) ${first};; ${id}-2) ${second};;`);
  box.agent(`case $T-$N in ${branches.join(' ')} esac`);
  box.run(0);
  expect(box.status().tasks).toMatchObject(rows.map(([id]) => ({ id, attempts: 2, evidence: 'proven' })));
  for (const [id, [, , told]] of rows) expect(box.prompt(id, 2)).toContain(told);
  expect(box.trailers()).toEqual(Object.keys(cases));
});

test('a task whose conditions pass already still gets its turn, and is only `checked`', ({ box }) => {
  box.goal({ tasks: [{ id: 'A', done_when: [{ file_exists: 'README.md' }] }] });
  box.agent('true');
  box.run(0);
  expect(box.calls()).toEqual(['A']);
  expect(box.task('A')).toMatchObject({ state: 'done', evidence: 'checked', commit: null });
});

test('a later task may undo a condition only if it is `once`', ({ box }) => {
  const first = { id: 'A', done_when: [{ file_exists: 'scratch', once: true }, { file_exists: 'lasting' }] };
  box.goal({ tasks: [first, fileTask('B')] });
  box.agent('case $T$N in A1) touch scratch lasting;; B1) rm scratch lasting; touch B.txt;; B2) touch lasting;; esac');
  box.run(0);
  expect(box.prompt('B', 2)).toContain('file_exists: lasting (of task A)');
  expect(box.landed('scratch')).toBeUndefined();
});

test('a gate holds back a task whose own conditions pass, and one with none must change something', ({ box }) => {
  box.goal({ gates: ['! ls bad'], tasks: [fileTask('A'), { id: 'B' }] });
  box.agent('case $T$N in A1) touch A.txt bad;; A2) rm bad;; B2) touch B.txt;; esac');
  box.run(0);
  expect(box.prompt('A', 2)).toContain('Failed: gate: ! ls bad');
  expect(box.calls().sort()).toEqual(['A', 'A', 'B', 'B']);
});

test('a gate that is red from the start stops the run, and with --allow-red holds from its first pass', ({ box }) => {
  box.goal({ gates: ['cat green'], tasks: ['A', 'B', 'C'].map((id) => fileTask(id)) });
  box.agent('touch $T.txt; case $T$N in B1 | C2) touch green;; C1) rm green;; esac');
  expect(box.run(2).stderr).toMatch(/cat: .*green/);
  expect(box.calls()).toEqual([]);

  expect(box.run(3, '--allow-red', '--max-rounds=1').stdout).toContain('tillgreen run g --allow-red');
  box.run(0, '--allow-red');
  expect(box.calls()).toEqual(['A', 'B', 'C', 'C']);
});

test('a goal is not done until its acceptance passes, which a repair may bring about', ({ box }) => {
  box.goal({ max_retries_per_task: 0, tasks: [fileTask('A')], acceptance: [{ command: 'cat built' }] });
  box.agent('touch A.txt');
  expect(box.run(3).stdout).toContain('The final check fails: acceptance: cat built');

  box.agent('[ $ROLE = repair ] && touch built');
  box.run(0, '--resume');
  expect(box.trailers('Tillgreen-Repair')).toEqual(['A']);
});

test('agents and checks get their variables, and an agent is told of its own task only', ({ box }) => {
  const show = 'echo "$TILLGREEN_GOAL $TILLGREEN_TASK $TILLGREEN_ATTEMPT $TILLGREEN_ROLE $PORT ci=$CI $(pwd)"';
  const own = {
    id: 'A',
    description: 'The very task',
    files: ['src/**'],
    done_when: [{ command_passes: `${show} >"$NOTES/check"` }],
  };
  box.goal({ tasks: [own, fileTask('B', { description: 'The rest of the plan' })] });
  box.agent(`[ $T = A ] && ${show} >"$NOTES/agent"; touch $T.txt`);
  box.run(0);
  expect(box.note('agent')).toMatch(/^g A 1 worker \d+ ci= /);
  expect(box.note('agent')).not.toContain(box.repo);
  expect(box.note('check')).toBe(box.note('agent').replace('ci=', 'ci=true'));
  expect(box.prompt('A')).toMatch(/The very task[\s\S]*src\/\*\*/);
  expect(box.prompt('A')).not.toContain('The rest of the plan');
});
