import { resolve } from 'node:path';
import { commentFaults, formatAsClaude, groupedEntry, groupFaults, parseAsClaude } from './claude.ts';
import type { ToolCall } from './hook-event.ts';
import type { Host } from './host.ts';
import { fields, type Payload, pathIn, text } from './payload.ts';

const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
/** The one shell form that Codex turns into a patch: an optional `cd`, then a here-document. */
const PATCH_COMMAND = /^\s*(?:cd\s+(?:"([^"]+)"|'([^']+)'|([^\s&]+))\s*&&\s*)?apply_?patch\b/;
const PATCH_FAILED = /^(?:Exit code: [1-9]|apply_patch verification failed|patch rejected|Failed to)/i;

export const codex: Host = {
  name: 'codex',
  title: 'Codex',
  agentVariable: 'CODEX_THREAD_ID',
  programs: ['codex'],
  // `SessionStart` has no `turn_id`, and is told by its transcript's name.
  recognises: (payload) => 'turn_id' in payload || /[\\/]rollout-[^\\/]*$/.test(text(payload.transcript_path)),
  parse(payload, base) {
    const event = parseAsClaude('codex', payload, toolOf(payload, base));
    // There is no event for a failure, and only a patch's output tells of one.
    const failed = event?.type === 'after-tool' && event.tool.edits.length > 0 && PATCH_FAILED.test(event.output ?? '');
    return failed ? { ...event, ok: false } : event;
  },
  format: formatAsClaude,
  hasGoalCommand: true,
  // The first is set on macOS, and the second wherever the network is cut off.
  sandboxVariables: ['CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED'],
  hooks: {
    file: '.codex/hooks.json',
    events: ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop'],
    stopEvent: 'Stop',
    entry: groupedEntry,
    timeoutPerSecond: 1,
    defaultTimeoutSeconds: 600,
    faults: (settings, text) => [...commentFaults(text), ...groupFaults(settings)],
  },
  instructions: {
    rule: 'AGENTS.md',
    // A project cannot add a slash command to Codex. The skill is called as $tillgreen. Under .agents/skills Gemini
    // would read it too, and rename its own /tillgreen over the clash.
    skill: '.codex/skills/tillgreen/SKILL.md',
    subagent: '.codex/agents/orchestrate-worker.toml',
  },
  // By default Codex gives up on an MCP tool after a minute, and checks take longer.
  mcp: { file: '.codex/config.toml', extra: { tool_timeout_sec: 3600 } },
  trustStep:
    'Codex skips hooks that you have not approved: start it here, trust the folder, and accept them at "Hooks need review".',
};

function toolOf(payload: Payload, base: string): ToolCall {
  const name = text(payload.tool_name);
  const input = fields(payload.tool_input);
  const command = text(input.command);
  if (name === 'apply_patch')
    return { name, edits: patchedFiles(command, pathIn(base, payload.workspace_cwd)[0] ?? base) };
  if (name !== 'Bash') return { name, edits: [] };
  const [cwd = base] = pathIn(base, input.workdir);
  const [patch, ...folders] = PATCH_COMMAND.exec(command) ?? [];
  return { name, command, cwd, edits: patch ? patchedFiles(command, pathIn(cwd, ...folders)[0] ?? cwd) : [] };
}

function patchedFiles(patch: string, folder: string): string[] {
  return [...new Set([...patch.matchAll(PATCHED_FILE)].map(([, path = '']) => resolve(folder, path.trim())))];
}
