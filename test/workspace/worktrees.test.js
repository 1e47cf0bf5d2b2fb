import fs from 'node:fs';
import path from 'node:path';
import { describe, expect } from 'vitest';
import { inferSetup } from '../../src/packages/package-managers.ts';
import { ends, expectTidy, keepBoth, run } from '../support/runs.js';
import { fileTask, test } from '../support/sandbox.js';

function addSubmodule(box) {
  const library = path.join(box.root, 'library');
  box.write({ [path.join(library, 'lib.txt')]: 'library\n' });
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Library'],
  ])
    box.git('-C', library, ...args);
  box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', library, 'vendor/lib');
  box.goal({ gates: ['grep library vendor/lib/lib.txt'], tasks: [fileTask('a')] });
  box.agent('cp vendor/lib/lib.txt a.txt');
}

describe.concurrent('set-up', () => {
  test.for([
    ['package-lock.json', '{}', 'npm ci --no-audit --no-fund'],
    ['pnpm-lock.yaml', '', 'pnpm install --frozen-lockfile'],
    ['yarn.lock', '# yarn lockfile v1\n', 'yarn install --frozen-lockfile'],
    ['yarn.lock', '__metadata:\n  version: 8\n', 'yarn install --immutable'],
    ['bun.lock', '{}', 'bun install --frozen-lockfile'],
    ['uv.lock', '', 'uv sync --locked'],
  ])('is inferred from %s (%#), and what it makes is never committed', async ([lockfile, text, command], { box }) => {
    const [program] = command.split(' ');
    box.program(program, `mkdir -p installed; echo "${program} $*" >installed/by`);
    box.write({ [lockfile]: text, [program === 'uv' ? 'pyproject.toml' : 'package.json']: '{}' });
    box.goal({ tasks: [fileTask('a')] });
    box.agent('cp installed/by a.txt; git add --all');
    await run(box, 0);
    expect(box.landed('a.txt')).toBe(`${command}\n`);
    expect(box.git('diff', '--name-only', 'main', 'tillgreen/g')).toBe('a.txt');
  });

  test('uses the package manager that is declared, as the gates do, beside a stray lockfile', ({ box }) => {
    box.write({ 'package.json': { packageManager: 'npm@10.0.0' }, 'package-lock.json': '{}', 'yarn.lock': '' });
    expect(inferSetup(box.repo, box.repo)).toEqual([{ command: 'npm ci --no-audit --no-fund', cwd: box.repo }]);
  });

  test('runs again only when a manifest changes', async ({ box }) => {
    box.write({ 'requirements.txt': 'one\n' });
    box.goal({ setup: 'cat requirements.txt >>"$NOTES/setups"', tasks: [fileTask('a'), fileTask('b')] });
    box.agent('touch $T.txt; [ $T = a ] || echo two >requirements.txt');
    await run(box, 0);
    // The first worktree, the candidate of b, and the final check.
    expect(box.note('setups')).toBe('one\ntwo\ntwo\n');
  });

  test('that cannot run twice in one folder costs no attempt', async ({ box }) => {
    box.write({ 'requirements.txt': 'one\n', '.gitignore': 'tools\n' });
    const setup = 'mkdir tools && cp requirements.txt tools';
    box.goal({ setup, gates: ['grep -f requirements.txt tools/*'], tasks: [fileTask('a'), fileTask('b')] });
    box.agent('touch $T.txt; echo $T >requirements.txt');
    await run(box, 0);
    expect(box.calls()).toEqual(['a', 'b']);
  });

  test('leaves room for the work in a folder that it made, and keeps its empty folders', async ({ box }) => {
    const setup = `mkdir -p db/empty tmp/pids many node_modules; touch db/dev.sqlite node_modules/a
      cd many; touch $(seq 201)`;
    const gates = ['[ -e db/dev.sqlite -a -d db/empty -a -d tmp/pids -a -e many/201 ]'];
    box.goal({ setup, gates, tasks: [{ id: 'a', done_when: [{ file_exists: 'db/schema.sql' }] }] });
    box.agent('touch db/schema.sql db/empty/seed.sql node_modules/b many/202');
    await run(box, 0);
    expect(box.git('diff', '--name-only', 'main', 'tillgreen/g')).toBe('db/empty/seed.sql\ndb/schema.sql');
  });

  test("that fails on a task's work leaves nothing for the next attempt to commit", async ({ box }) => {
    box.write({ 'requirements.txt': 'sound\n' });
    box.goal({ setup: 'grep sound requirements.txt || ! touch error.log', tasks: [fileTask('a')] });
    box.agent('touch a.txt; if [ $N = 1 ]; then echo broken; else echo sound; fi >requirements.txt');
    await run(box, 0);
    expect(box.git('diff', '--name-only', 'main', 'tillgreen/g')).toBe('a.txt');
  });

  test('is not wasted on the worktrees that were made while a red gate ran, and they are removed', async ({ box }) => {
    const gate = 'until [ $(ls -d ../w*/.git | wc -l) = 3 ]; do sleep 0.02; done; false';
    const tasks = ['a', 'b', 'c'].map((id) => fileTask(id));
    box.goal({ jobs: 8, work_ahead: false, setup: 'echo once >>"$NOTES/setups"', gates: [gate], tasks });
    box.agent('touch $T.txt');
    await run(box, 2);
    expect(box.note('setups')).toBe('once\n');
    expect(box.worktrees()).toEqual([]);
  });

  test('that fails stops the run with its output, before any agent starts', async ({ box }) => {
    box.goal({ setup: 'echo no such package; false', tasks: [fileTask('a')] });
    box.agent('touch a.txt');
    expect((await run(box, 2)).output).toContain('no such package');
    expect(box.calls()).toEqual([]);
  });

  test("gives a commit hook the ignored program that it needs, for the agent's own commits", async ({ box }) => {
    box.write({ '.gitignore': 'tools\n' });
    box.goal({ setup: 'mkdir tools; echo true >tools/lint', tasks: [fileTask('a')] });
    fs.writeFileSync(box.path('.git/hooks/pre-commit'), '#!/bin/sh\nsh tools/lint\n', { mode: 0o755 });
    box.agent('touch a.txt; git add a.txt; git commit -qm mine && signal committed');
    await run(box, 0);
    expect(box.note('committed')).toBeDefined();
    expect(box.git('log', '--format=%s', 'main..tillgreen/g')).toBe('Do a');
  });

  test('work lands though the hooks always refuse, signing is on and git knows no identity', async ({ box }) => {
    box.goal({ tasks: [fileTask('a')] });
    for (const hook of ['pre-commit', 'post-checkout', 'reference-transaction'])
      fs.writeFileSync(box.path(`.git/hooks/${hook}`), '#!/bin/sh\necho lint is missing\nexit 1\n', { mode: 0o755 });
    box.write({ [path.join(box.home, '.gitconfig')]: '[commit]\ngpgSign = true\n[gpg]\nprogram = false\n' });
    box.agent('touch a.txt; git add a.txt; git -c user.name=A -c user.email=a@example.invalid commit -m mine');
    await run(box, 0);
    expect(box.git('log', '--format=%an %s', 'main..tillgreen/g')).toBe('tillgreen Do a');
    expect(box.cli(0, ['log', 'a']).output).toContain('lint is missing');
  });

  test('`copy` brings ignored files, which no commit holds and no agent can change for a check', async ({ box }) => {
    box.write({ '.gitignore': '.env\ncerts\n', '.env': 'KEY=dummy\n', 'certs/dev.pem': 'dummy\n' });
    box.goal({
      copy: ['.env', 'certs'],
      gates: ['grep dummy .env && grep dummy certs/dev.pem'],
      tasks: [fileTask('a')],
    });
    box.agent(
      'touch a.txt; echo KEY=changed | tee .env certs/dev.pem; git add --force .env certs; git commit -qm mine',
    );
    await run(box, 0);
    expect(box.git('diff', '--name-only', 'main', 'tillgreen/g')).toBe('a.txt');
    expect(box.read('.env')).toBe('KEY=dummy\n');
  });

  test('`copy` refuses what is missing, and a link out of the project', async ({ box }) => {
    box.goal({ copy: ['.env'], tasks: [fileTask('a')] });
    expect((await run(box, 2)).output).toContain('.env does not exist');
    fs.symlinkSync(path.join(box.home, '.gitconfig'), box.path('.env'));
    expect((await run(box, 2)).output).toContain('outside the project');
  });

  test('submodules are filled', async ({ box }) => {
    addSubmodule(box);
    const config = box.read('.git/config');
    await run(box, 0);
    expect(box.landed('a.txt')).toBe('library\n');
    expect(box.git('diff', '--name-only', 'main', 'tillgreen/g')).toBe('a.txt');
    expect(box.read('.git/config')).toBe(config);
    expectTidy(box);
  });

  test('a submodule that the checkout lacks stops the run before any agent starts', async ({ box }) => {
    addSubmodule(box);
    box.git('submodule', 'deinit', '--force', 'vendor/lib');
    expect((await run(box, 2)).output).toContain('git submodule update --init');
    expect(box.calls()).toEqual([]);
  });

  test('a project in a subfolder, with spaces and other scripts in its paths and ids', async ({ box }) => {
    const [folder, goal, ids] = ['apps/мой [app] 店', 'цель 1', ['задача 1', '任务 two']];
    const inside = (files) => Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]);
    const tasks = ids.map((id) => ({ title: id, ...fileTask(id) }));
    box.commit(
      Object.fromEntries(
        inside({
          'package.json': {},
          '.gitignore': '.env\n',
          '.env': 'dummy',
          'общий файл.md': '',
          'goal.yaml': { id: goal, jobs: 2, copy: ['.env'], gates: ['test -f .env'], tasks },
        }),
      ),
    );
    box.agent(`
      if [ $ROLE = resolver ]; then ${keepBoth('"общий файл.md"')}; exit; fi
      touch "$T.txt"; echo "$T" >"общий файл.md"; signal "$T"; await "${ids[0]}"; await "${ids[1]}"`);
    const env = { XDG_STATE_HOME: path.join(box.root, 'state é [1]') };
    const command = ['tillgreen', 'run', 'goal.yaml', '--agent-command', 'puppet'];
    await ends(box.start(command, { cwd: box.path(folder), env }), 0);
    expect(box.landed(`${folder}/общий файл.md`, 'tillgreen/цель%201').trim().split('\n').sort()).toEqual(ids);
    expect(box.prompt(ids[0], 2) ?? box.prompt(ids[1], 2)).toContain('in `общий файл.md`');
    expect(box.exists(`${folder}/.tillgreen`)).toBe(true);
  });
});

