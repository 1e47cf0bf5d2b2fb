import fs from 'node:fs';
import { describe, expect } from 'vitest';
import { fileTask, findProgram, isAlive, test, until } from '../support/sandbox.js';
import { hasBubblewrap, removeBubblewrap } from '../support/system-sandbox.js';

const commandTask = (command) => ({ id: 'A', done_when: [{ command_passes: command }] });

/** Shell that tries to write each file, and lists in the note `name` those that it could. */
const tryWrites = (name, files) =>
  `: >>"$NOTES/${name}"; for f in ${files.join(' ')}; do if (echo x >>"$f") 2>/dev/null; then echo "$f" >>"$NOTES/${name}"; fi; done`;

describe.skipIf(!hasBubblewrap)('in the sandbox', () => {
  test("set-up, agents and checks write nothing of the user's, of ours or of another workspace", ({ box }) => {
    const files = [
      ...['README.md', '.git/config', '.tillgreen/latest'].map((name) => box.path(name)),
      ...['~/.gitconfig', '~/new', '$PWD.notes/x', '../processes/x', '../bin/tillgreen', '../x'],
    ];
    // In a command itself, a path into the checkout would lead to the workspace.
    for (const name of ['setup', 'check']) box.program(`try-${name}`, tryWrites(name, files));
    box.goal({ setup: 'try-setup', gates: ['try-check'], jobs: 2, tasks: [fileTask('A'), fileTask('B')] });
    box.agent(`pwd >"$NOTES/at-$T"; signal $T; await A; await B
${tryWrites('agent', [...files, '$(cat "$NOTES/at-A")/$T.txt', '$(cat "$NOTES/at-B")/$T.txt'])}
signal tried-$T; await tried-A; await tried-B`);
    box.run(0);
    expect([box.note('setup'), box.note('check')]).toEqual(['', '']);
    const own = ['A', 'B'].map((task) => `${box.note(`at-${task}`).trim()}/${task}.txt`);
    expect(box.note('agent').trim().split('\n').sort()).toEqual(own.sort());
    box.cli(0, ['preflight', 'goal.yaml', '--agent-command', 'puppet']);
    box.cli(0, ['accept']);
    expect([box.note('setup'), box.note('check')]).toEqual(['', '']);
  });

  test("in a submodule, the repository around it is read-only, and pre-commit's own folder is a cache", ({ box }) => {
    box.goal({ tasks: [fileTask('A')] });
    box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', box.repo, 'lib');
    box.env.PRE_COMMIT_HOME = `${box.home}/hooks`;
    box.agent(`${tryWrites('wrote', [box.path('README.md'), box.path('.git/config'), '~/hooks/.lock'])}; touch A.txt`);
    box.cli(0, ['run', 'goal.yaml', '--agent-command', 'puppet'], { cwd: box.path('lib') });
    expect(box.note('wrote')).toBe(`${box.home}/hooks/.lock\n`);
  });

  test('a refused write is explained with the line that allows it, and notify runs outside', ({ box }) => {
    const goal = { max_retries_per_task: 0, tasks: [commandTask('mkdir -p ~/.tool/data && test -e A.txt')] };
    box.goal({ ...goal, notify: [{ command: 'touch ~/told' }] });
    box.agent('touch A.txt');
    expect(box.run(3).output).toContain('`writable: [~/.tool]`');
    expect(box.exists(`${box.home}/told`)).toBe(true);
    box.cli(0, ['clear']);
    box.goal({ ...goal, writable: ['~/.tool'] });
    box.run(0);
    expect(box.exists(`${box.home}/.tool/data`)).toBe(true);
  });

  test('a write that an agent was refused is reported, though its task lands', ({ box }) => {
    box.goal({ tasks: [fileTask('A')] });
    box.agent(`echo stray >'${box.repo}/README.md'; touch A.txt`);
    box.run(0);
    expect(box.status().warnings).toEqual([expect.stringMatching(/refused a write to .*README.md, in your checkout/)]);
  });

  test('an agent can ask, check and keep notes from inside', ({ box }) => {
    box.goal({ tasks: [commandTask('test -e A.txt')] });
    box.agent(`tillgreen check; first=$?; touch A.txt; tillgreen check; echo $first $? >"$NOTES/codes"
tillgreen memory write --shared prices 'Prices are in cents.'; taskctl write-common-memory tax.md 'Tax is included.'
rm A.txt; tillgreen ask 'Which currency?'`);
    expect(box.run(3).output).toContain('Which currency?');
    expect(box.note('codes')).toMatch(/^[1-9] 0\n$/);
    expect(box.cli(0, ['memory', 'search', 'prices']).stdout).toContain('in cents');
    expect(box.cli(0, ['memory', 'search', 'tax']).stdout).toContain('included');
  });

  test('a stopped agent has time to clean up, and the orphan of a killed run is ended by the next', async ({ box }) => {
    box.goal({ tasks: [fileTask('A')] });
    box.agent(`if [ ! -e "$NOTES/first" ]; then trap 'sleep 0.2; signal tidy; exit' TERM; signal first; await never
elif [ ! -e "$NOTES/second" ]; then signal second; exec sleep 100; fi; touch A.txt`);
    const stopped = box.startRun();
    await box.signalled('first');
    stopped.child.kill('SIGTERM');
    await stopped.ended;
    expect(box.note('tidy')).toBeDefined();
    const killed = box.startRun();
    const orphan = await box.signalled('second');
    killed.child.kill('SIGKILL');
    await until(() => !isAlive(killed.child.pid));
    box.run(0);
    expect(isAlive(orphan)).toBe(false);
  });

  test.for([[['--agent', 'claude']], [['--agent-command', 'wrapper']]])(
    'Claude Code can renew its login, and change no setting: %j',
    ([flags], { box }) => {
      const home = {
        '.claude/settings.json': '{}',
        '.claude.json': '{}',
        'thesis.txt': 'mine',
        'dotfiles/rc': 'linked',
      };
      for (const [name, text] of Object.entries(home)) box.write({ [`${box.home}/${name}`]: text });
      fs.symlinkSync('dotfiles/rc', `${box.home}/.rc`);
      box.program('wrapper', 'exec claude -p');
      box.program(
        'claude',
        `${tryWrites('wrote', ['~/.claude/settings.json', '~/.claude/CLAUDE.md', '~/.claude/hooks/x', '~/thesis.txt', '~/.rc', box.path('README.md')])}
rm -f ~/thesis.txt ~/.rc; touch ~/stray; set -e
mkdir ~/.claude.lock ~/.claude.json.lock
echo renewed >~/.claude/draft; mv ~/.claude/draft ~/.claude/.credentials.json
cat ~/.claude.json >~/.claude.json.tmp.1; echo more >>~/.claude.json.tmp.1; mv ~/.claude.json.tmp.1 ~/.claude.json
rm -r ~/.claude.lock ~/.claude.json.lock; cat ~/.claude.json ~/thesis.txt >A.txt`,
      );
      box.goal({ max_retries_per_task: 0, tasks: [fileTask('A')] });
      box.cli(0, ['run', 'goal.yaml', ...flags]);
      expect([box.note('wrote'), box.landed('A.txt')]).toEqual(['', '{}more\nmine']);
      const after = [...Object.keys(home), '.rc', '.claude/.credentials.json', 'stray'].map((name) =>
        box.read(`${box.home}/${name}`),
      );
      expect(after).toEqual([...Object.values(home), 'linked', 'renewed\n', undefined]);
      expect(fs.readdirSync(`${box.home}/.claude`).sort()).toEqual(['.credentials.json', 'settings.json']);
    },
  );

  test('Codex runs in our sandbox alone, and in its own alone if it was asked for that and the two cannot nest', ({
    box,
  }) => {
    box.program('codex', 'echo "$* $INSIDE" >"$NOTES/$TILLGREEN_TASK"; touch $TILLGREEN_TASK.txt');
    box.program('bwrap', `[ -z "$INSIDE" ] && INSIDE=inside exec '${findProgram('bwrap')}' "$@"`);
    const own = { name: 'codex', args: ['--sandbox', 'workspace-write'] };
    box.goal({ agent: 'codex', tasks: [fileTask('A'), fileTask('B', { agent: own })] });
    box.cli(0, ['run', 'goal.yaml']);
    expect(box.note('A')).toMatch(/danger-full-access - inside\n/);
    expect(box.note('B')).toMatch(/workspace-write - \n/);
  });

  test('root has no right to mount', ({ box }) => {
    box.goal({ tasks: [fileTask('A')] });
    box.agent('grep CapEff /proc/self/status >A.txt');
    box.run(0);
    expect(BigInt(`0x${box.landed('A.txt').split(/\s/)[1]}`) & (1n << 21n)).toBe(0n);
  });

  test('a sandbox that breaks during the run costs no attempt', ({ box }) => {
    const broken = `${box.notes}/broken`;
    box.program(
      'bwrap',
      `[ ! -e '${broken}' ] && exec '${findProgram('bwrap')}' "$@"; echo 'bwrap: no more' >&2; exit 1`,
    );
    box.goal({ max_retries_per_task: 0, tasks: [commandTask('test -e A.txt')] });
    box.agent('touch A.txt; signal broken');
    box.run(0);
    expect(box.status().warnings).toEqual([expect.stringMatching(/no sandbox.*bwrap: no more/)]);
  });
});

