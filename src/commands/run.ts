import { ActivityReader } from '../activity/reader.ts';
import type { Goal } from '../engine/goal.ts';
import type { State } from '../engine/state.ts';
import { Project } from '../journal/project.ts';
import { local } from '../modes/local/executor.ts';
import type { Executor } from '../run/executor.ts';
import type { RunOptions } from '../run/headless.ts';
import { runHeadless } from '../run/headless.ts';
import { refreshCanvas } from '../ui/canvas/refresh.ts';
import { recallFromCluster } from './between-runs.ts';

const LEAST_PAUSE_MS = 2000;
/** A pause is this many times as long as the refresh before it, so a large goal gives it no larger share of the time. */
const PAUSE_FACTOR = 20;

export type RunCommandOptions = Omit<RunOptions, 'executor' | 'recall'> & { executor?: Executor };

/** Runs a goal headless, by default on this machine. The canvas is refreshed as the run goes, and at its end. */
export async function runGoal(goal: Goal, options: RunCommandOptions): Promise<State> {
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
    return await runHeadless(goal, {
      ...options,
      executor: options.executor ?? local,
      recall: recallFromCluster,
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
