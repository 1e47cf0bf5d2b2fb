import type { Task } from '../engine/goal.ts';
import { Refusal } from '../errors.ts';
import { goalText } from '../goals/goal-text.ts';
import { openGoal } from '../goals/load-goal.ts';
import { listOf, proposalsFor } from '../goals/plans/proposals.ts';
import { shellWord } from '../text/shell-words.ts';
import { count } from '../text/text.ts';
import { type PlanFlags, planOverrides, warnOfUnchecked } from './goal-argument.ts';
import { goalOrIssues, type IssueFlags } from './issues.ts';
import { note, print } from './terminal.ts';

export async function importPlan(
  name: string | undefined,
  flags: PlanFlags & IssueFlags & { takeChecks?: boolean },
): Promise<void> {
  if ((name ?? flags.issues) === undefined)
    throw new Refusal('There is nothing to import.', 'Name a plan, or --issues.');
  const { goal, root } =
    name === undefined || (flags.issues ?? flags.trust)
      ? await goalOrIssues(name, flags, planOverrides(flags))
      : openGoal(name, process.cwd(), planOverrides(flags), note);
  if (name !== undefined && goal.format === 'goal')
    throw new Refusal(`${name} is a goal file already.`, `Run it: tillgreen run ${shellWord(name)}`);
  const proposals = proposalsFor(goal, root);
  const { length } = listOf(proposals);
  const commands = `${count(length, 'command')} of the plan's own, which nothing has run`;
  if (length > 0 && flags.takeChecks) note(`Took ${commands}. Read them, and try them with \`preflight\`.`);
  else if (length > 0)
    note(`Comments propose ${commands}. Uncomment those that you want, or add --take-checks for all.`);
  if (!flags.takeChecks || proposals.gates.length === 0) {
    const isLeft = ({ id }: Task) => !flags.takeChecks || !proposals.conditions.has(id);
    warnOfUnchecked({ ...goal, tasks: goal.tasks.filter(isLeft) });
  }
  print(goalText(goal, proposals, flags.takeChecks === true));
}
