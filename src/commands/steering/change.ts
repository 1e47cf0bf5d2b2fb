import { setTimeout } from 'node:timers/promises';
import type { Event } from '../../engine/events.ts';
import { dueLanding } from '../../engine/landing-queue.ts';
import { type State, stateOf, workOf } from '../../engine/state.ts';
import { Refusal } from '../../errors.ts';
import { isHeld } from '../../journal/liveness.ts';
import { readMark, writeMark } from '../../journal/marks.ts';
import type { FoundRun, Project } from '../../journal/project.ts';
import { isRunning } from '../../process/identity.ts';
import { midTurnMessage, withdrawnMessage } from '../../prompts/task.ts';
import { learnSecrets } from '../../secrets/known.ts';
import { busyWith } from '../../workspace/root.ts';
import { refuseAgent } from '../person.ts';
import { record } from '../record.ts';
import { refreshViews } from '../refresh.ts';

const POLL_MS = 20;
const LANDING_MS = 10_000;

/**
 * Records a person's change, and gives the states before and after it. A landing that is due may be half done, so the
 * change waits for that, and `choose` then sees the task as landed.
 */
export async function recordChange(
  { project, folder, state: found }: FoundRun,
  command: string,
  choose: (state: State) => Event | undefined,
): Promise<{ before: State; after: State }> {
  refuseAgent(command, found);
  learnSecrets({ root: project.root, goal: found.goal });
  for (const began = performance.now(); ; await setTimeout(POLL_MS)) {
    const isLate = performance.now() - began > LANDING_MS;
    let before: State | undefined;
    const after = record(folder, (state) => {
      const { holder, paused } = state;
      if (holder && isRunning(holder.runner)) throw busyWith(holder.command, holder.runner.pid);
      // Under `pause --now` none begins, and one that had begun is soon over.
      const isLanding = isHeld(state) && dueLanding(state) && !(paused === 'now' && performance.now() - began > 1000);
      before = isLanding ? undefined : state;
      return before && choose(state);
    });
    if (before) {
      if (after.chat) leaveNews(project, before, after);
      await refreshViews(project, after.goal.id);
      return { before, after };
    }
    if (isLate) throw new Refusal('A landing is taking long, and nothing was changed.', 'Try again in a moment.');
  }
}

/** For a chat's agent that is in the middle of its turn. */
function leaveNews(project: Project, before: State, after: State): void {
  const news = after.active.flatMap(({ task, tasks, phase, revised }) => {
    if (phase.name !== 'working') return [];
    if (revised && revised !== 'checks' && revised !== workOf(before, task)?.revised) return withdrawnMessage(tasks);
    return tasks.flatMap((id) =>
      stateOf(after, id)
        .messages.slice(stateOf(before, id).messages.length)
        .map((text) => midTurnMessage(id, text)),
    );
  });
  if (news.length > 0) writeMark(project, 'news', [...(readMark(project, 'news') ?? []), ...news]);
}
