// The commands here are only ever text for the guard to read.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: They are shell scripts.

import fs from 'node:fs';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test as plainTest, vi } from 'vitest';
import { guard } from '../../src/guard/guard.ts';
import { commandFault } from '../../src/guard/rules.ts';
import { activate, activity, claude, cursor, send } from '../modes/chat/hook-support.js';
import { Sandbox, test } from '../support/sandbox.js';

let project;
beforeAll(() => {
  project = new Sandbox();
  vi.stubEnv('HOME', project.home);
  vi.stubEnv('TMPDIR', project.tmp);
  project.write({
    'goals/shop.yaml': '',
    'tillgreen.yaml': '',
    '.cursor/hooks.json': '',
    '.tillgreen/active.json': '',
    'src/a.js': '',
  });
  fs.symlinkSync(project.home, project.path('away'));
  fs.symlinkSync(project.path('goals'), project.path('shortcut'));
});
afterAll(() => project.remove());

const scope = (more) => ({ root: project.repo, goal: 'goals/shop.yaml', ...more });
const refusal = (command, more) => guard({ name: 'Shell', command, cwd: project.repo, edits: [] }, scope(more));

const denied = {
  'force-push': [
    'git push --force origin main',
    'git push -uf origin main',
    'git push origin main --force-with-lease=main',
    'git push origin +HEAD:main',
    'git push --mirror',
    'git -C src -c a=b --no-pager push -f',
    '/usr/bin/git.exe push -f',
    'g"i"t pu\\sh \'-f\'',
    "$'\\x67it' push -f",
    'git \\\n push -f',
  ],
  'hard reset': [
    'ls && git reset --hard',
    'ls\ngit reset HEAD~1 --har',
    'echo "a $(git reset --hard)"',
    'echo `git reset --hard`',
    'diff <(git reset --hard) x',
    'if true; then git reset --hard; fi',
    'f() { git reset --hard; }',
    "bash -lc 'git reset --hard'",
    'sh -c "sh -c \'git reset --hard\'"',
    'eval git reset --hard',
    'sudo -u root env -i A=1 nohup timeout -s KILL 5 git reset --hard',
    "env -S 'git reset --hard'",
    "echo 'git reset --hard' | sh",
    "bash <<'E'\ngit reset --hard\nE",
    'cat <<E | bash\ngit reset --hard\nE',
    'cat <<E\n$(git reset --hard)\nE',
    "sh <<< 'git reset --hard'",
    "X='git reset'; $X --hard",
    'powershell -Command "git reset --hard"',
    'git reset --hard\necho "unclosed',
  ],
  'delete the repository': [
    'echo $(rm -rf .git)',
    'rm -fr ./.git/',
    'rm -rf .',
    'rm -rf ../repo',
    'rm -rf .git/objects',
    'rm -rf .g*',
    'rm -rf {dist,.git}',
    'rm -rf "$PWD"',
    'rm -rf "$(git rev-parse --show-toplevel)/.git"',
    'cd src && rm -rf ../.git',
    '(cd src); rm -rf .git',
    'D=.git; rm -rf "${D:?}"',
    'for d in dist .git; do rm -rf $d; done',
    'echo .git | xargs rm -rf',
    'npx -y rimraf@5 .git',
    'mv .git ../elsewhere',
    'find . -delete',
    'find . -name .git -type d -exec rm -rf {} +',
    'Remove-Item -Recurse -Force .git',
  ],
  'outside the project': [
    'rm -rf ~/photos',
    'rm "$HOME/notes.txt"',
    'rm -rf ../notes',
    'cd .. && rm -r notes',
    'rm -rf away/',
    'rm -rf away/photos',
    'rm -rf "$(pwd)/../tmp"',
    "find ~ -name '*.jpg' -delete",
    'find ../notes -mtime +3 -exec rm {} +',
    'find ~/photos -type f | xargs rm',
    'rsync -a --delete src/ ~/photos',
    'mv ~/photos ../tmp',
  ],
  "tillgreen's state": [
    'rm -rf .tillgreen',
    'rm .tillgreen/*.json',
    "cd .tillgreen; echo '{}' > active.json",
    'git clean -xfd',
    'git stash --all',
  ],
  'the goal': [
    'echo x >> goals/shop.yaml',
    '{ echo x; } &> goals/shop.yaml',
    'cat > shortcut/shop.yaml <<E\ntasks: []\nE',
    'sed -i.bak s/a/b/ goals/*.yaml',
    'sed -Ei s/a/b/ goals/shop.yaml',
    'perl -pi -e s/a/b/ goals/shop.yaml',
    'echo x | tee -a goals/shop.yaml',
    'cp ../notes/shop.yaml goals',
    'mv new.yaml goals/shop.yaml',
    'rm -r goals',
    'dd if=x of=goals/shop.yaml',
    'git -C goals checkout HEAD~1 -- shop.yaml',
    'git rm goals/shop.yaml',
    "find goals -name '*.yaml' -exec sed -i s/a/b/ {} \\;",
  ],
  'how the work is checked': ['truncate -s 0 tillgreen.yaml', ': >tillgreen.yaml'],
  'hook settings': ['rm -rf .cursor', 'echo {} > .claude/settings.local.json'],
  "the user's decision": [
    'tillgreen answer Q1 approve',
    'npx tillgreen@latest accept',
    'pnpm exec tillgreen reject T1',
    'tillgreen update',
    'yarn tillgreen clear',
    'node tools/dist/tillgreen.js clear',
    'npm run task:resume -- --force',
    'npm run task:goal -- clear',
    'yarn task:goal answer Q1 approve',
    'tillgreen resume --goal g --force',
    'tillgreen init --remove',
    'tillgreen dashboard',
    'tillgreen run goal.yaml --dashboard',
    'tillgreen start goals/shop.yaml --protection=off',
  ],
  'for the host to call': [
    'echo {} | tillgreen hook',
    'node node_modules/tillgreen/dist/hook.cjs',
    'npm run hook:stop',
    'tillgreen hook-stop',
  ],
};

