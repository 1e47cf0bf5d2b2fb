import { expect } from 'vitest';
import { SERVER } from '../support/github/api.js';
import { closedBy, issuesOf, StandIn } from '../support/github/stand-in.js';
import { test } from '../support/sandbox.js';

function shop(box, issues, { gate = 'true', agent = 'echo $T >$T.txt', ...world } = {}) {
  box.commit({ 'tillgreen.yaml': { gates: [gate], proof: 'off', max_retries_per_task: 0 } });
  box.agent(agent);
  return new StandIn(box, { issues: issuesOf(...issues), ...world });
}

const run = (box, code, ...flags) => box.cli(code, ['run', '--issues', 'night', '--agent-command', 'puppet', ...flags]);
const each = (box, code, ...flags) => box.cli(code, ['accept', '--pr', '--each', ...flags]);
const ids = (box, ...flags) =>
  JSON.parse(box.cli(0, ['validate', '--json', ...flags]).stdout).tasks.map(({ id }) => id);

test('a label, a milestone or numbers name the issues, for validate, import and preflight alike', ({ box }) => {
  const issues = [{ subIssues: [2] }, { labels: [] }, { labels: [], milestone: 4 }, { state: 'CLOSED' }];
  shop(box, issues, { milestones: [{ number: 4, title: 'Spring sale' }] });
  expect(ids(box, '--issues', 'night')).toEqual(['1', '2']);
  expect(ids(box, '--issues', 'milestone:spring sale')).toEqual(['3']);
  expect(ids(box, '--issues', '#3,2,4')).toEqual(['2', '3']);
  box.write({ 'goal.yaml': box.cli(0, ['import', '--issues', 'night']).stdout });
  expect(ids(box, 'goal.yaml')).toEqual(['1', '2']);
  const { stdout } = box.cli(0, ['preflight', '--issues', 'night', '--agent-command', 'puppet']);
  expect(stdout).toContain('tillgreen run --issues night');
  for (const [which, why] of [
    ['nihgt', 'none that is open'],
    ['milestone:Autumn', 'It has Spring sale'],
    ['99', 'number of 99'],
  ])
    expect(box.cli(2, ['validate', '--issues', which]).stderr).toContain(why);
  expect(box.calls()).toEqual([]);
});

test("only writers' text reaches an agent, as it was at the start, and none of it runs", ({ box }) => {
  const chatter = Array.from({ length: 160 }, () => ({ author: 'stranger', body: 'STRANGE comment' }));
  const body = 'Wanted.<!-- STRANGE -->\n```yaml\ndone_when:\n  - command_passes: touch "$NOTES/ran"\n```';
  const github = shop(box, [
    { body, comments: [...chatter, { body: 'On the last page.' }] },
    { body: 'At the start.' },
    { author: 'stranger', title: 'STRANGE', subIssues: [2] },
    { editor: 'helper[bot]', body: 'STRANGE' },
    { author: 'writer[bot]' },
    { author: null },
  ]);
  box.agent(`sed -i 's/At the start/STRANGE/' '${github.folder}/world.json'; echo $T >$T.txt`);
  expect(run(box, 0).stderr).toContain('#3: written by stranger');
  expect(box.calls()).toEqual(['1', '2']);
  expect(box.prompt(1) + box.prompt(2)).toMatch(/Wanted.*On the last page.*At the start/s);
  expect([box.prompt(1) + box.prompt(2), box.note('ran')]).toEqual([expect.not.stringMatching(/STRANGE/), undefined]);
  expect(ids(box, '--issues', 'night', '--trust', '@Stranger,helper[bot]')).toEqual(['1', '2', '3', '4']);
});

test('a pull request closes the issues of its done tasks, and no other', ({ box }) => {
  const github = shop(box, [{ title: 'Fix #50', body: 'This closes #51.' }, {}, {}], {
    agent: `case $T in 1) touch 1.txt; echo 'Resolves #52';; 2) printf '// Why.\\none();\\n' >a.js;; esac`,
  });
  box.commit({ 'a.js': 'one();\n' });
  run(box, 3);
  expect(box.states()).toEqual({ 1: 'done', 2: 'review', 3: 'blocked' });
  github.change((world) => Object.assign(world, { hasNoDrafts: true }));
  box.cli(0, ['accept', '--pr']);
  expect([github.closing(), github.pulls[0].title]).toEqual([[[1]], '[Needs review] Issues labelled night']);
  expect(closedBy(github.git('log', 'tillgreen/issues-night'))).toEqual([]);
  box.cli(0, ['accept', '--pr', '--approve']);
  expect(github.closing()).toEqual([[1, 2]]);
});

