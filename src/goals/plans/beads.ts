import { isMapping } from '../../text/json.ts';
import { labelled } from './json-plan.ts';
import { type PlanReader, type PlanSource, refuseAt } from './plan.ts';
import { type Issue, itemsOfIssues } from './tracker.ts';

const blocking = ['blocks', 'waits-for', 'conditional-blocks'];
const notWork = ['message', 'molecule', 'agent', 'role', 'rig', 'event', 'convoy', 'merge-request'];
const statuses: Record<string, Issue['status']> = { closed: 'done', deferred: 'deferred', pinned: 'deferred' };

/** One issue on each line. The file is an export of a database, so an edit of it would close nothing. */
export const beads: PlanReader = {
  format: 'beads',
  closeCommand: 'bd close',

  recognises: ({ path, text }) =>
    /(^|\/)\.beads\/[^/]*\.jsonl$/.test(path) ||
    /^\s*\{(?!.*"tasks" ?:)(?=.*"(issue_type|_type)" ?:).*\}[ \t]*(?![^\r\n])/.test(text),

  read(source) {
    const byId = new Map<string, Issue | undefined>();
    for (const [at, line] of source.text.split(/\r\n?|\n/).entries()) {
      if (line.trim() === '') continue;
      const record = parse(source, line, at + 1);
      if (record._type === undefined || record._type === 'issue')
        byId.set(String(record.id), issueOf(source, record, at + 1));
    }
    const notes = [
      'beads keeps its issues in a database, so this file gets no ticks. Close what you accept with `bd close`.',
    ];
    const issues = [...byId.values()].flatMap((issue) => issue ?? []);
    const items = itemsOfIssues(source, issues, ({ id, line }, name) => {
      if (!byId.has(name)) notes.push(`${source.name}:${line}: ${id} depends on ${name}, which is not in this file.`);
    });
    return {
      items,
      notes,
      whyEmpty: 'If the database has open issues, write them out with `bd export`.',
      tick: () => [],
    };
  },
};

const wordOf = (value: unknown) => String(value).trim().toLowerCase();

function parse(source: PlanSource, line: string, number: number): Record<string, unknown> {
  if (/^(<{7}|={7}|>{7})/.test(line)) refuseAt(source, number, 'a merge conflict is not resolved');
  try {
    const record: unknown = JSON.parse(line);
    if (isMapping(record)) return record;
  } catch {
    // Refused below.
  }
  return refuseAt(source, number, 'each line must be one whole JSON object');
}

function issueOf(source: PlanSource, record: Record<string, unknown>, line: number): Issue | undefined {
  const text = (key: string) => (typeof record[key] === 'string' ? record[key].trim() : '');
  const [status, type] = [wordOf(record.status), wordOf(record.issue_type)];
  if (status === 'tombstone' || notWork.includes(type) || record.ephemeral || record.is_template) return undefined;
  if (!text('id') || !text('title')) refuseAt(source, line, 'an issue needs an "id" and a "title"');
  const links = [record.dependencies].flat().filter(isMapping);
  const linked = (types: string[]) =>
    links.flatMap((link) => (types.includes(wordOf(link.type ?? 'blocks')) ? String(link.depends_on_id) : []));
  const details = labelled(
    ['', text('description')],
    ['Design', text('design')],
    ['Acceptance criteria', text('acceptance_criteria')],
    ['Notes', text('notes')],
  );
  return {
    id: text('id'),
    title: text('title'),
    text: details ?? '',
    line,
    status: Object.hasOwn(statuses, status) ? (statuses[status] ?? 'open') : 'open',
    rank: Number(record.priority) || 0,
    needs: linked(blocking),
    parent: linked(['parent-child'])[0],
    isGroup: type === 'epic',
    nature: type === 'gate' ? 'manual' : undefined,
  };
}
