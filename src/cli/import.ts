import { Refusal } from '../errors.ts';
import { goalText } from '../goals/goal-text.ts';
import { openGoal } from '../goals/load-goal.ts';
import { shellWord } from '../process/shell-words.ts';
import { type PlanFlags, planOverrides } from './goal-argument.ts';
import { warnOfUnchecked } from './goal-warnings.ts';
import { note, print } from './terminal.ts';

export function importPlan(name: string, flags: PlanFlags): void {
  const { goal } = openGoal(name, process.cwd(), planOverrides(flags), note);
  if (goal.format === 'goal')
    throw new Refusal(`${name} is a goal file already.`, `Run it: tillgreen run ${shellWord(name)}`);
  warnOfUnchecked(goal);
  print(goalText(goal));
}
