import { hasMarkdownName, mayBeMarkdown, readBoxes } from './markdown/box-plan.ts';
import { type Line, markdownOf } from './markdown/lines.ts';
import { boxesOf } from './markdown/outline.ts';
import { type BoxTasks, boxTasksOf } from './markdown/tasks.ts';
import type { Plan, PlanReader, PlanSource } from './plan.ts';

/** Any Markdown with boxes, OpenSpec's included. It also takes Markdown without any, which is a plan with no tasks. */
export const checklist: PlanReader = {
  format: 'checklist',
  recognises: (source) => hasMarkdownName(source) || (mayBeMarkdown(source) && boxesOf(source).length > 0),

  read(source) {
    const found = boxTasksOf(source);
    const plan = readBoxes(source, found);
    return /(^|\/)openspec\//.test(source.path) ? plan : { ...plan, guessed: measure(source, found) };
  },
};

/** A task's text is its box and notes, and the headings and parents above it with theirs. */
function measure(source: PlanSource, { tasks }: BoxTasks): Plan['guessed'] {
  const { lines } = markdownOf(source);
  const inTask = new Set<Line | undefined>();
  for (const entry of new Set(tasks.flatMap(({ box, above }) => [box, ...above]))) {
    inTask.add(lines[entry.line - 1]);
    for (const line of entry.notes) inTask.add(line);
  }
  for (const line of lines) if (line.continues && inTask.has(lines[line.number - 2])) inTask.add(line);
  const text = lines.filter(({ kind }) => kind !== 'none');
  const size = (some: Line[]) => some.reduce((sum, line) => sum + line.text.trim().length, 0);
  return {
    characters: size(text),
    inNoTask: size(text.filter((line) => !inTask.has(line) && line.heading?.level !== 1)),
  };
}
