import { pause as record } from '../commands/steer.ts';
import { currentStatus } from '../journal/liveness.ts';
import { shellWord } from '../process/shell-words.ts';
import { type FoundRun, findRunAsPerson } from './find-run.ts';
import { print } from './terminal.ts';

export async function pause(name: string | undefined, { now = false }: { now?: boolean }): Promise<void> {
  const found = await findRunAsPerson('pause', name);
  const which = name === undefined ? '' : ` ${shellWord(found.state.goal.id)}`;
  print(pauseIn(found, now, ` Carry on with: tillgreen resume${which}`));
}

/** Gives what to tell the person. `howToResume` is added if the run has been paused. */
export function pauseIn({ folder }: FoundRun, now: boolean, howToResume = ''): string {
  const state = record(folder, now);
  const status = currentStatus(state);
  if (status.state !== 'paused')
    return `${state.goal.id} is not running (${status.state}), so there is nothing to pause.`;
  const what =
    state.paused === 'now'
      ? 'Running turns are stopped, and their work is kept.'
      : 'Running turns finish, and no new one begins.';
  return `Paused ${state.goal.id}. ${what}${howToResume}`;
}
