import { statSync } from 'node:fs';
import { type Goal, uncheckedTasks } from '../engine/goal.ts';
import { graphOf } from '../engine/graph.ts';
import { activeGoalFile } from '../goals/active-goal.ts';
import { reloadGoal } from '../goals/carry-on.ts';
import { type GoalOverrides, loadGoal, openGoal } from '../goals/load-goal.ts';
import { taskFilesIn } from '../goals/plans/source.ts';
import { findProject } from '../journal/project.ts';
import { some } from '../text/text.ts';
import { findRun } from './find-run.ts';
import { note, warn } from './terminal.ts';

/** Reads the goal that a command's GOAL means: a file, or the id of one that has run, or the latest. `load` reads a file. */
export async function goalArgument(
  given: string | undefined,
  overrides: GoalOverrides,
  load = loadGoal,
): Promise<{ goal: Goal; root: string }> {
  const name = given ?? activeGoalFile(findProject(process.cwd()));
  const isFile =
    name !== undefined &&
    (statSync(name, { throwIfNoEntry: false })?.isDirectory() === false || taskFilesIn(name).length > 0);
  const found = isFile
    ? undefined
    : await findRun(name).catch((error: unknown) => {
        // For a name that looks like a path, the reader's own refusal says more.
        if (name === undefined || !/[./\\]/.test(name)) throw error;
      });
  if (!found) return openGoal(name ?? '', process.cwd(), overrides, note, load);
  const { root } = found.project;
  return { goal: reloadGoal(found.state, { root, overrides, onNote: note }), root };
}

/** The flags that say how a plan is read. */
export interface PlanFlags {
  gate?: string[];
  tag?: string;
  include?: string[];
  anyOrder?: boolean;
}

export function planOverrides({ gate, tag, include, anyOrder }: PlanFlags): GoalOverrides {
  return {
    gates: gate,
    tag,
    anyOrder,
    include: include?.flatMap((list) => list.split(',').map((kind) => kind.trim())),
  };
}

export function warnOfUnchecked(goal: Goal): void {
  const unchecked = uncheckedTasks(goal).map(({ id }) => id);
  if (unchecked.length === 0) return;
  const advice = goal.format === 'goal' ? '' : ' Add --gate CMD, or `gates` to tillgreen.yaml.';
  warn(`There are no gates, and no conditions for ${some(unchecked)}, so \`run\` will refuse this goal.${advice}`);
}

/** Workers that were asked for and can never be used. */
export function warnOfSerialOrder(goal: Goal): void {
  if ((goal.jobs ?? 1) < 2) return;
  const open = graphOf(goal)
    .sorted.flatMap((at) => goal.tasks[at] ?? [])
    .filter(({ status }) => !status);
  // Tasks that follow each other in one batch share a worker.
  const turns: (typeof open)[] = [];
  for (const task of open) {
    const last = turns.at(-1);
    if (task.batch !== undefined && last?.[0]?.batch === task.batch) last.push(task);
    else turns.push([task]);
  }
  const edges = turns.slice(1).map((turn, at) => {
    const before = new Set(turns[at]?.map(({ id }) => id));
    const waits = (key: 'dependsOn' | 'after') => turn.some((task) => task[key].some((id) => before.has(id)));
    return waits('dependsOn') ? 'dependsOn' : waits('after') && 'after';
  });
  const isPosition = edges.includes('after');
  if (edges.length === 0 || edges.includes(false) || (!isPosition && goal.format === 'goal')) return;
  const advice = isPosition
    ? 'If its tasks need only their written dependencies, add --any-order.'
    : 'Each task depends on the one before it.';
  warn(`The plan's order allows no parallel work, so only one of the ${goal.jobs} jobs will be used. ${advice}`);
}
