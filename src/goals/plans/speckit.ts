import { mayBeMarkdown, planOf } from './markdown/box-plan.ts';
import { markdownOf } from './markdown/lines.ts';
import { markedGroup, namedPhase, orderByDependency, orderByPosition } from './markdown/order.ts';
import { type Box, boxesOf, type Entry } from './markdown/outline.ts';
import { type BoxTask, type BoxTasks, boxTasksOf, type Label } from './markdown/tasks.ts';
import { listOf, type Naming, type WrittenEdges, writtenEdges } from './markdown/written-edges.ts';
import type { Plan, PlanReader, PlanSource } from './plan.ts';
import { orderStories } from './speckit-stories.ts';

const naming: Naming = {
  name: String.raw`T-?\d{1,5}(?:[a-z]\d?|\.\d{1,3}|-[a-z](?![a-z\d]))?`,
  verbs: 'after|requires|needs|после',
};
const tags = String.raw`(?:\[[^[\]]{1,30}\](?!\()\s{0,3}){0,6}`;
const head = new RegExp(
  String.raw`^(?:[✅⏳🚧] )?([*~\x60_]{0,4})(${tags})\[?(${naming.name})(?![a-z\d])\]?[:.]?([*\x60_]{0,2})[:：.]?\s*(${tags})(?:[-–—:] )?`,
  'iu',
);

/** Boxes with ids such as T001, in phases. */
export const speckit: PlanReader = { format: 'speckit', recognises, read };

/** Boxes without an id are left out, so one "T5 support" must not make a plain checklist pass for Spec Kit. */
function recognises(source: PlanSource): boolean {
  const boxes = mayBeMarkdown(source) ? boxesOf(source) : [];
  const keys = boxes.flatMap((box) => labelOf(box).key ?? []);
  return keys.some((key) => /^T-?0\d\d/.test(key)) || keys.length > boxes.length / 2;
}

function labelOf({ text }: Box): Label {
  const match = head.exec(text);
  if (!match) return { parallel: false, text };
  const [all, opening = '', before, key, closing, after] = match;
  const marks = `${before}${after}`;
  // Story tags repeat the heading. Any other, such as [OPTIONAL], says something.
  const kept = marks.replace(/\[(?:P|US ?\d+[a-z]?)\]\s*/gi, '');
  const rest = text.slice(all.length).replace(/^\*\*:?\s+/, '');
  const parallel = /\[P\]/i.test(marks) || /\[P\]\**$/.test(rest);
  // To strike out the id is to strike out the task.
  if (opening.includes('~~') && rest.startsWith('~~')) return { key, parallel, text: `~~${rest.slice(2).trim()}~~` };
  const range = /^[-–~,] ?T\d/.test(rest) ? key : '';
  const isClosed = closing || rest.length < text.length - all.length;
  return { key, parallel, text: `${isClosed ? opening.replace(/[^~]/g, '') : opening}${kept}${range}${rest}` };
}

function findTasks(source: PlanSource): BoxTasks {
  const { lines } = markdownOf(source);
  const isReview = new Set<number>();
  let inReview = false;
  for (const { heading, number } of lines) {
    if (heading) inReview = /checklist|检查清单|验证清单|チェックリスト|чек-?лист/i.test(heading.text);
    if (inReview) isReview.add(number);
  }
  const seen = new Set<string>();
  const boxes = boxesOf(source).filter((box) => {
    const { key, text } = labelOf(box);
    // The closing review has lines such as "T004-T009 cover every contract".
    if (!key || (seen.has(key) && (isReview.has(box.line) || /^\W{0,4}(?:T\d+[-–~,]|and) ?T\d/.test(text))))
      return false;
    return seen.add(key);
  });
  return boxTasksOf(source, boxes, labelOf);
}

