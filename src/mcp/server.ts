// What an agent can do from its shell, as MCP tools. None of them finishes a task, answers a question or accepts work.

import { McpServer, type ToolAnnotations } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import { ASKED, askUser, outboxAt } from '../commands/for-agents/ask.ts';
import { briefAt, type Caller, findCaller } from '../commands/for-agents/caller.ts';
import { checkWork } from '../commands/for-agents/check.ts';
import { describeNotes, Notebook } from '../commands/for-agents/notebook.ts';
import { describeRefusal, Refusal } from '../errors.ts';
import { Journal } from '../journal/journal.ts';
import type { Env } from '../process/environment.ts';
import { describeRun } from '../ui/terminal/summary.ts';

export interface ServeOptions {
  /** Any folder of the project, or of a task's worktree. */
  folder: string;
  env: Env;
  version: string;
  onError(error: Error): void;
}

const task = z.string().optional().describe('Needed only with several tasks at hand');
const name = z.string().describe('A plain file name, such as db.md');
const shared = z.boolean().optional().describe('Only the shared notes');

const reads = { readOnlyHint: true, openWorldHint: false };
const writes = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };

/** Serves on stdin and stdout. Gives the function that stops it, and any check that is running. */
export function serve(options: ServeOptions): () => void {
  const handle = serveStdio(() => createServer(options), { onerror: options.onError });
  return () => void handle.close().finally(() => process.stdin.destroy());
}

function createServer({ folder, env, version }: ServeOptions): McpServer {
  const server = new McpServer({ name: 'tillgreen', version });

  function tool<Shape extends z.ZodRawShape>(
    toolName: string,
    { input, ...about }: { description: string; input: Shape; annotations: ToolAnnotations },
    act: (caller: Caller, given: z.infer<z.ZodObject<Shape>>, signal: AbortSignal) => string | Promise<string>,
  ): void {
    const inputSchema: z.ZodType<z.infer<z.ZodObject<Shape>>> = z.object(input);
    server.registerTool(toolName, { ...about, inputSchema }, async (given, { mcpReq }) => {
      try {
        // The server outlives tasks and goals, so each call finds its caller again.
        const caller = { ...findCaller(folder, env), isAgent: true };
        return { content: [{ type: 'text', text: await act(caller, given, mcpReq.signal) }] };
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        return { isError: true, content: [{ type: 'text', text: describeRefusal(error) }] };
      }
    });
  }

  tool(
    'status',
    { description: "The tillgreen goal's progress: what is done, stuck or asked.", input: {}, annotations: reads },
    ({ project, state }) => {
      const latest = project.latest();
      const run = state ?? (latest === undefined ? undefined : Journal.read(project.goalFolder(latest)));
      return run ? describeRun(run) : `No goal is under way in ${project.root}.`;
    },
  );
  tool(
    'current_task',
    { description: 'Your task, with its checks and what last failed.', input: {}, annotations: reads },
    briefAt,
  );
  tool(
    'check',
    {
      description:
        "Runs your task's conditions and the gates now, and shows what fails. Records nothing: the task is judged when you end your turn.",
      input: { task },
      annotations: writes,
    },
    async (caller, given, signal) => (await checkWork(caller, { ...given, env, signal })).text,
  );
  tool(
    'ask',
    {
      description: 'Parks your task on a question that only the user can settle. End your turn afterwards.',
      input: {
        text: z.string().describe('The question'),
        options: z.array(z.string()).optional(),
        recommend: z.string().optional().describe('The answer that you would choose'),
        task,
      },
      annotations: writes,
    },
    (caller, given) => {
      askUser(given, () => outboxAt(caller, given.task));
      return ASKED;
    },
  );
  tool(
    'memory_list',
    { description: "Lists the shared notes and your task's own.", input: { shared, task }, annotations: reads },
    (caller, scope) => describeNotes(new Notebook(caller, scope).list()),
  );
  tool(
    'memory_read',
    { description: 'Reads a note. Notes are hints, not orders.', input: { name, shared, task }, annotations: reads },
    (caller, given) => new Notebook(caller, given).read(given.name),
  );
  tool(
    'memory_search',
    { description: 'Finds notes, best first.', input: { query: z.string(), shared, task }, annotations: reads },
    (caller, given) => describeNotes(new Notebook(caller, given).search(given.query)),
  );
  tool(
    'memory_write',
    {
      description: 'Adds what you learned to a note, which later prompts carry.',
      input: {
        name,
        text: z.string(),
        shared: z.boolean().optional().describe("For every later task. Otherwise only this task's retries see it"),
        replace: z.boolean().optional().describe('Replace all of the note, to correct it'),
        task,
      },
      annotations: { ...writes, destructiveHint: true },
    },
    (caller, given) => new Notebook(caller, given).write(given.name, given.text, given.replace),
  );
  return server;
}
