import { plainText } from '../../process/plain-text.ts';
import { count } from '../../text/text.ts';
import {
  type ActivityItem,
  type ActivitySource,
  countsByKind,
  editsPerFile,
  failedCalls,
} from '../../views/activity.ts';
import { clock, dayAndTime, facts } from '../../views/wording.ts';
import { shown } from './text.ts';

const MOST = { events: 15, failures: 15, files: 12, findings: 3 };

export type ActivityData = ReturnType<typeof activityData>;

/** The counts are of everything. The lists hold the latest events, newest first, and the files with most edits. */
export function activityData({ type, id, title, at }: ActivitySource, items: readonly ActivityItem[]) {
  const [failures, files] = [failedCalls(items), editsPerFile(items)];
  return {
    key: `${type} ${id.slice(0, 200)}`,
    label: `${type === 'goal' ? 'Goal' : 'Chat'}: ${shown(title, 32)}`,
    facts: facts(shown(title, 80), count(items.length, 'event'), `last active ${dayAndTime(at)}`),
    findings: items
      .flatMap(({ findings }) => findings ?? [])
      .slice(-MOST.findings)
      .map((finding) => shown(finding, 300)),
    counts: countsByKind(items),
    files: files.slice(0, MOST.files).map(({ path, edits, failed }) => ({ path: endOf(path), edits, failed })),
    moreFiles: Math.max(0, files.length - MOST.files),
    events: items.slice(-MOST.events).reverse().map(row),
    failures: failures.slice(-MOST.failures).reverse().map(row),
    failureCount: failures.length,
  };
}

function row({ at, kind, tool, text, task, by, failed, output = '' }: ActivityItem) {
  return {
    time: clock(at),
    kind,
    who: shown(task ?? (by ? 'subagent' : ''), 24),
    text: shown(plainText(kind === 'tool' ? `${tool} ${text}` : text), 140),
    failed,
    output: failed ? shown(plainText(output), 140) : '',
  };
}

/** A file's name says more than its folders. */
function endOf(path: string): string {
  const letters = [...shown(path, 500)];
  return letters.length > 60 ? `…${letters.slice(-59).join('')}` : letters.join('');
}
