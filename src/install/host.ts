import type { HostName } from '../hosts/hook-event.ts';
import type { Edit } from './edits.ts';
import type { Server } from './launch.ts';
import type { McpEdit } from './mcp-entry.ts';

export type Mapping = Record<string, unknown>;

/** What `init` and `doctor` know of a chat program. Where its hooks are kept is in chat/hook-limits.ts. */
export interface Host {
  name: HostName;
  title: string;
  /** Any of these on the PATH shows that it is used. */
  programs: string[];
  events: string[];
  /** An item of an event's list. */
  entry(event: string, hook: Mapping): Mapping;
  /** Top-level keys without which it refuses the file. */
  required?: Mapping;
  /** Its rule, chat command and worker. `cli` is how the agent calls tillgreen. */
  instructions(cli: string): Edit[];
  /** Our entry among its MCP servers. */
  mcp(server: Server): McpEdit;
  /** What it would refuse or ignore in its settings, each with the way to mend it. */
  faults(settings: Mapping, text: string): string[];
  /** What a person must do once before it runs a project's hooks. */
  trustStep?: string;
}
