// A test that is written first turns the gates red, so it can land only together with the work that makes it pass.
import { addEdge, type PlanTask } from './order.ts';

/** How far ahead a task that depends on a test is looked for. */
const reach = 50;

/** Batches each run of test-first tasks with its work. `sorted` holds the open tasks, each after what it waits for. */
export function batchTestsFirst(sorted: readonly PlanTask[], note: (text: string) => void): PlanTask[][] {
  const order = [...sorted];
  const batches: PlanTask[][] = [];
  for (let at = 0; at < order.length; at++) {
    const first = order[at];
    if (first?.nature !== 'test-first') continue;
    let end = at;
    while (order[end]?.nature) end++;
    const tests = order.slice(at, end).filter(({ nature }) => nature === 'test-first');
    const work = workFor(tests, order, end);
    const span = order.slice(at, work.length > 0 ? order.indexOf(work.at(-1) ?? first, end) + 1 : end);
    const members = work.length > 0 ? membersOf(span, [...tests, ...work]) : undefined;
    if (!members) {
      const cause = work.length > 0 ? 'a manual step stands between it and its work' : 'no work follows it';
      note(`${first.item.id} writes a test first, but ${cause}; it lands only if the gates pass.`);
      at = end - 1;
      continue;
    }
    // No member waits for the rest of the span, so this is still an order, and later batches cannot reach back into it.
    const isMember = new Set(members);
    [...members, ...span.filter((task) => !isMember.has(task))].forEach((task, offset) => {
      order[at + offset] = task;
    });
    at += members.length - 1;
    batches.push(members);
  }
  return batches;
}

/** The section or parent that follows the tests; in a flat list, as many tasks as there are tests. */
function workFor(tests: PlanTask[], order: PlanTask[], from: number): PlanTask[] {
  // The whole next phase depends on the tests too, so only tasks that share as many headings as the next one count.
  const depth = sharedHeadings(tests.at(-1), order[from]);
  const needsTest = (task: PlanTask) =>
    !task.nature &&
    sharedHeadings(tests.at(-1), task) >= depth &&
    tests.some((test) => task.waits.get(test)?.kind === 'depends_on');
  const start = from + Math.max(0, order.slice(from, from + reach).findIndex(needsTest));
  const lead = order[start];
  if (!lead) return [];
  const sectionOf = (task: PlanTask | undefined) => task?.item.headings.join('\n');
  const section = sectionOf(lead);
  const isWhole = lead.batch !== undefined || (section !== '' && section !== sectionOf(tests.at(-1)));
  const work: PlanTask[] = [];
  for (let task: PlanTask | undefined = lead; task && !task.nature; task = order[start + work.length]) {
    if (sectionOf(task) !== section || (!isWhole && work.length === tests.length)) break;
    work.push(task);
  }
  return work;
}

function sharedHeadings(a: PlanTask | undefined, b: PlanTask | undefined): number {
  const headings = a?.item.headings ?? [];
  const parting = headings.findIndex((heading, at) => heading !== b?.item.headings[at]);
  return parting < 0 ? headings.length : parting;
}

/** `core`, and all in `span` that it waits for. Undefined if it depends on a manual task, which cannot be batched. */
function membersOf(span: PlanTask[], core: PlanTask[]): PlanTask[] | undefined {
  const within = new Set(span);
  const members = new Set(core);
  const passed: [PlanTask, PlanTask][] = [];
  for (const member of members) {
    for (const [to, { kind }] of member.waits) {
      if (!within.has(to)) continue;
      if (to.nature !== 'manual') members.add(to);
      else if (kind === 'depends_on') return undefined;
      else passed.push([member, to]);
    }
  }
  for (const [member, manual] of passed) member.waits.delete(manual);
  return span.filter((task) => members.has(task));
}

/**
 * The engine batches tasks across `after` but not `depends_on`, and starts when the first is ready. So edges between
 * members become `after`, and the first takes on every edge that leads outside.
 */
export function joinBatch(members: PlanTask[]): void {
  const [first] = members;
  if (!first) return;
  const isMember = new Set(members);
  const name = first.batch ?? `with-${first.item.id}`;
  for (const member of members) {
    for (const [to, edge] of member.waits) {
      if (isMember.has(to)) member.waits.set(to, { ...edge, kind: 'after' });
      else if (!to.status) addEdge(first, to, edge);
    }
    if (![...member.waits.keys()].some((to) => isMember.has(to)))
      addEdge(member, first, { kind: 'after', isWritten: false });
    member.batch = name;
    member.parallelGroup = undefined;
  }
}
