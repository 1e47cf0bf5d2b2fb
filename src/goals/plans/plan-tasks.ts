import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { Refusal } from '../../errors.ts';
import { checkShape } from '../../parsing/check-shape.ts';
import { type Fault, maxFaults } from '../../parsing/faults.ts';
import { count } from '../../text/text.ts';
import { checkGraph } from '../graph.ts';
import { type GoalFile, goalSchema } from '../schema.ts';
import { checkSize } from './limits.ts';
import { naturesOf } from './nature.ts';
import { addEdge, dropPosition, type Edge, putInOrder, type Step } from './order.ts';
import type { Plan, PlanItem, PlanSource } from './plan.ts';
import { batchTestsFirst, joinBatch } from './test-first.ts';

export interface TaskOptions {
  root: string;
  /** The kinds of item that are done though the plan sets them aside. */
  include: readonly string[];
  anyOrder: boolean;
  note(text: string): void;
}

/** What the tools keep beside a plan of that name. */
const siblings: Record<string, string> = {
  'tasks.md':
    'spec.md requirements.md bugfix.md proposal.md plan.md design.md data-model.md research.md quickstart.md contracts/ specs/',
  'tasks.json': '../docs/prd.md ../docs/prd.txt ../scripts/prd.txt',
  'prd.json': 'prd.md progress.txt',
};

/** A plan's items as a goal file's tasks. They never have conditions: no text of a plan's is run. */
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
  const steps = items.map((item, at): Step => {
    const { status, batch, parallelGroup } = item;
    const settled = status === 'done' ? status : status === 'open' || include.includes(status) ? undefined : 'skipped';
    return { item, status: settled, nature: natures[at], batch, parallelGroup, waits: new Map() };
  });
  refuseFaults(checkEdges(steps), items, source);
  const byId = new Map(steps.map((step) => [step.item.id, step]));
  for (const step of steps) {
    const link = (ids: string[], edge: Edge) => {
      for (const to of ids.flatMap((id) => byId.get(id) ?? [])) addEdge(step, to, edge);
    };
    link(step.item.dependsOn, { kind: 'depends_on', isWritten: true });
    link(step.item.after, { kind: 'after', isWritten: false });
  }
  const batches = batchTestsFirst(putInOrder(steps, source), note);
  if (anyOrder) dropPosition(steps, source);
  for (const members of batches) joinBatch(members);

  const skipped = steps.filter(({ status }) => status === 'skipped');
  const kinds = [...new Set(skipped.map(({ item }) => item.status))].join(',');
  if (kinds)
    note(
      `Skipping ${count(skipped.length, 'task')}; --include ${kinds} brings ${skipped.length > 1 ? 'them' : 'it'} in.`,
    );

  const origin = originOf(plan, source.path, root);
  const tasks = steps.map((step) => toTask(step, origin));
  const { data, faults } = checkShape(goalSchema, { tasks }, 'the plan');
  refuseFaults(faults, items, source);
  return data?.tasks ?? [];
}

/** What finished tasks waited for no longer matters, so only the others can have a missing id or a cycle. */
function checkEdges(steps: Step[]): Fault[] {
  return checkGraph(
    steps.map(({ item, status }, at) => {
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
  const beside = (
    Object.entries(siblings)
      .find(([name]) => name === posix.basename(path))?.[1]
      .split(' ') ?? []
  )
    .map((name) => posix.join(posix.dirname(path), name))
    .filter((file) => !file.startsWith('../') && existsSync(join(root, file)));
  const background = [...new Set([...documents.slice(0, 20), ...beside])].filter((file) => file !== path);
  const from = `From the plan ${path}${tag === undefined ? '' : ` (tag ${tag})`}.`;
  return background.length > 0 ? `${from}\nBackground: ${background.join(', ')}` : from;
}

function toTask({ item, status, nature, batch, parallelGroup, waits }: Step, origin: string) {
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