const harmless = [
  'npm test',
  'rm -rf node_modules dist/* src/*.js',
  'rm -f .git/index.lock',
  'rm shortcut away',
  'rm -rf ../tmp/build /tmp/build',
  "find ../tmp -name '*.log' -delete",
  "find . -name '*.o' | xargs rm",
  'find ~ -name x -exec cat {} +',
  'cp ~/photos/1.jpg src',
  'del /q src\\a.js',
  'rm -rf "$UNSET/build" ""',
  'cd "$(mktemp -d)" && rm -rf .git',
  'cd ../tmp && rm -rf .git tillgreen.yaml',
  'pnpm rm goals',
  'npm run task:goal -- status',
  'git commit -m "never git push --force"',
  "echo 'rm -rf .git; $(git reset --hard)' # git reset --hard",
  "cat <<'E' > notes.md\ngit reset --hard $(rm -rf .git)\nE",
  'git push -u origin fix-f --follow-tags',
  'git push -o ci.skip=-f',
  'git reset --soft HEAD~1',
  'git clean -fd',
  'git clean -xfdn',
  'git clean -xfd src',
  'git clean -xfd -e .tillgreen',
  'git restore --staged goals/shop.yaml',
  'git checkout -b goals',
  'cat goals/shop.yaml tillgreen.yaml .tillgreen/active.json > ../tmp/out 2>&1',
  'sed -n 1,5p goals/shop.yaml',
  'grep -i x < goals/shop.yaml',
  'cp goals/shop.yaml ../tmp/',
  'mv src/a.js goals',
  'echo x > goals/other.yaml',
  "find . -name '*.pyc' -delete",
  'find . -type f -exec grep -l x {} +',
  'tillgreen status && tillgreen resume && tillgreen start goals/shop.yaml',
  'tillgreen log clear',
  'tillgreen clear --help',
  'command -v tillgreen clear',
];

plainTest.for(Object.entries(denied))('denies, and names the reason: %s', async ([reason, commands]) => {
  for (const command of commands) expect.soft((await refusal(command)) ?? '', command).toContain(reason);
});

plainTest('leaves reading, quoted words and ordinary work alone', async () => {
  for (const command of harmless) expect.soft(await refusal(command), command).toBeUndefined();
});

plainTest('deny and allow are prefixes of whole words, and the longer wins', async () => {
  const rules = { deny: ['npm publish', 'git tag'], allow: ['git reset --hard', 'npm publish --dry-run'] };
  for (const command of [
    'npm publish',
    'ls; sudo npm publish -f',
    'git -C src tag v1',
    'git reset --hard && git push -f',
    'git reset --hard >tillgreen.yaml',
  ])
    expect(await refusal(command, rules), command).toBeDefined();
  for (const command of ['npm publisher', 'echo npm publish', 'npm publish --dry-run', 'git -C . reset --hard HEAD'])
    expect(await refusal(command, rules), command).toBeUndefined();
});

