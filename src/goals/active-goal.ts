import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { goalPathIn } from '../journal/project.ts';

/** The goal file that TaskSolver's variable or pointer file names. */
export function activeGoalFile(root: string): string | undefined {
  const pointer = join(root, 'state', 'active-goal.json');
  const path = process.env.TASKSOLVER_GOAL_PATH || (existsSync(pointer) ? goalPathIn(pointer) : undefined);
  return path && resolve(root, path.replaceAll('\\', '/'));
}
