import { basename } from 'node:path';
import type { Goal } from '../../engine/goal.ts';
import { digestOf } from '../../files/files.ts';
import { Journal } from '../../journal/journal.ts';
import { Project } from '../../journal/project.ts';
import { safeName } from '../../text/safe-name.ts';
import { slug } from '../../text/text.ts';
import { differByTypos } from '../../text/typos.ts';
import type { Plan, PlanReader } from './plan.ts';

interface PlanFile {
  plan: Plan;
  reader: PlanReader;
  path: string;
  root: string;
}

/**
 * The id of a plan's goal: a slug of its path and its tag or branch. A file that is reused for one feature after
 * another is compared with the goals that have run from it, and a plan of mostly new items gets `-2`, `-3` and so on.
 */
export function planId(file: PlanFile, earlier: Goal | undefined, note: (text: string) => void): string {
  if (earlier && carriesOn(earlier, file)) return earlier.id;
  const base = baseId(file);
  const known = file.reader.reusesFile ? goalsLike(base, file.root) : [];
  const [best] = known
    .filter((goal) => goal.path === file.path && carriesOn(goal, file))
    .sort((a, b) => sharedItems(b, file.plan) - sharedItems(a, file.plan));
  const taken = new Set([earlier?.id, ...known.map(({ id }) => id)]);
  let id = best?.id ?? base;
  for (let number = 2; !best && taken.has(id); number++) id = `${base}-${number}`;
  if (earlier || (!best && id !== base))
    note(`${file.path} now gives another plan than that of ${earlier?.id ?? base}, so this is the goal ${id}.`);
  return id;
}

function baseId({ path, plan }: PlanFile): string {
  const name = `${path.replace(/(\.plan)?\.\w+$/, '')} ${plan.variant ?? ''}`;
  const whole = slug(name, 400) || 'plan';
  if (Buffer.byteLength(whole) <= 80 && name.length <= 400) return whole;
  return `${slug(name, 44)}-${digestOf(name, 6)}`;
}

function goalsLike(base: string, root: string): Goal[] {
  const prefix = safeName(base);
  return new Project(root)
    .goalFolders()
    .filter((folder) => basename(folder).startsWith(prefix) && /^(-\d+)?$/.test(basename(folder).slice(prefix.length)))
    .map((folder) => Journal.read(folder).goal);
}

function carriesOn(earlier: Goal, { plan, reader }: PlanFile): boolean {
  if (!reader.reusesFile) return earlier.tag === undefined || earlier.tag === plan.tag;
  return sharedItems(earlier, plan) * 2 >= Math.min(earlier.tasks.length, plan.items.length);
}

/** Ids restart with each feature. An item is known by its title or, if that was edited, by its first paragraph. */
function sharedItems({ tasks }: Goal, { items }: Plan): number {
  const words = (title: string) => slug(title, 400);
  const titles = new Set(tasks.map(({ title }) => words(title)));
  const opening = (text = '') => /^(?!.*:\n).{20,}/.exec(text)?.[0];
  const openings = new Map(tasks.map(({ id, description }) => [id, opening(description)]));
  return items.filter(
    ({ id, title, details }, at) =>
      titles.has(words(title)) ||
      differByTypos(title, tasks[at]?.title ?? '') ||
      (opening(details) ?? null) === openings.get(id),
  ).length;
}
