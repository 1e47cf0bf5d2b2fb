import { ActivityReader } from '../activity/reader.ts';
import type { Goal } from '../engine/goal.ts';
import type { State } from '../engine/state.ts';
import { Project } from '../journal/project.ts';
import { type RunOptions, runGoal } from '../run/run-goal.ts';
import { refreshCanvas } from '../ui/canvas/refresh.ts';

const LEAST_PAUSE_MS = 2000;
/** A pause is this many times as long as the refresh before it, so a large goal gives it no larger share of the time. */
const PAUSE_FACTOR = 20;

/** `runGoal`, with the canvas refreshed after whatever happens in the run, and at its end. */
export async function runWithCanvas(goal: Goal, options: RunOptions): Promise<State> {
  const project = new Project(options.root);
  const reader = new ActivityReader(project);
  let pauseMs = LEAST_PAUSE_MS;
  let timer: NodeJS.Timeout | undefined;
  let refreshing = Promise.resolve();
  const refresh = async () => {
    timer = undefined;
    const began = performance.now();
    await refreshCanvas(project, reader);
    pauseMs = Math.max(LEAST_PAUSE_MS, PAUSE_FACTOR * (performance.now() - began));
  };
  const schedule = () => {
    timer ??= setTimeout(() => {
      refreshing = refreshing.then(refresh);
    }, pauseMs).unref();
  };
  try {
    return await runGoal(goal, {
      ...options,
      onEvent(event, state) {
        schedule();
        options.onEvent?.(event, state);
      },
      onActivity(activity) {
        schedule();
        options.onActivity?.(activity);
      },
    });
  } finally {
    clearTimeout(timer);
    await refreshing.then(refresh);
  }
}
