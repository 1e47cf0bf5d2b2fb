import type { Ahead, Event } from './events.ts';
import type { Candidate, StartedTurn, Work } from './state.ts';

/** An effect that should be under way, and that ends in an event. `key` is the same for as long as it is wanted. */
export type Step = { key: string } & (
  | { name: 'check-tip'; worker: number }
  | { name: 'prepare'; work: Work }
  /** A cancelled turn must still report its end. */
  | { name: 'turn'; work: Work; turn: StartedTurn; cancelled: boolean }
  | { name: 'capture'; work: Work; turn: StartedTurn }
  /** A change to one of the `contested` files counts as a conflict. */
  | { name: 'stack'; work: Work; onto: string; contested: string[] }
  /** `ahead` are the tasks between the tip and `onto`. With `only`, it runs the work's own conditions, or the gates for its group. */
  | { name: 'check'; work: Work; candidate: string; onto: string; ahead: string[]; only?: 'conditions' | 'gates' }
  /** `before` is the rest of its group. */
  | { name: 'land'; work: Work; candidate: string; before: { work: Work; candidate: string }[] }
  /** With `ahead` it only runs the checks, on what the tip will be. */
  | { name: 'final-check'; worker: number; ahead?: Ahead }
);

export type StepOf<N extends Step['name']> = Extract<Step, { name: N }>;

/** The keys of the steps that may outlive a run on a cluster, where the next run must know them again. */
export const prepareKey = ({ picked }: Work) => `prepare ${picked}`;
export const turnKey = ({ seq }: StartedTurn) => `turn ${seq}`;
export const checkKey = ({ seq }: Candidate) => `check ${seq}`;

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
