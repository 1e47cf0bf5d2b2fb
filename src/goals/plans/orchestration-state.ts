import { addTo } from '../../engine/graph.ts';
import { sections } from '../../text/markdown.ts';
import { shorten } from '../../text/text.ts';
import { mayBeMarkdown } from './markdown/box-plan.ts';
import { type Line, markdownOf, maxBoxes } from './markdown/lines.ts';
import { titleOf, withIds, wordsOf } from './markdown/names.ts';
import { planOfList } from './markdown/order.ts';
import { boxesOf } from './markdown/outline.ts';
import { asideOf } from './markdown/words.ts';
import {
  type Edit,
  type Plan,
  type PlanItem,
  type PlanReader,
  type PlanSource,
  refuseAt,
  tooManyTasks,
} from './plan.ts';

const maxColumns = 64;

/** A `Meta` list, and a queue as a table with the columns id, title, status, depends_on and notes. */
export const orchestrationState: PlanReader = { format: 'orchestration-state', recognises, read };

interface Row {
  line: Line;
  /** By the words of their column's name. */
  cells: Map<string, Edit>;
}

const textIn = ({ cells }: Row, column: string) => cells.get(column)?.text ?? '';
const unmarked = (text: string) => text.replace(/^[`*"']{1,3}|[`*"']{1,3}$/g, '');
const isNothing = (text: string) => /^([-–—]*|none|null|n\/a|нет)$/i.test(text);

/** A table alone is not enough, since a plain checklist may have one as its summary. */
function recognises(source: PlanSource): boolean {
  if (!mayBeMarkdown(source)) return false;
  const { lines } = markdownOf(source);
  if (!lines.some((line, index) => columnsOf(line, lines[index + 1]))) return false;
  const isQueue = lines.some(({ heading }) => heading && /^queue\b/i.test(heading.text));
  return isQueue || metaOf(source, 'plan_path') !== undefined || boxesOf(source).length === 0;
}

function cellsOf({ text, offset }: Line): Edit[] {
  let start = offset;
  const cells = text.split(/(?<!\\)\|/, maxColumns).map((raw) => {
    const content = raw.trim();
    const at = start + (content ? raw.indexOf(content) : Math.min(raw.length, 1));
    start += raw.length + 1;
    return { start: at, end: at + content.length, text: content.replaceAll('\\|', '|') };
  });
  return cells.slice(text.trimStart().startsWith('|') ? 1 : 0, cells.at(-1)?.text ? undefined : -1);
}

/** The names of the columns, if a queue begins on this line. */
function columnsOf(line: Line, next: Line | undefined): string[] | undefined {
  if (line.kind !== 'text' || !next?.text.includes('-') || !/^[\s|:-]+$/.test(next.text)) return undefined;
  const columns = cellsOf(line).map(({ text }) => wordsOf(text).replace(/^(depends|dependencies|deps)$/, 'depends-on'));
  return ['id', 'title', 'status'].every((name) => columns.includes(name)) ? columns : undefined;
}

/** Rows go on to the next heading, since a blank line among them is a slip that must not lose the rest. */
function rowsOf(source: PlanSource): Row[] {
  const { lines } = markdownOf(source);
  const rows: Row[] = [];
  let columns: string[] | undefined;
  for (const [index, line] of lines.entries()) {
    const next = lines[index + 1];
    if (line.kind === 'heading') columns = undefined;
    if (line.kind !== 'text' || !line.text.includes('|') || /^[\s|:-]+$/.test(line.text)) continue;
    if (next?.text.includes('|') && next.text.includes('-') && /^[\s|:-]+$/.test(next.text)) {
      columns = columnsOf(line, next);
    } else if (columns && (line.continues || line.text.trimStart().startsWith('|'))) {
      const row = { line, cells: new Map(cellsOf(line).map((cell, at) => [columns?.[at] ?? '', cell])) };
      if (!row.cells.has('status')) refuseAt(source, line.number, 'this row has no status cell');
      if (rows.push(row) > maxBoxes) refuseAt(source, line.number, tooManyTasks);
    }
  }
  return rows;
}

function metaOf(source: PlanSource, key: string): string | undefined {
  const pattern = new RegExp(`^\\s*(?:[-*+]\\s+)?[*\`]{0,2}${key}[*\`]{0,2}:(?:\\*\\*)?(.*)`, 'i');
  const line = markdownOf(source).lines.find(({ kind, text }) => kind === 'text' && pattern.test(text));
  const value = unmarked(pattern.exec(line?.text ?? '')?.[1]?.trim() ?? '');
  return isNothing(value) ? undefined : value;
}

function statusOf(cell: string): PlanItem['status'] {
  const isDone =
    /^(done|completed?|готово|выполнено|сделано)(-|$)/.test(wordsOf(cell)) || /^(✅|✔\ufe0f?|✓)$/u.test(cell);
  return isDone ? 'done' : (asideOf(cell, true) ?? 'open');
}

function nameOf(row: Row) {
  const key = unmarked(textIn(row, 'id'));
  return { row, key, title: titleOf(textIn(row, 'title')) || titleOf(key) || 'Untitled' };
}

/** The lines of the section "Blocked", by the task whose id each mentions first. */
function questionsOf(source: PlanSource, ids: Map<string, string>): Map<string, string[]> {
  const questions = new Map<string, string[]>();
  let isBlocked = false;
  for (const { heading, kind, text } of markdownOf(source).lines) {
    if (heading) isBlocked = /^blocked\b/i.test(heading.text);
    if (!isBlocked || kind !== 'text') continue;
    const words = text.slice(0, 200).match(/[\p{L}\p{N}]+(?:[._-][\p{L}\p{N}]+)*/gu) ?? [];
    const id = words.map((word) => ids.get(word.toLowerCase())).find(Boolean);
    if (id) addTo(questions, id, text.trim());
  }
  return questions;
}

function read(source: PlanSource): Plan {
  const named = withIds(rowsOf(source).map(nameOf));
  const ids = new Map<string, string>();
  for (const { key, id, row } of named) {
    if (key && ids.has(key.toLowerCase()))
      refuseAt(source, row.line.number, `the id ${shorten(key, 80)} is used twice`);
    ids.set(key.toLowerCase(), id);
  }
  const questions = questionsOf(source, ids);
  const idOf = (name: string) => ids.get(unmarked(name).toLowerCase());
  const list = named.map(({ row, key, id, title }) => {
    const names = textIn(row, 'depends-on')
      .split(/[,;]/, maxBoxes)
      .flatMap((name) => (idOf(name.trim()) ? name.trim() : name.trim().split(/\s+/, maxColumns)))
      .filter((name) => !isNothing(name));
    const asked = questions.get(id)?.join('\n');
    const whole = title.endsWith('…') && textIn(row, 'title');
    const details = sections(whole, textIn(row, 'notes'), asked && `Was blocked on:\n${asked}`);
    const needs = names.map((name) => (idOf(name) ? unmarked(name) : name));
    const cell = row.cells.get('status');
    const tick = cell && { ...cell, text: cell.text.replace(/^([`*]{0,2}).*\1$/s, '$1done$1') };
    return { key, id, title, details, line: row.line.number, status: statusOf(cell?.text ?? ''), needs, tick };
  });

  const blocked = named.filter(({ row }) => wordsOf(textIn(row, 'status')).startsWith('blocked')).map(({ id }) => id);
  const plan = metaOf(source, 'plan_path')?.replace(/^\[[^\]]*\]\((.*)\)$/, '$1');
  const model = metaOf(source, 'worker_model');
  return {
    documents: plan ? [plan.replaceAll('\\', '/').replace(/^\.\//, '')] : [],
    model: model && !/^inherit\b/i.test(model) ? model : undefined,
    notes: blocked.length > 0 ? [`Marked as blocked, and tried again: ${shorten(blocked.join(', '), 200)}.`] : [],
    ...planOfList(list),
  };
}
