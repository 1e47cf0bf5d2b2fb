import { posix } from 'node:path';
import { mayBeMarkdown } from './markdown/box-plan.ts';
import { boxesOf, boxOn } from './markdown/outline.ts';
import { boxesIn, findSections, headBy, isTicked, planOfSections, tickAll } from './markdown/sections.ts';
import type { PlanReader } from './plan.ts';

const label = /^\**Task(?: (\d+(?:\.\d+)*))?\**:\**(.*)/i;
/** The tool appends it to the title of a finished task. */
const hash =
  /(?:[\s,-]+(?:[([`]{1,2}(?:\w+:? )?[\da-f]{7,12}[)\]`]{1,2}|(?:commit:? )?(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,12})){1,20}\.?$/i;
const signOff = /\bUser Manual Verification\b|\bPhase Verification (&|and) Checkpoint\b/i;

/** `Task:` boxes in phases, each of which ends with a person's yes. */
export const conductor: PlanReader = {
  format: 'conductor',

  recognises(source) {
    const boxes = mayBeMarkdown(source) ? boxesOf(source) : [];
    const isInPlace = /(^|\/)conductor\/(tracks|archive)\/.*plan\.md$/.test(source.path);
    const tasks = boxes.filter(({ text }) => /^\**Task\**:/i.test(text));
    return (isInPlace && boxes.length > 0) || tasks.some(({ text }) => signOff.test(text)) || tasks.length > 1;
  },

  index: {
    path: '../../tracks.md',
    tick(index, plan) {
      if (conductor.read(plan).items.some(({ status }) => status === 'open')) return [];
      const link = `tracks/${posix.basename(posix.dirname(plan.path))}/`;
      const tracks = findSections(index, { headOf: (title, line) => boxOn(line) && { title } });
      const own = tracks.find(({ head, body }) => [head, ...body].some(({ text }) => text.includes(link)));
      return own ? tickAll(boxesIn([own.head])) : [];
    },
  },

  read(source) {
    const tasks = findSections(source, {
      headOf(text, line) {
        const title = text.replace(hash, '');
        return boxOn(line) && (headBy(label, title) ?? { title });
      },
    });
    return planOfSections(source, tasks, {
      isDone: isTicked,
      tick: ({ head, body }) => tickAll(boxesIn([head, ...body])),
      nature: ({ title }) => (signOff.test(title) ? 'manual' : undefined),
    });
  },
};
