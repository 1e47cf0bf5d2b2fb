import { isMapping } from '../text/json.ts';
import { type HookEvent, type HookReply, OUR_PROMPT, type ToolCall } from './hook-event.ts';
import type { Host, Mapping } from './host.ts';
import { fields, type Payload, pathIn, text } from './payload.ts';

const EDIT_TOOL = /^(?:Write|Edit|Delete)$/;

const EVENTS = [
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
/** The rest of those that it knows. It ignores a settings file that names any other. */
const OTHER_EVENTS = `subagentStop afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile preCompact
  afterAgentThought beforeTabFileRead afterTabFileEdit workspaceOpen`.split(/\s+/);

export const cursor: Host = {
  name: 'cursor',
  title: 'Cursor',
  agentVariable: 'CURSOR_AGENT',
  programs: ['cursor', 'cursor-agent'],
  recognises: (payload) => 'cursor_version' in payload || 'conversation_id' in payload,
  parse,
  format,
  editChannel: eventName,
  folderVariables: ['CURSOR_PROJECT_DIR', 'CLAUDE_PROJECT_DIR'],
  sandboxVariables: ['CURSOR_SANDBOX'],
  hooks: {
    file: '.cursor/hooks.json',
    events: EVENTS,
    stopEvent: 'stop',
    // Shell commands come through beforeShellExecution.
    entry: (event, hook) => (event === 'preToolUse' ? { ...hook, matcher: '^(Write|Delete)$' } : hook),
    required: { version: 1 },
    timeoutPerSecond: 1,
    defaultTimeoutSeconds: 60,
    defaultLoopLimit: 5,
    faults: (settings) => faultsOf(settings).map((fault) => `${fault} Until then Cursor ignores the whole file.`),
    refusesLinks: true,
    alsoRuns: 'claude',
  },
  instructions: {
    rule: '.cursor/rules/tillgreen.mdc',
    command: '.cursor/commands/tillgreen.md',
    subagent: '.cursor/agents/orchestrate-worker.md',
  },
  // Cursor may start an MCP server outside the project.
  mcp: { file: '.cursor/mcp.json', extra: { env: { TILLGREEN_PROJECT: '${workspaceFolder}' } } },
};

/** A hook in Claude Code's settings gets Cursor's payloads under Claude Code's event names, so both are accepted. */
function eventName(payload: Payload): string {
  const name = text(payload.hook_event_name);
  return name === 'UserPromptSubmit' ? 'beforeSubmitPrompt' : name.charAt(0).toLowerCase() + name.slice(1);
}

function parse(payload: Payload, base: string): HookEvent | undefined {
  const chat = text(payload.conversation_id ?? payload.session_id);
  const parent = text(payload.parent_conversation_id);
  const from = { host: 'cursor', chat, ...(parent && parent !== chat && { parent }) } as const;
  const tool = toolOf(payload, base);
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
      return { ...from, type: 'before-tool', tool };
    case 'postToolUse': {
      const result = fields(payload.tool_output);
      const output = text(result.output ?? result.stdout) + text(result.stderr);
      return { ...from, type: 'after-tool', tool, ok: !result.exitCode, output };
    }
    case 'postToolUseFailure':
      return { ...from, type: 'after-tool', tool, ok: false, output: text(payload.error_message) };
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

function format({ followUp, notice, context, deny }: HookReply, event: HookEvent): object {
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

function faultsOf(settings: Mapping): string[] {
  const faults = isCount(settings.version) ? [] : ['"version" must be 1.'];
  for (const [event, list] of Object.entries(isMapping(settings.hooks) ? settings.hooks : {})) {
    if (![...EVENTS, ...OTHER_EVENTS].includes(event))
      faults.push(`"${event}" is no known event. Rename or remove it.`);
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
