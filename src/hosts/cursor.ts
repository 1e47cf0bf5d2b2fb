import { fields, pathIn, text } from './fields.ts';
import { type HookEvent, type HookReply, OUR_PROMPT, type ToolCall } from './hook-event.ts';
import type { Host, Payload } from './host.ts';

const EDIT_TOOL = /^(?:Write|Edit|Delete)$/;

export const cursor: Host = {
  name: 'cursor',
  sent: (payload) => 'cursor_version' in payload || 'conversation_id' in payload,
  variables: ['CURSOR_PROJECT_DIR', 'CLAUDE_PROJECT_DIR'],
  read,
  spell,
  editChannel: eventName,
};

/** Cursor also runs the hooks in Claude Code's settings, with its own payloads. */
function eventName(payload: Payload): string {
  const name = text(payload.hook_event_name);
  return name === 'UserPromptSubmit' ? 'beforeSubmitPrompt' : name.charAt(0).toLowerCase() + name.slice(1);
}

function read(payload: Payload, base: string): HookEvent | undefined {
  const chat = text(payload.conversation_id ?? payload.session_id);
  const parent = text(payload.parent_conversation_id);
  const from = { host: 'cursor', chat, ...(parent && parent !== chat && { parent }) } as const;
  switch (eventName(payload)) {
    case 'sessionStart':
      return { ...from, type: 'session-start' };
    case 'sessionEnd':
      return { ...from, type: 'session-end' };
    case 'subagentStart': {
      const subagent = from.parent && chat ? chat : text(payload.subagent_id);
      return subagent ? { ...from, chat: chat || parent, type: 'subagent-start', subagent } : undefined;
    }
    case 'subagentStop': {
      // The chat's turn goes on, so this is no stop.
      const child = text(payload.child_conversation_id) || text(payload.subagent_id) || chat;
      return { ...from, chat: child, parent: parent || chat, type: 'reply', text: text(payload.summary) };
    }
    case 'beforeSubmitPrompt':
      return { ...from, type: 'prompt', text: text(payload.prompt) };
    case 'beforeShellExecution':
      return {
        ...from,
        type: 'before-tool',
        tool: { name: 'Shell', command: text(payload.command), cwd: base, edits: [] },
      };
    case 'preToolUse':
      return { ...from, type: 'before-tool', tool: toolOf(payload, base) };
    case 'postToolUse': {
      const result = fields(payload.tool_output);
      const output = text(result.output ?? result.stdout) + text(result.stderr);
      return { ...from, type: 'after-tool', tool: toolOf(payload, base), ok: !result.exitCode, output };
    }
    case 'postToolUseFailure':
      return {
        ...from,
        type: 'after-tool',
        tool: toolOf(payload, base),
        ok: false,
        output: text(payload.error_message),
      };
    case 'afterFileEdit':
      return { ...from, type: 'after-tool', tool: { name: 'Write', edits: pathIn(base, payload.file_path) }, ok: true };
    case 'afterAgentResponse':
      return { ...from, type: 'reply', text: text(payload.text) };
    case 'stop': {
      const { status = 'completed' } = payload;
      const loops = typeof payload.loop_count === 'number' ? payload.loop_count : undefined;
      const generation = text(payload.generation_id);
      return {
        ...from,
        type: 'stop',
        status: status === 'completed' || status === 'aborted' ? status : 'error',
        loops,
        key: generation ? `${chat} ${generation} ${loops ?? ''}` : undefined,
      };
    }
    default:
      return undefined;
  }
}

function toolOf(payload: Payload, base: string): ToolCall {
  const name = text(payload.tool_name);
  const input = fields(payload.tool_input);
  if (name === 'Shell' || name === 'Bash') {
    const [cwd = base] = pathIn(base, input.cwd, input.working_directory);
    return { name, command: text(input.command), cwd, edits: [] };
  }
  return { name, edits: EDIT_TOOL.test(name) ? pathIn(base, input.file_path, input.path) : [] };
}

function spell({ followUp, notice, context, deny }: HookReply, event: HookEvent): object {
  switch (event.type) {
    case 'before-tool':
      return deny ? { permission: 'deny', user_message: deny, agent_message: deny } : {};
    case 'session-start':
    case 'after-tool':
      return context ? { additional_context: context } : {};
    case 'prompt':
      return context ? { continue: true, additional_context: context } : {};
    case 'stop': {
      // A follow-up would undo the person's Stop.
      if (event.status !== 'completed') return {};
      if (followUp) return { followup_message: notice ? `${followUp}\n\nAlso tell the user:\n${notice}` : followUp };
      if (!notice) return {};
      return { followup_message: `${OUR_PROMPT} Pass this on to the user, then stop. Change nothing.\n\n${notice}` };
    }
    default:
      return {};
  }
}
