// Our server among a host's MCP servers. An entry of that name which `init` did not write is the user's, and stays.

import { parse, TomlError } from 'smol-toml';
import { Refusal } from '../errors.ts';
import type { Host, Mapping } from '../hosts/host.ts';
import { isMapping } from '../text/json.ts';
import type { Content, Edit } from './edits.ts';
import { JsonText } from './json-text.ts';
import { isOurServer, type Server } from './launch.ts';
import { section } from './text-files.ts';

const SERVERS = 'mcpServers';
const NAME = 'tillgreen';

interface McpEdit extends Edit {
  /** The entry of our name that the text has, whoever wrote it. */
  entryIn(text: Content): unknown;
}

const isBlank = (text: Content) => !text?.trim();

export function mcpEntry({ mcp: { file, extra = {} } }: Host, server: Server): McpEdit {
  return (file.endsWith('.toml') ? tomlMcpEntry : jsonMcpEntry)(file, server, extra);
}

/** `extra` goes into a new entry only, so what the user has added or changed there stays. */
function jsonMcpEntry(file: string, server: Server, extra: Mapping): McpEdit {
  const path = [SERVERS, NAME];
  const entry = { ...server, ...extra };
  const entryIn = (text: Content = '') => (isBlank(text) ? undefined : new JsonText(text, file).get(path));
  return {
    file,
    entryIn,
    apply(text = '') {
      if (isBlank(text)) return `${JSON.stringify({ [SERVERS]: { [NAME]: entry } }, null, 2)}\n`;
      const json = new JsonText(text, file);
      json.expect([SERVERS], 'object');
      if (json.get(path) === undefined) json.set(path, entry);
      else if (isOurServer(json.get(path)))
        for (const [key, value] of Object.entries(server)) json.set([...path, key], value);
      return json.text;
    },
    undo(text) {
      if (text === undefined || !isOurServer(entryIn(text))) return text;
      const json = new JsonText(text, file);
      return json.remove(path) ? undefined : json.text;
    },
  };
}

/** A marked table at the end of the file: no TOML library keeps comments and layout. */
function tomlMcpEntry(file: string, server: Server, extra: Mapping): McpEdit {
  const keys = Object.entries({ ...server, ...extra }).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  const block = section(file, [`[mcp_servers.${NAME}]`, ...keys].join('\n'), ['# tillgreen:begin', '# tillgreen:end']);
  function entryIn(text: Content = '', hint = 'Mend that line, and try again.'): unknown {
    try {
      const { mcp_servers: servers } = parse(text.replace(/^\ufeff/, ''));
      return isMapping(servers) ? servers[NAME] : undefined;
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      throw new Refusal(`${file}:${error.line}: ${error.message.split('\n')[0]}.`, `${hint} The file was left alone.`);
    }
  }
  return {
    file,
    entryIn,
    apply(text) {
      if (entryIn(text) !== undefined && block.undo(text) === text) return text;
      const after = block.apply(text);
      entryIn(after, 'Write each of its servers as a table, [mcp_servers.NAME], so that ours can be added.');
      return after;
    },
    undo: block.undo,
  };
}
