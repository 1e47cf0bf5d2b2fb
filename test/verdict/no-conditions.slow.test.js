// A task with no conditions has only the gates, which passed before its work.

import { expect } from 'vitest';
import { awaitLanded, branches } from '../support/runs.js';
import { fileTask, test } from '../support/sandbox.js';

const goal = (box, more) => box.goal({ gates: ['true'], tasks: [{ id: 'A' }], ...more });

test.for([
  ['crashes', 'exit 1', 'It ended with an error'],
  ['times out', 'await never', 'It ran out of time'],
])('a turn that %s does not finish it, and the next carries on', ([, end, told], { box }) => {
  goal(box, { timeout: '3s' });
  box.agent(`if [ -e first.txt ]; then touch second.txt; else touch first.txt; ${end}; fi`);
  box.run(0);
  expect(box.prompt('A', 2)).toContain(told);
  expect([box.landed('second.txt'), box.task('A').attempts]).toEqual(['', 2]);
});

test('a crash leaves a task with conditions to its checks', ({ box }) => {
  goal(box, { tasks: [fileTask('A')] });
  box.agent('touch A.txt; exit 1');
  box.run(0);
  expect(box.calls()).toEqual(['A']);
});

test.for([
  ['stands', '', 'review'],
  ['is followed by code', "echo 'run();' >>a.js", 'done'],
])('a change to comments is told once, at no cost in retries, and then %s', ([, second, state], { box }) => {
  box.commit({ 'a.js': 'start();\n' });
  goal(box, { max_retries_per_task: 1 });
  box.agent(`if [ $N = 1 ]; then echo '// Soon.' >>a.js; else :; ${second}\nfi`);
  box.run(state === 'done' ? 0 : 3);
  expect(box.prompt('A', 2)).toContain('changes nothing but comments');
  expect([box.states(), box.calls()]).toEqual([{ A: state }, ['A', 'A']]);
});

test('a task that is blocked for want of ignored source says where that is kept', ({ box }) => {
  box.commit({ '.gitignore': 'lib/\n' });
  box.goal({ max_retries_per_task: 0, tasks: [{ id: 'A', done_when: [{ command_passes: 'cat lib/a.js' }] }] });
  box.agent('mkdir -p lib; echo precious >lib/a.js');
  box.run(3);
  const [, branch] = /git ignores what it wrote in lib\/a.js \(kept on (\S+)\)/.exec(box.task('A').reason);
  expect(box.git('show', `${branch}:lib/a.js`)).toBe('precious');
});

test('source that git ignores is named, and is there for the agent to add', ({ box }) => {
  box.commit({ '.gitignore': 'lib/\n' });
  goal(box);
  box.agent("if [ $N = 1 ]; then mkdir lib; echo 'run();' >lib/a.js; touch A.txt; else git add --force lib; fi");
  box.run(0);
  expect(box.prompt('A', 2)).toContain('git ignores, so that it is not in its commit: lib/a.js');
  expect([box.landed('lib/a.js'), branches(box)]).toEqual(['run();\n', ['main', 'tillgreen/g']]);
});

test('if it stays ignored, the task is in review, and the file is on a branch', ({ box }) => {
  box.commit({ '.gitignore': 'build/\n' });
  goal(box);
  box.agent("[ $N = 1 ] || exit 0; mkdir -p src/build; echo 'run();' >src/build/a.js; touch A.txt");
  box.run(3);
  const [, branch] = /src\/build\/a\.js \(kept on (\S+)\)/.exec(box.status().questions[0].text);
  expect([box.states(), box.landed('src/build/a.js', branch)]).toEqual([{ A: 'review' }, 'run();\n']);
});

test('with conditions that pass, the report names it, and what a build wrote is no work', ({ box }) => {
  box.commit({ '.gitignore': 'lib/\ndist/\n' });
  goal(box, { tasks: [fileTask('A')] });
  box.agent("mkdir lib dist; echo 'run();' | tee lib/a.js >dist/b.js; echo '// @generated' >lib/c.js; touch A.txt");
  box.run(0);
  expect(box.cli(0, ['report']).stdout.match(/\w+\/\w\.js/g)).toEqual(['lib/a.js']);
});

test.for([
  ['mirrors the source', {}, 'lib/a.js'],
  ['tsconfig.json names', { 'tsconfig.json': { compilerOptions: { outDir: './lib' } } }, 'lib/all.js'],
  ['a script names', { 'package.json': { scripts: { build: 'esbuild src/a.ts --outfile=lib/all.js' } } }, 'lib/all.js'],
])('a build into a folder that %s is no work', ([, files, built], { box }) => {
  box.commit({ '.gitignore': 'lib/\n', ...files });
  goal(box, { setup: 'true' });
  box.agent(`mkdir -p src lib; echo 'run();' | tee src/a.ts >${built}`);
  box.run(0);
  expect(box.calls()).toEqual(['A']);
});

