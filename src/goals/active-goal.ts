import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Refusal } from '../errors.ts';
import { readText } from '../parsing/read-text.ts';
import { parseObject } from '../text/json.ts';

/** The goal file that TaskSolver's variable or pointer file names. */
export function activeGoalFile(root: string): string | undefined {
  const pointer = join(root, 'state', 'active-goal.json');
  const path = process.env.TASKSOLVER_GOAL_PATH || (existsSync(pointer) ? goalPathIn(pointer) : undefined);
  return path && resolve(root, path.replaceAll('\\', '/'));
}

function goalPathIn(pointer: string): string {
  const goalPath = parseObject(readText(pointer))?.goalPath;
  if (typeof goalPath === 'string' && goalPath !== '') return goalPath;
  throw new Refusal(
    `${pointer} does not name a goal.`,
    'It should hold {"goalPath": "goals/my-goal.yaml"}. Mend it, or name the goal yourself.',
  );
}
