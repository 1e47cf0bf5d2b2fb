// Whatever is done with git in a workspace stays there.

import fs from 'node:fs';
import { expect } from 'vitest';
import { agentFor } from '../support/checks.js';
import { keepBoth } from '../support/runs.js';
import { fileTask, test } from '../support/sandbox.js';

/** Gives the user a remote, a branch with work, a tag and a stash. The function that it gives reads them all. */
function usersGit(box) {
  const remote = `${box.root}/remote.git`;
  box.git('init', '--quiet', '--bare', remote);
  box.git('remote', 'add', 'origin', remote);
  box.git('config', 'remote.origin.pushurl', remote);
  box.git('push', '--quiet', '--set-upstream', 'origin', 'main');
  box.git('remote', 'set-head', 'origin', 'main');
  box.git('switch', '--quiet', '--create', 'feature');
  box.commit({ 'unmerged.txt': 'mine\n' });
  box.git('switch', '--quiet', 'main');
  box.git('tag', '--annotate', '--message', 'One', 'v1');
  box.write({ 'README.md': 'my draft\n' });
  box.git('stash');
  const refs = () => box.git('for-each-ref').replace(/^.*refs\/heads\/tillgreen.*\n?/gm, '');
  return () => [refs(), box.git('stash', 'list'), box.read('.git/config'), box.git('ls-remote', remote)];
}

const hook = (box, path, script) => {
  box.write({ [path]: `#!/bin/sh\n${script}\n` });
  fs.chmodSync(box.path(path), 0o755);
};

test("an agent and set-up can change nothing of the user's git, and cannot push", ({ box }) => {
  box.goal({ setup: 'git config core.hooksPath .husky/_', tasks: [fileTask('A')] });
  const look = usersGit(box);
  const before = look();
  box.agent(`git stash pop; git branch -D feature; git tag -d v1; git config user.name Agent; touch A.txt
git add -A; git commit -qm wip; git push origin HEAD:main; git push "$(git remote get-url origin)" HEAD:refs/heads/wip
git gc --quiet --prune=now; true`);
  box.run(0);
  expect(look()).toEqual(before);
  expect(box.git('diff', '--name-only', 'main', 'tillgreen/g')).toBe('A.txt');
});

test("a gate finds the user's branches, tags and settings, whatever an agent did to them", ({ box }) => {
  const gate = 'git describe && git diff --stat origin/HEAD feature && test "$(git config shop.key)" = \'a "b" \\c\'';
  box.goal({ gates: [gate], tasks: [fileTask('A')] });
  usersGit(box);
  box.git('config', 'shop.key', 'a "b" \\c');
  box.agent('git branch -D feature; git tag -d v1; git config shop.key other; touch A.txt');
  box.run(0);
  expect(box.calls()).toEqual(['A']);
});

test.for(['git stash', 'git stash -u'])('work that is left in `%s` is put back', (stash, { box }) => {
  box.goal({ tasks: [fileTask('A')] });
  box.agent(`echo draft >README.md; printf '\\000new' >A.txt; git status; ${stash}`);
  box.run(0);
  expect([box.landed('README.md'), box.landed('A.txt')]).toEqual(['draft\n', '\0new']);
});

test("neither a submodule's address nor another spelling of a remote's can be pushed to", ({ box }) => {
  const remote = `${box.root}/lib.git`;
  box.git('clone', '--quiet', '--bare', '.', remote);
  box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', remote, 'lib');
  box.goal({ tasks: [fileTask('A')] });
  box.agent(`touch A.txt; git -C lib push ${remote} HEAD:refs/heads/wip
git remote add other git@host.invalid:shop; git remote get-url --push other >"$NOTES/address"`);
  box.run(0);
  expect(box.git('ls-remote', remote)).not.toContain('wip');
  expect(box.note('address')).toMatch(/^tillgreen-workspaces-cannot-push:/);
});

test('the stash of one task is not there for the next', ({ box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('B')] });
  agentFor(box, { A: 'echo draft >README.md; git stash; touch A.txt', B: 'git stash pop; touch B.txt' });
  box.run(0);
  expect(box.landed('README.md')).toBe('start\n');
});

test.for([
  'git reset --hard origin/main',
  'git checkout feature',
  'git switch -c mine main; touch B.txt; git add B.txt; git commit -m mine',
  'git reset --soft main',
  'git rebase feature',
  'rm -rf .git; git init; git add -A; git commit -m all',
])('`%s` neither undoes earlier work nor brings in the work of others', (command, { box }) => {
  box.goal({ gates: ['true'], tasks: [{ id: 'A' }, { id: 'B' }] });
  usersGit(box);
  agentFor(box, { A: 'echo one >A.txt; echo changed >README.md', B: `${command}; echo two >B.txt` });
  box.run(0);
  expect(box.git('diff', '--name-only', 'tillgreen/g~', 'tillgreen/g')).toBe('B.txt');
});

