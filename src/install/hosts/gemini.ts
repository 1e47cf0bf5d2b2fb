import { isMapping } from '../../text/json.ts';
import type { Host } from '../host.ts';
import { commandText, ruleText, summary, workerFile } from '../instructions.ts';
import { jsonMcpEntry } from '../mcp-entry.ts';
import { section, tomlFile } from '../text-files.ts';
import { groupedEntry, groupFaults } from './grouped.ts';

export const gemini: Host = {
  name: 'gemini',
  title: 'Gemini CLI',
  programs: ['gemini'],
  events: ['SessionStart', 'SessionEnd', 'BeforeAgent', 'BeforeTool', 'AfterTool', 'AfterAgent'],
  entry: groupedEntry,
  instructions: (cli) => [
    section('GEMINI.md', ruleText(cli)),
    // The prompt hook sees only the expansion, so that begins with what the person typed.
    tomlFile('.gemini/commands/tillgreen.toml', {
      description: summary,
      prompt: `/tillgreen {{args}}\n\n${commandText(cli)}`,
    }),
    workerFile('.gemini/agents'),
  ],
  mcp: (server) => jsonMcpEntry('.gemini/settings.json', server),
  faults: (settings) => [
    ...groupFaults(settings),
    ...(isMapping(settings.hooksConfig) && settings.hooksConfig.enabled === false
      ? ['"hooksConfig.enabled" turns every hook off. Remove it.']
      : []),
  ],
  trustStep: 'Gemini CLI skips the hooks of a folder that you have not trusted: start it here, and trust the folder.',
};
