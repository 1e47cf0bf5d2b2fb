import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { ownGoWork } from '../../src/workspace/build-folders.ts';
import { miseTrust } from '../../src/workspace/mise.ts';
import { leadingInto, withMovedCommand, withMovedPaths } from '../../src/workspace/moved-paths.ts';
import { fileTask, test } from '../support/sandbox.js';

const moveIn = (box) => ({ from: box.repo, to: path.join(box.root, 'w') });

test('paths into the checkout are moved, but for ignored data and installed tools', ({ box }) => {
  const { from, to } = moveIn(box);
  box.write({
    '../w/go.mod': '',
    '../w/data/.gitkeep': '',
    '.tools/lint': '',
    'cli.js': '',
    'node_modules/.bin/a': '',
  });
  fs.symlinkSync('../../cli.js', box.path('node_modules/.bin/shop'));
  const stays = { KEY: `${from}/key.json`, DATA: `${from}/data`, OTHER: `${from}-2/go.mod`, HOME: from };
  const PATH = `${from}/node_modules/.bin:${from}/.tools:/usr/bin`;
  const env = { ...stays, PATH, PYTHONPATH: `${from}/src`, GOFLAGS: `-modfile=${from}/go.mod -v` };
  expect({ ...env, ...withMovedPaths(leadingInto(env, { from, to }), { from, to }) }).toEqual({
    ...stays,
    PATH: `${to}/node_modules/.bin:${to}/.tools:${from}/.tools:/usr/bin`,
    PYTHONPATH: `${to}/src`,
    GOFLAGS: `-modfile=${to}/go.mod -v`,
  });
});

test("a command's paths into the checkout are moved, but for what only the checkout has", ({ box }) => {
  const [from, to] = [box.repo, path.join(box.root, "it's mine")];
  box.write({ [`${to}/test/a.js`]: '', 'test/a.js': '', 'data/a.csv': '', 'draft.sh': '', 'dist/cli.js': '' });
  fs.symlinkSync(from, path.join(box.root, 'link'));
  const moved = (command) => withMovedCommand(command, [{ from, to }], box.root);
  const said = (words) =>
    box
      .exec(['sh', '-c', moved(`printf '%s\\n' ${words}`)])
      .stdout.trim()
      .split('\n');

  const spellings = [from, `'${from}'`, `"${from}"`, '~/repo', '"$HOME/repo"', `${box.root}/link`];
  expect(said(spellings.join(' '))).toEqual(spellings.map(() => to));
  expect(said(`${from}/test/*.js "--in=${from}/test/" ${from}/new.txt::x ${from}/dist/cli.js`)).toEqual([
    `${to}/test/a.js`,
    `--in=${to}/test/`,
    `${to}/new.txt::x`,
    `${to}/dist/cli.js`,
  ]);
  for (const command of [
    `sh ${from}/draft.sh ${from}/data/*.csv >/dev/null`,
    `ls ${from}-2 ${from}/../lib /mnt${from} "$ROOT"${from} http://host${from}`,
    `! grep -rq '${from}' src`,
  ])
    expect(moved(command)).toBe(command);
});

test('a gate that names the checkout by its full path checks the work', ({ box }) => {
  box.commit({ price: '1\n' });
  box.goal({
    max_retries_per_task: 0,
    gates: [`cd '${box.repo}' && grep -q 1 price`],
    tasks: [fileTask('a'), fileTask('b')],
  });
  box.agent('touch $T.txt; [ $T = a ] || echo 2 >price');
  box.run(3);
  expect(box.states()).toEqual({ a: 'done', b: 'blocked' });
});

test("a go.work outside the checkout lists the workspace's module", ({ box }) => {
  const move = moveIn(box);
  box.write({ 'go.mod': '', '../lib/go.mod': '', '../go.work': 'go 1.22\nuse (\n\t./repo // ours\n\t./lib\n)\n' });
  const { GOWORK } = ownGoWork({ GOWORK: box.path('../go.work') }, move);
  expect(box.read(GOWORK)).toBe(`go 1.22\nuse (\n\t"${move.to}" // ours\n\t"${box.root}/lib"\n)\n`);
});

test('mise trusts a workspace only if it trusts the checkout', ({ box }) => {
  const move = moveIn(box);
  expect(miseTrust(box.env, move)).toEqual({});
  const trusted = path.join(box.home, '.local/state/mise/trusted-configs');
  fs.mkdirSync(trusted, { recursive: true });
  fs.symlinkSync(box.repo, path.join(trusted, 'repo-1'));
  expect(miseTrust(box.env, move)).toEqual({ MISE_TRUSTED_CONFIG_PATHS: move.to });
});

test('what .worktreeinclude names and local settings are copied, less our hooks, and never committed', ({ box }) => {
  box.write({ '.gitignore': '*.key\n', '.worktreeinclude': 'a.key\nmissing\ndraft.txt\n', 'CLAUDE.md': 'tracked\n' });
  box.goal({ tasks: [fileTask('a')] });
  const hooks = (...commands) => ({ hooks: { Stop: commands.map((command) => ({ hooks: [{ command }] })) } });
  box.write({ 'a.key': '', 'b.key': '', 'draft.txt': '', 'CLAUDE.local.md': '' });
  box.write({ '.claude/settings.local.json': hooks('tillgreen hook', 'say done') });
  box.agent('ls >"$NOTES/files"; cp .claude/settings.local.json "$NOTES"; touch a.txt; git add --all');
  box.run(0);
  expect(box.note('files')).toBe('CLAUDE.local.md\nCLAUDE.md\nREADME.md\na.key\ngoal.yaml\n');
  expect(JSON.parse(box.note('settings.local.json'))).toEqual(hooks('say done'));
  expect(box.git('diff', '--name-only', 'main', 'tillgreen/g')).toBe('a.txt');
});
