import { join } from 'node:path';
import * as z from 'zod/mini';
import { homeOf } from '../files/home.ts';
import { keyAccount } from './account.ts';
import { detail, maybe, number, on, text } from './fields.ts';
import { keychains, ownFolder } from './needs.ts';
import { type StreamedOutput, streamingAgent } from './streaming.ts';
import { type Trouble, troubleOfStatus } from './trouble.ts';

export const copilot = streamingAgent({
  name: 'copilot',
  title: 'Copilot CLI',
  program: 'copilot',
  install: 'npm install -g @github/copilot',
  login: 'Run `copilot login`, or set a valid COPILOT_GITHUB_TOKEN.',
  reports: 'nothing',
  // Without the last, it refuses any command that names a URL, also one on PORT.
  permissions: () => ['--allow-tool=write', '--allow-tool=shell', '--allow-all-urls'],
  // Anything less refuses a command that names a path outside the folder.
  inSandbox: { permissions: ['--allow-all'] },
  account: (env) =>
    env.COPILOT_PROVIDER_BASE_URL
      ? { payer: 'the provider at COPILOT_PROVIDER_BASE_URL' }
      : (keyAccount(env, ['COPILOT_GITHUB_TOKEN', 'GH_TOKEN', 'GITHUB_TOKEN']) ?? { payer: 'your GitHub login' }),
  needs: ({ env }) =>
    ownFolder(
      env.COPILOT_HOME || join(homeOf(env), '.copilot'),
      {
        names: 'settings.json copilot-instructions.md hooks agents skills extensions installed-plugins',
        emptyForms: { 'mcp-config.json': { mcpServers: {} }, 'lsp-config.json': { lspServers: {} } },
      },
      ...keychains(env),
    ),
  args: ({ model, resume }, permissions) => [
    ...['--output-format', 'json'],
    ...(model ? [`--model=${model}`] : []),
    ...(resume ? [`--resume=${resume.session}`] : []),
    ...permissions,
  ],
  reader,
});

const Problem = z.object({ errorType: text, statusCode: number, message: text });
const ToolEnd = z.object({
  toolCallId: text,
  success: maybe(z.boolean()),
  shellExecution: maybe(z.object({ exitCode: number })),
  result: maybe(z.object({ content: text })),
  error: maybe(z.object({ message: text, code: text })),
});
const ToolStart = z.object({ toolCallId: text, toolName: z.string(), arguments: detail });

const TROUBLES = new Map<string | undefined, Trouble>([
  ['authentication', 'login'],
  ['quota', 'credit'],
  ['rate_limit', 'limit'],
]);

function reader(output: StreamedOutput) {
  /** The last error, unless the model has answered since. */
  let problem: z.infer<typeof Problem> | undefined;
  const calls = new Map<string | undefined, z.infer<typeof ToolStart>>();
  return {
    'assistant.message': on({ data: z.object({ content: text }) }, ({ data }) => {
      problem = undefined;
      if (data.content) output.emit({ type: 'text', text: data.content });
    }),
    'tool.execution_start': on({ data: ToolStart }, ({ data }) => {
      calls.set(data.toolCallId, data);
      output.emit({ type: 'tool-call', id: data.toolCallId, name: data.toolName, detail: data.arguments });
    }),
    'tool.execution_complete': on(
      { data: ToolEnd },
      ({ data: { toolCallId, success, shellExecution, result, error } }) => {
        const call = calls.get(toolCallId);
        calls.delete(toolCallId);
        if (call && error?.code === 'denied') output.deny(call.toolName, call.arguments);
        const ok = success === true && !shellExecution?.exitCode;
        output.emit({ type: 'tool-result', id: toolCallId, ok, output: result?.content ?? error?.message });
      },
    ),
    'session.error': on({ data: Problem }, ({ data }) => {
      problem = data;
    }),
    result: on({ sessionId: text, exitCode: number }, ({ sessionId, exitCode }) => {
      output.session = sessionId;
      if (!exitCode && !problem) output.finish();
      else output.fail(TROUBLES.get(problem?.errorType) ?? troubleOfStatus(problem?.statusCode), problem?.message);
    }),
  };
}
