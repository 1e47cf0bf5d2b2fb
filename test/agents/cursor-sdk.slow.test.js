import fs from 'node:fs';
import path from 'node:path';
import { describe, expect } from 'vitest';
import { createAgent, whatAgentReports } from '../../src/agents/table.ts';
import { fileTask, isAlive, test, until } from '../support/sandbox.js';
import { startTurn } from './turn.js';

/** Puts the faked SDK into the project's node_modules, and sets a key. */
function fakeSdk(box, steps) {
  box.write({
    '.git/info/exclude': 'node_modules\n',
    'node_modules/@cursor/sdk/index.js': fs.readFileSync(path.join(import.meta.dirname, 'support/fake-cursor-sdk.cjs')),
    [path.join(box.notes, 'steps.json')]: steps,
  });
  box.env.CURSOR_API_KEY = 'made-up-key';
}
const start = (box, name, more) => startTurn(createAgent({ kind: 'named', name }, { root: box.repo }), box, more);
const calls = (box) => (box.note('sdk') ?? '').split('\n').filter(Boolean).map(JSON.parse);
const called = (box, name) => calls(box).filter(({ call }) => call === name);

test.for(['cursor-sdk', 'cursor-cloud'])(
  '%s is refused before the run without its package or key',
  (agent, { box }) => {
    box.goal({ agent, tasks: [fileTask('a')] });
    const { stderr } = box.cli(2, ['run', 'goal.yaml']);
    expect(stderr).toContain('@cursor/sdk@1.5.3');
    expect(stderr).toContain('CURSOR_API_KEY');
    expect(box.git('branch', '--list', 'tillgreen/*')).toBe('');
    expect(() => createAgent({ kind: 'named', name: agent, args: ['--yolo'] })).toThrow('does not take "--yolo"');
    expect(whatAgentReports({ kind: 'named', name: agent })).toBe('tokens');
  },
);

describe('cursor-sdk', () => {
  test('messages become events', async ({ box }) => {
    const says = (text) => ({ type: 'assistant', message: { content: [{ type: 'text', text }] } });
    const tool = { type: 'tool_call', call_id: 'c1', name: 'shell', args: { command: 'ls' } };
    const tokens = { type: 'usage', usage: { inputTokens: 100, outputTokens: 20, cacheReadTokens: 30 } };
    const stream = [{ ...tool, status: 'running' }, { ...tool, status: 'error', result: 'no' }, { type: 'novel' }];
    fakeSdk(box, [{ stream: [...stream, tokens, says('All '), says('done.'), tokens] }]);
    const { events, result } = start(box, 'cursor-sdk', { model: 'm1' });
    const usage = { inputTokens: 140, cachedTokens: 60, outputTokens: 40, model: 'm1' };
    expect(await result).toEqual({ outcome: 'finished', message: 'All done.', session: 'agent-1', usage });
    expect(events).toMatchObject([
      { type: 'output', text: 'a line that the SDK left open\n' },
      { type: 'tool-call', id: 'c1', name: 'shell', detail: 'ls' },
      { type: 'tool-result', id: 'c1', ok: false, output: 'no' },
      { type: 'output', text: '{"type":"novel"}\n' },
      { type: 'usage', usage: { outputTokens: 20 } },
      { type: 'text', text: 'All done.' },
      { type: 'usage', usage },
    ]);
    expect(calls(box)[0]).toMatchObject({ apiKey: 'made-up-key', model: { id: 'm1' }, local: { cwd: box.repo } });
  });

  test('a process that dies has failed', async ({ box }) => {
    fakeSdk(box, [{ shell: 'kill -9 $PPID' }]);
    expect(await start(box, 'cursor-sdk').result).toMatchObject({ outcome: 'failed' });
  });

  test('a cancelled turn cancels its run, and leaves no process', async ({ box }) => {
    fakeSdk(box, [{ shell: 'setsid sleep 1000 & echo $! >"$NOTES/daemon"', hang: true }]);
    const { result, abort } = start(box, 'cursor-sdk');
    await until(() => box.note('daemon'));
    abort();
    expect(await result).toMatchObject({ outcome: 'failed' });
    expect([called(box, 'cancel').length, isAlive(box.note('daemon'))]).toEqual([1, false]);
  });

  test('tasksolver-run uses it when its key is set, and the first retry resumes', ({ box }) => {
    fakeSdk(box, [{ shell: 'touch wrong.txt' }, { shell: 'echo $TILLGREEN_TASK $TILLGREEN_ATTEMPT >a.txt' }]);
    box.goal({ tasks: [fileTask('a')] });
    expect(box.cli(2, ['run', 'goal.yaml']).stderr).toContain('names no agent');
    expect(box.exec(['tasksolver-run', 'goal.yaml'], { env: { CURSOR_API_KEY: '' } }).stderr).toContain(
      'names no agent',
    );
    expect(box.exec(['tasksolver-run', 'goal.yaml']).code).toBe(0);
    expect(box.landed('a.txt')).toBe('a 2\n');
    expect(called(box, 'resume')).toMatchObject([{ id: 'agent-1', model: { id: 'default' } }]);
  });

  test.for([
    [{ agent: { command: 'touch a.txt' } }, []],
    [{}, ['--agent-command', 'touch a.txt']],
  ])('tasksolver-run keeps to the agent of %j and %j', ([settings, flags], { box }) => {
    fakeSdk(box, []);
    box.goal({ ...settings, tasks: [fileTask('a')] });
    expect([box.exec(['tasksolver-run', 'goal.yaml', ...flags]).code, calls(box)]).toEqual([0, []]);
  });
});

