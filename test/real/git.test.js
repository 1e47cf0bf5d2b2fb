// Workspaces of repositories that use git's extensions, a new git, and real hook managers.

import fs from 'node:fs';
import { expect } from 'vitest';
import { fileTask, test } from '../support/sandbox.js';
import { installPackage } from './support/install.js';
import { lend } from './support/lend.js';

function lendNewGit(context) {
  lend(context, 'git');
  if (Number(context.box.git('version').split('.')[1]) < 54) context.skip('git is older than 2.54');
}

const runIn = (box, cwd) => box.cli(0, ['run', 'goal.yaml', '--agent-command', 'puppet'], { cwd });

test('a hook that is defined in config runs as a check, and in none of our own calls', ({ box, skip }) => {
  lendNewGit({ box, skip });
  box.goal({ tasks: [fileTask('A')] });
  for (const event of ['reference-transaction', 'post-index-change', 'pre-commit']) {
    box.git('config', '--global', `hook.on-${event}.event`, event);
    box.git('config', '--global', `hook.on-${event}.command`, `echo ${event} >>"$NOTES/hooks"; :`);
  }
  box.agent('touch A.txt');
  box.run(0);
  expect(box.note('hooks')).toBe('pre-commit\n');
});

test.for(['--ref-format=reftable', '--object-format=sha256'])('a repository made with %s', (format, { box, skip }) => {
  lendNewGit({ box, skip });
  fs.rmSync(box.path('.git'), { recursive: true });
  box.git('init', '--quiet', '--initial-branch=main', format);
  box.goal({ gates: ['git diff --stat main'], tasks: [fileTask('A'), fileTask('B')] });
  box.agent('git reset --hard main; touch $T.txt');
  box.run(0);
  expect(box.git('diff', '--name-only', 'main', 'tillgreen/g')).toBe('A.txt\nB.txt');
});

test('in a partial clone, a gate can read old versions', ({ box }) => {
  box.commit({ 'README.md': 'second\n' });
  box.goal({ gates: ['git show main~2:README.md | grep start'], tasks: [fileTask('A')] });
  box.git('config', 'uploadpack.allowFilter', 'true');
  box.git('clone', '--quiet', '--filter=blob:none', `file://${box.repo}`, '../partial');
  box.agent('touch A.txt');
  expect(runIn(box, `${box.root}/partial`).stdout).toContain('1 of 1 task done');
});

test("LFS content is in the workspace, and a new file's is in the user's repository", ({ box, skip }) => {
  lend({ box, skip }, 'git-lfs');
  box.git('lfs', 'install');
  box.git('lfs', 'track', '*.bin');
  box.commit({ 'old.bin': 'old content\n' });
  box.goal({ gates: ['grep "old content" old.bin && git diff --exit-code'], tasks: [fileTask('A')] });
  box.agent('rm old.bin; git checkout old.bin; echo new content >new.bin; touch A.txt; git add -A');
  box.run(0);
  expect(box.landed('new.bin')).toContain('oid sha256:');
  box.cli(0, ['accept']);
  expect(box.read('new.bin')).toBe('new content\n');
});

test('git-crypt files arrive in plain text, and land encrypted', ({ box, skip }) => {
  lend({ box, skip }, 'git-crypt');
  box.git('crypt', 'init');
  box.commit({ '.gitattributes': '*.private filter=git-crypt diff=git-crypt\n', 'old.private': 'plain\n' });
  box.goal({ gates: ['grep plain old.private && git diff --exit-code'], tasks: [fileTask('A')] });
  box.agent('echo plain >new.private; touch A.txt');
  box.run(0);
  expect(box.landed('new.private')).toContain('GITCRYPT');
});

/** Fails on TODO, and takes the blanks off the ends of lines. */
const TIDY = `! grep TODO "$@" && sed -i 's/ *$//' "$@"\n`;

test.for([
  ['husky', '9.1.7', ['husky'], { '.husky/pre-commit': 'lint-staged\n', '.lintstagedrc': { '*.txt': 'sh tidy.sh' } }],
  [
    'lefthook',
    '1.13.6',
    ['lefthook', 'install'],
    { 'lefthook.yml': { 'pre-commit': { commands: { tidy: { glob: '*.txt', run: 'sh tidy.sh {staged_files}' } } } } },
  ],
])(
  "%s's hook is a check, and its installer leaves the user's hooks alone",
  ([name, version, install, files], { box }) => {
    const modules = [installPackage(name, version), installPackage('lint-staged', '15.5.2')];
    box.env.PATH += modules.map((folder) => `:${folder}/.bin`).join('');
    box.write({ 'tidy.sh': TIDY, ...files });
    box.goal({ setup: install.join(' '), tasks: [fileTask('A')] });
    expect(box.exec(install).code).toBe(0);
    const hooks = () => [box.read('.git/config'), box.read('.git/hooks/pre-commit'), box.read('.husky/_/pre-commit')];
    const before = hooks();
    box.agent(`if [ $N = 1 ]; then echo TODO; else echo 'ready  '; fi >A.txt`);
    box.run(0);
    expect([box.calls(), box.landed('A.txt'), hooks()]).toEqual([['A', 'A'], 'ready\n', before]);
  },
);
