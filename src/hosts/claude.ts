import { fields, pathIn, text } from './fields.ts';
import type { HookEvent, HookReply, HostName, ToolCall } from './hook-event.ts';
import type { Host, Payload } from './host.ts';

const EDIT_TOOL = /^(?:Write|Edit|MultiEdit|NotebookEdit)$/;

export const claude: Host = {
  name: 'claude',
  sent: (payload) => 'hook_event_name' in payload,
  variables: ['CLAUDE_PROJECT_DIR'],
  read: (payload, base) => readClaudeFormat('claude', payload, toolOf(payload, base)),
  spell: spellClaudeFormat,
};

function toolOf(payload: Payload, base: string): ToolCall {
  const name = text(payload.tool_name);
  const input = fields(payload.tool_input);
  if (name === 'Bash' || name === 'PowerShell') return { name, command: text(input.command), cwd: base, edits: [] };
  return { name, edits: EDIT_TOOL.test(name) ? pathIn(base, input.file_path, input.notebook_path) : [] };
}

/** Codex uses this format too. A `SubagentStop` is left out: the chat's turn goes on. */
export function readClaudeFormat(host: HostName, payload: Payload, tool: ToolCall): HookEvent | undefined {
  const from = { host, chat: text(payload.session_id) };
  const reply = text(payload.last_assistant_message) || undefined;
  switch (payload.hook_event_name) {
    case 'SessionStart':
      return { ...from, type: 'session-start' };
    case 'SessionEnd':
      return { ...from, type: 'session-end' };
    case 'UserPromptSubmit':
      return { ...from, type: 'prompt', text: text(payload.prompt) };
    case 'PreToolUse':
      return { ...from, type: 'before-tool', tool };
    case 'PostToolUse': {
      const { stdout, stderr } = fields(payload.tool_response);
      const output = text(payload.tool_response) || text(stdout) + text(stderr);
      return { ...from, type: 'after-tool', tool, ok: true, output };
    }
    case 'PostToolUseFailure':
      return { ...from, type: 'after-tool', tool, ok: false, output: text(payload.error) };
    case 'Stop':
      return { ...from, type: 'stop', status: 'completed', reply };
    case 'StopFailure':
      return { ...from, type: 'stop', status: 'error', reply: reply ?? (text(payload.error) || undefined) };
    default:
      return undefined;
  }
}

export function spellClaudeFormat(reply: HookReply, event: HookEvent, payload: Payload): object {
  const { followUp, notice, context, deny } = reply;
  const hookEventName = payload.hook_event_name;
  const shown = notice ? { systemMessage: notice } : {};
  if (event.type === 'before-tool' && deny)
    return { hookSpecificOutput: { hookEventName, permissionDecision: 'deny', permissionDecisionReason: deny } };
  if (event.type === 'stop' && followUp) return { decision: 'block', reason: followUp, ...shown };
  if ((event.type === 'session-start' || event.type === 'prompt' || event.type === 'after-tool') && context)
    return { hookSpecificOutput: { hookEventName, additionalContext: context }, ...shown };
  return shown;
}