function read(source: PlanSource): Plan {
  const found = findTasks(source);
  const written = writtenEdges(source, found, naming);
  addProse(source, found.tasks, written);
  const phaseOf = phaseFinder(found.tasks);
  orderByDependency(written.edges, phaseOf);
  orderByPosition(found.tasks, markedGroup);
  orderStories(source, written.edges, phaseOf);

  const indented = found.tasks.flatMap(({ box }) => box.notes.filter(({ text }) => box.isHeading || /^\s/.test(text)));
  const nested = new Set(indented.map(({ number }) => number));
  const leftOut = boxesOf(source).find((box) => !box.done && !labelOf(box).key && !nested.has(box.line));
  if (leftOut) found.notes.push(`${source.name}:${leftOut.line}: boxes with no id such as T001 are not tasks.`);
  return planOf(source, found);
}

/** Headings get translated. Where none is known to mean a phase, the outermost that divide the tasks are taken. */
function phaseFinder(tasks: BoxTask[]): (task: BoxTask) => Entry | undefined {
  const headingsOf = (task: BoxTask) => task.above.filter((entry) => entry.kind === 'heading');
  if (tasks.some(namedPhase)) return (task) => namedPhase(task) ?? headingsOf(task)[0];
  const first = tasks[0] ? headingsOf(tasks[0]) : [];
  const depth = first.findIndex((heading, index) => tasks.some((task) => headingsOf(task)[index] !== heading));
  return (task) => headingsOf(task)[depth];
}

const list = new RegExp(listOf(naming), 'giu');
const waitsFor = /\b(?:depends? on|after|requires?|needs?|blocked by)\b|зависи?я?т от|после|依赖/i;
const comesFirst = /\b(?:before|blocks?)\b|перед|блокиру|阻塞|→|->/i;
const isUnsure = /parallel|\b(?:not|no|or)\b|n't|независ|параллел|并行|不|並列/i;

/** Reads lines such as "T016 depends on T013-T015" and "Models (T004, T005) before T006". */
function addProse(source: PlanSource, tasks: BoxTask[], { edges, resolve, spend }: WrittenEdges): void {
  const own = new Set(boxesOf(source).map((box) => box.line));
  let pointsForward = [...edges].some(([task, others]) => [...others].some((other) => other.box.line > task.box.line));

  /** Reading prose is guesswork, so an edge that would close a cycle is taken for a misreading. */
  function link(later: BoxTask[], earlier: BoxTask[], line: number): void {
    spend(later.length * earlier.length, line);
    if (later.some((task) => earlier.includes(task))) return;
    const [start, end] = [later[0]?.box.line ?? 0, earlier.at(-1)?.box.line ?? 0];
    pointsForward ||= earlier.some(({ box }) => box.line > start) || later.some(({ box }) => box.line < end);
    const reached = new Set(earlier);
    if (pointsForward) for (const task of reached) for (const other of edges.get(task) ?? []) reached.add(other);
    if (later.some((task) => reached.has(task))) return;
    for (const task of later) for (const other of earlier) edges.get(task)?.add(other);
    spend(reached.size, line);
  }

  for (const { kind, text, number } of markdownOf(source).lines) {
    if (kind !== 'text' || own.has(number) || text.length > 1000) continue;
    for (const sentence of text.split(/[;；。]|\. /)) {
      const [left, right] = sentence.matchAll(list);
      if (!left) continue;
      const between = sentence.slice(left.index + left[0].length, right?.index);
      if (isUnsure.test(between)) continue;
      const ending = right ? sentence.slice(right.index + right[0].length) : '';
      const isBefore = comesFirst.test(between) || (between.includes('在') && /^\W{0,3}之前/.test(ending));
      const isAfter = waitsFor.test(between) || (between.includes('在') && /^\W{0,3}之后/.test(ending));
      if (isBefore === isAfter) continue;
      if (right) {
        const [first, second] = [resolve(left[0], number), resolve(right[0], number)];
        link(isAfter ? first : second, isAfter ? second : first, number);
      } else if (isAfter && /all (?:the )?(?:previous|prior|preceding) tasks/i.test(between)) {
        const later = resolve(left[0], number);
        spend(tasks.length, number);
        const { line = 0, parent } = later[0]?.box ?? {};
        const earlier = tasks.filter(({ box, aside }) => !aside && box.parent === parent && box.line < line);
        link(later, earlier, number);
      }
    }
  }
}