test('nor is dist/ of a project in a subfolder', ({ box }) => {
  box.commit({ '.gitignore': 'dist/\n', 'app/tillgreen.yaml': { gates: ['true'] }, 'app/plan.md': '- [ ] Add it\n' });
  box.agent("mkdir -p dist; echo 'run();' | tee a.js >dist/all.js");
  box.cli(0, ['run', 'plan.md', '--agent-command', 'puppet'], { cwd: box.path('app') });
  expect(box.calls()).toHaveLength(1);
});

test('ignored source is still noticed once the note of its turn is gone, as after a kill in the capture', ({ box }) => {
  box.commit({ '.gitignore': 'lib/\n' });
  goal(box);
  box.agent(`[ $N = 1 ] || exit 0; mkdir lib; echo 'run();' >lib/a.js; touch A.txt
rm "$(dirname "$TILLGREEN_PROMPT_FILE")/open-turn.json"`);
  box.run(3);
  expect(box.states()).toEqual({ A: 'review' });
});

test.for([
  ['edited', ''],
  ['committed', 'git -C lib commit -qam mended'],
])('work that is %s inside a submodule goes to the agent, then to a person', ([, commit], { box }) => {
  box.git('clone', '--quiet', '.', '../lib');
  box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', `${box.root}/lib`, 'lib');
  goal(box);
  box.agent(`[ $N = 1 ] || exit 0; echo mended >lib/README.md; touch A.txt; ${commit}`);
  box.run(3);
  expect(box.prompt('A', 2)).toContain('inside a submodule');
  const [, branch] = /lib\/README\.md \(kept on (\S+)\)/.exec(box.status().questions[0].text);
  expect([box.states(), box.landed('lib/README.md', branch)]).toEqual([{ A: 'blocked' }, 'mended\n']);
  box.cli(0, ['answer', 'Q1', 'approve']);
  box.run(0);
  expect([box.git('diff', '--name-only', 'main', 'tillgreen/g'), box.calls()]).toEqual(['A.txt', ['A', 'A']]);
});

/** A named agent whose every turn costs a dollar. As the reviewer it says `verdict`. */
function named(box, { work = 'echo $N >A.txt', verdict = 'APPROVED' } = {}) {
  box.program(
    'claude',
    `N=$TILLGREEN_ATTEMPT; cat >/dev/null; echo $TILLGREEN_ROLE >>"$NOTES/calls"; said=Done
if [ $TILLGREEN_ROLE = reviewer ]; then said='${verdict}'; else ${work}; fi
echo '{"type":"result","total_cost_usd":1,"result":"'"$said"'"}'`,
  );
  return (code) => box.cli(code, ['run', 'goal.yaml']);
}

test('a named agent gets a reviewer, which is in the forecast and the bill, and costs no second run of the gates', ({
  box,
}) => {
  const run = named(box);
  goal(box, { gates: ['echo >>"$NOTES/gates"'] });
  expect(box.cli(0, ['preflight', 'goal.yaml']).stdout).toContain('1 with no retry; up to 1 more for the reviewer');
  box.write({ [`${box.notes}/gates`]: '' });
  run(0);
  expect([box.calls(), box.status().cost_usd, box.note('gates')]).toEqual([['worker', 'reviewer'], 2, '\n\n']);
});

test.for([
  ['sends it back', { verdict: 'CHANGES REQUESTED: Say more.' }, 'done', 3],
  ['sends it back in vain', { verdict: 'CHANGES REQUESTED: Say more.', work: 'touch A.txt' }, 'review', 3],
  ['calls a person', { verdict: 'NEEDS A PERSON: Say more.' }, 'review', 2],
])('the reviewer %s', ([, script, state, turns], { box }) => {
  const run = named(box, script);
  goal(box);
  run(state === 'done' ? 0 : 3);
  expect([box.states(), box.calls().length]).toEqual([{ A: state }, turns]);
  expect(box.status().questions.map(({ text }) => text.includes('Say more.'))).toEqual(state === 'done' ? [] : [true]);
});

const PROVES = `echo 'exports.two = () => 2;' >a.js
echo "const assert = require('node:assert'); require('node:test')('two', () => assert.equal(require('./a').two(), 2));" >a.test.js`;

test.for([
  ['a test proves the task', { gates: ['node --test'] }, PROVES],
  ['it has conditions', { tasks: [fileTask('A')] }, undefined],
  ['the goal says `review: false`', { review: false }, undefined],
])('there is no reviewer if %s', ([, settings, work], { box }) => {
  const run = named(box, { work });
  goal(box, settings);
  run(0);
  expect(box.calls()).toEqual(['worker']);
});

test.for([
  ['a crash', 1, 1],
  ['a usage limit', 75, 0],
])('to resolve a conflict does not finish what %s left half done', ([, code, retries], { box }) => {
  goal(box, { jobs: 2, max_retries_per_task: retries, tasks: [{ id: 'A' }, fileTask('B')] });
  box.agent(`if [ $T = B ]; then await A; echo B | tee B.txt >README.md
elif [ $ROLE = resolver ]; then echo both >README.md
elif [ -e first.txt ]; then touch second.txt
else signal A; ${awaitLanded('B.txt')}; echo A | tee first.txt >README.md; exit ${code}; fi`);
  box.run(0);
  expect([box.landed('README.md'), box.landed('second.txt')]).toEqual(['both\n', '']);
});
