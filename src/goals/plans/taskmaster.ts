import { dirname, join, posix } from 'node:path';
import { addTo } from '../../engine/graph.ts';
import { Refusal } from '../../errors.ts';
import { quote } from '../../parsing/faults.ts';
import { readText } from '../../parsing/read-text.ts';
import { sections } from '../../text/markdown.ts';
import { some } from '../../text/text.ts';
import { field, JsonPlan, keysOf, labelled, type Node, numbering } from './json-plan.ts';
import { checkSize, type Edit, type PlanItem, type PlanReader, type PlanSource } from './plan.ts';

/** A task or a subtask. */
interface Entry {
  node: Node;
  /** In full, such as `4.2`. */
  id: string;
  /** As it is written, such as `2`. */
  ownId: string;
  title: string;
  details: string | undefined;
  references: string[];
  /** A done parent makes it done, and an open one takes its parent's status. */
  status: PlanItem['status'];
  /** Outermost first. */
  parents: Entry[];
  children: Entry[];
}

const statuses: [RegExp, PlanItem['status']][] = [
  [/^(done|completed?|finished|closed)$/i, 'done'],
  [/^deferred$/i, 'deferred'],
  [/^cancell?ed$/i, 'cancelled'],
  [/^(pending|in[-_ ]?progress|review|blocked|to[-_ ]?do|open)?$/i, 'open'],
];

/** Keys that only a goal file has, at its top or in a task. */
const goalKeys = ['gates', 'acceptance', 'human_gates', 'done_when', 'depends_on', 'after', 'parallel_group'];

/** Task Master's `tasks.json`, with one plan or with one for each tag. */
export const taskmaster: PlanReader = {
  format: 'taskmaster',
  hasTags: true,

  recognises(source) {
    const root = JsonPlan.of(source)?.root;
    const isUsualName = posix.basename(source.path) === 'tasks.json';
    if (field(root, 'tasks')?.type !== 'array') {
      const tasks = [...tagsOf(root).values()].map((tag) => field(tag, 'tasks')?.children ?? []);
      return tasks.some((list) => list.length === 0 || list.some((task) => field(task, 'id') && field(task, 'title')));
    }
    const tasks = field(root, 'tasks')?.children ?? [];
    const keys = new Set([root, ...tasks].flatMap(keysOf));
    if (goalKeys.some((key) => keys.has(key))) return false;
    if (tasks.length === 0) return isUsualName;
    if (!tasks.some((task) => field(task, 'id') && field(task, 'title'))) return false;
    // A goal's tasks may have a status too, and "dependencies" alone is a likely slip for depends_on.
    const signs = [
      isUsualName,
      ...['status', 'dependencies', 'details', 'priority'].map((key) => keys.has(key)),
      tasks.some((task) => field(task, 'status')?.value === 'pending'),
    ];
    return keys.has('subtasks') || keys.has('testStrategy') || signs.filter(Boolean).length >= 2;
  },

  read(source) {
    const json = JsonPlan.valid(source);
    const notes: string[] = [];
    const { tag, holder } = chooseTag(json, source, notes);
    const entries = entriesOf(json, holder, source, notes);
    const resolve = resolver(entries);

    const size = { edges: 0, characters: 0 };
    const items = entries.filter(isLeaf).map((leaf): PlanItem => {
      const dependsOn = new Set<string>();
      for (const entry of [...leaf.parents, leaf]) {
        for (const reference of entry.references) {
          const ids = resolve(entry, reference);
          for (const id of ids) dependsOn.add(id);
          size.edges += ids.length || 1;
          checkSize(source, size);
        }
      }
      const background = leaf.parents.map(({ id, details }) => labelled([`It is one step of task ${id}`, details]));
      const details = sections(leaf.details, ...background.reverse()) || undefined;
      size.characters += details?.length ?? 0;
      checkSize(source, size);
      const parent = leaf.parents.at(-1);
      return {
        id: leaf.id,
        title: leaf.title,
        details,
        headings: leaf.parents.map(({ title }) => title),
        line: json.lineOf(leaf.node),
        status: leaf.status,
        dependsOn: [...dependsOn],
        after: [],
        batch: parent && parent.children.length > 1 ? parent.id : undefined,
      };
    });
    const title = json.scalar(field(field(holder, 'metadata'), 'projectName'));
    return { title, variant: tag, tag, notes, items, tick: (ids) => tick(json, entries, ids) };
  },
};

/** A parent is ticked with the last of its children. */
function tick(json: JsonPlan, entries: Entry[], ids: ReadonlySet<string>): Edit[] {
  const ticked = new Set<Entry>();
  const isClosed = (entry: Entry): boolean =>
    ticked.has(entry) ||
    ['done', 'cancelled'].includes(entry.status) ||
    (!isLeaf(entry) && entry.children.every(isClosed));
  // Backwards, so that children come before their parent.
  for (const entry of entries.toReversed()) {
    const { id, children } = entry;
    if (isLeaf(entry) ? ids.has(id) : children.some((child) => ticked.has(child)) && children.every(isClosed))
      ticked.add(entry);
  }
  return [...ticked].flatMap(({ node }) => (statusOf(json, node) === 'done' ? [] : json.set(node, 'status', '"done"')));
}

const isLeaf = ({ children }: Entry) => children.length === 0;

