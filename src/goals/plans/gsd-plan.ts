import { posix } from 'node:path';
import { mayBeMarkdown } from './markdown/box-plan.ts';
import { frontValue } from './markdown/front-matter.ts';
import { type Line, markdownOf } from './markdown/lines.ts';
import { titleOf } from './markdown/names.ts';
import { textOf } from './markdown/outline.ts';
import { planOfSections, type Section } from './markdown/sections.ts';
import { checkSize, type PlanReader, type PlanSource, refuseAt } from './plan.ts';
import { namesBeside } from './source.ts';

const opening = /^\s*<task(?:\s[^>]*)?>/;

/** What a tag holds. It is not XML: bare `&&`, `2>&1` and Markdown stand inside. */
export function tagged(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = text.indexOf(`</${tag}>`, start);
  return start < 0 || end < 0 ? undefined : text.slice(start + tag.length + 2, end).trim();
}

/** `decision`, `human-verify` or `human-action`. */
export const checkpointOf = ({ head }: Section): string | undefined =>
  /type=["']checkpoint:?([\w-]*)/.exec(head.text)?.[1];

/** The `<task>` blocks. Each has its opening line as its head, and again in its body. */
export function blocksOf(source: PlanSource): Section[] {
  const blocks: Line[][] = [];
  let open: Line[] | undefined;
  for (const line of markdownOf(source).lines) {
    if (opening.test(line.text) && !(open && line.kind === 'literal')) {
      open = [];
      checkSize(source, { tasks: blocks.push(open) });
    }
    open?.push(line);
    if (/<\/tasks?>\s*$/.test(line.text)) open = undefined;
  }
  if (open?.[0]) refuseAt(source, open[0].number, 'this <task> is never closed; end it with </task>');
  return blocks.flatMap((body) => {
    const text = textOf(body);
    const name = ['name', 'title', 'decision', 'what-built', 'action'].map((tag) => tagged(text, tag)).find(Boolean);
    const [, key, rest] = /^(?:Task (\d+(?:\.\d+)?[a-z]?)\b[\s:.–—-]*)?(.*)/is.exec(name ?? '') ?? [];
    const title = titleOf(rest || name || 'Untitled');
    return body[0] ? { key, title, head: body[0], body, above: [] } : [];
  });
}

/** One of GSD's plans. The tool never edits it: a summary beside it says that all of it is finished. */
export const gsdPlan: PlanReader = {
  format: 'gsd-plan',

  recognises: (source) =>
    mayBeMarkdown(source) &&
    (markdownOf(source).lines.some(({ kind, text }) => kind !== 'literal' && /^\s*<tasks>/.test(text)) ||
      /(^|\/)\.planning\/.*\/[\d.-]*PLAN\.md$/.test(source.path) ||
      ['phase', 'plan', 'type'].every((key) => frontValue(source, key))),

  read(source) {
    const text = source.text.replace(/\r\n?/g, '\n');
    const summary = posix.basename(source.path).replace(/PLAN\.md$/, 'SUMMARY.md');
    const isFinished = summary.endsWith('SUMMARY.md') && namesBeside(source, '.').includes(summary);
    const objective = tagged(text, 'objective') ?? '';
    const title =
      titleOf(frontValue(source, 'title') ?? objective.split('\n', 1)[0] ?? '') || posix.parse(source.path).name;
    const { lines } = markdownOf(source);
    const blocks = blocksOf(source);
    // A plan with no blocks, such as one of the type `tdd`, is one task.
    const [head] = blocks.length > 0 ? [] : lines.filter(({ kind }) => kind !== 'none');
    const tasks = head ? [{ key: 'plan', title, head, body: lines.slice(head.number - 1), above: [] }] : blocks;
    const output = head ? undefined : tagged(text, 'output');
    const plan = planOfSections(source, tasks, {
      isDone: () => isFinished,
      nature: (block) => (checkpointOf(block) === undefined ? undefined : 'manual'),
      // An earlier task's summary would mark the rest as finished.
      details: (block, body) => textOf(body) + (output && block === tasks.at(-1) ? `\n\n${output}` : ''),
      shared: head ? '' : `${objective}\n\n${tagged(text, 'context') ?? ''}`.trim(),
    });
    const acceptance = tagged(text, 'verification');
    const gates = [...setUpGates(source, plan.items[0]?.id), ...(plan.gates ?? [])];
    return { ...plan, title, gates, checks: { acceptance } };
  },
};

/** What a person must prepare before the plan begins. */
export function setUpGates(source: PlanSource, task: string | undefined) {
  const hasSetUp = /^user_setup:(?![ \t]*\[\])[ \t]*(?:#.*)?\s*[-[{]/m.test(markdownOf(source).frontMatter?.text ?? '');
  const question = `Is the \`user_setup\` of ${source.path} in place?`;
  return task !== undefined && hasSetUp ? [{ task, when: 'before' as const, question }] : [];
}
