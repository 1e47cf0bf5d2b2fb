import { realpathSync } from 'node:fs';
import * as z from 'zod/mini';
import { findProgram } from '../process/environment.ts';
import { cursorAccount } from './account.ts';
import { count, detail, maybe, number, on, text } from './fields.ts';
import { cursorNeeds } from './needs.ts';
import { type StreamedOutput, streamingAgent } from './streaming.ts';
import { troubleOfWords, type Wordings } from './trouble.ts';

export const cursor = streamingAgent({
  name: 'cursor',
  title: 'Cursor CLI',
  program: 'cursor-agent',
  find: (env) => (findProgram('cursor-agent', env) ? 'cursor-agent' : ifCursors(findProgram('agent', env))),
  install:
    process.platform === 'win32'
      ? "irm 'https://cursor.com/install?win32=true' | iex"
      : 'curl https://cursor.com/install -fsS | bash',
  login: 'Run `agent login`, or set a valid CURSOR_API_KEY.',
  reports: 'tokens',
  // Without it, it runs no command when there is no person to approve one.
  permissions: () => ['--force'],
  account: cursorAccount,
  needs: cursorNeeds,
  args: ({ model, resume }, permissions) => [
    // Its text format is silent until the end, which would look like a stall. --trust only trusts the folder.
    ...['-p', '--output-format', 'stream-json', '--trust'],
    ...(model ? ['--model', model] : []),
    ...(resume ? ['--resume', resume.session] : []),
    ...permissions,
  ],
  reader,
  exited(output, code, stderr) {
    const trouble = code === 0 ? undefined : troubleOfWords(WORDINGS, stderr);
    if (trouble && (output.result?.outcome ?? 'failed') === 'failed') output.fail(trouble, stderr);
  },
});

/** Many programs are called `agent`. Cursor's is a link into a folder named cursor-agent, or lies in one. */
function ifCursors(file: string | undefined): string | undefined {
  return file && /[\\/]cursor-agent([\\/]|$)/i.test(realpathSync(file)) ? file : undefined;
}

const Ran = maybe(z.object({ exitCode: number, stdout: text, stderr: text }));
const Tool = z.object({
  /** Set for the key `function`. Any other tool is named by its key. */
  name: text,
  args: detail,
  result: maybe(z.object({ success: Ran, failure: Ran, rejected: Ran, permissionDenied: Ran })),
});
const Tokens = z.object({
  inputTokens: z.number().check(z.nonnegative()),
  cacheReadTokens: count,
  cacheWriteTokens: count,
  outputTokens: count,
});

/** It gives its errors no code, only a line such as "Error: Authentication required." */
const WORDINGS: Wordings = {
  login: /^(\w*Error: )?(Authentication required|\[unauthenticated\])/m,
  limit: /^(\w*Error: )?(You.ve hit your usage limit|\[resource_exhausted\])/m,
  outage: /^(\w*Error: )?\[unavailable\]/m,
};

function reader(output: StreamedOutput) {
  return {
    assistant: on({ message: z.object({ content: z.array(z.object({ text })) }) }, ({ message }) => {
      output.emit({ type: 'text', text: message.content.map((part) => part.text ?? '').join('') });
    }),
    tool_call: on({ subtype: text, call_id: text, tool_call: z.record(z.string(), maybe(Tool)) }, (line) => {
      const [key, tool] = Object.entries(line.tool_call).find(([name]) => /ToolCall$|^function$/.test(name)) ?? [];
      if (!key || !tool) return;
      const id = line.call_id;
      const name = tool.name ?? key.replace(/ToolCall$/, '');
      if (line.subtype === 'started') output.emit({ type: 'tool-call', id, name, detail: tool.args });
      if (line.subtype !== 'completed') return;
      if (tool.result?.rejected || tool.result?.permissionDenied) output.deny(name, tool.args);
      const { success, failure: ran = success } = tool.result ?? {};
      const ok = success !== undefined && !success.exitCode;
      output.emit({ type: 'tool-result', id, ok, output: [ran?.stdout, ran?.stderr].join('') });
    }),
    result: on({ is_error: maybe(z.boolean()), result: text, session_id: text, usage: maybe(Tokens) }, (line) => {
      output.session = line.session_id;
      if (!line.is_error) output.finish(output.said ?? line.result);
      // `result` joins all of the model's messages, so it is searched for error wordings only if there were none.
      else output.fail(output.said ? undefined : troubleOfWords(WORDINGS, line.result ?? ''), line.result);
      if (!line.usage) return;
      const { inputTokens, cacheWriteTokens, cacheReadTokens: cachedTokens, outputTokens } = line.usage;
      output.emit({
        type: 'usage',
        usage: { inputTokens: inputTokens + cacheWriteTokens, cachedTokens, outputTokens },
      });
    }),
  };
}
