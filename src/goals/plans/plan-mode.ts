import { posix } from 'node:path';
import { mayBeMarkdown } from './markdown/box-plan.ts';
import { markdownOf } from './markdown/lines.ts';
import { titleOf } from './markdown/names.ts';
import { boxesOf, textOf } from './markdown/outline.ts';
import {
  boxesIn,
  findSections,
  hasHeading,
  headBy,
  isAllTicked,
  linesUnder,
  planOfSections,
  type Section,
} from './markdown/sections.ts';
import type { PlanReader, PlanSource } from './plan.ts';

const work =
  /^(\d+\. )?((detailed |proposed |required |code |file )?(implementation( (plan|steps|details|phases|order|tasks|approach))?|changes( required)?)|(the |execution )?plan|steps|phases|approach|tasks)(:| \(.*)?$/i;
const numbered = /^(?:(?:step|phase|task|part|change|fix) (?=\d)|(?=\d+[.):]))(\d+(?:\.\d+)?[a-z]?)\b[\s:.)–—-]*(.*)/i;
const verification = /^(\d+\. )?(verification|validation|testing|test plan)( (plan|steps|checklist))?$/i;
const isInPlace = ({ path }: PlanSource) => /(^|\/)\.claude\/plans\//.test(path);

/** The numbered headings of the implementation section, or else `Step N` headings anywhere. The outermost count. */
function stepsOf(source: PlanSource): Section[] {
  const find = (pattern: RegExp, within?: RegExp) => {
    const at = (level?: number) =>
      findSections(source, {
        within,
        headOf: (text, { heading }) =>
          heading && heading.level === (level ?? heading.level) && pattern.test(text)
            ? headBy(numbered, text)
            : undefined,
      });
    const levels = at().map(({ head }) => head.heading?.level ?? 6);
    return levels.length > 0 ? at(Math.min(...levels)) : [];
  };
  const steps = find(numbered, work);
  return steps.length > 0 ? steps : find(isInPlace(source) ? /^(step|phase|task) \d/i : /^(step|task) \d/i);
}

/** What Claude Code's plan mode writes: prose in numbered steps. Nothing marks a finished one. */
export const planMode: PlanReader = {
  format: 'plan-mode',

  /** Where the boxes are in the steps, they are the work, and it is a checklist. */
  recognises(source) {
    if (!mayBeMarkdown(source)) return false;
    const steps = stepsOf(source);
    if (steps.length > 0) {
      const withBoxes = steps.filter(({ body }) => boxesIn(body).length > 0);
      const isPlan = isInPlace(source) || hasHeading(source, work) || hasHeading(source, /^context$|\bplan\b/i);
      return isPlan && withBoxes.length * 2 < steps.length;
    }
    const closing = boxesIn(linesUnder(source, /verif|test|criteria|checklist/i));
    const looksIt = hasHeading(source, /^context$/i) && hasHeading(source, verification);
    return (isInPlace(source) || looksIt) && boxesOf(source).length === closing.length;
  },

  read(source) {
    const steps = stepsOf(source);
    const { lines } = markdownOf(source);
    const head = lines.find(({ kind }) => kind !== 'none');
    const title = titleOf(head?.heading?.text ?? posix.parse(source.path).name);
    const whole = head ? [{ key: 'plan', title, head, body: lines.slice(head.number - 1), above: [] }] : [];
    const how =
      steps.length > 0
        ? 'each numbered step is a task, and the rest is background'
        : 'it has no numbered steps, so it is one task';
    return {
      ...planOfSections(source, steps.length > 0 ? steps : whole, {
        isDone: (step) => steps.length > 0 && isAllTicked(step),
      }),
      notes: [`${source.name} is read as a plan in prose: ${how}.`],
      checks: { acceptance: textOf(linesUnder(source, verification)) },
    };
  },
};
