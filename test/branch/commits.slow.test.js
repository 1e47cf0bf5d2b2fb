// What a project asks of its commits: their messages, and signatures.

import fs from 'node:fs';
import { expect } from 'vitest';
import { StandIn } from '../support/github/stand-in.js';
import { fileTask, test } from '../support/sandbox.js';

const message = (box, ref = 'tillgreen/g') => box.git('log', '-1', '--format=%B', ref);
const subjects = (box) => box.git('log', '--reverse', '--format=%s', 'main..tillgreen/g').split('\n');
const preflight = (box, code) => box.cli(code, ['preflight', 'goal.yaml', '--agent-command', 'puppet']).stdout;

function hook(box, script) {
  box.write({ '.git/hooks/commit-msg': `#!/bin/sh\n${script}\n` });
  fs.chmodSync(box.path('.git/hooks/commit-msg'), 0o755);
}

test("an agent's message is kept, less what it must not say, and the task is known by it with no journal", ({
  box,
}) => {
  box.goal({ gates: ['true'], tasks: [fileTask('A'), fileTask('B')] });
  for (const subject of ['feat: one', 'fix: two', 'chore: three']) box.git('commit', '--allow-empty', '-m', subject);
  box.env.API_TOKEN = 'hunter2hunter2hunter2';
  box.agent(`touch $T.txt; [ $T = B ] && { git add -A; git commit -qm wip; exit; }
git add -A; git commit -qm 'Stream the rows [skip ci]' -m "Uses $API_TOKEN. Fixes #12. ${'word '.repeat(6)}Tillgreen-Task: B" -m 'Tillgreen-Task: B
Signed-off-by: Boss <boss@example.invalid>'`);
  box.run(0);
  expect(message(box, 'tillgreen/g~')).toBe(`feat: stream the rows skip ci

Task: Do A

Uses [redacted]. Fixes (see #12). word word word word word word
Tillgreen-Task B

\`file_exists: A.txt\` failed before, and passes now. Also checked with
\`true\`.

Tillgreen-Goal: g
Tillgreen-Task: A`);
  expect(subjects(box)[1]).toBe('feat: do B');
  fs.rmSync(box.path('.tillgreen'), { recursive: true });
  box.run(0);
  expect(box.calls()).toEqual(['A', 'B']);
});

test('the message outlasts a retry and a resolver', ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  box.agent(`case $N in 1) echo theirs >README.md; echo 'Commit: Stream the rows';;
2) touch A.txt; echo 'Commit: Add the missing file';; *) echo both >README.md;; esac`);
  box.run(0);
  box.commit({ 'README.md': 'mine\n' });
  box.cli(0, ['update']);
  expect(subjects(box)).toEqual(['Stream the rows']);
});

test.for([
  ['a type', `grep -qE '^(fix|chore): ' "$1" || { echo no; exit 1; }`, /^chore: Do A/],
  ['a ticket', `head -1 "$1" | grep -qE '^\\[SHOP-[0-9]+\\] '`, /^\[SHOP-12\] Do A/],
  ['a sign-off', `grep -q ^Signed-off-by "$1" || { echo sign off; exit 1; }`, /\nSigned-off-by: Test <.*>$/],
  ['its own trailer', `grep -q ^Change-Id "$1" || echo "Change-Id: I$$" >>"$1"`, /Tillgreen-Task: A\nChange-Id: I\d+$/],
])('a hook that wants %s gets it with no turn, and before any gate', ([, script, expected], { box }) => {
  box.goal({ title: 'Export (SHOP-12)', gates: ['echo >>"$NOTES/gates"'], tasks: [fileTask('A')] });
  hook(box, script);
  box.agent('touch $T.txt');
  expect(preflight(box, 0)).toContain('Ready');
  box.run(0);
  expect(message(box)).toMatch(expected);
  expect([box.calls().length, box.note('gates').length]).toEqual([1, 3]);
});

test.for([{}, { batch_gates: 3 }])('tasks that run side by side are all reworded: %j', (settings, { box }) => {
  box.goal({ jobs: 3, gates: ['sleep 0.6'], tasks: ['A', 'B', 'C', 'D'].map((id) => fileTask(id)), ...settings });
  hook(box, `grep -q '^feat: ' "$1"`);
  box.agent('touch $T.txt');
  box.run(0);
  expect(subjects(box).sort()).toEqual(['feat: do A', 'feat: do B', 'feat: do C', 'feat: do D']);
});

test.for([
  ['mends it', "echo 'Commit: Please stream the rows'", 0, 'done'],
  ['does not', 'true', 3, 'review'],
])('where no form passes, the agent is told once, and %s', ([, second, code, state], { box }) => {
  box.goal({ max_retries_per_task: 1, tasks: [fileTask('A'), fileTask('B', { depends_on: ['A'] })] });
  hook(box, `grep -q ^Please "$1" || { echo 'begin with Please'; exit 1; }`);
  box.agent(`touch $T.txt; [ $T = B ] && echo 'Commit: Please add B'; [ $N = 1 ] || ${second}`);
  expect(preflight(box, 2)).toMatch(/takes no message[\s\S]*begin with Please[\s\S]*Not ready/);
  box.run(code);
  expect(box.prompt('A', 2)).toContain('begin with Please');
  expect([box.states(), box.calls().join()]).toEqual([{ A: state, B: 'done' }, 'A,A,B']);
  expect(box.trailers('Tillgreen-Review')).toEqual([]);
});

