import { posix } from 'node:path';
import { escapeRegExp } from '../../text/text.ts';
import { frontValue, setFrontValue } from './markdown/front-matter.ts';
import { markdownOf } from './markdown/lines.ts';
import { boxOn } from './markdown/outline.ts';
import {
  boxesIn,
  findSections,
  hasHeading,
  headBy,
  isTicked,
  planOfSections,
  type Section,
  tickAll,
} from './markdown/sections.ts';
import type { Edit, PlanReader, PlanSource } from './plan.ts';

const within = /^Tasks? ?(\/|&|and) ?(Sub-?tasks|Acceptance)/i;
const label = /^(?:Task |T)?(\d+(?:\.\d+)*[a-z]?)(?:[:.)]| [-–—]|(?= \())(.*)/i;
const criteria = /\s*\((?:ACs?|Acceptance Criteria)\b[^()]*\)/i;
const isFollowUp = ({ title }: Section) => title.startsWith('[AI-Review]');

function statusOf(source: PlanSource): { word: string; set(word: string): Edit[] } {
  const word = frontValue(source, 'status');
  if (word) return { word, set: (text) => setFrontValue(source, 'status', text) };
  for (const { kind, text, offset } of markdownOf(source).lines) {
    const [all, label = '', word = ''] =
      (kind === 'text' && /^(\**Status\**:\**\s*)([\w-]+(?: \w+)*)/.exec(text)) || [];
    if (all) return { word, set: (text) => [{ start: offset + label.length, end: offset + all.length, text }] };
  }
  return { word: '', set: () => [] };
}

/** A story, whose tasks are the outermost boxes of one section. With the last of them it goes to review. */
export const bmad: PlanReader = {
  format: 'bmad',

  recognises: (source) =>
    hasHeading(source, within) || (hasHeading(source, /^Story \d/) && hasHeading(source, /^Tasks$/)),

  index: {
    path: 'sprint-status.yaml',
    tick({ text }, story) {
      const key = escapeRegExp(posix.parse(story.path).name);
      const row = new RegExp(
        `^([ \\t]+["']?${key}["']?:[ \\t]+["']?)(?:backlog|drafted|ready-for-dev|in-progress)\\b`,
        'm',
      ).exec(text);
      if (!row || statusOf(story).word !== 'review') return [];
      return [{ start: row.index + (row[1] ?? '').length, end: row.index + row[0].length, text: 'review' }];
    },
  },

  read(source) {
    const found = findSections(source, {
      within: hasHeading(source, within) ? within : /^Tasks$/,
      headOf(text, line) {
        const title = text.replace(criteria, '');
        const isTask = boxOn(line) ?? (line.heading && /^Task \d/i.test(title));
        return isTask ? (headBy(label, title) ?? { title }) : undefined;
      },
    });
    const tasks = [...found.filter(isFollowUp), ...found.filter((task) => !isFollowUp(task))];
    const boxes = ({ head, body }: Section) => [
      ...boxesIn([head]),
      ...boxesIn(body).filter(({ text }) => !text.startsWith('~~')),
    ];
    const isDone = (task: Section) =>
      boxOn(task.head) ? isTicked(task) : boxes(task).length > 0 && boxes(task).every(({ done }) => done);
    const plan = planOfSections(source, tasks, { isDone, tick: (task) => tickAll(boxes(task)) });
    const status = statusOf(source);
    const isOver = /^(done|complete|(ready.for.|in.)?review)/i.test(status.word);
    const open = plan.items.filter((item) => item.status === 'open');
    const isLast = (ids: ReadonlySet<string>) => open.length > 0 && open.every(({ id }) => ids.has(id));
    return {
      ...plan,
      notes: isOver && open.length > 0 ? [`The story's status is "${status.word}", but its open boxes are tasks.`] : [],
      tick: (ids) => [...plan.tick(ids), ...(!isOver && isLast(ids) ? status.set('review') : [])],
    };
  },
};