describe('cursor-cloud', () => {
  /** Gives a function that lists the remote's branches. Git reaches the folder in place of `url`. */
  function addRemote(box, name = 'origin', url = 'git@example.invalid:team/shop.git') {
    box.env.REMOTE = path.join(box.root, 'remote.git');
    box.git('init', '--quiet', '--bare', box.env.REMOTE);
    box.git('remote', 'add', name, url);
    box.git('config', `url.${box.env.REMOTE}.insteadOf`, url);
    publish(box);
    const listed = () => box.git('-C', box.env.REMOTE, 'for-each-ref', '--format=%(refname:short)').split('\n');
    return () => listed().filter((name) => name !== 'main');
  }

  const publish = (box) => box.git('push', '--quiet', box.env.REMOTE, 'main');

  test('commits that the user has not pushed are not published', ({ box }) => {
    const branches = addRemote(box);
    fakeSdk(box, [{ shell: 'touch a.txt' }]);
    box.goal({ agent: 'cursor-cloud', tasks: [fileTask('a')] });
    const { output } = box.exec(['tillgreen', 'run', 'goal.yaml']);
    expect(output).toContain('would publish 1 commit that you have not pushed');
    expect([branches(), calls(box)]).toEqual([[], []]);
    publish(box);
    box.cli(0, ['run', 'goal.yaml']);
  });

  test('an environment file that a local agent wrote is not pushed', ({ box }) => {
    addRemote(box);
    fakeSdk(box, [{ shell: 'touch a.txt' }]);
    const agent = [{ command: 'echo A=1 >.env; touch kept.txt; exit 75' }, 'cursor-cloud'];
    box.goal({ agent, tasks: [fileTask('a')] });
    publish(box);
    box.cli(0, ['run', 'goal.yaml']);
    expect([box.landed('kept.txt'), box.landed('.env')]).toEqual(['', undefined]);
    expect(box.git('-C', box.env.REMOTE, 'log', '--all', '--', '.env')).toBe('');
  });

  test("its branch goes through the checks, and the user's repository stays as it was", ({ box }) => {
    const branches = addRemote(box, 'hub', 'https://me:token@example.invalid/team/shop.git');
    fakeSdk(box, [
      { shell: 'git tag v9 && git push origin v9 && git mv README.md MOVED.md' },
      { shell: 'echo hi >a.txt' },
    ]);
    box.goal({ agent: { name: 'cursor-cloud', args: ['--remote=hub'] }, tasks: [fileTask('a')] });
    publish(box);
    const shared = () => [box.read('.git/config'), box.git('for-each-ref').replace(/\n.*tillgreen\/g$/m, '')];
    const before = shared();
    box.cli(0, ['run', 'goal.yaml']);

    expect(box.task('a')).toMatchObject({ state: 'done', attempts: 2 });
    expect(['a.txt', 'MOVED.md', 'README.md'].map((name) => box.landed(name))).toEqual(['hi\n', 'start\n', undefined]);
    expect(box.git('rev-list', '--count', 'main..tillgreen/g')).toBe('1');
    expect([shared(), box.exists('.git/FETCH_HEAD')]).toEqual([before, false]);
    expect(branches()).toEqual(['cursor/work-0', 'cursor/work-1', 'v9']);
    expect(called(box, 'create')).toMatchObject(
      Array(2).fill({ cloud: { repos: [{ url: 'https://example.invalid/team/shop' }] } }),
    );
  });

  test.for([
    ['changes nothing', { ends: { git: { branches: [{ branch: 'cursor/never-pushed' }] } } }, 'finished'],
    ['is turned away', { throws: { name: 'IntegrationNotConnectedError' } }, 'unusable'],
    ['starts from elsewhere', { shell: 'git checkout --orphan other && echo x >README.md' }, 'failed'],
    ['names no valid branch', { ends: { git: { branches: [{ branch: 'a:b' }] } } }, 'failed'],
  ])('when the agent %s, the files stay and our branch goes', async ([, step, outcome], { box }) => {
    const branches = addRemote(box);
    fakeSdk(box, [step]);
    expect(await start(box, 'cursor-cloud').result).toMatchObject({ outcome });
    expect([box.git('status', '--porcelain'), branches().filter((name) => !name.startsWith('cursor/'))]).toEqual([
      '',
      [],
    ]);
    expect(calls(box)[0].cloud.repos[0].url).toBe('https://example.invalid/team/shop');
  });

  test.for(['SIGINT', 'SIGKILL'])(
    'after a %s the cloud run is cancelled, and nothing is left',
    async (signal, { box }) => {
      const branches = addRemote(box);
      fakeSdk(box, [{ hang: true }, { shell: 'touch a.txt' }]);
      box.goal({ agent: 'cursor-cloud', tasks: [fileTask('a')] });
      publish(box);
      const { child, ended } = box.start(['tillgreen', 'run', 'goal.yaml']);
      await until(() => called(box, 'send').length > 0);
      child.kill(signal);
      await ended;
      await until(() => called(box, 'cancel').length > 0);
      expect(branches()).toHaveLength(signal === 'SIGINT' ? 0 : 1);
      box.cli(0, ['run', 'goal.yaml']);
      expect(branches()).toEqual(['cursor/work-0']);
    },
  );

  test('a project in a subfolder is pointed out, and changes outside it are taken too', async ({ box }) => {
    addRemote(box);
    fakeSdk(box, [{ shell: 'echo in >web/a.txt && echo out >README.md' }]);
    box.commit({ 'web/a.txt': '' });
    publish(box);
    await start(box, 'cursor-cloud', { cwd: box.path('web') }).result;
    expect([box.read('web/a.txt'), box.read('README.md')]).toEqual(['in\n', 'out\n']);
    expect(called(box, 'send')[0].prompt).toContain('The project is in `web/`');
  });

  test('with no remote, or one that refuses the push, no agent is started', async ({ box }) => {
    fakeSdk(box, []);
    const says = (text) => expect.stringContaining(text);
    expect(await start(box, 'cursor-cloud').result).toEqual({
      outcome: 'unusable',
      message: says('none named origin'),
    });
    box.git('remote', 'add', 'origin', path.join(box.root, 'absent.git'));
    expect(await start(box, 'cursor-cloud').result).toEqual({
      outcome: 'failed',
      message: says('git ls-remote failed'),
    });
    expect(calls(box)).toEqual([]);
  });
});
