import { amend } from '../commands/steer.ts';
import { refuseUnknownTask, type State, stateOf } from '../engine/state.ts';
import { Refusal } from '../errors.ts';
import { isLive } from '../journal/liveness.ts';
import { shellWord } from '../process/shell-words.ts';
import { count } from '../text/text.ts';
import { type FoundRun, findRunAsPerson } from './find-run.ts';
import { print } from './terminal.ts';

export async function resume(
  name: string | undefined,
  { force, task }: { force?: boolean; task?: string },
): Promise<void> {
  if (task !== undefined && !force)
    throw new Refusal('--task goes with --force.', 'Together they give one blocked task its retries back.');
  const found = await findRunAsPerson('resume', name);
  const { project, state } = found;
  if (force) print(retryIn(found, task));
  if (!state.chat) return print(resumeIn(found));
  const [{ goalArgument }, { beginAndShow }] = await Promise.all([import('./goal-argument.ts'), import('./start.ts')]);
  const { goal } = await goalArgument(state.goal.id, {});
  return beginAndShow(project, { goal, how: 'resume', allowRed: state.run.allowRed });
}

/** Gives one blocked task, or all, their retries back. Gives what to tell the person. */
export function retryIn({ folder, state: before }: FoundRun, only: string | undefined): string {
  amend(folder, (state) => {
    refuseUnknownTask(state, only);
    if (only !== undefined && stateOf(state, only).status !== 'blocked')
      throw new Refusal(`${only} has not run out of retries, so there is nothing to give back.`);
    return { type: 'retries-granted', how: 'all', only };
  });
  const blocked = before.tasks.filter((task) => task.status === 'blocked').length;
  return `Gave ${only === undefined ? `${count(blocked, 'blocked task')} their` : `${only} its`} retries back.`;
}

/** Ends a pause. Gives what to tell the person. */
export function resumeIn({ folder, state: before }: FoundRun): string {
  const state = amend(folder, ({ paused }) => (paused ? { type: 'resumed' } : undefined));
  return isLive(state) && before.paused && !state.chat ? `Resumed ${state.goal.id}.` : whatNext(state);
}

/** Whether the goal goes on by itself, and if not, what to type. */
export function whatNext(state: State): string {
  const { id } = state.goal;
  if (state.run.ending?.state === 'done') return `${id} is done.`;
  if (state.chat) return `${id} runs in a chat. If that has stopped, send it: /tillgreen resume`;
  if (!isLive(state)) return `${id} is not running. Carry on with: tillgreen run ${shellWord(id)}`;
  return state.paused ? `${id} is paused until you resume it.` : `${id} is running.`;
}
