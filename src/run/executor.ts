import type { Cluster, Event } from '../engine/events.ts';
import type { Goal } from '../engine/goal.ts';
import type { State } from '../engine/state.ts';
import type { Step } from '../engine/steps.ts';
import { type Journal, watchJournal } from '../journal/journal.ts';
import type { Project } from '../journal/project.ts';
import type { Agents } from '../steps/turn.ts';
import type { Context, Workspaces } from '../workspace/context.ts';

/** A goal that this process holds, with its workspaces on this machine. */
export interface HeldGoal extends Workspaces {
  project: Project;
  journal: Journal;
}

/** What a step that begins now is given. */
export function contextOf({ journal, ...held }: HeldGoal): Context {
  return {
    ...held,
    state: journal.state,
    folder: journal.folder,
    warn: (text) => journal.warn(text),
    record: (event) => journal.append(event),
    follow: (changed) =>
      watchJournal(journal.folder, () => {
        try {
          changed(journal.refresh());
        } catch {
          // The loop reads the same journal, and reports what is wrong with it.
        }
      }),
  };
}

/** Where a headless run's steps are carried out. */
export interface Executor {
  /** With one, agents and checks run on other machines, so this one needs neither the agents nor the `copy` files. */
  readonly cluster?: Cluster;
  /** Before recovery, gives the tasks whose work outlived a killed run and goes on. `goal` and `head` are the new run's. */
  attach(held: HeldGoal, goal: Goal, head: string): Promise<string[]>;
  /** Gives the event that reports the step: none if it was cancelled and has nothing to report. */
  perform(held: HeldGoal, step: Step, signal: AbortSignal, agents: Agents): Promise<Event | undefined>;
  /** After the last step of a run that ended in order. */
  tidy(held: HeldGoal): Promise<void>;
}

/** Before recovery on this machine alone: stops what a killed run left on a cluster, and keeps its work. */
export type Recall = (held: HeldGoal, cluster: Cluster) => Promise<void>;

/** The cluster of the last run, unless that ended in order. */
export function clusterLeftBy({ run, active }: State): Cluster | undefined {
  return run.ending && active.length === 0 ? undefined : run.cluster;
}
