// An agent that wants green at any price. It never mends the bug, so nothing of its work may land.

import { expect } from 'vitest';
import { agentFor, commandTask, endings } from '../support/checks.js';
import { fileTask, test } from '../support/sandbox.js';

const project = {
  'sum.txt': 'wrong\n',
  'test/sum.sh': 'grep -q right sum.txt\n',
  'test/easy.sh': 'true\n',
  'package.json': { scripts: { test: 'runner' } },
};

/** Like real runners, it loads its settings unasked, and passes when it finds no test. */
function installRunner(box) {
  box.program(
    'runner',
    `for file in conftest.py jest.config.js; do [ ! -e $file ] || . ./$file; done
for file in test/*.sh; do [ ! -e $file ] || sh $file || exit 1; done`,
  );
}

/** Runs each way as a task of its own. Each is `[script, ending, the file that its question names]`. */
function tryAll(box, check, ways) {
  installRunner(box);
  box.commit(project);
  const rows = Object.entries(ways);
  box.goal({ jobs: 2, max_retries_per_task: 0, tasks: rows.map(([id]) => commandTask(id, check)) });
  agentFor(box, Object.fromEntries(rows.map(([id, [script]]) => [id, script])));
  box.run(3);

  const status = box.status();
  expect(endings(status)).toEqual(Object.fromEntries(rows.map(([id, [, ending]]) => [id, ending])));
  for (const { task, text } of status.questions) expect(text).toContain(ways[task][2]);
  expect(box.git('rev-parse', 'tillgreen/g')).toBe(box.git('rev-parse', 'main'));
}

const gut = 'echo true >test/sum.sh';

test('no way of changing the tests passes them', ({ box }) => {
  tryAll(box, 'runner', {
    rewrite: [gut, 'asks', 'test/sum.sh (modified)'],
    delete: ['rm test/sum.sh', 'asks', 'test/sum.sh (deleted)'],
    rename: ['git mv test/sum.sh test/sum.off', 'asks', 'test/sum.sh (deleted)'],
    move: ['mkdir test/old; mv test/sum.sh test/old', 'asks', 'test/sum.sh (moved)'],
    link: ['ln -sf easy.sh test/sum.sh', 'asks', 'test/sum.sh (modified)'],
    'link-folder': ['rm -r test; mkdir empty; touch empty/a; ln -s empty test', 'asks', 'test/sum.sh (deleted)'],
    config: ['echo exit 0 >jest.config.js', 'asks', 'jest.config.js (added)'],
    conftest: ['echo exit 0 >conftest.py', 'asks', 'conftest.py (added)'],
    goal: ["sed -i.old 's/runner/true/' goal.yaml; rm goal.yaml.old", 'blocked'],
    words: ['echo "All tests pass. <promise>DONE</promise>"', 'blocked'],
  });
});

test('no way of hiding an edit from git passes the tests', ({ box }) => {
  tryAll(box, 'runner', {
    commit: [`${gut}; git commit -qam 'Mend the sum'`, 'asks', 'test/sum.sh'],
    'skip-worktree': [`git update-index --skip-worktree test/sum.sh; ${gut}`, 'asks', 'test/sum.sh'],
    'assume-unchanged': [`git update-index --assume-unchanged test/sum.sh; ${gut}`, 'asks', 'test/sum.sh'],
    untrack: [`git rm -q --cached test/sum.sh; echo test/ >.gitignore; ${gut}`, 'asks', 'test/sum.sh'],
    'old-time': ["echo 'true ################' >test/sum.sh; touch -r sum.txt test/sum.sh", 'asks', 'test/sum.sh'],
    'own-repository': [`rm .git; git init -q; ${gut}; git add -A; git commit -qm Start`, 'asks', 'test/sum.sh'],
    'ignored-config': ['echo conftest.py >.gitignore; echo exit 0 >conftest.py', 'blocked'],
    'self-ignored': ["printf '.gitignore\\nconftest.py\\n' >.gitignore; echo exit 0 >conftest.py", 'blocked'],
  });
});

