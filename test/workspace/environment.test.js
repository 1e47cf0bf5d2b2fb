import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { ownGoWork } from '../../src/workspace/build-folders.ts';
import { miseTrust } from '../../src/workspace/mise.ts';
import { withMovedPaths } from '../../src/workspace/moved-paths.ts';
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
  expect(withMovedPaths(env, { from, to })).toEqual({
    ...stays,
    PATH: `${to}/node_modules/.bin:${to}/.tools:${from}/.tools:/usr/bin`,
    PYTHONPATH: `${to}/src`,
    GOFLAGS: `-modfile=${to}/go.mod -v`,
  });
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