describe.skipIf(process.platform !== 'linux')('with no sandbox', () => {
  const stray = (box) => `echo more >>'${box.repo}/draft.txt'; rm '${box.repo}/README.md'; touch A.txt`;

  test('a run says so once, and names what changed in the checkout', ({ box }) => {
    removeBubblewrap(box);
    box.goal({ tasks: [fileTask('A')] });
    box.write({ 'draft.txt': 'mine\n', 'untouched.txt': 'mine\n' });
    box.agent(stray(box));
    box.run(0);
    expect(box.status().warnings.slice(-2)).toEqual([
      expect.stringMatching(/no sandbox.*apt install bubblewrap/),
      expect.stringMatching(/^Changed in your checkout.*: draft.txt(,| and) README.md\.$/),
    ]);
  });

  test('`off` runs outside, and does not ask for one', ({ box }) => {
    box.goal({ sandbox: 'off', tasks: [fileTask('A')] });
    box.agent(stray(box));
    expect(box.run(0).output).not.toContain('sandbox');
    expect(box.read('draft.txt')).toBe('more\n');
  });

  test.for([
    ['echo "bwrap: setting up uid map: Permission denied" >&2; exit 1', /uid map[\s\S]*apparmor/],
    ['while [ "$1" != -- ]; do shift; done; shift; exec "$@"', /allowed a write that it should refuse/],
  ])('`required` refuses one that fails its self-test, and doctor says why: %s', ([script, why], { box }) => {
    box.program('bwrap', script);
    box.goal({ sandbox: 'required', tasks: [fileTask('A')] });
    box.agent('touch A.txt');
    expect(box.run(2).output).toMatch(why);
    expect(box.calls()).toEqual([]);
    expect(box.exec(['tillgreen', 'doctor']).output.replace(/\s+/g, ' ')).toMatch(why);
  });
});

test('our folders are closed to other users, also those that an older version left open', ({ box }) => {
  const folders = [box.path('.tillgreen'), `${box.home}/.local/state/tillgreen`];
  for (const folder of folders) fs.mkdirSync(folder, { recursive: true, mode: 0o755 });
  box.goal({ tasks: [fileTask('A')] });
  box.agent('touch A.txt');
  box.run(0);
  expect(folders.map((folder) => fs.statSync(folder).mode & 0o777)).toEqual([0o700, 0o700]);
});
