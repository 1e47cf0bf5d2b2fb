// The MCP client is slow to load, so import this file only with import().

import { type CallToolResult, Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { messageOf, Refusal } from '../errors.ts';
import { LONGEST_TIMER_MS } from '../process/signals.ts';
import type { McpServer, Tool } from './types.ts';

type McpTool = Tool<Record<string, unknown>>;

export async function connect(server: McpServer): Promise<{ tools: McpTool[]; close(): Promise<void> }> {
  const client = new Client({ name: 'tillgreen', version: '1' });
  let said = '';
  try {
    if ('url' in server) {
      const requestInit = { headers: server.headers };
      await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit }));
    } else {
      const transport = new StdioClientTransport({ ...server, stderr: 'pipe' });
      transport.stderr?.on('data', (chunk) => {
        said = `${said}${chunk}`.slice(-1000);
      });
      await client.connect(transport);
    }
    return { tools: await toolsOf(client, server.prefix ?? ''), close: () => client.close() };
  } catch (error) {
    await client.close();
    const name = 'url' in server ? server.url : server.command;
    throw new Refusal(`The MCP server ${name} could not be used: ${messageOf(error)}\n${said}`.trim());
  }
}

async function toolsOf(client: Client, prefix: string): Promise<McpTool[]> {
  const { tools } = await client.listTools();
  return tools.map(({ name, description, inputSchema }) => ({
    name: prefix + name,
    metadata: { description, paramSchema: inputSchema },
    async fn(params, { signal }) {
      // The loop has its own time-outs, so the client's 60 s are turned off.
      return textOf(await client.callTool({ name, arguments: params }, { signal, timeout: LONGEST_TIMER_MS }));
    },
  }));
}

function textOf({ content, structuredContent, isError }: CallToolResult): unknown {
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return part.uri;
    return part.type === 'resource' && 'text' in part.resource ? part.resource.text : `[${part.type} left out]`;
  });
  if (isError) throw new Error(parts.join('\n'));
  return parts.join('\n') || structuredContent;
}
