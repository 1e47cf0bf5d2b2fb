import { type Reading, readGoal } from '../commands/issues/read.ts';
import { Refusal } from '../errors.ts';
import type { GoalOverrides } from '../goals/load-goal.ts';
import { findProject } from '../journal/project.ts';
import { goalArgument } from './goal-argument.ts';
import { note } from './terminal.ts';

export interface IssueFlags {
  issues?: string;
  trust?: string[];
  offline?: boolean;
}

/** `goalArgument`, or the goal of `--issues`. One of issues that has run is read again, unless that is `offline`. */
export async function goalOrIssues(
  name: string | undefined,
  { issues: selection, trust, offline }: IssueFlags,
  overrides: GoalOverrides,
): Promise<Pick<Reading, 'goal'> & Partial<Reading> & { root: string }> {
  const trusts = trust && loginsIn(trust);
  if (selection !== undefined) {
    if (name !== undefined)
      throw new Refusal(
        `Both --issues and a goal (${name}) were given.`,
        'Give one, and put a label with blanks in quotes.',
      );
    const root = findProject(process.cwd());
    return { root, ...(await readGoal({ selection, trusts: trusts ?? [] }, { root, overrides, onNote: note })) };
  }
  const { goal, root } = await goalArgument(name, overrides);
  if (!goal.issues && (trust || offline))
    throw new Refusal(`${trust ? '--trust' : '--offline'} is for a goal of issues.`, 'Leave it out.');
  if (!goal.issues || offline) return { goal, root };
  const source = { ...goal.issues, trusts: trusts ?? goal.issues.trusts };
  const options = { root, overrides: { ...goal.flags, id: goal.id }, onNote: note };
  return { root, ...(await readGoal(source, options)) };
}

export const loginsIn = (lists: readonly string[]) => lists.flatMap((list) => list.match(/[^\s,@]+/g) ?? []);