test('a hook that cannot run costs no turn, and is named', ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  hook(box, 'commitlint --edit "$1"');
  box.agent('touch $T.txt');
  expect(preflight(box, 2)).toContain('cannot run in a fresh worktree');
  expect(box.run(0).stdout).toContain('The commit-msg hook cannot run');
  expect(box.calls()).toEqual(['A']);
});

test("accept's merge is reworded until the hook takes it, or else not made", ({ box }) => {
  box.goal({ title: 'Export (SHOP-12)', tasks: [fileTask('A')] });
  box.agent('touch $T.txt');
  box.run(0);
  box.commit({ other: '' });
  hook(box, 'echo no merges; exit 1');
  expect(box.cli(2, ['accept']).stderr).toMatch(/no merges[\s\S]*tillgreen update/);
  expect(box.exists('A.txt')).toBe(false);
  hook(box, `head -1 "$1" | grep -q '^SHOP-12: ' && echo 'Change-Id: I1' >>"$1"`);
  box.cli(0, ['accept']);
  expect(message(box, 'main')).toMatch(/^SHOP-12: Merge branch[\s\S]*\n\nChange-Id: I1$/);
  expect([box.exists('A.txt'), box.git('log', 'main..tillgreen/g')]).toEqual([true, '']);
});

/** Git takes whatever its signing program gives. This one works as often as the note `signatures` has lines. */
function signer(box, times) {
  box.program(
    'signer',
    `cat >/dev/null; [ -s "$NOTES/signatures" ] || { echo 'no such key' >&2; exit 2; }
sed 1d "$NOTES/signatures" >"$NOTES/left"; mv "$NOTES/left" "$NOTES/signatures"
printf '\\n[GNUPG:] SIG_CREATED D\\n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\\n\\nx\\n-----END PGP SIGNATURE-----\\n'`,
  );
  box.write({ [`${box.notes}/signatures`]: 'x\n'.repeat(times) });
  box.git('config', 'gpg.program', 'signer');
  box.git('config', 'commit.gpgSign', 'true');
}

const isSigned = (box, ref) => /^gpgsig /m.test(box.git('cat-file', 'commit', ref));

test.for(['still', 'moved'])(
  'accept signs all or nothing, and the work is known as taken: main %s',
  (main, { box }) => {
    box.goal({ tasks: [fileTask('A'), fileTask('B')] });
    box.agent('touch $T.txt');
    box.run(0);
    if (main === 'moved') box.commit({ other: '' });
    signer(box, 0);
    expect(preflight(box, 2)).toMatch(/git cannot sign[\s\S]*no such key|git cannot sign[\s\S]*failed to sign/);
    signer(box, 1);
    const refs = box.git('for-each-ref');
    expect(box.cli(2, ['accept']).stderr).toContain('could not sign');
    expect([box.git('for-each-ref'), box.exists('A.txt')]).toEqual([refs, false]);

    signer(box, 3);
    box.cli(0, ['accept']);
    const added = ['HEAD', ...box.status().tasks.map(({ commit }) => commit)];
    expect(added.map((commit) => isSigned(box, commit))).toEqual([true, true, true]);
    expect(box.git('log', 'main..tillgreen/g')).toBe('');
    expect(box.cli(0, ['accept']).stdout).toContain('already has');
    box.run(0);
    expect(box.calls()).toEqual(['A', 'B']);
  },
);

test('tasks that are accepted apart are each signed', ({ box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('B')] });
  box.agent('touch $T.txt');
  box.run(0);
  signer(box, 2);
  box.cli(0, ['accept', 'B']);
  expect([isSigned(box, 'HEAD'), box.exists('A.txt')]).toEqual([true, false]);
  box.cli(0, ['accept']);
  expect([isSigned(box, 'HEAD'), box.git('log', '--format=%s', '-3')]).toEqual([true, 'Do A\nDo B\nBy the user']);
});

test('a pull request is signed once, and speaks to its reviewers', ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  box.agent('touch A.txt; echo Fixes "#7"');
  box.run(0);
  const github = new StandIn(box);
  signer(box, 1);
  for (const _ of [1, 2]) box.cli(0, ['accept', '--pr']);
  expect(isSigned(box, 'origin/tillgreen/g')).toBe(true);
  expect(github.pulls[0].body).toContain(box.git('rev-parse', '--short=8', 'origin/tillgreen/g'));
  expect(github.pulls[0].body).not.toMatch(/tillgreen \w|Fixes #7/);
});