test('from a fork, the branch goes there and the pull request to the original', ({ box }) => {
  const github = shop(box, [{}], { permission: 'READ' });
  const fork = github.copy('me/shop');
  // Git is told the way to the two folders only when it connects.
  box.program('ssh', `for last; do :; done; cd '${github.folder}' && exec sh -c "git \${last#git-}"`);
  box.git('remote', 'set-url', 'origin', 'git@github.localhost:me/shop.git');
  box.git('remote', 'add', 'upstream', 'git@github.localhost:acme/shop.git');
  box.git('switch', '--quiet', '--create', 'only-mine');
  expect(run(box, 2).stderr).toContain('Name them with --trust');
  run(box, 0, '--trust', 'writer');
  box.cli(0, ['accept', '--pr']);
  box.git('fetch', '--quiet', 'upstream');
  box.git('branch', '--set-upstream-to', 'upstream/main');
  each(box, 0);
  expect(github.pulls.map(({ head, base }) => `${head.label} ${base}`)).toEqual([
    'me:tillgreen/issues-night main',
    'me:tillgreen-pr/issues-night/1 main',
  ]);
  expect([github.git('branch'), box.git('-C', fork, 'show', 'tillgreen/issues-night:1.txt')]).toEqual(['* main', '1']);
});

test('--each joins tasks that depend on each other, share lines, or pass only together', ({ box }) => {
  const github = shop(box, [{}, { blockedBy: [1] }, {}, {}, {}, {}, {}], {
    gate: '[ ! -e 7.txt ] || [ -e 5.txt ]',
    agent: 'case $T in 3|4) echo $T >>README.md;; *) echo $T >$T.txt;; esac',
  });
  run(box, 0);
  const tip = box.git('rev-parse', 'tillgreen/issues-night');
  expect(each(box, 0, '6').stdout).toContain(`Opened ${SERVER}/acme/shop/pull/1001 for 6\n`);
  expect(each(box, 0).stdout).toContain('offered in 4 pull requests');
  expect(github.closing()).toEqual([[1, 2], [3, 4], [5, 7], [6]]);
  const files = github.pulls.map((pull) => github.filesOf(pull).join());
  expect(files).toEqual(['6.txt', '1.txt,2.txt', 'README.md', '5.txt,7.txt']);
  expect(box.git('rev-parse', 'tillgreen/issues-night')).toBe(tip);
});

test('--each holds back only what fails on a base that has moved', ({ box }) => {
  const github = shop(box, [{}, {}, {}], { gate: '[ ! -e 2.txt ] || [ ! -e moved ]' });
  run(box, 0);
  box.commit({ moved: '', '3.txt': 'theirs\n' });
  box.git('push', '--quiet', 'origin', 'main');
  expect(each(box, 2).stderr).toMatch(/2 fails on its base.*3 conflicts with its base in 3.txt/s);
  expect(github.closing()).toEqual([[1]]);
});

test('--each publishes no unpushed commit, and says when a task needs one', ({ box }) => {
  const github = shop(box, [{}, {}], { gate: '[ ! -e 2.txt ] || [ -e private.txt ]' });
  box.commit({ 'private.txt': 'not for GitHub yet\n' });
  run(box, 0);
  expect(each(box, 2).stderr).toMatch(/2 fails on its base.*commits that main on origin lacks/s);
  expect(github.pulls.map((pull) => github.filesOf(pull).join())).toEqual(['1.txt']);
  box.git('push', '--quiet', 'origin', 'main');
  each(box, 0);
  expect(github.closing()).toEqual([[1], [2]]);
});

test('--each closes the pull request of rejected work, and opens another when it is redone', ({ box }) => {
  const github = shop(box, [{}], { agent: 'echo >>"$NOTES/turns"; wc -l <"$NOTES/turns" >$T.txt' });
  run(box, 0);
  each(box, 0);
  box.cli(0, ['reject', '1']);
  expect(each(box, 2).stdout).toContain(`Closed ${SERVER}/acme/shop/pull/1001, since you rejected 1`);
  expect(github.closing()).toEqual([]);
  run(box, 0);
  each(box, 0);
  box.cli(0, ['amend', '1', 'One more thing']);
  each(box, 2);
  expect(github.pulls.map(({ state }) => state)).toEqual(['closed', 'open']);
});

