import * as z from 'zod/mini';
import type { AgentEvent, TurnResult } from '../engine/agent.ts';
import { detail, maybe, number, text } from './fields.ts';
import { type Reader, streamingAgent } from './streaming.ts';
import { failure, type Trouble, troubleOfStatus } from './trouble.ts';

export const copilot = streamingAgent({
  name: 'copilot',
  title: 'Copilot CLI',
  program: 'copilot',
  install: 'npm install -g @github/copilot',
  login: 'Run `copilot login`, or set a valid COPILOT_GITHUB_TOKEN.',
  reports: 'nothing',
  permissions: ['--allow-tool=write', '--allow-tool=shell'],
  args: ({ model, resume }, permissions) => [
    ...['--output-format', 'json'],
    ...(model ? [`--model=${model}`] : []),
    ...(resume ? [`--resume=${resume.session}`] : []),
    ...permissions,
  ],
  reader: () => new CopilotReader(),
});

const Problem = z.object({ errorType: text, statusCode: number, message: text });
const ToolEnd = z.object({
  toolCallId: text,
  success: maybe(z.boolean()),
  shellExecution: maybe(z.object({ exitCode: number })),
  result: maybe(z.object({ content: text })),
  error: maybe(z.object({ message: text })),
});
const Line = z.discriminatedUnion('type', [
  z.object({ type: z.literal('assistant.message'), data: z.object({ content: text }) }),
  z.object({
    type: z.literal('tool.execution_start'),
    data: z.object({ toolCallId: text, toolName: z.string(), arguments: detail }),
  }),
  z.object({ type: z.literal('tool.execution_complete'), data: ToolEnd }),
  z.object({ type: z.literal('session.error'), data: Problem }),
  z.object({ type: z.literal('result'), sessionId: text, exitCode: number }),
]);

const TROUBLES = new Map<string | undefined, Trouble>([
  ['authentication', 'login'],
  ['quota', 'credit'],
  ['rate_limit', 'limit'],
]);

class CopilotReader implements Reader {
  result: TurnResult | undefined;
  session: string | undefined;
  #said: string | undefined;
  /** The last error, unless the model has answered since. */
  #error: z.infer<typeof Problem> | undefined;

  read(json: unknown): AgentEvent[] {
    const line = Line.safeParse(json).data;
    switch (line?.type) {
      case 'assistant.message':
        this.#error = undefined;
        if (!line.data.content) return [];
        this.#said = line.data.content;
        return [{ type: 'text', text: line.data.content }];
      case 'tool.execution_start':
        return [{ type: 'tool-call', id: line.data.toolCallId, name: line.data.toolName, detail: line.data.arguments }];
      case 'tool.execution_complete': {
        const { toolCallId: id, success, shellExecution, result, error } = line.data;
        const ok = success === true && !shellExecution?.exitCode;
        return [{ type: 'tool-result', id, ok, output: result?.content ?? error?.message }];
      }
      case 'session.error':
        this.#error = line.data;
        return [];
      case 'result': {
        const { errorType, statusCode, message } = this.#error ?? {};
        this.session = line.sessionId;
        this.result =
          line.exitCode || this.#error
            ? failure(copilot, TROUBLES.get(errorType) ?? troubleOfStatus(statusCode), message)
            : { outcome: 'finished', message: this.#said };
        return [];
      }
      case undefined:
        return [];
    }
  }
}
