import { addTo } from '../../engine/graph.ts';
import { shorten } from '../../text/text.ts';
import { field, JsonPlan, type Node } from './json-plan.ts';
import { mayBeMarkdown, planOf, readBoxes } from './markdown/box-plan.ts';
import { markdownOf } from './markdown/lines.ts';
import { titleOf } from './markdown/names.ts';
import { orderByDependency, orderByPosition } from './markdown/order.ts';
import { boxesOf, type Entry, isBox, textOf } from './markdown/outline.ts';
import { type BoxTask, type BoxTasks, boxTasksOf, numberLabels } from './markdown/tasks.ts';
import { asideOf } from './markdown/words.ts';
import { byNumber, writtenEdges } from './markdown/written-edges.ts';
import type { Plan, PlanReader, PlanSource } from './plan.ts';

const maxGraphLength = 1_000_000;

/** Numbered boxes on two levels, and in newer files a graph of waves. */
export const kiro: PlanReader = { format: 'kiro', recognises, read };

const graphOf = (source: PlanSource) => markdownOf(source).fences.findLast(({ text }) => /"waves"\s*:/.test(text));

function recognises(source: PlanSource): boolean {
  if (!mayBeMarkdown(source)) return false;
  const boxes = boxesOf(source);
  const keys = new Set(boxes.map(numberLabels(boxes)).flatMap(({ key }) => key ?? []));
  if (keys.size === 0) return false;
  if (/(^|\/)\.kiro\//.test(source.path) || graphOf(source)) return true;
  if (/(^|\/)openspec\//.test(source.path)) return false;
  const hasMarks = boxes.some((box) => box.starred) || /[-*+] _(Requirements|Depends|Boundary):/.test(source.text);
  return hasMarks || [...keys].some((key) => !key.includes('.') && keys.has(`${key}.1`));
}

function read(source: PlanSource): Plan {
  const found = boxTasksOf(source);
  carryParents(found);
  const waves = wavesOf(source, found);
  if (waves.size === 0) return readBoxes(source, found);
  // The waves fix the whole order, so headings are not read as phases.
  orderByDependency(writtenEdges(source, found, byNumber).edges, () => undefined);
  const tasks = inWaveOrder(found.tasks, waves);
  orderByPosition(tasks, (task) => (waves.get(task)?.isWhole ? waves.get(task)?.wave : undefined));
  return planOf(source, { ...found, tasks });
}

/**
 * A parent often holds the work itself, with only its tests as children. Nobody would do that work, so the first child
 * takes it on, and is then not optional.
 */
function carryParents({ tasks }: BoxTasks): void {
  const families = new Map<Entry | undefined, BoxTask[]>();
  for (const task of tasks) addTo(families, task.above.findLast(isBox), task);
  const isTest = (text: string) => /\btests?\b|\bproperty \d|テスト|测试|тест/i.test(text.slice(0, 200));
  for (const [parent, children] of families) {
    const [first] = children;
    if (!first || !parent || !isBox(parent) || parent.done || isTest(parent.text)) continue;
    if (!children.every(({ box, text }) => box.starred || isTest(text))) continue;
    const isAside = first.above.some((entry) =>
      isBox(entry) ? entry.starred || asideOf(entry.text) : asideOf(entry.text, true),
    );
    const work = textOf(parent.notes.filter(({ text }) => /^\s+[-*+] (?![_*])/.test(text)));
    if (isAside || !work || (first.aside && first.aside !== 'optional')) continue;
    const { item } = first;
    item.title = shorten(`${titleOf(parent.text.replace(/^[\d.]+ /, ''))}; ${item.title}`, 200);
    item.details = `Do the parent task too, if it is not done yet; no other task does.\n\n${item.details ?? work}`;
    if (item.status === 'optional') item.status = 'open';
    first.aside = undefined;
  }
}

/** `isWhole` is false where the wave names a parent: its children are in that wave, but run one after another. */
type Waves = Map<BoxTask, { wave: number; isWhole: boolean }>;

function wavesOf(source: PlanSource, { byKey, notes }: BoxTasks): Waves {
  const waves: Waves = new Map();
  const graph = graphOf(source);
  if (!graph) return waves;
  const lists = parseWaves({ ...source, text: graph.text });
  if (!lists)
    notes.push(`${source.name}:${graph.line}: the waves cannot be read, so tasks run in the order of the file.`);
  const seen = new Set<string>();
  for (const [wave, keys] of lists?.entries() ?? []) {
    for (const key of keys) {
      const tasks = seen.has(key) ? [] : (byKey.get(key) ?? []);
      seen.add(key);
      for (const task of tasks) {
        if (!waves.has(task) || task.key === key) waves.set(task, { wave, isWhole: tasks.length === 1 });
      }
    }
  }
  const unknown = [...seen].filter((key) => !byKey.has(key)).slice(0, 10);
  if (unknown.length > 0)
    notes.push(`${source.name}:${graph.line}: the waves name no such task: ${unknown.join(', ')}.`);
  return waves;
}

/** Takes `[{"tasks": ["1.1"]}]` and `[["1.1"]]`. A number keeps its spelling, since 1.10 is not 1.1. */
function parseWaves(graph: PlanSource): string[][] | undefined {
  const json = graph.text.length > maxGraphLength ? undefined : JsonPlan.of(graph);
  const waves = json?.errors.length === 0 ? field(json.root, 'waves') : undefined;
  if (waves?.type !== 'array') return undefined;
  const keyOf = (task: Node) => {
    const { offset, length } = field(task, 'id') ?? task;
    const written = graph.text.slice(offset, offset + Math.min(length, 40));
    return written.toLowerCase().replace(/^"(task )?|\.?\*?"$/g, '');
  };
  const lists = (waves.children ?? []).map((wave) => field(wave, 'tasks') ?? wave);
  return lists.every((list) => list.type === 'array')
    ? lists.map((list) => list.children?.map(keyOf) ?? [])
    : undefined;
}

/** A task in no wave, such as a checkpoint, keeps its place: nothing moves past it, so a wave across it is split. */
function inWaveOrder(tasks: BoxTask[], waves: Waves): BoxTask[] {
  let stretch = 0;
  const placed = tasks.map((task) => {
    const { wave = -1, isWhole = false } = waves.get(task) ?? {};
    if (wave < 0) stretch++;
    return { task, stretch, wave, rank: isWhole ? 0 : 1 };
  });
  return placed.sort((a, b) => a.stretch - b.stretch || a.wave - b.wave || a.rank - b.rank).map(({ task }) => task);
}