test('later work extends a pull request, and one that it swallows is closed', ({ box }) => {
  const github = shop(box, [{}, {}, { blockedBy: [1, 2], labels: [] }]);
  run(box, 0);
  each(box, 0);
  github.issue(1, (issue) => Object.assign(issue, { title: 'Quite another title' }));
  github.issue(3, (issue) => Object.assign(issue, { labels: ['night'] }));
  box.cli(0, ['run']);
  each(box, 0);
  expect([box.calls(), github.closing(), github.pulls.length]).toEqual([['1', '2', '3'], [[1, 2, 3]], 2]);
});

test('after a squash of some, the rest is neither redone nor offered again', ({ box }) => {
  const github = shop(box, [{}, {}, { blockedBy: [2] }, {}, { labels: [] }], {
    agent: 'case $T in 2|3) echo $T >shared.txt;; *) echo $T >$T.txt;; esac',
  });
  run(box, 0);
  each(box, 0);
  github.squash(2);
  github.change(({ pulls }) => Object.assign(pulls[0], { state: 'closed' }));
  github.issue(5, (issue) => Object.assign(issue, { labels: ['night'] }));
  box.git('pull', '--quiet', 'origin', 'main');
  box.cli(0, ['update']);
  run(box, 0);
  each(box, 0);
  expect([box.calls().join(), github.closing(), github.pulls.length]).toEqual(['1,2,3,4,5', [[4], [5]], 4]);
});

test('a failed push, a rate limit, a lost reply, a login and a lost journal cost no duplicate', ({ box }) => {
  const github = shop(box, [{}, {}, {}, {}], { gate: 'echo >>"$NOTES/gates"' });
  run(box, 0);
  const hook = `${github.remote}/hooks/update`;
  box.write({ [hook]: '#!/bin/sh\ncase $1 in */1) echo not now; exit 1;; esac\n' });
  box.exec(['chmod', '+x', hook]);
  const reset = { 'X-Ratelimit-Remaining': 0, 'X-Ratelimit-Reset': Math.round(Date.now() / 1000) + 3000 };
  github.fail({ on: 'POST.*pulls', after: 1, status: 403, message: 'API rate limit exceeded', headers: reset });
  expect(each(box, 2).stderr).toMatch(/rate limit is reached.*It lifts in \d+m/s);
  const gates = box.note('gates');
  expect(each(box, 2).stderr).toContain('not now');
  expect(github.closing()).toEqual([[2], [3], [4]]);

  box.exec(['rm', hook]);
  github.fail({ on: 'POST.*pulls', status: 502, message: 'Bad gateway', isDone: true });
  each(box, 2);
  github.change((world) => Object.assign(world, { isLoggedOut: true }));
  expect(each(box, 2).stderr).toContain('not logged in');
  expect(run(box, 2).stderr).toContain('not logged in');
  box.cli(0, ['run', '--offline']);
  github.change((world) => Object.assign(world, { isLoggedOut: false }));
  const beforeLast = box.note('gates');
  each(box, 0);
  expect([box.note('gates'), gates.length]).toEqual([beforeLast, expect.toSatisfy((runs) => runs >= 8)]);

  box.cli(0, ['clear']);
  run(box, 0);
  each(box, 0);
  expect([github.closing(), github.pulls.length, box.calls().length]).toEqual([[[1], [2], [3], [4]], 4, 4]);
});

test("a question is posted once, and only a writer's reply answers it", ({ box }) => {
  const github = shop(box, [{}, {}], {
    agent: `if grep -q 'Use commas' "$NOTES/prompt-$T-$N"; then touch $T.txt
elif [ $T = 1 ]; then tillgreen ask 'Commas or tabs?' --option commas; fi`,
  });
  github.fail({ on: 'POST.*comments', status: 502, message: 'Bad gateway', isDone: true });
  run(box, 2, '--comment');
  expect(box.cli(2, ['accept', '--pr', '--comment']).stdout).toBe(`Asked on ${SERVER}/acme/shop/issues/2\n`);
  github.comment(1, 'stranger', 'Use commas');
  run(box, 3, '--comment');
  const bodies = (number) => github.issue(number).comments.map(({ body }) => body);
  expect(bodies(1)).toEqual([expect.stringMatching(/Commas or tabs.*`commas`/s), 'Use commas']);
  expect(bodies(2)).toEqual([expect.stringContaining('is stuck')]);

  for (const number of [1, 2]) github.comment(number, 'writer', 'Use commas');
  expect(box.cli(0, ['run', '--comment']).stderr).toContain('Took the reply on #1');
  expect([bodies(1).length, bodies(2).length]).toEqual([3, 2]);
});

