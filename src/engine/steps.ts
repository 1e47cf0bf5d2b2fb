import type { Event } from './events.ts';
import type { StartedTurn, Work } from './state.ts';

/** An effect that should be under way, and that ends in an event. `key` is the same for as long as it is wanted. */
export type Step = { key: string } & (
  | { name: 'check-tip'; worker: number }
  | { name: 'prepare'; work: Work }
  /** A cancelled turn must still report its end. */
  | { name: 'turn'; work: Work; turn: StartedTurn; cancelled: boolean }
  | { name: 'capture'; work: Work; turn: StartedTurn }
  | { name: 'stack'; work: Work; onto: string }
  /** `ahead` are the tasks between the tip and `onto`. */
  | { name: 'check'; work: Work; candidate: string; onto: string; ahead: string[] }
  | { name: 'land'; work: Work; candidate: string }
  | { name: 'final-check'; worker: number }
);

export type StepOf<N extends Step['name']> = Extract<Step, { name: N }>;

export type Decision =
  /** Record this, and decide again. */
  | { event: Event }
  /** Begin those of these that have not begun, and cancel all others. Decide again at the next event, or at `wakeAt`. */
  | { steps: Step[]; wakeAt?: number };

/** The worker whose worktree a step uses. */
export function workerOf(step: Step): number | undefined {
  if (step.name === 'stack' || step.name === 'land') return undefined;
  return 'work' in step ? step.work.worker : step.worker;
}
