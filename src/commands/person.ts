import type { State } from '../engine/state.ts';
import { Refusal } from '../errors.ts';
import { isAncestor } from '../process/identity.ts';

/** Some commands are a person's alone. An agent has our variables, and if it drops them, whoever holds the goal for an ancestor. */
export function refuseAgent(command: string, state?: State): void {
  const runner = state?.run.ending === null ? state.run.runner : null;
  const isStartedByUs = [runner, state?.holder?.runner].some((holder) => holder && isAncestor(holder));
  if (process.env.TILLGREEN_ROLE === undefined && !isStartedByUs) return;
  throw new Refusal(
    `\`tillgreen ${command}\` is for the person who runs the goal, not for its agents or checks.`,
    'Do your task, or say in your reply what stands in the way.',
  );
}
