import { addTo } from '../../engine/graph.ts';
import { type Flaw, parseYaml } from '../../parsing/parse-yaml.ts';
import { compose, type Node } from '../../parsing/read-yaml.ts';
import { sections } from '../../text/markdown.ts';
import { shorten } from '../../text/text.ts';
import { countBelow, lineEndsOf } from './json-plan.ts';
import { mayBeMarkdown, readBoxes } from './markdown/box-plan.ts';
import { markdownOf } from './markdown/lines.ts';
import { titleOf, withIds, wordsOf } from './markdown/names.ts';
import { planOfList } from './markdown/order.ts';
import { asideOf } from './markdown/words.ts';
import { checkSize, type Edit, type Plan, type PlanItem, type PlanReader, type PlanSource, refuseAt } from './plan.ts';

const maxSection = 8000;

/** Todos in YAML front matter, above the design. The boxes of the body count only when there are no todos. */
export const cursorPlan: PlanReader = { format: 'cursor-plan', recognises, read };

const hasTodos = (source: PlanSource) =>
  /(^|[\s{,])["']?todos["']? ?:/.test(markdownOf(source).frontMatter?.text ?? '');
const field = (node: Node | undefined, key: string) => node?.entries?.get(key)?.node;
const textOf = (node: Node | undefined) => (typeof node?.value === 'object' ? '' : String(node?.value ?? '')).trim();

function recognises(source: PlanSource): boolean {
  return mayBeMarkdown(source) && (hasTodos(source) || /\.plan\.md$|(^|\/)\.cursor\/plans\//i.test(source.path));
}

function frontMatterOf(source: PlanSource) {
  const { frontMatter, lines } = markdownOf(source);
  if (frontMatter === undefined && /^---\s/.test(source.text) && /^todos:/m.test(source.text)) {
    refuseAt(source, 1, 'the front matter is never closed; end it with a line of "---"');
  }
  if (!frontMatter || !hasTodos(source)) return { todos: [] };
  const parsed = parseYaml(frontMatter.text);
  // The parser may have indented some lines, so a place is found from the end of its line.
  const ends = lineEndsOf(parsed.text);
  const locate = (offset: number) => {
    const row = Math.min(countBelow(ends, offset), Math.max(0, ends.length - 1));
    const { offset: start = 0, text = '' } = lines[row + frontMatter.number - 1] ?? {};
    const column = text.length - ((ends[row] ?? 0) - offset);
    return { line: row + frontMatter.number, column, offset: start + column };
  };
  const refuse = ([flaw]: Flaw[]): never => refuseAt(source, locate(flaw?.offset ?? 0).line, flaw?.message ?? '');
  const root = 'flaws' in parsed ? refuse(parsed.flaws) : compose(parsed.text, parsed.events, refuse);
  const list = field(root, 'todos');
  if (list?.value && !list.items) refuse([{ offset: list.offset, message: 'todos must be a list' }]);
  checkSize(source, { tasks: list?.items?.length });

  const lineEnd = /\r\n?|\n/.exec(source.text)?.[0] ?? '\n';
  let previous = -1;
  const todos = (list?.items ?? []).map((node) => {
    const fault = (message: string) => refuse([{ offset: node.offset, message }]);
    const content = textOf(field(node, 'content') ?? field(node, 'title') ?? field(node, 'description'));
    const key = textOf(field(node, 'id'));
    if (!content && !key) fault('a todo needs an id or content, as in "- content: Add the model"');
    const status = node.entries?.get('status');
    const word = textOf(status?.node);
    const { line, column, offset } = locate(node.offset);
    let tick: Edit;
    if (!status) {
      const isFlow = source.text[offset] === '{';
      const at = offset + (isFlow ? 1 : 0);
      tick = { start: at, end: at, text: `status: completed${isFlow ? ', ' : lineEnd + ' '.repeat(column)}` };
    } else if (status.node.offset < 0) {
      const at = source.text.indexOf(':', locate(status.key.offset).offset) + 1;
      tick = { start: at, end: at, text: ' completed' };
    } else {
      const from = locate(status.node.offset).offset;
      const written = word || (/^(~|null)/i.exec(source.text.slice(from, from + 4))?.[0] ?? '');
      const at = source.text.slice(from, from + 200).indexOf(written);
      if (at < 0 || status.node.items || status.node.entries) fault('a status must be one word, such as pending');
      tick = { start: from + at, end: from + at + written.length, text: 'completed' };
    }
    if (tick.start <= previous || tick.start < offset) fault('a status that is shared by an alias cannot be ticked');
    previous = tick.start;
    const given = field(node, 'dependencies') ?? field(node, 'depends_on') ?? field(node, 'dependsOn');
    const names = given?.items?.map(textOf) ?? textOf(given).split(',');
    const needs = names.map((name) => name.trim()).filter(Boolean);
    const title = titleOf(content || key);
    return { key, title, content: content || key, line, status: statusOf(word, content), needs, tick };
  });
  return { root, todos: withIds(todos) };
}

function statusOf(status: string, content: string): PlanItem['status'] {
  return /^(completed?|done)$/i.test(status) ? 'done' : (asideOf(status, true) ?? asideOf(content) ?? 'open');
}

function read(source: PlanSource): Plan {
  const { root, todos } = frontMatterOf(source);
  const title = titleOf(textOf(field(root, 'name'))) || undefined;
  if (todos.length === 0) {
    const plan = readBoxes(source);
    return { ...plan, title: title ?? plan.title };
  }
  const sectionOf = sectionFinder(source);
  const overview = shorten(textOf(field(root, 'overview')), 1000);
  const list = todos.map((todo) => {
    const title = todo.title || todo.id;
    const details = sections(
      title !== todo.content && todo.content,
      sectionOf(todo),
      overview && `The plan: ${overview}`,
    );
    return { ...todo, title, details };
  });
  return { ...planOfList(list), title, documents: [source.path] };
}

const ordinal = /^(?:(?:phase|step|task|part)-)?\d+(?:-\d+)*(?:-|$)/;
const namedOrdinal = (words: string) => /^(?:phase|step|task|part)-\d+(?:-\d+)*/.exec(words)?.[0];

/** A section belongs to a todo if it alone has the todo's words, its id or its "Phase 2" as its heading. */
function sectionFinder(source: PlanSource): (todo: { key: string; content: string }) => string | undefined {
  const byName = new Map<string, { start: number; end: number }[]>();
  const open: { level: number; start: number; end: number }[] = [];
  for (const { heading, offset } of markdownOf(source).lines) {
    if (!heading) continue;
    while ((open.at(-1)?.level ?? 0) >= heading.level) Object.assign(open.pop() ?? {}, { end: offset });
    const section = { level: heading.level, start: offset, end: source.text.length };
    open.push(section);
    const words = wordsOf(heading.text);
    for (const name of [words.replace(ordinal, ''), namedOrdinal(words)]) if (name) addTo(byName, name, section);
  }
  return ({ key, content }) => {
    const words = wordsOf(content);
    const names = [words.replace(ordinal, ''), wordsOf(key), namedOrdinal(words)];
    const [section] = names.map((name) => byName.get(name ?? '')).find((found) => found?.length === 1) ?? [];
    return section && shorten(source.text.slice(section.start, section.end), maxSection).replace(/\r\n?/g, '\n').trim();
  };
}
