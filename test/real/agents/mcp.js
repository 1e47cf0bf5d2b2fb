// What real agents can tell us while they work: through the MCP server, and from inside a sandbox.
import { expect } from 'vitest';
import { fileTask } from '../../support/sandbox.js';
import { test, textOf } from '../support/rig.js';

// Only running the check gives "got 42".
const doubling = {
  id: 'a',
  done_when: [{ command_passes: 'echo "got $(($(cat a.txt) * 2))"; test $(cat a.txt) = 7' }],
};

async function play(rig, command, options) {
  const { requests, ...result } = await rig.run(command, options);
  expect(
    requests.map((request) => request.step),
    result.output,
  ).toEqual(options.steps);
  const told = requests.map(textOf);
  return { ...result, firstTold: (words) => told.findIndex((text) => text.includes(words)), told };
}

test('Claude Code calls our tools as init registered them', async ({ box, rig }) => {
  box.cli(0, ['init', '--host', 'claude']);
  box.goal({ tasks: [doubling, fileTask('b')] });
  const call = (name, args) => ({ tool: `mcp__tillgreen__${name}`, args });
  const steps = [
    { write: 'a.txt', content: '21\n' },
    call('check'),
    call('memory_write', { name: 'db', text: 'use port 5544', shared: true }),
    { write: 'a.txt', content: '7\n' },
    call('check'),
    { text: 'Wrote a.' },
    call('current_task'),
    call('ask', { text: 'Which colour?' }),
    { text: 'Asked.' },
  ];
  const command = ['tillgreen', 'run', 'goal.yaml', '--agent', 'claude'];
  const { code, output, firstTold, told } = await play(rig, command, { agents: ['claude'], steps });
  expect(code, output).toBe(3);
  expect(firstTold('got 42')).toBe(2);
  expect(firstTold('1 check passed')).toBe(5);
  expect(told[6]).toContain('use port 5544');
  expect(told[7].split('# Task b').length).toBe(3);
  expect(box.status()).toMatchObject({
    tasks: [{ state: 'done', attempts: 1 }, { state: 'blocked' }],
    questions: [{ task: 'b', text: 'Which colour?' }],
  });
});

test('Codex asks, checks and leaves notes from inside its sandbox', async ({ box, rig }) => {
  box.goal({ tasks: [doubling, fileTask('b')] });
  box.write({ [`${box.home}/.bash_profile`]: 'PATH=/usr/bin:/bin\n' });
  const steps = [
    // The sandbox leaves the temporary folder writable, and the whole test lies in it.
    { shell: `touch '${box.repo}/escaped'; echo 21 >a.txt; tillgreen check` },
    { shell: 'tillgreen memory write --shared db "use port $((5500 + 44))" && tillgreen memory read db' },
    { shell: 'echo 7 >a.txt' },
    { text: 'Wrote a.' },
    { shell: 'tillgreen ask "Which colour?"' },
    { text: 'Asked.' },
  ];
  box.commit({
    'tillgreen.yaml': {
      agent: {
        name: 'codex',
        args: ['--sandbox', 'workspace-write', '--config', 'sandbox_workspace_write.exclude_slash_tmp=true'],
      },
    },
  });
  const command = ['tillgreen', 'run', 'goal.yaml'];
  const { code, output, firstTold, told } = await play(rig, command, { agents: ['codex'], steps });
  expect(code, output).toBe(3);
  expect(box.exists('escaped')).toBe(false);
  expect(firstTold('got 42'), told[1].slice(-1500)).toBe(1);
  expect(firstTold('use port 5544'), told[2].slice(-1500)).toBe(2);
  expect(told[4]).toContain('use port 5544');
  expect(box.status().questions).toMatchObject([{ task: 'b', text: 'Which colour?' }]);
  expect(box.git('diff', '--name-only', 'main', 'tillgreen/g')).toBe('a.txt');
});