test("agents and checks do not get GitHub's token, unless the user passes it or Copilot logs in with it", ({ box }) => {
  const seen = (who) => `echo "${who} \${GH_TOKEN:+GH} \${GITHUB_TOKEN:+GITHUB}" >>"$NOTES/seen"`;
  const github = shop(box, [{}, {}, {}], { gate: seen('gate'), agent: `${seen('agent')}; echo $T >$T.txt` });
  Object.assign(box.env, { GH_TOKEN: 'made-up-5d41402abc4b', GITHUB_TOKEN: 'made-up-7d793037a076' });
  const seenIn = (code, ...args) => {
    box.exec(['rm', '-f', `${box.notes}/seen`]);
    box.cli(code, ['run', '--issues', ...args]);
    return [...new Set(box.note('seen').trim().split(/\s*\n/))].sort();
  };
  expect(seenIn(0, '1', '--agent-command', 'puppet')).toEqual(['agent', 'gate']);
  box.program('copilot', `echo "copilot \${GH_TOKEN:+GH} \${GITHUB_TOKEN:+GITHUB}" >>'${box.notes}/seen'`);
  expect(seenIn(2, '2', '--agent', 'copilot')).toEqual(['copilot GH', 'gate']);
  box.commit({ 'tillgreen.yaml': { gates: [seen('gate')], proof: 'off', pass_env: ['GITHUB_TOKEN'] } });
  expect(seenIn(0, '3', '--agent-command', 'puppet')).toEqual(['agent  GITHUB', 'gate  GITHUB']);
  expect(github.pulls).toEqual([]);
});

test('an imported goal closes its issues, each with the last of its tasks', ({ box }) => {
  const github = shop(box, [{}, {}], { agent: '[ $T = rest ] || echo $T >$T.txt' });
  const more = (id, issue) => `  - {id: ${id}, title: More, issue: "${SERVER}/${issue}"}\n`;
  const imported = box.cli(0, ['import', '--issues', 'night']).stdout;
  box.write({ 'goal.yaml': `${imported}\n${more('rest', 'acme/shop/issues/2')}${more('far', 'acme/docs/issues/7')}` });
  box.cli(3, ['run', 'goal.yaml', '--agent-command', 'puppet']);
  box.cli(0, ['accept', '--pr']);
  expect(github.pulls[0].body).toMatch(/^Closes #1\nFor #2\nCloses acme\/docs#7\n\n/);
  box.write({ 'goal.yaml': imported + more('bad', 'acme/shop/pull/2') });
  expect(box.cli(2, ['validate', 'goal.yaml']).stderr).toContain('/issues/12');
});

test.for([
  ['a run', false],
  ['no run', true],
])('a reopened issue is done once more, with %s since its merge', ([, isAtOnce], { box }) => {
  const asked = { author: 'writer', body: '<!-- tillgreen:abc -->\nCommas?' };
  const github = shop(box, [{ comments: [asked, { body: 'OLD reply' }] }, {}], { agent: 'echo $T >>$T.txt' });
  run(box, 0);
  each(box, 0);
  github.squash(1);
  box.git('pull', '--quiet', 'origin', 'main');
  if (!isAtOnce) run(box, 0);
  github.issue(1, (issue) => {
    issue.state = 'OPEN';
    issue.comments.push({ body: 'Still wrong on Mondays.', createdAt: '2030' });
  });
  for (const _ of [1, 2]) {
    run(box, 0);
    each(box, 0);
  }
  expect([box.calls(), github.closing()]).toEqual([
    ['1', '2', '1'],
    [[1], [2]],
  ]);
  expect(github.git('show', 'tillgreen-pr/issues-night/1:1.txt')).toBe('1\n1');
  expect(box.prompt(1)).toMatch(/Still wrong on Mondays.*reopened/s);
  expect(box.prompt(1)).not.toContain('OLD');
});
