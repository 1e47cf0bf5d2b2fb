import type { Condition, Goal } from '../engine/goal.ts';
import { Refusal } from '../errors.ts';
import type { Env } from '../process/environment.ts';
import { commandPasses } from './command-passes.ts';
import { componentTestPasses } from './component-test-passes.ts';
import type { ConditionType } from './condition.ts';
import { exportsSymbol } from './exports-symbol.ts';
import { fileContains } from './file-contains.ts';
import { fileExists } from './file-exists.ts';
import { gitHasChangesIn } from './git-has-changes-in.ts';
import { pageShows } from './page-shows.ts';

export const conditionTypes: readonly ConditionType[] = [
  fileExists,
  fileContains,
  commandPasses,
  gitHasChangesIn,
  exportsSymbol,
  componentTestPasses,
  pageShows,
];

export function typeOf({ kind }: Condition): ConditionType {
  const type = conditionTypes.find((candidate) => candidate.kind === kind);
  if (type) return type;
  throw new Refusal(
    `This tillgreen does not know the condition ${kind}.`,
    'Upgrade it: a newer one wrote the journal.',
  );
}

/** A condition as the goal file would spell it, on one line. */
export function describeCondition(condition: Condition): string {
  return `${condition.kind}: ${typeOf(condition).describe(condition)}`;
}

/** Names the process that a condition runs, if it runs one. */
export function commandOf(condition: Condition): string | undefined {
  return condition.run ?? (typeOf(condition).runsCode && describeCondition(condition));
}

/** Refuses a goal whose conditions would use up attempts on something that only the user can mend. */
export async function admitConditions({ tasks }: Goal, root: string, env: Env): Promise<void> {
  const conditions = tasks.flatMap((task) => (task.status === 'skipped' ? [] : task.conditions));
  for (const kind of new Set(conditions.map((condition) => condition.kind))) {
    const ofKind = conditions.filter((condition) => condition.kind === kind);
    await typeOf({ kind }).admit?.(ofKind, root, env);
  }
}
