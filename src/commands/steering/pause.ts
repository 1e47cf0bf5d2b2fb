import { isChatUnderWay } from '../../engine/state.ts';
import { currentStatus, isHeld, isLive } from '../../journal/liveness.ts';
import type { FoundRun } from '../../journal/project.ts';
import { record } from '../record.ts';
import { refreshViews } from '../refresh.ts';
import { whatNext } from './what-next.ts';

/** With `now`, turns are stopped too, but never a chat's. `howToResume` is added if the run has been paused. */
export async function pause({ project, folder }: FoundRun, now: boolean, howToResume = ''): Promise<string> {
  const state = record(folder, (before) => {
    const isChat = isChatUnderWay(before);
    return (isChat || isHeld(before)) && before.paused !== 'now' ? { type: 'paused', now: now && !isChat } : undefined;
  });
  await refreshViews(project, state.goal.id);
  const status = currentStatus(state);
  if (status.state !== 'paused')
    return `${state.goal.id} is not running (${status.state}), so there is nothing to pause.`;
  const what =
    state.paused === 'now'
      ? 'Running turns are stopped, and their work is kept.'
      : 'Running turns finish, and no new one begins.';
  return `Paused ${state.goal.id}. ${what}${howToResume}`;
}

/** Ends a pause. */
export async function resume({ project, folder, state: before }: FoundRun): Promise<string> {
  const state = record(folder, ({ paused }) => (paused ? { type: 'resumed' } : undefined));
  await refreshViews(project, state.goal.id);
  return state.branch && isLive(state) && before.paused ? `Resumed ${state.goal.id}.` : whatNext(state);
}
