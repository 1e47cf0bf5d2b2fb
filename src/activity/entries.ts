import { isInside, portablePath, realPath } from '../files/files.ts';
import { type HookEvent, type ToolCall, typedText } from '../hosts/hook-event.ts';
import type { Happening } from './chat-record.ts';

/** What an event adds to the record. A tool call is recorded once, when its outcome is known. */
export function happeningsOf(event: HookEvent, root: string, subject: string | undefined): Happening[] {
  switch (event.type) {
    case 'session-start':
    case 'session-end':
      return [{ kind: event.type }];
    case 'subagent-start':
      return [{ kind: 'subagent', subagent: event.subagent }];
    case 'prompt':
      return [{ kind: 'prompt', text: typedText(event.text) }];
    case 'reply':
      return [{ kind: 'reply', text: event.text }];
    case 'stop':
      return [
        ...(event.reply ? [{ kind: 'reply', text: event.reply } as const] : []),
        { kind: 'stop', status: event.status },
      ];
    case 'before-tool':
      return [];
    case 'after-tool': {
      const { name: tool, command, edits } = event.tool;
      const { ok, output } = event;
      const files = namesIn(root, edits);
      if (files.length > 0) return [ok ? { kind: 'edit', tool, files } : { kind: 'tool-failed', tool, files, output }];
      if (command !== undefined) return [{ kind: 'shell', command, ok, output: output || undefined }];
      return [ok ? { kind: 'tool', tool, subject } : { kind: 'tool-failed', tool, subject, files, output }];
    }
  }
}

export function denial({ name, command, edits }: ToolCall, root: string, reason: string): Happening {
  return { kind: 'denied', tool: name, command, files: namesIn(root, edits), reason };
}

/** Paths as a goal spells them. One outside the project stays absolute. */
export function namesIn(root: string, paths: readonly string[]): string[] {
  return paths.map((path) => {
    const inside = isInside(path, root) ? path : realPath(path);
    return isInside(inside, root) ? portablePath(root, inside) : path;
  });
}
