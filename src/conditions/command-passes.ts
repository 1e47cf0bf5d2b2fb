import { matches } from '../files/globs.ts';
import type { ConditionType } from './condition.ts';

export const commandPasses: ConditionType<'command_passes'> = {
  check: ({ run, timeoutMs }, surroundings) => surroundings.run(run, timeoutMs),
  // With no `inputs`, nothing is known of what it reads: it waits for the final check.
  isTouchedBy: ({ inputs = [] }, changed) => matches(changed, inputs),
  runsCode: true,
};
