import { looksLikeJson } from '../json-plan.ts';
import type { Plan, PlanSource } from '../plan.ts';
import { markdownOf } from './lines.ts';
import { markedGroup, namedPhase, orderByDependency, orderByPosition } from './order.ts';
import { boxOn } from './outline.ts';
import { type BoxTasks, boxTasksOf } from './tasks.ts';
import { byNumber, writtenEdges } from './written-edges.ts';

export const hasMarkdownName = ({ path }: PlanSource): boolean => /\.(md|markdown|mdx|mdc)$/i.test(path);

/** False for YAML and JSON, since a goal file can hold boxes in its descriptions. */
export function mayBeMarkdown(source: PlanSource): boolean {
  const { path, text } = source;
  return (
    hasMarkdownName(source) ||
    !(/\.(ya?ml|json[c5]?)$/i.test(path) || looksLikeJson(text) || /^tasks[ \t]*:/m.test(text))
  );
}

/** Every innermost box, in the order of the file. */
export function readBoxes(source: PlanSource, found = boxTasksOf(source)): Plan {
  orderByDependency(writtenEdges(source, found, byNumber).edges, namedPhase);
  orderByPosition(found.tasks, markedGroup);
  return planOf(source, found);
}

export function planOf(source: PlanSource, { title, tasks, notes }: BoxTasks): Plan {
  return {
    title,
    notes: [...notes, ...passedOver(source, tasks[0]?.box.line)],
    items: tasks.map(({ item }) => item),
    // A parent's box is left alone: its state is that of its children.
    tick: (ids) => tasks.flatMap(({ box, item }) => (!box.done && ids.has(item.id) ? { ...box.mark, text: 'x' } : [])),
  };
}

/** Notes on boxes that are not read as tasks, although their author may have meant them to be. */
function passedOver(source: PlanSource, firstTask = 0): string[] {
  const { lines, fences } = markdownOf(source);
  const quoted = lines.find(
    (line) => line.kind === 'quote' && boxOn({ ...line, text: line.text.replace(/^[\s>]+/, '') }),
  );
  const isRead = lines[firstTask - 1]?.kind === 'indented';
  const indented = isRead ? undefined : lines.find((line) => line.kind === 'indented' && boxOn(line));
  const unclosed = fences.find(({ closed, line, end }) => !closed && lines.slice(line, end).some(boxOn));
  return [
    quoted && `${source.name}:${quoted.number}: boxes in a quote are not tasks.`,
    indented && `${source.name}:${indented.number}: boxes indented as code are not tasks.`,
    unclosed && `${source.name}:${unclosed.line}: this fence is never closed, so the boxes after it are not tasks.`,
  ].filter((note) => note !== undefined);
}
