import { posix } from 'node:path';
import { sections } from '../../text/markdown.ts';
import { some } from '../../text/text.ts';
import { blocksOf, checkpointOf, setUpGates } from './gsd-plan.ts';
import { mayBeMarkdown } from './markdown/box-plan.ts';
import { frontValues } from './markdown/front-matter.ts';
import { type Line, markdownOf } from './markdown/lines.ts';
import { boxesOf, boxOn, textOf } from './markdown/outline.ts';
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
import type { Edit, Plan, PlanReader, PlanSource } from './plan.ts';
import { namesBeside, sourceBeside } from './source.ts';

const planLine =
  /^[[`]?(\d{1,3}(?:\.\d+)*[a-z]?-\d{1,3}[a-z]?)(?:[\w-]*-PLAN\.md[\]`]?(?:\([^)]*\))?|(?=:| [-–—]))[\s:–—-]*(.*)/i;
const phaseLabel = /^\W*Phase (\d+(?:\.\d+)*[a-z]?)\b[\s:–—-]*(.*)/i;

/** `02-01`, `02-name` and `2` are all of phase 2. */
const phaseOf = (name = '') => /^[\d.]*\d[a-z]?/i.exec(name)?.[0].replace(/\b0+(?=\d)/g, '');
const plansIn = (source: PlanSource) =>
  findSections(source, { headOf: (text, line) => boxOn(line) && headBy(planLine, text) });

/**
 * A line for each of GSD's plans, by phase. The boxes of the phases only sum up the same work. A plan's checkpoints
 * become human gates: `human-verify` after its task, and any other before it.
 */
export const gsdRoadmap: PlanReader = {
  format: 'gsd-roadmap',

  recognises: (source) =>
    mayBeMarkdown(source) &&
    (/(^|\/)\.planning\/(.*\/)?[^/]*ROADMAP\.md$/.test(source.path) ||
      (hasHeading(source, phaseLabel) &&
        /^[ *-]{0,6}Plans\**:/m.test(source.text) &&
        /^[ *-]{0,6}Goal\**:/m.test(source.text))),

  read,
};

function read(source: PlanSource): Plan {
  const tasks = plansIn(source);
  const phases = findSections(source, { headOf: (text, line) => line.heading && headBy(phaseLabel, text) });
  const sectionOf = (phase: string | undefined) => phases.find(({ key }) => phaseOf(key) === phase);
  const files = new Map(tasks.map((task) => [task, filesOf(source, task.key ?? '')]));
  const checkpointsOf = (task: Section) => {
    const { plan } = files.get(task) ?? {};
    const blocks = plan ? blocksOf(plan) : [];
    return { plan, blocks, checkpoints: blocks.filter((block) => checkpointOf(block) !== undefined) };
  };

  const read = planOfSections(source, tasks, {
    isDone: (task) => isTicked(task) || files.get(task)?.hasSummary === true,
    tick: ({ head }) => tickAll(boxesIn([head])),
    nature(task) {
      const { blocks, checkpoints } = checkpointsOf(task);
      return blocks.length > 0 && checkpoints.length === blocks.length ? 'manual' : undefined;
    },
    details(task) {
      const { plan, checkpoints } = checkpointsOf(task);
      const forPeople = new Set(checkpoints.flatMap(({ body }) => body));
      const lines = plan ? markdownOf(plan).lines : (sectionOf(phaseOf(task.key))?.body ?? []);
      const text = textOf(
        lines.filter((line) => !forPeople.has(line) && (plan || !/^\W*Plans\b|^\s*- \[/.test(line.text))),
      );
      return sections(plan && `Carry out ${plan.path}. Its checkpoints are a person's, and are left out here.`, text);
    },
    shared: '',
  });

  const gates = [...(read.gates ?? [])];
  const known = new Set(read.items.map(({ id }) => id));
  for (const [at, task] of tasks.entries()) {
    const item = read.items[at];
    const { plan, checkpoints } = checkpointsOf(task);
    if (!item || !plan || item.status === 'done') continue;
    const needs = frontValues(plan, 'depends_on').map((name) => /^[\d.]+-\d+/.exec(name)?.[0] ?? name);
    item.dependsOn = [...new Set([...item.dependsOn, ...needs.filter((id) => known.has(id) && id !== item.id)])];
    gates.push(...setUpGates(plan, item.id));
    for (const block of item.nature ? [] : checkpoints) {
      const when = checkpointOf(block) === 'human-verify' ? 'after' : 'before';
      gates.push({ task: item.id, when, question: `${block.title} (${plan.path}:${block.head.number})` });
    }
  }

  const planned = new Set(tasks.map(({ key }) => phaseOf(key)));
  const summaries = boxesOf(source).map((box) => ({ box, phase: phaseOf(phaseLabel.exec(box.text)?.[1]) }));
  const isShipped = (phase: string | undefined) => summaries.some((each) => each.phase === phase && each.box.done);
  const unplanned = phases.map(({ key }) => phaseOf(key) ?? '').filter((key) => !planned.has(key) && !isShipped(key));

  function tick(ids: ReadonlySet<string>): Edit[] {
    const edits = read.tick(ids);
    const touched = new Set(tasks.flatMap(({ key }, at) => (ids.has(read.items[at]?.id ?? '') ? [phaseOf(key)] : [])));
    for (const phase of edits.length > 0 ? touched : []) {
      const own = read.items.filter((_, at) => phaseOf(tasks[at]?.key) === phase);
      const done = own.filter(({ id, status }) => status === 'done' || ids.has(id)).length;
      if (done === own.length)
        edits.push(...tickAll(summaries.flatMap((each) => (each.phase === phase ? each.box : []))));
      edits.push(...markdownOf(source).lines.flatMap((line) => progressIn(line, phase, done, own.length)));
    }
    return edits;
  }

  return {
    ...read,
    gates,
    notes: unplanned.length > 0 ? [`Phases that are not planned yet have no tasks: ${some(unplanned, 12)}.`] : [],
    whyEmpty: 'A roadmap\'s tasks are its plan lines, such as "- [ ] 02-01-PLAN.md". Plan a phase first.',
    tick,
  };
}

function filesOf(source: PlanSource, key: string): { plan?: PlanSource | undefined; hasSummary: boolean } {
  for (const folder of namesBeside(source, 'phases').filter((name) => phaseOf(name) === phaseOf(key))) {
    const names = namesBeside(source, posix.join('phases', folder)).filter((name) => name.startsWith(`${key}-`));
    const name = names.find((each) => each.endsWith('-PLAN.md'));
    if (names.length === 0) continue;
    const plan = name === undefined ? undefined : sourceBeside(source, posix.join('phases', folder, name));
    return { plan, hasSummary: names.some((each) => each.endsWith('-SUMMARY.md')) };
  }
  return { hasSummary: false };
}

/** The count and the status in a phase's row of the progress table. */
function progressIn({ kind, text, offset }: Line, phase: string | undefined, done: number, all: number): Edit[] {
  const row =
    kind === 'text' && /^(\|\s*(?:Phase )?([\d.]+)[^|]*\|(?:[^|]*\|)??\s*)\d+\/\w+(\s*\|\s*)[^|]*[^|\s]/.exec(text);
  if (!row || phaseOf(row[2]) !== phase) return [];
  const cells = `${done}/${all}${row[3]}${done === all ? 'Complete' : 'In progress'}`;
  return [{ start: offset + (row[1] ?? '').length, end: offset + row[0].length, text: cells }];
}
