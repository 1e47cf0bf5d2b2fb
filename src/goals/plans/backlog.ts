import { dump } from 'js-yaml';
import { mayBeMarkdown } from './markdown/box-plan.ts';
import { frontValue, frontValues, setFrontValue } from './markdown/front-matter.ts';
import { markdownOf } from './markdown/lines.ts';
import { textOf } from './markdown/outline.ts';
import { boxesIn, linesUnder, tickAll } from './markdown/sections.ts';
import { asideOf } from './markdown/words.ts';
import { type PlanReader, type PlanSource, refuseAt } from './plan.ts';
import { namesBeside, numberOf, sourceBeside } from './source.ts';
import { type Issue, itemsOfIssues } from './tracker.ts';

const priorities = ['high', 'medium', 'low'];

function isTask(source: PlanSource): boolean {
  if (!mayBeMarkdown(source) || !['id', 'title', 'status'].every((key) => frontValue(source, key))) return false;
  return /(^|\/)\.?backlog\/|-[\d.]+ - [^/]*$/.test(source.path) || /<!-- (AC|SECTION:\w+):BEGIN -->/.test(source.text);
}

/** The last of the project's statuses. */
function doneStatus(task: PlanSource): string {
  const config = sourceBeside(task, '../config.yml');
  return (config && frontValues({ ...config, text: `---\n${config.text}\n---` }, 'statuses').at(-1)) ?? 'Done';
}

/** Backlog.md: a file is a task, and its folder is the plan. */
export const backlog: PlanReader = {
  format: 'backlog',

  recognises: (source) => source.files !== undefined || isTask(source),

  read(source) {
    const files = source.files ?? [source];
    const [first = source] = files;
    const done = doneStatus(first);
    const issues = files
      .map((file) => issueOf(file, done))
      .sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }));
    // Where a project has changed its prefix, dependencies still have the old one.
    const byNumber = new Map(issues.map(({ id }) => [numberOf(id), id]));
    for (const issue of issues) issue.needs = issue.needs.map((name) => byNumber.get(numberOf(name)) ?? name);
    const notes: string[] = [];
    const items = itemsOfIssues(source, issues, ({ id }, name) => {
      const isNamed = (file: string) => numberOf(file) === numberOf(name);
      if (namesBeside(first, '../completed').some(isNamed)) return;
      const file = namesBeside(first, '.').find(isNamed);
      const other = file === undefined ? undefined : sourceBeside(first, file);
      if (!other) notes.push(`${id} depends on ${name}, but there is no such task.`);
      else if (issueOf(other, done).status !== 'done')
        notes.push(`${id} depends on ${name}, which is not done. To have both worked on, name their folder.`);
    });
    // A folder is ticked file by file.
    const tick = (ids: ReadonlySet<string>) =>
      source.files || !issues.some(({ id, status }) => ids.has(id) && status !== 'done')
        ? []
        : [
            ...setFrontValue(source, 'status', dump(done).trim()),
            ...tickAll(boxesIn(linesUnder(source, /^(Acceptance Criteria|Definition of Done)/i))),
          ];
    return { title: source.files ? undefined : issues[0]?.title, items, notes, tick };
  },
};

function issueOf(file: PlanSource, done: string): Issue {
  const required = (key: string) =>
    frontValue(file, key) ?? refuseAt(file, 1, `a Backlog.md task needs "${key}" in its front matter`);
  const [id, title, status] = [required('id'), required('title'), frontValue(file, 'status') ?? ''];
  const priority = priorities.indexOf(frontValue(file, 'priority')?.toLowerCase() ?? 'medium');
  const body = markdownOf(file).lines.filter(({ kind, text }) => kind !== 'none' || text.trim() === '');
  const isDone = status.toLowerCase() === done.toLowerCase() || /^\W*done$/i.test(status);
  return {
    id,
    title,
    text: textOf(body),
    status: isDone ? 'done' : (asideOf(status, true) ?? (/^draft$/i.test(status) ? 'deferred' : 'open')),
    rank: (priority < 0 ? 1 : priority) * 1e12 + (Number(frontValue(file, 'ordinal')) || 1e11),
    needs: frontValues(file, 'dependencies'),
    parent: frontValue(file, 'parent_task_id'),
  };
}
