import type { Event, Recorded, Runner } from '../engine/events.ts';
import type { Goal } from '../engine/goal.ts';
import type { State } from '../engine/state.ts';
import { withProgress } from '../goals/tasksolver-progress.ts';
import { Journal } from '../journal/journal.ts';
import type { Project } from '../journal/project.ts';
import type { Env } from '../process/environment.ts';
import { ownProcessId } from '../process/identity.ts';
import { learnSecrets } from '../secrets/known.ts';
import { maskFields } from '../secrets/mask.ts';
import type { Announcing } from './announcer.ts';
import { Announcer } from './announcer.ts';

/** How a run, a command between runs or a chat's hook takes hold of a goal. */
export interface Hold {
  env: Env;
  /** The event that takes the goal for `runner`. It may throw a `Refusal`, or decline by giving nothing. */
  take(state: State, runner: Runner): Event | undefined;
  /** The event that lets go after an error. A library user's process lives on, and must not seem to hold the goal. */
  afterError(error: unknown): Event;
  announce: Announcing;
  onEvent?(event: Recorded, state: State): void;
}

/**
 * The one way to open a goal for writing over more than an instant. `work` gives the event that lets go, or nothing if
 * the goal has been cleared under it. Gives the state afterwards, unless it was declined or cleared.
 */
export async function holdGoal(
  project: Project,
  goal: Goal,
  hold: Hold,
  work: (journal: Journal) => Promise<Event | undefined>,
): Promise<State | undefined> {
  const first = withProgress(project, goal);
  project.create();
  learnSecrets({ root: project.root, env: hold.env, goal });
  const journal = new Journal(project.goalFolder(goal.id));
  journal.mask = maskFields;
  const announcer = new Announcer(project, journal, hold.env, hold.announce);
  try {
    journal.onEvent = hold.onEvent;
    journal.decide(({ seq }) => (seq === 0 ? { type: 'goal-loaded', goal: first.goal } : undefined));
    if (!journal.decide((state) => hold.take(state, ownProcessId()))) return undefined;
    journal.sync();
    journal.onEvent = (event, state) => {
      announcer.note(event, state);
      hold.onEvent?.(event, state);
    };
    if (first.note) journal.warn(first.note);
    const last = await work(journal).catch(async (error: unknown) => {
      try {
        journal.append(hold.afterError(error));
      } catch {
        // The first error is the one to report.
      }
      await announcer.finish();
      throw error;
    });
    if (!last) return undefined;
    journal.append(last);
    await announcer.finish();
    return journal.state;
  } finally {
    announcer.close();
    journal.close();
  }
}
