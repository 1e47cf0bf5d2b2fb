import { statSync } from 'node:fs';
import type { Goal } from '../engine/goal.ts';
import { activeGoalFile } from '../goals/active-goal.ts';
import { reloadGoal } from '../goals/carry-on.ts';
import { type GoalOverrides, loadGoal, openGoal } from '../goals/load-goal.ts';
import { findProject } from '../journal/project.ts';
import { findRun } from './find-run.ts';
import { note } from './terminal.ts';

/** Reads the goal that a command's GOAL means: a file, or the id of one that has run, or the latest. `load` reads a file. */
export async function goalArgument(
  given: string | undefined,
  overrides: GoalOverrides,
  load = loadGoal,
): Promise<{ goal: Goal; root: string }> {
  const name = given ?? activeGoalFile(findProject(process.cwd()));
  const isFile = name !== undefined && statSync(name, { throwIfNoEntry: false })?.isDirectory() === false;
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
