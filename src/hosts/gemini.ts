import { isMapping } from '../text/json.ts';
import { formatAsClaude, groupedEntry, groupFaults, parseAsClaude } from './claude.ts';
import type { HookEvent, ToolCall } from './hook-event.ts';
import type { Host } from './host.ts';
import { fields, type Payload, pathIn, text } from './payload.ts';

export const gemini: Host = {
  name: 'gemini',
  title: 'Gemini CLI',
  agentVariable: 'GEMINI_CLI',
  programs: ['gemini'],
  recognises: (payload) =>
    /^(?:Before|After)/.test(text(payload.hook_event_name)) ||
    (text(payload.hook_event_name).startsWith('Session') && 'timestamp' in payload),
  parse,
  format: (reply, event, payload) =>
    event.type === 'before-tool' && reply.deny
      ? { decision: 'deny', reason: reply.deny }
      : formatAsClaude(reply, event, payload),
  folderVariables: ['GEMINI_PROJECT_DIR'],
  repeatsReplies: true,
  hooks: {
    file: '.gemini/settings.json',
    events: ['SessionStart', 'SessionEnd', 'BeforeAgent', 'BeforeTool', 'AfterTool', 'AfterAgent'],
    stopEvent: 'AfterAgent',
    entry: groupedEntry,
    timeoutPerSecond: 1000,
    defaultTimeoutSeconds: 60,
    faults: (settings) => [
      ...groupFaults(settings),
      ...(isMapping(settings.hooksConfig) && settings.hooksConfig.enabled === false
        ? ['"hooksConfig.enabled" turns every hook off. Remove it.']
        : []),
    ],
  },
  instructions: {
    rule: 'GEMINI.md',
    command: '.gemini/commands/tillgreen.toml',
    goalCommand: '.gemini/commands/goal.toml',
    subagent: '.gemini/agents/orchestrate-worker.md',
  },
  mcp: { file: '.gemini/settings.json' },
  trustStep: 'Gemini CLI skips the hooks of a folder that you have not trusted: start it here, and trust the folder.',
};

/** The events whose payloads differ from Claude Code's only in the name. */
const CLAUDE_NAMES: Record<string, string> = { BeforeAgent: 'UserPromptSubmit', BeforeTool: 'PreToolUse' };

function parse(payload: Payload, base: string): HookEvent | undefined {
  const from = { host: 'gemini', chat: text(payload.session_id) };
  const name = text(payload.hook_event_name);
  const tool = toolOf(payload, base);
  if (name === 'AfterAgent')
    return { ...from, type: 'stop', status: 'completed', reply: text(payload.prompt_response) || undefined };
  if (name !== 'AfterTool')
    return parseAsClaude('gemini', { ...payload, hook_event_name: CLAUDE_NAMES[name] ?? name }, tool);
  const { error, llmContent, returnDisplay } = fields(payload.tool_response);
  // A command's exit code is only in the text for the model.
  const ok = !error && !(tool.command !== undefined && /^Exit Code: [1-9]/m.test(text(llmContent).slice(-500)));
  const output = text(fields(error).message) || text(error) || text(returnDisplay);
  return { ...from, type: 'after-tool', tool, ok, output };
}

function toolOf(payload: Payload, base: string): ToolCall {
  const name = text(payload.tool_name);
  const input = fields(payload.tool_input);
  if (name === 'run_shell_command') {
    const [cwd = base] = pathIn(base, input.dir_path, input.directory);
    return { name, command: text(input.command), cwd, edits: [] };
  }
  return { name, edits: name === 'write_file' || name === 'replace' ? pathIn(base, input.file_path) : [] };
}
