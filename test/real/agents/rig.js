import { expect } from 'vitest';
import { loopbackOnly } from '../support/namespace.js';
import { test } from '../support/rig.js';

test('a command in the rig has no network but loopback', async ({ rig, skip }) => {
  skip(loopbackOnly().length === 0, 'no network namespace can be made here');
  const { stdout } = await rig.run(['node', '-p', 'Object.keys(os.networkInterfaces()).join()']);
  expect(stdout).toBe('lo\n');
});

test.for([
  ['/v1/messages', [{ name: 'Bash' }], 'tool_use'],
  ['/v1/responses', [{ name: 'exec_command' }], 'function_call'],
  ['/v1/chat/completions', [{ function: { name: 'bash' } }], 'tool_calls'],
  [
    '/v1beta/models/m:streamGenerateContent',
    [{ functionDeclarations: [{ name: 'run_shell_command' }] }],
    'functionCall',
  ],
])('the model server plays a script on %s', async ([route, tools, call], { rig }) => {
  const client = `for (const body of ${JSON.stringify([{}, ...Array(3).fill({ tools, stream: true })])}) {
    const reply = await fetch(process.env.MODEL_URL + '${route}', { method: 'POST', body: JSON.stringify(body) });
    console.log(JSON.stringify([reply.status, await reply.text()]));
  }`;
  const steps = [{ shell: 'echo hi' }, { status: 429, message: 'slow down' }, { text: 'all done' }];
  const { stdout, requests } = await rig.run(['node', '--input-type=module', '-e', client], { steps });
  expect(JSON.parse(`[${stdout.trim().replaceAll('\n', ',')}]`)).toEqual([
    [200, expect.stringContaining('"ok"')],
    [200, expect.stringMatching(new RegExp(`${call}.*echo hi`, 's'))],
    [429, expect.stringContaining('slow down')],
    [200, expect.stringContaining('all done')],
  ]);
  expect(requests.map((request) => request.step)).toEqual(steps);
});
