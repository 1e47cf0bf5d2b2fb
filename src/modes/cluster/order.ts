// An order: one step, with all that a worker must know to carry it out.

import { type State, stateOf } from '../../engine/state.ts';
import type { StepOf } from '../../engine/steps.ts';
import type { Repository } from '../../git/repository.ts';
import type { Note } from '../../memory/notes.ts';
import { withoutAddresses } from '../../secrets/withheld.ts';
import type { Files } from './transport.ts';

/** A step that needs a worktree. A turn's order takes in its capture, which must happen in the same one. */
export type RemoteStep = StepOf<'check-tip' | 'prepare' | 'turn' | 'check' | 'final-check'>;

export interface Order {
  step: RemoteStep;
  state: State;
  /** The same for all orders of one run, whose steps may share worktrees. */
  run: string;
  /** The project's folder within the repository. */
  prefix: string;
  /** For a turn: what its task may read, oldest first. */
  notes: Note[];
}

const PER_FILE = 100;

/** What grows with the goal is cut into files that seldom change, so that an order adds little to the one before it. */
export function filesOfOrder({ state, notes, ...rest }: Order): Files {
  const { goal, tasks, landings, ...small } = state;
  const files = new Map<string, unknown>([
    ['order.json', { ...rest, state: small, notes: notes.filter(({ shared }) => !shared) }],
    // A webhook's address is a secret, and only the coordinator notifies.
    ['goal.json', { ...goal, notify: withoutAddresses(goal.notify) }],
    ['notes.json', notes.filter(({ shared }) => shared)],
  ]);
  for (const [name, list] of Object.entries({ tasks, landings })) {
    for (let at = 0; at < list.length; at += PER_FILE)
      files.set(`${name}/${at / PER_FILE}.json`, list.slice(at, at + PER_FILE));
  }
  return new Map([...files].map(([path, value]) => [path, JSON.stringify(value)]));
}

export function orderIn(files: Files): Order {
  const read = (path: string) => JSON.parse(String(files.get(path)));
  const list = (name: string) => {
    const parts = [];
    while (files.has(`${name}/${parts.length}.json`)) parts.push(read(`${name}/${parts.length}.json`));
    return parts.flat();
  };
  const order: Order = read('order.json');
  return {
    ...order,
    state: { ...order.state, goal: read('goal.json'), tasks: list('tasks'), landings: list('landings') },
    notes: [...read('notes.json'), ...order.notes],
  };
}

/** The commits that a step may read, with all that is beneath them. */
export async function commitsFor({ step, state }: Order, repo: Repository): Promise<string[]> {
  const commits: (string | undefined)[] = [state.base, state.tip];
  if (step.name === 'check') commits.push(step.candidate);
  if (step.name === 'turn') commits.push(step.turn.base, step.turn.commit);
  for (const task of 'work' in step ? step.work.tasks : []) {
    const { saved, rejections } = stateOf(state, task);
    // The prompt points to a rejected commit, which git may have pruned since.
    const rejected = rejections.at(-1)?.commit;
    commits.push(
      saved?.base,
      saved?.commit,
      saved?.conflict?.origin,
      rejected ? await repo.commitOf(rejected) : undefined,
    );
  }
  return commits.flatMap((commit) => commit || []);
}
