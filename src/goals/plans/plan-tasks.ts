import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { Refusal } from '../../errors.ts';
import { checkShape } from '../../parsing/check-shape.ts';
import { type Fault, maxFaults } from '../../parsing/faults.ts';
import { count } from '../../text/text.ts';
import { checkGraph } from '../graph.ts';
import { type GoalFile, goalSchema } from '../schema.ts';
import { isSignOff, naturesOf } from './nature.ts';
import { addEdge, dropPosition, type Edge, holdAtSignOffs, type PlanTask, putInOrder } from './order.ts';
import { checkSize, type Plan, type PlanItem, type PlanSource } from './plan.ts';
import { batchTestsFirst, joinBatch } from './test-first.ts';

export interface TaskOptions {
  root: string;
  /** From `--include`: the kinds of item to work on although the plan sets them aside. */
  include: readonly string[];
  anyOrder: boolean;
  note(text: string): void;
}

/** By a plan's file name, the documents that its tool keeps beside it. Those that exist are named to the agent. */
const siblings: Record<string, string> = {
  'tasks.md':
    'spec.md requirements.md bugfix.md proposal.md plan.md design.md data-model.md research.md quickstart.md contracts/ specs/',
  'tasks.json': '../docs/prd.md ../docs/prd.txt ../scripts/prd.txt',
  'plan.md': 'spec.md',
  'feature_list.json': 'app_spec.txt claude-progress.txt',
  'prd.json': 'prd.md progress.txt',
};

/** A plan's items as a goal file's tasks. They never have conditions: nothing written in a plan is ever run. */
export function tasksOf(plan: Plan, source: PlanSource, options: TaskOptions): GoalFile['tasks'] {
  const { items } = plan;
  const { root, include, anyOrder, note } = options;
  const sum = (size: (item: PlanItem) => number) => items.reduce((total, item) => total + size(item), 0);
  checkSize(source, {
    tasks: items.length,
    edges: sum(({ dependsOn, after }) => dependsOn.length + after.length),
    characters: sum(({ details = '', headings }) => headings.reduce((n, { length }) => n + length, details.length)),
  });

  const natures = naturesOf(items);
  const tasks = items.map((item, at): PlanTask => {
    const { status, batch, parallelGroup } = item;
    const settled = status === 'done' ? status : status === 'open' || include.includes(status) ? undefined : 'skipped';
    return { item, status: settled, nature: natures[at], batch, parallelGroup, waits: new Map() };
  });
  refuseFaults(checkEdges(tasks), items, source);
  const byId = new Map(tasks.map((task) => [task.item.id, task]));
  for (const task of tasks) {
    const link = (ids: string[], edge: Edge) => {
      for (const to of ids.flatMap((id) => byId.get(id) ?? [])) addEdge(task, to, edge);
    };
    link(task.item.dependsOn, { kind: 'depends_on', isWritten: true });
    link(task.item.after, { kind: 'after', isWritten: false });
  }
  const sorted = putInOrder(tasks, source);
  const signOffs = sorted.filter(({ item, nature }) => item.hasSignOff || (nature === 'manual' && isSignOff(item)));
  holdAtSignOffs(sorted, new Set(signOffs), source);
  const batches = batchTestsFirst(sorted, note);
  if (anyOrder) dropPosition(tasks, source);
  for (const members of batches) joinBatch(members);

  const skipped = tasks.filter(({ status }) => status === 'skipped');
  const kinds = [...new Set(skipped.map(({ item }) => item.status))].join(',');
  if (kinds)
    note(
      `Skipping ${count(skipped.length, 'task')}; --include ${kinds} brings ${skipped.length > 1 ? 'them' : 'it'} in.`,
    );

  const origin = originOf(plan, source.path, root);
  const written = tasks.map((task) => asWritten(task, origin));
  const { data, faults } = checkShape(goalSchema, { tasks: written }, 'the plan');
  refuseFaults(faults, items, source);
  return data?.tasks ?? [];
}

/** What finished tasks waited for no longer matters, so only the others can have a missing id or a cycle. */
function checkEdges(tasks: PlanTask[]): Fault[] {
  return checkGraph(
    tasks.map(({ item, status }, at) => {
      const place = ['tasks', at];
      return { id: item.id, place, waitsFor: status ? [] : item.dependsOn.map((id) => ({ id, place })) };
    }),
  );
}

function refuseFaults(faults: Fault[], items: PlanItem[], { name }: PlanSource): void {
  if (faults.length === 0) return;
  const problems = faults
    .slice(0, maxFaults)
    .map(({ place, message }) => ({ file: name, line: items[Number(place[1])]?.line, message }))
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  throw new Refusal(
    `The plan has ${problems.length === 1 ? 'a problem' : 'problems'}:`,
    'Mend the tasks on those lines and try again; docs/plans.md says how each format is read.',
    problems,
  );
}

function originOf({ tag, documents = [] }: Plan, path: string, root: string): string {
  const name = posix.basename(path);
  const beside = (Object.hasOwn(siblings, name) ? String(siblings[name]).split(' ') : [])
    .map((name) => posix.join(posix.dirname(path), name))
    .filter((file) => !file.startsWith('../') && existsSync(join(root, file)));
  const background = [...new Set([...documents.slice(0, 20), ...beside])].filter((file) => file !== path);
  const from = `From the plan ${path}${tag === undefined ? '' : ` (tag ${tag})`}.`;
  return background.length > 0 ? `${from}\nBackground: ${background.join(', ')}` : from;
}

/** The task as a goal file would have it. */
function asWritten({ item, status, nature, batch, parallelGroup, waits }: PlanTask, origin: string) {
  const ids = (kind: Edge['kind']) => [...waits].flatMap(([to, edge]) => (edge.kind === kind ? to.item.id : []));
  const section = item.headings.length > 0 ? `Under: ${item.headings.join(' > ')}\n` : '';
  return {
    id: item.id,
    title: item.title.trim() || item.id,
    description: [item.details?.replace(/\r\n?/g, '\n').trim(), section + origin].filter(Boolean).join('\n\n'),
    depends_on: ids('depends_on'),
    after: ids('after'),
    parallel_group: parallelGroup,
    batch,
    status,
    kind: nature === 'test-first' ? undefined : nature,
  };
}
