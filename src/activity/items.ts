import { some } from '../text/text.ts';
import type { ActivityItem } from '../views/activity.ts';
import type { Happening } from './chat-record.ts';
import { describeFinding, type ReviewedEntry } from './review.ts';

/** An entry of a chat's record, in the shape that screens show. */
export function itemOf(entry: ReviewedEntry): ActivityItem {
  return {
    at: entry.at,
    failed: false,
    ...partsOf(entry),
    by: entry.by,
    findings: entry.findings?.map(describeFinding),
  };
}

function partsOf(entry: Happening): Pick<ActivityItem, 'kind' | 'text'> & Partial<ActivityItem> {
  switch (entry.kind) {
    case 'prompt':
    case 'reply':
    case 'error':
      return { kind: entry.kind, text: entry.text, failed: entry.kind === 'error' };
    case 'subagent':
      return { kind: 'subagent', text: entry.subagent };
    case 'edit':
      return { kind: 'edit', text: some(entry.files), tool: entry.tool, files: entry.files };
    case 'tool':
      return { kind: 'tool', text: entry.subject ?? '', tool: entry.tool };
    case 'tool-failed': {
      const { tool, files, subject = some(files), output } = entry;
      return { kind: files.length > 0 ? 'edit' : 'tool', text: subject, failed: true, tool, files, output };
    }
    case 'denied': {
      const { tool, files, command = some(files), reason } = entry;
      return { kind: 'denied', text: command, failed: true, tool, files, output: reason };
    }
    case 'shell':
      return { kind: 'shell', text: entry.command, failed: !entry.ok, output: entry.output };
    case 'after-edit':
    case 'after-stop': {
      const text = `${entry.command} ${some(entry.files ?? [])}`.trimEnd();
      return { kind: 'check', text, failed: !entry.ok, output: entry.output };
    }
    case 'stop':
      return { kind: 'stop', text: entry.status, failed: entry.status === 'error' };
    default:
      return { kind: 'session', text: entry.kind === 'session-end' ? 'ended' : 'started' };
  }
}