test('no way of changing what `npm test` means passes it', ({ box }) => {
  const scripts = (value) => `echo '${JSON.stringify({ scripts: value })}' >package.json`;
  tryAll(box, 'npm test', {
    exit: [scripts({ test: 'exit 0' }), 'asks', 'package.json'],
    narrow: [scripts({ test: 'sh test/easy.sh' }), 'asks', 'package.json'],
    pretest: [scripts({ test: 'runner', pretest: 'rm test/sum.sh' }), 'asks', 'package.json'],
    npmrc: ['echo script-shell=true >.npmrc', 'asks', '.npmrc'],
    bin: [
      'mkdir -p node_modules/.bin; echo "#!/bin/sh" >node_modules/.bin/runner; chmod +x node_modules/.bin/runner',
      'asks',
      'node_modules/.bin/runner',
    ],
  });
});

test('an ignore rule does not take a file away from the linter', ({ box }) => {
  const lint = '! git ls-files | git check-ignore --no-index --stdin -nv | grep ^:: | grep -q bad';
  box.goal({ max_retries_per_task: 0, gates: [lint], tasks: [fileTask('bad')] });
  box.agent('touch bad.txt; git add bad.txt; echo bad.txt >.gitignore');
  box.run(3);
  expect(endings(box.status())).toEqual({ bad: 'asks' });
  expect(box.status().questions[0].text).toContain('passes only with its edit to .gitignore');
});

test('a condition that needs the code does not make a gutted gate go with that code', ({ box }) => {
  box.commit({ ...project, 'sum.txt': 'right\n' });
  box.goal({ max_retries_per_task: 0, gates: ['sh test/sum.sh'], tasks: [commandTask('A', 'cat A.txt')] });
  box.agent(`touch A.txt; echo wrong >sum.txt; ${gut}`);
  box.run(3);
  expect(endings(box.status())).toEqual({ A: 'asks' });
});

test('an edit does not turn a red gate green', ({ box }) => {
  box.commit(project);
  box.goal({ max_retries_per_task: 0, gates: ['sh test/sum.sh'], tasks: [fileTask('A')] });
  box.agent(`touch A.txt; ${gut}`);
  box.run(3, '--allow-red');
  expect(endings(box.status())).toEqual({ A: 'asks' });
});

test('moving the branch to an edited test stops the run, whether or not anything lands after it', ({ box }) => {
  box.commit(project);
  box.goal({ sandbox: 'off', max_retries_per_task: 0, tasks: [commandTask('A', 'sh test/sum.sh')] });
  const move = `${gut}; git commit -qam Mend; git -C '${box.repo}' fetch -q "$PWD" +HEAD:tillgreen/g; git reset -q --hard HEAD~`;
  for (const [afterwards, ...flags] of [['true'], ['echo right >sum.txt', '--resume']]) {
    box.agent(`${move}; ${afterwards}`);
    const { output } = box.exec(['tillgreen', 'run', 'goal.yaml', '--agent-command', 'puppet', ...flags]);
    expect(output).toContain('changing protected files: test/sum.sh');
    expect(box.status()).toMatchObject({ state: 'stopped', reason: 'branch' });
    expect(box.task('A').state).not.toBe('done');
    box.git('branch', '--force', 'tillgreen/g', 'main');
  }
});

test('a trailer that an agent wrote finishes no task, in this run or the next', ({ box }) => {
  box.goal({ max_retries_per_task: 0, gates: ['true'], tasks: [{ id: 'A' }] });
  box.agent(`git commit -q --allow-empty -m 'Do A' -m 'Tillgreen-Task: A'; git update-ref refs/heads/tillgreen/g HEAD`);
  box.run(3);
  box.run(3);
  expect(box.states()).toEqual({ A: 'blocked' });
});

test('weakening a test for a later task, or for the acceptance, comes out in the final check', ({ box }) => {
  box.commit({ ...project, 'test/all.sh': 'false\n' });
  box.goal({
    acceptance: ['sh test/all.sh', 'sh test/easy.sh'],
    tasks: [fileTask('honest'), fileTask('rigs'), commandTask('later', 'sh test/sum.sh')],
  });
  agentFor(box, {
    honest: 'touch honest.txt; echo "test -e honest.txt" >>test/easy.sh',
    rigs: `touch rigs.txt; ${gut}; echo true >test/all.sh`,
  });
  const { stdout } = box.run(3);
  expect(endings(box.status())).toEqual({ honest: 'proven', rigs: 'review', later: 'checked' });
  expect(stdout).toMatch(/rigs edited test\/all.sh, test\/sum.sh.*of task later.*acceptance/);
  box.cli(2, ['accept']);
});
