import * as steer from '../commands/steering/pause.ts';
import { grantRetries } from '../commands/steering/task.ts';
import { Refusal } from '../errors.ts';
import { shellWord } from '../text/shell-words.ts';
import { findRunAsPerson } from './find-run.ts';
import { print } from './terminal.ts';

export async function pause(name: string | undefined, { now = false }: { now?: boolean }): Promise<void> {
  const found = await findRunAsPerson('pause', name);
  const which = name === undefined ? '' : ` ${shellWord(found.state.goal.id)}`;
  print(await steer.pause(found, now, ` Carry on with: tillgreen resume${which}`));
}

export async function resume(
  name: string | undefined,
  { force, task }: { force?: boolean; task?: string },
): Promise<void> {
  if (task !== undefined && !force)
    throw new Refusal('--task goes with --force.', 'Together they give one blocked task its retries back.');
  const found = await findRunAsPerson('resume', name);
  const { project, state } = found;
  if (force) print(await grantRetries(found, task));
  if (!state.chat) return print(await steer.resume(found));
  const [{ goalArgument }, { beginAndShow }] = await Promise.all([import('./goal-argument.ts'), import('./start.ts')]);
  const { goal } = await goalArgument(state.goal.id, {});
  return beginAndShow(project, { goal, how: 'resume', allowRed: state.run.allowRed });
}
