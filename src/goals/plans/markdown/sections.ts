// The reader of plans in which a heading, an item or a block is the task, and what lies beneath it is its text.

import { sections as paragraphs } from '../../../text/markdown.ts';
import { isManualStep, namesChecking } from '../nature.ts';
import { checkSize, type Edit, type Plan, type PlanItem, type PlanSource, refuseAt } from '../plan.ts';
import { mayBeMarkdown } from './box-plan.ts';
import { type Line, markdownOf } from './lines.ts';
import { titleOf, withIds } from './names.ts';
import { orderByDependency } from './order.ts';
import { type Box, boxOn, columnOf, textOf, visible } from './outline.ts';
import { gatesOf, splitPersonSteps } from './person-steps.ts';
import { asideOf, phaseHeading } from './words.ts';

/** Each task repeats the text that is in none, so it is kept short. The agent is told where the whole plan is. */
const sharedLength = (tasks: number) => Math.min(6000, Math.ceil(4_000_000 / tasks));
/** Sections that bind every task, and so are the last to be cut. */
const binding = /constraints|dev notes|acceptance criteria|development approach|key (technical )?decisions/i;
/** Sections that no agent is to act on. */
const notForAgents =
  /^(post-completion|progress( tracking)?|(dev agent|change) (record|log)|file list|execution handoff|deferred to follow.*|self-review.*)$/i;

export interface Head {
  key?: string | undefined;
  title: string;
}

export interface Section extends Head {
  head: Line;
  body: Line[];
  /** The headings above it, outermost first. */
  above: Line[];
}

interface Finder {
  /** `text` is a line without its heading marks, bullet, box and bold marks. */
  headOf(text: string, line: Line): Head | undefined;
  /** Only beneath such a heading. */
  within?: RegExp;
  /** A heading of this level or a higher one ends a task. Default: the task's own level. */
  endLevel?: number;
  /** Tasks never hold tasks, however they are indented. */
  isFlat?: boolean;
}

/** For a pattern whose groups are a task's key and its title. */
export function headBy(pattern: RegExp, text: string): Head | undefined {
  const [all, key, title] = pattern.exec(text) ?? [];
  return all === undefined ? undefined : { key, title: title?.trim() || text };
}

export const hasHeading = (source: PlanSource, pattern: RegExp): boolean =>
  mayBeMarkdown(source) && markdownOf(source).lines.some((line) => line.heading && pattern.test(headingOf(line)));

/** Conductor adds a commit's hash to the heading of a finished phase. */
const headingOf = ({ heading }: Line) => titleOf(heading?.text ?? '').replace(/ ?\[checkpoint: [^\]]*\]/i, '');

export function findSections(source: PlanSource, { headOf, within, endLevel, isFlat }: Finder): Section[] {
  const found: Section[] = [];
  let above: Line[] = [];
  let open: Section | undefined;
  for (const line of markdownOf(source).lines) {
    const level = line.heading?.level;
    if (line.kind === 'text' && line.text[0] !== '#' && /^#{1,6} /.test(visible(line.text.slice(0, 50))))
      refuseAt(source, line.number, 'colour codes or invisible characters hide this heading; remove them');
    if (level && open && level <= (endLevel ?? open.head.heading?.level ?? 6)) open = undefined;
    if (level) above = above.filter(({ heading }) => (heading?.level ?? 0) < level);
    const item = line.kind === 'text' ? /^\s*(?:[-*+]|\d{1,9}[.)])\s+(.*)/.exec(line.text)?.[1] : undefined;
    const text = line.heading || item ? (boxOn(line)?.text ?? line.heading?.text ?? item) : undefined;
    const isPlaced = text && (!within || above.some((heading) => within.test(headingOf(heading))));
    const head = isPlaced ? headOf(titleOf(text), line) : undefined;
    if (head && !(open && !isFlat && isInside(open, line, head))) {
      open = { ...head, head: line, body: [], above };
      checkSize(source, { tasks: found.push(open) });
    } else if (open) open.body.push(line);
    if (level && !open) above = [...above, line];
  }
  return found;
}

function isInside({ head, key }: Section, line: Line, inner: Head): boolean {
  if (!head.heading) return !line.heading && columnOf(line.text) > columnOf(head.text) + 1;
  return !line.heading || (line.heading.level > head.heading.level && !!inner.key?.startsWith(`${key}.`));
}

export const boxesIn = (lines: Line[]): Box[] =>
  lines.flatMap((line) => ((line.kind === 'text' || line.kind === 'heading') && boxOn(line)) || []);

export const tickAll = (boxes: Box[]): Edit[] =>
  boxes.flatMap(({ done, mark }) => (done ? [] : { ...mark, text: 'x' }));

export function isAllTicked({ head, body }: Section): boolean {
  const boxes = boxesIn([head, ...body]);
  return boxes.length > 0 && boxes.every(({ done }) => done);
}

export const isTicked = ({ head }: Section): boolean => boxOn(head)?.done === true;