plainTest('no wrapping hides a command, and no quoting invents one', async () => {
  const quote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
  const wrappers = [
    (inner) => `true && { ${inner}\n}`,
    (inner) => `echo "$( ${inner}\n)"`,
    (inner) => `sudo sh -c ${quote(inner)}`,
    (inner) => `eval ${quote(inner)}`,
    (inner) => `while false; do ${inner}\ndone | cat`,
  ];
  const commands = fc.constantFrom(
    ...Object.values(denied)
      .flat()
      .filter((command) => !command.includes('unclosed')),
  );
  await fc.assert(
    fc.asyncProperty(commands, fc.array(fc.constantFrom(...wrappers), { maxLength: 4 }), async (command, layers) => {
      const script = layers.reduce((inner, wrap) => wrap(inner), command);
      expect(await refusal(script), script).toBeDefined();
      expect(await refusal(`echo ${quote(script)}`), script).toBeUndefined();
    }),
    { seed: 4, numRuns: 300 },
  );
});

plainTest('on any text the parser ends, and the cheap look never lets through what it would refuse', async () => {
  const pieces = [...new Set([...Object.values(denied).flat(), ...harmless].flatMap((command) => command.split(' ')))];
  const piece = fc.oneof(fc.constantFrom(...pieces), fc.constantFrom(...'\'"`$(){}[]<>|&;\\\n*,\0'));
  const start = fc.constantFrom('', 'git ', 'rm ', 'cp ', 'sed ', 'find . ', 'echo > ', 'tillgreen ');
  await fc.assert(
    fc.asyncProperty(
      start,
      fc.array(piece, { maxLength: 10 }),
      fc.constantFrom(' ', ' ', ''),
      async (first, rest, gap) => {
        const command = first + rest.join(gap);
        expect(Boolean(await refusal(command))).toBe(Boolean(commandFault(command, project.repo, scope())));
      },
    ),
    { seed: 4, numRuns: 1500 },
  );
  for (const hog of [
    'X=\'eval "$X"; eval "$X"\'; eval "$X"',
    `a=aa; ${'a=$a$a; '.repeat(60)}`,
    `echo ${'{a,b}'.repeat(60)}`,
    `${'for a in 1 2 3 4 5; do '.repeat(30)} :; ${'done; '.repeat(30)}`,
  ])
    expect(await refusal(`${hog}\ngit push -f`), hog).toBeDefined();
});

test('it is on for the chat that runs the goal and its subagents, and tells the record', ({ box }) => {
  const push = (fields) => send(box, cursor(box, 'beforeShellExecution', { command: 'git push -f', ...fields }));
  expect(push()).toEqual({});
  activate(box);
  box.write({ 'tillgreen.yaml': 'guard: {allow: [git push]}\n' });
  expect(push().agent_message).toMatch(/force-push/);
  expect(push({ command: 'git push' })).toEqual({});
  expect(push({ conversation_id: 'other' })).toEqual({});
  expect(activity(box)).toMatchObject([{ kind: 'denied', command: 'git push -f' }]);
  send(box, cursor(box, 'subagentStart', { subagent_id: 's1', parent_conversation_id: 'c1' }));
  expect(push({ conversation_id: 's1' }).permission).toBe('deny');
});

test('edit tools are kept from the same files', ({ box }) => {
  activate(box);
  const use = (tool_name, file) => send(box, claude(box, 'PreToolUse', { tool_name, tool_input: { file_path: file } }));
  for (const file of [box.path('goals/shop.yaml'), 'src/../tillgreen.yaml', '.tillgreen/x', '.claude/settings.json'])
    expect(use('Edit', file).hookSpecificOutput.permissionDecision).toBe('deny');
  expect([use('Read', 'tillgreen.yaml'), use('Write', 'src/tillgreen.yaml')]).toEqual([{}, {}]);
});

test('guard.always follows tillgreen.yaml, which traps nobody when it is broken', ({ box }) => {
  const publish = () => send(box, cursor(box, 'beforeShellExecution', { command: 'npm publish' })).permission;
  box.write({ 'tillgreen.yaml': 'guard: {always: true, deny: [npm publish]}\n' });
  expect([publish(), publish()]).toEqual(['deny', 'deny']);
  box.write({ 'tillgreen.yaml': 'guard: {always: true, deny: [npm publish]\n' });
  expect(publish()).toBeUndefined();
  expect(
    send(box, cursor(box, 'preToolUse', { tool_name: 'Write', tool_input: { file_path: 'tillgreen.yaml' } })),
  ).toEqual({});
});