function tagsOf(root: Node | undefined): Map<string, Node> {
  const tags = new Map<string, Node>();
  for (const { children: [key, value] = [] } of root?.type === 'object' ? (root.children ?? []) : []) {
    if (value && field(value, 'tasks')?.type === 'array') tags.set(key?.value, value);
  }
  return tags;
}

/** The choice never rests on statuses, since ticking must not change it. */
function chooseTag(json: JsonPlan, source: PlanSource, notes: string[]): { tag?: string; holder: Node | undefined } {
  if (field(json.root, 'tasks')?.type === 'array') {
    if ((source.tag ?? 'master') === 'master') return { holder: json.root };
    throw new Refusal(`${source.name} has no tags.`, 'Leave out --tag.');
  }
  const tags = tagsOf(json.root);
  const names = [...tags.keys()];
  if (source.tag !== undefined && !tags.has(source.tag))
    throw new Refusal(`${source.name} has no tag ${quote(source.tag)}.`, `Give --tag one of: ${some(names, 20)}.`);
  const hasTasks = (name: string | undefined) => field(tags.get(name ?? ''), 'tasks')?.children?.length;
  const tag = source.tag ?? [currentTag(source), 'master', ...names].find(hasTasks) ?? names[0];
  const others = names.filter((name) => name !== tag);
  if (source.tag === undefined)
    notes.push(`Reading the tag "${tag}".${others.length > 0 ? ` --tag chooses another: ${some(others, 10)}.` : ''}`);
  return { tag, holder: tags.get(tag ?? '') };
}

/** The tag that the user has switched to in Task Master. */
function currentTag({ name }: PlanSource): string | undefined {
  const file = join(dirname(name), '..', 'state.json');
  try {
    return String(JSON.parse(readText(file)).currentTag);
  } catch {
    return undefined;
  }
}

function statusOf(json: JsonPlan, node: Node): PlanItem['status'] | undefined {
  const written = json.prose(field(node, 'status')) ?? '';
  return statuses.find(([pattern]) => pattern.test(written))?.[1];
}

/** Every task and subtask, each before its children. */
function entriesOf(json: JsonPlan, holder: Node | undefined, source: PlanSource, notes: string[]): Entry[] {
  const entries: Entry[] = [];
  const distinct = numbering(notes);
  const strange = new Set<string>();
  let leaves = 0;
  function add(node: Node, parents: Entry[]): Entry {
    const parent = parents.at(-1);
    const text = (key: string) => json.scalar(field(node, key));
    const ownId = text('id') ?? json.refuse(node, 'this task has no "id"');
    if (ownId.length > 200) json.refuse(node, '"id" must be at most 200 bytes long');
    const prose = (key: string) => json.prose(field(node, key));
    const written = statusOf(json, node);
    if (!written) strange.add(quote(prose('status') ?? ''));
    const entry: Entry = {
      node,
      id: distinct(!parent || ownId.startsWith(`${parent.id}.`) ? ownId : `${parent.id}.${ownId}`),
      ownId,
      title: text('title') ?? text('description')?.split('\n', 1)[0] ?? json.refuse(node, 'this task has no "title"'),
      details: labelled(
        ['', prose('description')],
        ['', prose('details')],
        ['Acceptance criteria', prose('acceptanceCriteria')],
        ['How to test it', prose('testStrategy')],
      ),
      references: json.ids(node, 'dependencies'),
      status: !written || written === 'open' || parent?.status === 'done' ? (parent?.status ?? 'open') : written,
      parents,
      children: [],
    };
    entries.push(entry);
    const line = [...parents, entry];
    entry.children = json.objects(node, 'subtasks').map((child) => add(child, line));
    if (isLeaf(entry)) checkSize(source, { tasks: ++leaves });
    return entry;
  }
  for (const node of json.objects(holder, 'tasks')) add(node, []);
  if (strange.size > 0) notes.push(`Unknown statuses are read as pending: ${some([...strange])}.`);
  return entries;
}

/** Gives the leaves that a dependency stands for. One that names nothing is returned as it is, to be reported. */
function resolver(entries: Entry[]): (from: Entry, reference: string) => string[] {
  const [byId, bySlug] = [new Map<string, Entry[]>(), new Map<string, Entry[]>()];

  for (const entry of entries) {
    addTo(byId, entry.id.replace(/~\d+$/, ''), entry);
    if (!/^[\d.]+$/.test(entry.ownId)) addTo(bySlug, entry.ownId, entry);
  }
  const leavesOf = (entry: Entry): string[] => (isLeaf(entry) ? [entry.id] : entry.children.flatMap(leavesOf));

  return (from, reference) => {
    // The nearest first: a sibling, a parent's sibling, and then a task or a full id.
    const names = [...from.parents.map(({ id }) => `${id}.${reference}`).reverse(), reference];
    const slugged = bySlug.get(reference);
    const matches = [...names.map((name) => byId.get(name)), slugged?.length === 1 ? slugged : undefined];
    // Subtask 2.1 that depends on 1 means task 1, and not itself.
    const found = matches.find((match) => match?.some((entry) => entry !== from));
    if (!found)
      return [matches.some(Boolean) ? from.id : (names[reference.includes('.') ? names.length - 1 : 0] ?? reference)];
    // A parent is finished by its children, so neither waits for the other.
    const isKin = (entry: Entry) => entry === from || from.parents.includes(entry) || entry.parents.includes(from);
    return found.filter((entry) => !isKin(entry)).flatMap(leavesOf);
  };
}
