import type { Cluster, Event } from '../engine/events.ts';
import type { Goal } from '../engine/goal.ts';
import type { State } from '../engine/state.ts';
import type { Step } from '../engine/steps.ts';
import type { Context } from '../workspace/context.ts';

/** Where a run's steps are carried out. */
export interface Executor {
  /** With one, agents and checks run on other machines, so this one needs neither the agents nor the `copy` files. */
  readonly cluster?: Cluster;
  /** Before recovery, gives the tasks whose work outlived a killed run and goes on. `goal` and `head` are the new run's. */
  attach(context: Context, goal: Goal, head: string): Promise<string[]>;
  /** Gives the event that reports the step: none if it was cancelled and has nothing to report. */
  perform(context: Context, step: Step, signal: AbortSignal): Promise<Event | undefined>;
  /** After the last step of a run that ended in order. */
  tidy(context: Context): Promise<void>;
}

/** Before recovery on this machine alone: stops what a killed run left on a cluster, and keeps its work. */
export type Recall = (context: Context, cluster: Cluster) => Promise<void>;

/** The cluster of the last run, unless that ended in order. */
export function clusterLeftBy({ run, active }: State): Cluster | undefined {
  return run.ending && active.length === 0 ? undefined : run.cluster;
}
