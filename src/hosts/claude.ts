import { isMapping, parseObject } from '../text/json.ts';
import type { HookEvent, HookReply, ToolCall } from './hook-event.ts';
import type { Host, Mapping } from './host.ts';
import { fields, type Payload, pathIn, text } from './payload.ts';

const SHELL_TOOL = /^(?:Bash|PowerShell|Monitor)$/;
const FROM_AGENT =
  /^\s*(?:<(?:task-notification|(?:agent|teammate|cross-session)-message)\b|Another Claude session sent a message)/;
/** A prompt's `source`, which not every version gives. */
const TYPED = /^(?:user|sdk|)$/;
const SCHEDULING_TOOL = /^(?:CronCreate|ScheduleWakeup)$/;
const EDIT_TOOL = /^(?:Write|Edit|MultiEdit|NotebookEdit)$/;

export const claude: Host = {
  name: 'claude',
  title: 'Claude Code',
  agentVariable: 'CLAUDECODE',
  programs: ['claude'],
  recognises: (payload) => 'hook_event_name' in payload,
  parse: (payload, base) => parseAsClaude('claude', payload, toolOf(payload, base)),
  format: formatAsClaude,
  hasGoalCommand: true,
  folderVariables: ['CLAUDE_PROJECT_DIR'],
  sandboxVariables: ['SANDBOX_RUNTIME'],
  idleFollowUpLimit: Number(process.env.CLAUDE_CODE_STOP_HOOK_BLOCK_CAP) || 8,
  hooks: {
    file: '.claude/settings.json',
    overrideFile: '.claude/settings.local.json',
    events: [
      'SessionStart',
      'SessionEnd',
      'UserPromptSubmit',
      'PreToolUse',
      'PostToolUse',
      'PostToolUseFailure',
      'Stop',
      'StopFailure',
    ],
    stopEvent: 'Stop',
    entry: groupedEntry,
    timeoutPerSecond: 1,
    defaultTimeoutSeconds: 600,
    faults: (settings, text) => [
      ...commentFaults(text),
      ...groupFaults(settings),
      ...(settings.disableAllHooks === true ? ['"disableAllHooks" turns every hook off. Remove it.'] : []),
    ],
  },
  // The model finds a skill by its description, and a person calls it as /tillgreen, so no rule or command is needed.
  instructions: { skill: '.claude/skills/tillgreen/SKILL.md', subagent: '.claude/agents/orchestrate-worker.md' },
  mcp: { file: '.mcp.json' },
};

function toolOf(payload: Payload, base: string): ToolCall {
  const name = text(payload.tool_name);
  const input = fields(payload.tool_input);
  if (SHELL_TOOL.test(name)) return { name, command: text(input.command), cwd: base, edits: [] };
  if (SCHEDULING_TOOL.test(name)) return { name, schedules: text(input.prompt), edits: [] };
  return { name, edits: EDIT_TOOL.test(name) ? pathIn(base, input.file_path, input.notebook_path) : [] };
}

/** Codex uses this format too. A `SubagentStop` is left out: the chat's turn goes on. */
export function parseAsClaude(host: string, payload: Payload, tool: ToolCall): HookEvent | undefined {
  const from = { host, chat: text(payload.session_id) };
  const reply = text(payload.last_assistant_message) || undefined;
  switch (payload.hook_event_name) {
    case 'SessionStart':
      return { ...from, type: 'session-start' };
    case 'SessionEnd':
      return { ...from, type: 'session-end' };
    case 'UserPromptSubmit':
      // A subagent's brief, what other agents report and what was scheduled come as prompts, but no person has spoken.
      if (payload.agent_id || FROM_AGENT.test(text(payload.prompt)) || !TYPED.test(text(payload.source)))
        return undefined;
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
    case 'Stop': {
      // It stops again once they have reported. A command cannot be waited for in that way: a dev server never ends.
      if (running(payload, /^(?:subagent|workflow)$/).length > 0) return { ...from, type: 'reply', text: reply ?? '' };
      const background = running(payload, /^(?:shell|monitor)$/);
      return { ...from, type: 'stop', status: 'completed', reply, ...(background.length > 0 && { background }) };
    }
    case 'StopFailure':
      return { ...from, type: 'stop', status: 'error', reply: reply ?? (text(payload.error) || undefined) };
    default:
      return undefined;
  }
}

/** The ids of its background tasks of these types. */
function running({ background_tasks: tasks }: Payload, types: RegExp): string[] {
  return (Array.isArray(tasks) ? tasks : [])
    .map(fields)
    .filter(({ type, status }) => types.test(text(type)) && /^(?:running|pending)$/.test(text(status)))
    .map(({ id }) => text(id));
}

export function formatAsClaude(reply: HookReply, event: HookEvent, payload: Payload): object {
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

/** In Claude Code's settings, as in Codex's and Gemini's, an event has a list of groups, and a group a list of hooks. */
export function groupedEntry(_event: string, hook: Mapping): Mapping {
  return { hooks: [{ type: 'command', ...hook }] };
}

export function groupFaults({ hooks }: Mapping): string[] {
  return Object.entries(isMapping(hooks) ? hooks : {}).flatMap(([event, groups]) =>
    (Array.isArray(groups) && /^[A-Z]/.test(event) ? groups : []).flatMap((group: unknown, at) => {
      const fault = faultOf(group);
      return fault ? [`hooks.${event}[${at}] ${fault}.`] : [];
    }),
  );
}

function faultOf(group: unknown): string | undefined {
  if (!isMapping(group) || !Array.isArray(group.hooks)) return 'needs the form {"hooks": [{"type": …}]}';
  if (typeof (group.matcher ?? '') !== 'string') return 'needs text as its "matcher"';
  for (const hook of group.hooks) {
    if (!isMapping(hook) || typeof hook.type !== 'string') return 'has a hook that needs a "type"';
    if (hook.type === 'command' && typeof hook.command !== 'string') return 'has a hook that needs a "command"';
    if (typeof (hook.timeout ?? 1) !== 'number') return 'has a hook that needs a number as its "timeout"';
  }
  return undefined;
}

/** For a host that reads plain JSON only. */
export function commentFaults(text: string): string[] {
  return parseObject(text) ? [] : ['it has comments, which plain JSON does not allow. Take them out.'];
}
