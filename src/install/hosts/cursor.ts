import { isMapping } from '../../text/json.ts';
import type { Host, Mapping } from '../host.ts';
import { commandText, ruleText, workerFile } from '../instructions.ts';
import { jsonMcpEntry } from '../mcp-entry.ts';
import { markdownFile } from '../text-files.ts';

const events = [
  'sessionStart',
  'sessionEnd',
  'beforeSubmitPrompt',
  'beforeShellExecution',
  'preToolUse',
  'postToolUse',
  'postToolUseFailure',
  'afterFileEdit',
  'afterAgentResponse',
  'subagentStart',
  'stop',
];
const otherEvents = `subagentStop afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile preCompact
  afterAgentThought beforeTabFileRead afterTabFileEdit workspaceOpen`.split(/\s+/);

export const cursor: Host = {
  name: 'cursor',
  title: 'Cursor',
  programs: ['cursor', 'cursor-agent'],
  events,
  // Shell commands come through beforeShellExecution.
  entry: (event, hook) => (event === 'preToolUse' ? { ...hook, matcher: '^(Write|Delete)$' } : hook),
  required: { version: 1 },
  instructions: (cli) => [
    markdownFile(
      '.cursor/rules/tillgreen.mdc',
      { description: 'How to work on a tillgreen goal', alwaysApply: true },
      ruleText(cli),
    ),
    markdownFile('.cursor/commands/tillgreen.md', undefined, commandText(cli)),
    workerFile('.cursor/agents'),
  ],
  // It may start a server outside the project.
  mcp: (server) => jsonMcpEntry('.cursor/mcp.json', server, { env: { TILLGREEN_PROJECT: '${workspaceFolder}' } }),
  faults: (settings) => faultsOf(settings).map((fault) => `${fault} Until then Cursor ignores the whole file.`),
};

function faultsOf(settings: Mapping): string[] {
  const faults = isCount(settings.version) ? [] : ['"version" must be 1.'];
  for (const [event, list] of Object.entries(isMapping(settings.hooks) ? settings.hooks : {})) {
    if (![...events, ...otherEvents].includes(event)) faults.push(`"${event}" is no known event. Rename or remove it.`);
    else if (!Array.isArray(list)) faults.push(`hooks.${event} must be a list.`);
    else faults.push(...list.flatMap((hook, at) => needs(hook).map((need) => `hooks.${event}[${at}] needs ${need}.`)));
  }
  // Cursor strips comments without regard to strings.
  const slashes = /"[^"]*\/\/[^"]*"/.exec(JSON.stringify(settings));
  if (slashes) faults.push(`the // in ${slashes[0]} is read as a comment. Move that text into a script.`);
  return faults;
}

function needs(hook: unknown): string[] {
  if (!isMapping(hook)) return ['the form {"command": …}'];
  const { type = 'command', timeout = 1, loop_limit: loops, matcher = '' } = hook;
  const needed: [boolean, string][] = [
    [type === 'command' || type === 'prompt', '"command" or "prompt" as its "type"'],
    [typeof hook[type === 'prompt' ? 'prompt' : 'command'] === 'string', `a "${type === 'prompt' ? type : 'command'}"`],
    [typeof timeout === 'number' && timeout > 0, 'a "timeout" above 0'],
    [isCount(loops ?? 1), 'null or a whole number above 0 as its "loop_limit"'],
    [typeof matcher === 'string', 'text as its "matcher"'],
  ];
  return needed.flatMap(([isMet, need]) => (isMet ? [] : [need]));
}

function isCount(value: unknown): boolean {
  return Number.isInteger(value) && Number(value) > 0;
}
