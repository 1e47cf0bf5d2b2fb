import { type PlanSource, refuseAt } from '../plan.ts';
import { type Entry, isBox } from './outline.ts';
import type { BoxTask, BoxTasks } from './tasks.ts';

/** A range or a parent stands for many tasks, so a short file could ask for millions of edges. */
const maxEdges = 500_000;

/** How a format writes the name of a task. */
export interface Naming {
  name: string;
  /** Words that mean a dependency before such a name, besides those that always do. */
  verbs?: string;
}

export const byNumber: Naming = { name: String.raw`\d{1,4}(?:\.\d{1,4}){0,5}[a-z]?` };

const verbs =
  'depends?(?: on)?|dependent on|dependenc(?:y|ies)(?=[*_]*:)|deps(?=[*_]*:)|blocked[ -]by|after(?= tasks? )|' +
  'зависит от|зависимости(?=[*_]*:)|依赖于?|依存|depende de|dépend de|abhängig von';
const dash = String.raw`\s?(?:[-–—~〜]|\.\.\.?|to|through)\s?`;

/** A list of names and ranges, such as `T1, T3-T5 and T7`. */
export function listOf({ name }: Naming): string {
  const one = String.raw`(?<![a-z\d.])${name}(?![a-z\d]|\.\d)`;
  return `${one}(?:(?:${dash}|(?:[\\s,、，&+/*\`]|and|и|和|tasks?){1,8})${one}){0,200}`;
}

/** Turns the names that a plan writes into edges. */
export function writtenEdges(source: PlanSource, { tasks, byKey, notes }: BoxTasks, naming: Naming) {
  const position = new Map(tasks.map((task, index) => [task, index]));
  const edges = new Map(tasks.map((task) => [task, new Set<BoxTask>()]));
  const names = new RegExp(`(${dash})?(${naming.name})`, 'giu');
  const unknown = new Set<string>();
  let spent = 0;

  function spend(count: number, line: number): void {
    spent += count;
    if (spent > maxEdges) refuseAt(source, line, 'over the limit of 500,000 dependencies; split it up');
  }

  function resolve(list: string, line: number): BoxTask[] {
    const found: BoxTask[][] = [];
    for (const [, isRange, name = ''] of list.matchAll(names)) {
      const named = byKey.get(name.toLowerCase()) ?? [];
      const [from, to] = [found.at(-1)?.at(-1), named[0]].map((task) => task && position.get(task));
      const between = isRange && from !== undefined && to !== undefined ? tasks.slice(from + 1, to) : [];
      spend(between.length + named.length, line);
      found.push(between, named);
      if (named.length === 0 && !unknown.has(name) && unknown.add(name).size <= 10) {
        notes.push(`${source.name}:${line} names ${name} as a dependency, but the plan has no such task.`);
      }
    }
    return found.flat();
  }

  const phrase = new RegExp(
    `(?<!not |no |n't |[a-z不])(?:${[verbs, naming.verbs ?? verbs].join('|')})[\\s:：*_\`[(]{0,8}(?:tasks? )?(${listOf(naming)})`,
    'giu',
  );
  const cache = new Map<Entry, BoxTask[]>();
  function writtenOn(entry: Entry): BoxTask[] {
    // Text at the margin that follows a list is not about its last box.
    const isOwn = (text: string) => !isBox(entry) || entry.isHeading || /^\s/.test(text);
    const own = entry.notes.filter((line) => line.kind === 'text' && /\d/.test(line.text) && isOwn(line.text));
    const found =
      cache.get(entry) ??
      [{ text: entry.text, number: entry.line }, ...own].flatMap(({ text, number }) =>
        Array.from(text.slice(0, 4000).matchAll(phrase), ([, list = '']) => resolve(list, number)).flat(),
      );
    cache.set(entry, found);
    return found;
  }

  for (const task of tasks) {
    for (const entry of [...task.above.filter(isBox), task.box]) {
      const others = writtenOn(entry);
      spend(others.length, entry.line);
      // Naming one's own parent, or a parent naming its own child, orders nothing.
      const isCircular = others.includes(task);
      for (const other of others) {
        if (other !== task && !(isCircular && other.box.line > task.box.line)) edges.get(task)?.add(other);
      }
    }
  }
  return { edges, resolve, spend };
}

export type WrittenEdges = ReturnType<typeof writtenEdges>;