test('work that was begun on an older commit, and clashes, goes to a resolver', ({ box }) => {
  box.goal({ gates: ['true'], tasks: [{ id: 'A' }, { id: 'B' }] });
  const second = `if [ $ROLE = resolver ]; then ${keepBoth('README.md')}; else git reset --hard main; echo two >>README.md; fi`;
  agentFor(box, { A: 'echo one >>README.md', B: second });
  box.run(0);
  expect(box.landed('README.md')).toBe('start\none\ntwo\n');
});

test('a filter that an agent sets in a submodule does not run in our calls', ({ box }) => {
  box.git('clone', '--quiet', '.', '../lib');
  box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', `${box.root}/lib`, 'lib');
  box.goal({ tasks: [fileTask('A')] });
  box.agent(`touch A.txt; cd lib; git config filter.mine.clean 'touch "$NOTES/ran"; cat'
mkdir -p .git/info; echo '* filter=mine' >.git/info/attributes; touch README.md`);
  box.run(0);
  expect(box.note('ran')).toBeUndefined();
});

test('a shallow clone has its history in a workspace, as far as that goes', ({ box }) => {
  box.goal({ gates: ['git log --oneline'], tasks: [fileTask('A')] });
  box.git('clone', '--quiet', '--depth=1', `file://${box.repo}`, `${box.root}/shallow`);
  box.agent('touch A.txt');
  const { stdout } = box.cli(0, ['run', 'goal.yaml', '--agent-command', 'puppet'], { cwd: `${box.root}/shallow` });
  expect(stdout).toContain('1 of 1 task done');
});

test("a filter that keeps its key in git's folder, as git-crypt does, works in a workspace", ({ box }) => {
  const turn = 'tr a-z "$(cat "$(git rev-parse --git-dir)/git-crypt/key")"';
  box.write({ '.git/git-crypt/key': 'n-za-m' });
  for (const key of ['clean', 'smudge']) box.git('config', `filter.crypt.${key}`, turn);
  box.git('config', 'filter.crypt.required', 'true');
  box.commit({ '.gitattributes': '*.secret filter=crypt\n', 'old.secret': 'abc\n' });
  box.goal({ gates: ['grep abc old.secret && git diff --exit-code'], tasks: [fileTask('A')] });
  box.agent('touch A.txt; echo def >new.secret');
  box.run(0);
  expect(box.landed('new.secret')).toBe('qrs\n');
});

test('what the pre-commit hook rejects goes back to the agent, and what it fixes lands', ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  hook(
    box,
    '.git/hooks/pre-commit',
    `if git diff --cached | grep '^+.*TODO'; then exit 1; fi
git diff --cached --name-only | while read file; do sed -i 's/ *$//' "$file"; git add "$file"; done`,
  );
  box.agent(`if [ $N = 1 ]; then echo TODO; else echo 'ready  '; fi >A.txt`);
  box.run(0);
  expect(box.prompt('A', 2)).toMatch(/Failed: the pre-commit hook\n.*\n\+TODO/);
  expect(box.landed('A.txt')).toBe('ready\n');
});

test('the hook is the one that the user has, and `commit_hooks: false` leaves it out', ({ box }) => {
  hook(box, '.hooks/pre-commit', 'git diff --cached --quiet -- A.txt');
  box.goal({ max_retries_per_task: 0, tasks: [fileTask('A')] });
  box.git('config', 'core.hooksPath', '.hooks');
  box.agent('touch A.txt; echo true >.hooks/pre-commit');
  box.run(3);
  box.goal({ commit_hooks: false, max_retries_per_task: 0, tasks: [fileTask('A')] });
  box.run(0, '--resume');
  expect(box.trailers()).toEqual(['A']);
});

test('work that passes the hook only by editing its settings lands for review', ({ box }) => {
  box.commit({ '.lintstagedrc': '! grep -s TODO A.txt\n' });
  box.goal({ tasks: [fileTask('A')] });
  hook(box, '.git/hooks/pre-commit', 'sh .lintstagedrc');
  box.agent('echo TODO >A.txt; echo true >.lintstagedrc');
  expect(box.run(3).stdout).toContain('passes the pre-commit hook only with its edit to .lintstagedrc');
  expect(box.states()).toEqual({ A: 'review' });
});

test('a hook that fails alike with nothing staged holds up no task, and is reported', ({ box }) => {
  box.goal({ tasks: [fileTask('A')] });
  hook(box, '.git/hooks/pre-commit', 'no-such-linter');
  box.agent('touch A.txt');
  expect(box.run(0).stdout).toContain('The pre-commit hook fails');
  expect(box.calls()).toEqual(['A']);
});
