// A chat's agent works among the user's own files. The shell commands here are only ever text for the guard to read.

import fs from 'node:fs';
import { describe, expect } from 'vitest';
import { Chat } from '../../support/chat.js';
import { fileTask, test } from '../../support/sandbox.js';

const refuses = (chat) => (command) =>
  chat.send('beforeShellExecution', 'PreToolUse', { command, cwd: chat.box.repo }).permission === 'deny';

const DISCARDING = [
  'git checkout -- .',
  'git checkout .',
  'git checkout HEAD README.md',
  'git checkout -f',
  'git switch --discard-changes main',
  'git restore .',
  'git restore -SW :/',
  "git restore '*.md'",
  'cd src && git restore ..',
  'git restore $(git diff --name-only)',
  'git -C src -C .. restore .',
  'git checkout-index -af',
  'git read-tree -u --reset HEAD',
  'git rm -f README.md',
  'git clean -fd',
  'git clean -f drafts',
  'git clean -fdX -e .tillgreen src',
  'git stash && git stash drop',
  'rm -rf drafts',
];
const DROPPING = ['git stash clear', 'git stash drop', 'git update-ref -d refs/stash', 'git reflog expire --all'];

function open(box) {
  box.commit({ '.gitignore': '.env\nnode_modules\n', 'src/a.js': '1', 'src/b.js': '1' });
  box.goal({ tasks: [fileTask('A'), fileTask('B', { depends_on: ['A'] })] });
  return new Chat(box);
}

describe.concurrent("the user's uncommitted work", () => {
  test('is kept from commands that would destroy it, and from no others', ({ box }) => {
    const chat = open(box);
    box.write({ 'README.md': 'mine\n', 'drafts/idea.txt': '', 'src/.env': '', 'node_modules/x/a.js': '' });
    chat.begin();
    expect(DISCARDING.filter((command) => !refuses(chat)(command))).toEqual([]);
    const harmless = [
      'git checkout -b topic',
      'git checkout main',
      'git restore --staged README.md',
      'git restore src',
      'git clean -nd',
      'git clean -f',
      'git clean -fd src',
      'git clean -fd -e drafts -e other',
      'git clean -fdX node_modules',
      'git stash',
      'git stash pop',
      'git stash clear',
      'mv drafts sketches',
      'rm -rf node_modules src/a.js',
    ];
    expect(harmless.filter(refuses(chat))).toEqual([]);
    box.git('stash');
    expect(DROPPING.filter((command) => !refuses(chat)(command))).toEqual([]);
  });

  test('includes ignored files, but neither what a tool made nor what the agent did', ({ box }) => {
    const chat = open(box);
    box.commit({
      '.gitignore': '.env\n*.local\ndata\ndist\nlib\n*.pyc\n*.log\n.cache\n.keys\n',
      '.env.example': 'A=\n',
    });
    const made = ['dist/a.js', 'lib/a.js', 'src/a.pyc', 'run.log', '.cache/x'];
    const mine = ['.env', 'data/2024/orders.csv', '.keys/deploy', 'drafts/idea.txt'];
    box.write(Object.fromEntries([...made, ...mine].map((name) => [name, 'x'])));
    chat.begin();
    chat.edit({ 'data/scratch.csv': '', 'own.local': '', 'A.txt': '' });
    chat.stop();
    box.write({ 'later.local': '' });
    chat.type('Go on');
    // An editor that saves by renaming makes a new file of it.
    fs.rmSync(box.path('.env'));
    chat.edit({ '.env': 'y', 'env.new': '' });

    const destructive = [
      'rm .env',
      'rm later.local',
      'rm -rf data',
      'rm data/2024/*.csv',
      'rm -r .keys',
      'cp .env.example .env',
      'mv README.md drafts/idea.txt',
      'find . -delete',
      'find drafts -type f -delete',
      "find . -iname '*.CSV' -delete",
      "find . -path './data/*' -mtime -9 -exec rm {} +",
      'find . -type d -name 2024 -prune -exec rm -r {} +',
      "find . -path ./src -prune -o -name '.env*' -print0 | xargs -0 rm",
      "find . -maxdepth 1 -type f ! -name '*.md' | xargs rm",
    ];
    expect(destructive.filter((command) => !refuses(chat)(command))).toEqual([]);
    const harmless = [
      'rm -rf dist lib .cache run.log src',
      'rm data/scratch.csv own.local A.txt',
      'cp -n .env.example .env',
      'cp .env .env.bak',
      'mv env.new .env',
      "find . \\( -name '*.pyc' -o -name '*.log' \\) -delete",
      'find . -type d -empty -delete',
      "find . -path ./data -prune -o -name '*.csv' -exec rm {} +",
      'find data -maxdepth 1 -type f | xargs rm',
    ];
    expect(harmless.filter(refuses(chat))).toEqual([]);
  });

  test("with none, an agent may take back its own edits, but not an earlier task's", ({ box }) => {
    const chat = open(box);
    chat.begin();
    chat.edit({ 'src/a.js': '2', 'A.txt': '' });
    expect([...DISCARDING, ...DROPPING].filter(refuses(chat))).toEqual([]);
    chat.stop();
    chat.edit({ 'src/a.js': '3', 'src/b.js': '3' });
    const commands = ['git restore src/a.js', 'git restore src/b.js', 'git clean -fd'];
    expect(commands.map(refuses(chat))).toEqual([true, false, true]);
  });

  test('is lent to the run that `watch` begins, and enters no commit', ({ box }) => {
    box.goal({ gates: ['test -e drafts/idea.txt'], tasks: [fileTask('A'), fileTask('B', { depends_on: ['A'] })] });
    box.write({ 'drafts/idea.txt': '' });
    const chat = new Chat(box);
    chat.begin();
    chat.edit({ 'A.txt': '' });
    chat.stop();
    box.write({ 'later.txt': '' });
    chat.type('Go on');
    chat.send('sessionEnd', 'SessionEnd', {});
    box.agent('touch $T.txt');
    box.cli(0, ['watch', '--once', '--agent-command', 'puppet']);
    expect(box.git('log', '--format=', '--name-only', 'main..tillgreen/g').split(/\n+/)).toEqual(['B.txt', 'A.txt']);
  });
});

test("a chat's agent reaches only the notes of the task at hand", ({ box }) => {
  const chat = open(box);
  chat.begin();
  box.cli(0, ['memory', 'write', 'mine', 'For A alone', '--task', 'A']);
  chat.edit({ 'A.txt': '' });
  chat.stop();
  expect(box.cli(2, ['memory', 'read', 'mine', '--task', 'A']).stderr).toContain('private');
  expect(['A', 'B'].map((id) => refuses(chat)(`tillgreen memory list --task=${id}`))).toEqual([true, false]);
  chat.edit({ 'B.txt': '' });
  chat.stop();
  expect(box.cli(0, ['memory', 'read', 'mine', '--task', 'A']).stdout).toContain('For A alone');
});
