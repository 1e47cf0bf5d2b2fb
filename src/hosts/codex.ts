import { resolve } from 'node:path';
import { readClaudeFormat, spellClaudeFormat } from './claude.ts';
import { fields, pathIn, text } from './fields.ts';
import type { ToolCall } from './hook-event.ts';
import type { Host, Payload } from './host.ts';

const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
/** The one shell form that Codex turns into a patch: an optional `cd`, then a here-document. */
const PATCH_COMMAND = /^\s*(?:cd\s+(?:"([^"]+)"|'([^']+)'|([^\s&]+))\s*&&\s*)?apply_?patch\b/;
const PATCH_FAILED = /^(?:Exit code: [1-9]|apply_patch verification failed|patch rejected|Failed to)/i;

export const codex: Host = {
  name: 'codex',
  // A session's start has no turn yet.
  sent: (payload) => 'turn_id' in payload || /[\\/]rollout-[^\\/]*$/.test(text(payload.transcript_path)),
  variables: [],
  read(payload, base) {
    const event = readClaudeFormat('codex', payload, toolOf(payload, base));
    // There is no event for a failure, and only a patch's output tells of one.
    const failed = event?.type === 'after-tool' && event.tool.edits.length > 0 && PATCH_FAILED.test(event.output ?? '');
    return failed ? { ...event, ok: false } : event;
  },
  spell: spellClaudeFormat,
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