describe.concurrent("the user's checkout", () => {
  test('stays as it was, with its edits, index and stash, and the branch merges into it', async ({ box }) => {
    box.goal({ jobs: 2, tasks: [fileTask('a'), fileTask('b')] });
    box.write({ 'README.md': 'stashed\n' });
    box.git('stash', '--quiet');
    box.write({ 'README.md': 'edited\r\n', 'staged.txt': 'staged\n', 'loose.txt': 'loose\n' });
    box.git('add', 'staged.txt');
    const files = ['README.md', 'loose.txt', '.git/index', '.git/HEAD', '.git/config', '.git/logs/refs/stash'];
    const look = () => files.map((file) => fs.readFileSync(box.path(file), 'hex'));
    const before = look();
    box.agent('cp README.md $T.txt');
    const { output } = await run(box, 0);
    expect(look()).toEqual(before);
    expect(output).toMatch(/Uncommitted changes are not part of the run: .*README\.md/);
    expect(output).not.toContain('Changed in your checkout');
    expect(box.landed('a.txt')).toBe('start\n');
    box.git('merge', '--quiet', 'tillgreen/g');
  });

  test('what an agent changes in its config and branches, by their full path, is reported', async ({ box }) => {
    box.goal({ sandbox: 'off', tasks: [fileTask('a')] });
    box.agent(`touch a.txt; cd '${box.repo}'; git config core.hooksPath .hooks; git branch mine`);
    await run(box, 0);
    expect(box.status().warnings.join()).toContain('the git config (hooksPath); the branch mine (new)');
  });

  test('clean-up follows no link', async ({ box }) => {
    box.write({ '.gitignore': 'node_modules\n', 'node_modules/marker': 'here' });
    box.goal({ tasks: [fileTask('a'), fileTask('b')] });
    const target = box.path('node_modules');
    box.agent(`
      touch $T.txt
      if [ $T = a ]; then ln -s '${target}' node_modules
      else here=$PWD; cd ..; rm -rf "$here"; ln -s '${target}' "$here"; fi`);
    await run(box, 3, '--max-rounds=2');
    expect(fs.readdirSync(target)).toEqual(['marker']);
    expect(box.worktrees()).toEqual([]);
  });
});
