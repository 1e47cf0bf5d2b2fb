import { join } from 'node:path';
import * as z from 'zod/mini';
import { homeOf } from '../sandbox/caches.ts';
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
  permissions: ['--allow-tool=write', '--allow-tool=shell'],
  needs: ({ env }) =>
    ownFolder(
      env.COPILOT_HOME || join(homeOf(env), '.copilot'),
      'settings.json mcp-config.json lsp-config.json copilot-instructions.md hooks agents skills extensions installed-plugins',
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
  error: maybe(z.object({ message: text })),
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
  return {
    'assistant.message': on({ data: z.object({ content: text }) }, ({ data }) => {
      problem = undefined;
      if (data.content) output.emit({ type: 'text', text: data.content });
    }),
    'tool.execution_start': on({ data: ToolStart }, ({ data }) => {
      output.emit({ type: 'tool-call', id: data.toolCallId, name: data.toolName, detail: data.arguments });
    }),
    'tool.execution_complete': on(
      { data: ToolEnd },
      ({ data: { toolCallId, success, shellExecution, result, error } }) => {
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
