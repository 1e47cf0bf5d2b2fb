import type { Condition, Goal } from '../engine/goal.ts';
import type { Env } from '../process/environment.ts';
import { commandPasses } from './command-passes.ts';
import { componentTestPasses } from './component-test-passes.ts';
import type { ConditionType } from './condition.ts';
import { exportsSymbol } from './exports-symbol.ts';
import { fileContains } from './file-contains.ts';
import { fileExists } from './file-exists.ts';
import { gitHasChangesIn } from './git-has-changes-in.ts';
import { pageShows } from './page-shows.ts';

const types: { [K in Condition['kind']]: ConditionType<K> } = {
  file_exists: fileExists,
  file_contains: fileContains,
  command_passes: commandPasses,
  git_has_changes_in: gitHasChangesIn,
  exports_symbol: exportsSymbol,
  component_test_passes: componentTestPasses,
  page_shows: pageShows,
};

export function typeOf<K extends Condition['kind']>({ kind }: { kind: K }): ConditionType<K> {
  return types[kind];
}

/** Refuses a goal whose conditions would use up attempts on something that only the user can mend. */
export async function admitConditions({ tasks }: Goal, root: string, env: Env): Promise<void> {
  const conditions = tasks.flatMap((task) => (task.status === 'skipped' ? [] : task.conditions));
  for (const kind of new Set(conditions.map((condition) => condition.kind))) {
    const ofKind = conditions.filter((condition) => condition.kind === kind);
    await typeOf({ kind }).admit?.(ofKind, root, env);
  }
}