/** The lines beneath each heading that matches. */
export function linesUnder(source: PlanSource, heading: RegExp): Line[] {
  const headOf = (title: string, line: Line) => (line.heading && heading.test(title) ? { title } : undefined);
  return findSections(source, { headOf }).flatMap(({ body }) => body);
}

/** What a format says about its sections. */
export interface Rules {
  isDone(section: Section): boolean;
  /** Left out where the tool does not mark a finished task. */
  tick?(section: Section): Edit[];
  /** Only where the format itself says so. */
  nature?(section: Section): PlanItem['nature'];
  /** The tasks that it depends on, where it says. Any other task comes after the one above it. */
  needs?(section: Section): Section[] | undefined;
  /** `body` is the section's, less the steps that are a person's. */
  details?(section: Section, body: Line[]): string;
  /** What every task is told. Default: the text that is in no task. */
  shared?: string;
}

export function planOfSections(source: PlanSource, found: Section[], rules: Rules): Plan {
  const { lines } = markdownOf(source);
  const top = lines.find((line) => line.heading?.level === 1);
  const whole = rules.shared ?? textOutside(source, found);
  const limit = sharedLength(found.length);
  const shared = whole.length > limit ? `${whole.slice(0, limit).replace(/\n.*$/, '')}\n… (see ${source.path})` : whole;
  const named = found.map((section) => ({
    ...section,
    section,
    headings: section.above.filter((line) => line !== top).map(headingOf),
  }));
  let edges = 0;
  const tasks = withIds(named).map(({ section, id, title, headings }) => {
    const aside = asideOf(title) ?? headings.map((heading) => asideOf(heading, true)).findLast(Boolean);
    const nature = rules.nature?.(section);
    const isManual = nature === 'manual' || isManualStep(title);
    const { rest: body, steps } = isManual ? { rest: section.body, steps: [] } : splitPersonSteps(section.body);
    const own = rules.details?.(section, body) ?? textOf(body).replace(/\n\n?-{3,}$/, '');
    const cut = title.endsWith('…') && (boxOn(section.head)?.text ?? section.head.heading?.text);
    const item: PlanItem = {
      id,
      title,
      details: paragraphs(cut, own, shared && `## About the whole plan\n\n${shared}`) || undefined,
      ownText: paragraphs(title, own),
      headings,
      line: section.head.number,
      status: rules.isDone(section) ? 'done' : (aside ?? 'open'),
      dependsOn: [],
      after: [],
      hasSignOff: steps.some((step) => step.isSignOff) || undefined,
      nature: nature ?? (steps.length > 0 && own === '' && namesChecking(title) ? 'verify' : undefined),
    };
    const needs = rules.needs?.(section);
    edges += needs?.length ?? 0;
    checkSize(source, { edges });
    return { section, item, aside, needs, steps };
  });

  const taskOf = new Map(tasks.map((task) => [task.section, task]));
  const written = tasks.map((task) => [task, new Set(task.needs?.flatMap((each) => taskOf.get(each) ?? []))] as const);
  orderByDependency(new Map(written), ({ section, needs }) =>
    needs ? undefined : section.above.findLast((line) => phaseHeading.test(headingOf(line))),
  );
  for (const [at, { item, needs }] of tasks.entries())
    item.after = (!needs && [tasks[at - 1]?.item.id ?? []].flat()) || [];
  return {
    title: top && headingOf(top),
    items: tasks.map(({ item }) => item),
    gates: tasks.flatMap(({ item, steps }) => gatesOf(item.id, steps)),
    tick: (ids) => tasks.flatMap(({ section, item }) => (ids.has(item.id) && rules.tick?.(section)) || []),
  };
}

/** Without what tools rewrite as they go, or address to their own agents, so that a tick changes no other task. */
function textOutside(source: PlanSource, found: Section[]): string {
  const taken = new Set([...found.flatMap(({ head, body }) => [head, ...body]), ...linesUnder(source, notForAgents)]);
  const first = new Set(linesUnder(source, binding));
  const rest = markdownOf(source).lines.filter(
    (line) =>
      !taken.has(line) &&
      (line.kind !== 'none' || line.text.trim() === '') &&
      !/^\W*status\W*:|^>.*superpowers:/i.test(line.text),
  );
  const blocks: Line[][] = [[]];
  for (const line of rest)
    if (line.heading) blocks.push([line]);
    else blocks.at(-1)?.push(line);
  const rank = (block: Line[], at: number) => (at <= 1 ? 0 : block.some((line) => first.has(line)) ? 1 : 2);
  return blocks
    .map((block, at) => ({ block, rank: rank(block, at) }))
    .filter(({ block }) => block.some(({ heading, text }) => !heading && text.trim() !== ''))
    .sort((a, b) => a.rank - b.rank)
    .map(({ block }) => textOf(block).replace(/\n{3,}/g, '\n\n'))
    .join('\n\n');
}
