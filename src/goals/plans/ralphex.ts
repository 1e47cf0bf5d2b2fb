import { textOf } from './markdown/outline.ts';
import {
  boxesIn,
  findSections,
  hasHeading,
  headBy,
  isAllTicked,
  linesUnder,
  planOfSections,
  tickAll,
} from './markdown/sections.ts';
import type { PlanReader, PlanSource } from './plan.ts';

const heading = /^(?:Task|Iteration) (\d+(?:\.\d+)*[a-z]?)(?: \([^)]*\))?:(.*)/i;
const validation = /^Validation Commands$/i;
/** The plan is ours to write, so an agent's move would only leave a copy. */
const movesPlan = /\bmove (this|the) plan\b/i;
const tasksIn = (source: PlanSource) =>
  findSections(source, {
    headOf: (text, line) => (line.heading?.level === 3 ? headBy(heading, text) : undefined),
    endLevel: 2,
  });

/** `### Task N:` sections, each finished when all its boxes are ticked. */
export const ralphex: PlanReader = {
  format: 'ralphex',

  recognises: (source) =>
    hasHeading(source, heading) &&
    (/(^|\/)docs\/plans\//.test(source.path) ||
      hasHeading(source, /^(Overview|Validation Commands|Implementation Steps|Post-Completion)$/i)) &&
    tasksIn(source).some(({ body }) => boxesIn(body).length > 0),

  read: (source) => ({
    ...planOfSections(source, tasksIn(source), {
      isDone: isAllTicked,
      tick: ({ body }) => tickAll(boxesIn(body)),
      details: (_, body) => textOf(body.filter(({ text }) => !movesPlan.test(text))),
    }),
    checks: { gates: textOf(linesUnder(source, validation)) },
  }),
};
