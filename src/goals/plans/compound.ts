import { frontValue } from './markdown/front-matter.ts';
import { textOf } from './markdown/outline.ts';
import {
  boxesIn,
  findSections,
  hasHeading,
  headBy,
  isTicked,
  linesUnder,
  planOfSections,
  type Section,
  tickAll,
} from './markdown/sections.ts';
import type { PlanReader, PlanSource } from './plan.ts';

const label = /^(?:U|Unit )(\d+(?:\.\d+)?[a-z]?)(?:[:.]| [-–—(])(.*)/i;
const unit = String.raw`\d{1,3}(?:\.\d+)?[a-z]?\b`;
const range = String.raw`\s?(?:[-–—]|\.\.|to|through)\s?`;
const units = new RegExp(
  String.raw`\b(?:U|Units? )${unit}(?:(?:${range}|,? and |, ?| ?[+/&] ?)(?:U|Unit )?${unit})*`,
  'g',
);

const unitsIn = (source: PlanSource) =>
  findSections(source, {
    within: /^Implementation (Units|Phases)\b/i,
    isFlat: true,
    headOf(text, line) {
      // A plain bullet only mentions a unit.
      const isMarked = line.heading || /^\W*(\[.\] |\*\*U|U\d+\. \*\*)/.test(line.text);
      const head = isMarked ? headBy(label, text) : undefined;
      return head && { ...head, key: `U${head.key}` };
    },
  });

/** Only the first sentence counts: what follows explains, and may name units that come later. */
function needsOf(task: Section, all: Section[]): Section[] | undefined {
  const line = task.body.find(({ text }) => /^[\s*-]*(Dependencies|Depends on)[*:.]{1,4}/i.test(text));
  const [said = ''] = line?.text.replace(/^[\s*-]*[a-z ]+[*:.]+\s*/i, '').split(/\. |; | [–—-]+ /) ?? [];
  if (/^none\b/i.test(said)) return [];
  const own = all.indexOf(task);
  if (/^all\b/i.test(said)) return all.slice(0, own);
  const needs = (said.replace(/\([^()]*\)/g, '').match(units) ?? []).flatMap((list) => {
    let previous = -1;
    return [...list.matchAll(new RegExp(`(${range})?(?:U|Unit )?(${unit})`, 'g'))].flatMap(([, isRange, key]) => {
      const at = all.findIndex((other) => other.key === `U${key}`);
      const from = isRange && previous >= 0 ? previous : at;
      previous = at;
      return at < 0 ? [] : all.slice(from, at + 1);
    });
  });
  return needs.length > 0 ? needs.filter((other) => other !== task) : undefined;
}

/** Compound Engineering's implementation units. Only those of older plans have a box to tick. */
export const compound: PlanReader = {
  format: 'compound',

  recognises: (source) => hasHeading(source, /^Implementation (Units|Phases)\b/i) && unitsIn(source).length > 0,

  read(source) {
    const tasks = unitsIn(source);
    const isShipped = /^(completed?|done|shipped)$/i.test(frontValue(source, 'status') ?? '');
    const plan = planOfSections(source, tasks, {
      isDone: (task) => isShipped || isTicked(task),
      tick: ({ head }) => tickAll(boxesIn([head])),
      needs: (task) => needsOf(task, tasks),
    });
    return { ...plan, checks: { acceptance: textOf(linesUnder(source, /^Verification Contract$/i)) } };
  },
};
