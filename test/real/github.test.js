// The real gh and git against the stand-in on loopback, with a made-up token; and the Action's steps as a runner takes them.
import fs from 'node:fs';
import path from 'node:path';
import { load as parse } from 'js-yaml';
import { expect } from 'vitest';
import { NAME, SERVER, TOKEN } from '../support/github/api.js';
import { closedBy, issuesOf, StandIn } from '../support/github/stand-in.js';
import { blocksIn, textOf } from '../support/manual.js';
import { findProgram, packageRoot, test } from '../support/sandbox.js';

/** The copy that .ci/run installs. */
function pinned(name, skip) {
  const file = path.join(packageRoot, '.real/github/bin', name);
  return fs.existsSync(file) ? file : skip(`${name} is not installed in .real/github`);
}

const action = parse(textOf('action.yml'));

test('120 issues become pull requests', { timeout: 1_200_000 }, async ({ box, skip }) => {
  const gh = pinned('gh', skip);
  box.commit({ 'tillgreen.yaml': { gates: ['true'], proof: 'off' } });
  const links = { 2: { blockedBy: [110] }, 60: { subIssues: [61, 62] }, 121: { author: 'stranger' } };
  const github = new StandIn(box, { issues: issuesOf(...Array.from({ length: 121 }, (_, at) => links[at + 1])) });
  const env = await github.serve(gh);
  const cli = (code, ...args) => box.cli(code, args, { env, timeout: 600_000 });
  box.agent('echo $T >$T.txt');

  const burst = { status: 403, message: 'You have exceeded a secondary rate limit', headers: { 'retry-after': '1' } };
  github.fail({ on: 'POST Issues', after: 1, ...burst });
  expect(cli(0, 'run', '--issues', 'night', '--agent-command', 'puppet', '--jobs', '2').stdout).toContain('120 of 120');
  github.fail({ on: 'POST.*pulls', after: 10, ...burst });
  github.fail({ on: 'POST.*pulls', after: 70, status: 401, message: 'Bad credentials' });
  expect(cli(2, 'accept', '--pr', '--each').stderr).toContain('not logged in');
  expect(cli(0, 'accept', '--pr', '--each').stdout).toContain('offered in 117 pull requests');

  const closing = github.closing();
  expect(closing.flat().sort((a, b) => a - b)).toEqual(Array.from({ length: 120 }, (_, at) => at + 1));
  expect(closing.filter(({ length }) => length > 1).map(String)).toEqual(['2,110', '60,61,62']);
  for (const pull of github.pulls)
    expect(github.filesOf(pull).sort()).toEqual(
      [...pull.body.matchAll(/^Closes #(\d+)/gm)].map(([, n]) => `${n}.txt`).sort(),
    );
});

test('from a fork, gh chooses the original, and the branches go to the fork', async ({ box, skip }) => {
  const gh = pinned('gh', skip);
  box.commit({ 'tillgreen.yaml': { gates: ['true'], proof: 'off' } });
  const github = new StandIn(box, { issues: issuesOf({}, {}), permission: 'READ' });
  const fork = github.copy('me/shop');
  const env = await github.serve(gh);
  box.git('remote', 'rename', 'origin', 'upstream');
  box.git('remote', 'add', 'origin', `${SERVER}/me/shop.git`);
  box.agent('echo $T >$T.txt');
  box.cli(0, ['run', '--issues', 'night', '--trust', 'writer', '--agent-command', 'puppet'], { env });
  for (const flags of [[], ['--each'], ['--each']]) box.cli(0, ['accept', '--pr', ...flags], { env });
  expect(github.pulls.map(({ head, base, body }) => `${head.label} ${base} ${closedBy(body)}`)).toEqual([
    'me:tillgreen/issues-night main 1,2',
    'me:tillgreen-pr/issues-night/1 main 1',
    'me:tillgreen-pr/issues-night/2 main 2',
  ]);
  expect([github.git('branch'), box.git('-C', fork, 'show', 'tillgreen/issues-night:1.txt')]).toEqual(['* main', '1']);
});

test("actionlint passes the manual's workflow, and the Action's steps", ({ box, skip }) => {
  const [workflow] = blocksIn('docs/github.md', 'yml');
  // It reads only workflows, so the steps are given to it as one with the same inputs.
  const inputs = Object.fromEntries(Object.keys(action.inputs).map((name) => [name, { type: 'string' }]));
  const jobs = { steps: { 'runs-on': 'ubuntu-24.04', steps: action.runs.steps } };
  box.write({
    'action.yml': textOf('action.yml'),
    '.github/workflows/night.yml': workflow.replace('OWNER/tillgreen@COMMIT', './'),
    '.github/workflows/steps.yml': { on: { workflow_call: { inputs } }, jobs },
  });
  const linted = box.exec([pinned('actionlint', skip), '-shellcheck', pinned('shellcheck', skip)]);
  expect(linted).toMatchObject({ code: 0, output: '' });
});

let nights = 0;

/** A job on a runner of its own: a fresh clone and HOME, and then the Action's steps. */
function night(box, given, checkoutFlags = []) {
  const folder = path.join(box.root, `job-${++nights}`);
  const [cwd, home, summary, output] = ['shop', 'home', 'summary', 'output'].map((name) => path.join(folder, name));
  fs.mkdirSync(home, { recursive: true });
  box.git('clone', '--quiet', ...checkoutFlags, path.join(box.tmp, 'github', `${NAME}.git`), cwd);
  box.git('-C', cwd, 'remote', 'set-url', 'origin', `${SERVER}/${NAME}`);
  const values = { 'runner.os': 'Linux', 'runner.environment': 'self-hosted', 'github.token': TOKEN };
  const expand = (text) => text.replace(/\$\{\{ (\S+) \}\}/g, (_, name) => values[name] ?? '');
  for (const [name, input] of Object.entries(action.inputs))
    values[`inputs.${name}`] =
      { issues: 'night', 'agent-command': 'puppet', ...given }[name] ?? expand(input.default ?? '');
  const result = { failed: false, log: '' };
  const holds = (test) => {
    const [, name, operator, text] = /^(\S+) (==|!=) '(.*)'$/.exec(test) ?? [];
    return test === 'always()' || ((values[name] ?? '') === text) === (operator === '==');
  };
  for (const step of action.runs.steps) {
    const tests = step.if?.split(' && ') ?? [];
    if (!tests.every(holds) || (result.failed && !tests.includes('always()'))) continue;
    box.write({ [output]: '' });
    const env = {
      HOME: home,
      // As where a workflow gives it to every step.
      GITHUB_TOKEN: TOKEN,
      GITHUB_SERVER_URL: SERVER,
      GITHUB_ACTION_PATH: packageRoot,
      GITHUB_OUTPUT: output,
      GITHUB_STEP_SUMMARY: summary,
      ANTHROPIC_API_KEY: 'made-up-key-7d793037a0760186',
      ...Object.fromEntries(Object.entries(step.env ?? {}).map(([name, value]) => [name, expand(value)])),
    };
    const script = `echo $$ >"$NOTES/step"\n${step.run}`;
    const ended = box.exec(['bash', '--noprofile', '--norc', '-eo', 'pipefail', '-c', script], { cwd, env });
    result.failed ||= ended.code !== 0;
    result.log += ended.output;
    for (const [, name, value] of box.read(output).matchAll(/^(\w+)=(.*)$/gm))
      values[`steps.${step.id}.outputs.${name}`] = value;
  }
  return { ...result, summary: box.read(summary) };
}

async function hosted({ box, skip }, issues) {
  const gh = pinned('gh', skip);
  fs.symlinkSync(findProgram('date'), path.join(box.bin, 'date'));
  const gates = ['env >>"$NOTES/env"; git config --list >>"$NOTES/env"'];
  box.commit({ 'tillgreen.yaml': { gates, proof: 'off', sandbox: 'auto', writable: [box.notes] } });
  const github = new StandIn(box, { issues: issuesOf(...issues), viewer: 'github-actions[bot]' });
  await github.serve(gh);
  return github;
}

const succeeds = (result) => expect(result.failed, result.log).toBe(false);

test('the Action carries work and questions from night to night, and keeps the token', async ({ box, skip }) => {
  const github = await hosted({ box, skip }, [{}, {}, {}, {}]);
  box.agent(`env >>"$NOTES/env"
case $T in
2) if grep -q 'Use commas' "$NOTES/prompt-$T-$N"; then mv half.txt 2.txt; else echo half >half.txt; tillgreen ask 'Commas?'; fi;;
4) echo "$ANTHROPIC_API_KEY" >key.txt;;
*) echo $T >$T.txt;;
esac`);
  const first = night(box);
  succeeds(first);
  expect(first.summary).toMatch(/Not kept, for a secret.*night\/4.*Opened http.*Asked on.*Write file 1/s);
  expect(github.closing()).toEqual([[1], [3]]);
  const saved = github.git('ls-tree', '-r', '--name-only', 'refs/tillgreen/issues-night');
  expect(saved).toContain('journal.jsonl');
  expect(saved).not.toContain('logs/');
  const published = github.git('log', '--all', '--patch', '--text') + JSON.stringify(github.issue(4));
  expect(published).not.toContain('made-up-key');

  github.squash(1);
  github.comment(2, 'writer', 'Use commas');
  const second = night(box);
  succeeds(second);
  expect([github.closing(), github.pulls.length]).toEqual([[[2], [3]], 3]);
  expect(github.git('show', 'tillgreen-pr/issues-night/2:2.txt')).toBe('half');
  expect(box.calls().filter((task) => task !== '4')).toEqual(['1', '2', '3', '2']);
  expect([github.issue(2).comments.length, github.issue(4).comments.length]).toEqual([2, 1]);
  expect(box.note('env')).toContain('TILLGREEN_TASK=2');
  for (const secret of [TOKEN, 'Authorization', 'GITHUB_OUTPUT']) expect(box.note('env')).not.toContain(secret);
});

test('the Action rejects the work of a closed pull request, and redoes it only while its issue is listed', async ({
  box,
  skip,
}) => {
  const github = await hosted({ box, skip }, [{}, {}, {}]);
  box.agent(`ls >"$NOTES/files-$T"; grep -o 'Use tabs\\|STRANGE' "$NOTES/prompt-$T-$N" >$T.txt; echo $T >>$T.txt`);
  succeeds(night(box));
  github.change(({ pulls, issues }) => {
    const comments = [{ body: 'Use tabs' }, { author: 'stranger', body: 'STRANGE' }];
    for (const pull of pulls.slice(0, 2)) Object.assign(pull, { state: 'closed', comments });
    issues[1].labels = [];
  });
  const second = night(box);
  succeeds(second);
  expect(second.summary).toContain('pull/1001 was closed, which rejects 1');
  succeeds(night(box));
  expect([box.calls(), github.closing(), github.pulls.length]).toEqual([['1', '2', '3', '1'], [[1], [3]], 4]);
  expect(github.git('show', 'tillgreen-pr/issues-night/1:1.txt')).toBe('Use tabs\n1');
  expect(box.note('files-1').match(/\d\.txt/g)).toEqual(['3.txt']);

  github.issue(2, (issue) => Object.assign(issue, { labels: ['night'] }));
  succeeds(night(box));
  expect(github.closing()).toEqual([[1], [2], [3]]);
});

test('the Action stops in time, and the next night carries on', async ({ box, skip }) => {
  const github = await hosted({ box, skip }, [{}]);
  box.agent('if [ -e half.txt ]; then mv half.txt 1.txt; else echo half >half.txt; await never; fi');
  succeeds(night(box, { 'time-limit': '40s' }));
  expect(github.pulls).toEqual([]);
  github.fail({ on: 'POST.*pulls', status: 403, message: 'GitHub Actions is not permitted to create pull requests.' });
  expect(night(box)).toMatchObject({ failed: true, summary: expect.stringContaining('not permitted') });
  succeeds(night(box));
  expect([github.closing(), box.calls()]).toEqual([[[1]], ['1', '1']]);
});

test('the Action saves the work of a step that was killed, and by default needs a sandbox', async ({ box, skip }) => {
  const github = await hosted({ box, skip }, [{}]);
  box.agent('if [ -e half.txt ]; then mv half.txt 1.txt; else echo half >half.txt; kill -9 $(cat "$NOTES/step"); fi');
  expect(night(box).failed).toBe(true);
  succeeds(night(box));
  expect(github.git('show', 'tillgreen-pr/issues-night/1:1.txt')).toBe('half');

  box.commit({ 'tillgreen.yaml': { gates: ['true'] } });
  box.git('push', '--quiet', github.remote, 'main');
  box.exec(['rm', '-f', path.join(box.bin, 'bwrap')]);
  expect(night(box)).toMatchObject({ failed: true, summary: expect.stringContaining('bubblewrap') });
});

test('the Action passes a night with no issues, and refuses a checkout that keeps its token', async ({ box, skip }) => {
  await hosted({ box, skip }, []);
  expect(night(box)).toMatchObject({ failed: false, summary: expect.stringContaining('none that is open') });
  const kept = night(box, {}, ['--config', `http.${SERVER}/.extraheader=AUTHORIZATION: basic made-up`]);
  expect(kept).toMatchObject({ failed: true, summary: expect.stringContaining('persist-credentials: false') });
});
