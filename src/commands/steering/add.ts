import { isDeepStrictEqual } from 'node:util';
import { routed } from '../../agents/routing.ts';
import type { Task } from '../../engine/goal.ts';
import { hasTask, refuseUnknownTask, type State } from '../../engine/state.ts';
import { Refusal } from '../../errors.ts';
import { typedTask } from '../../goals/load-goal.ts';
import type { FoundRun } from '../../journal/project.ts';
import { oneLine, shorten } from '../../text/text.ts';
import { recordChange } from './change.ts';
import { whatFollows } from './what-next.ts';

export interface NewTask {
  /** Its first line names it, and an agent gets all of it. */
  title: string;
  /** Default: `added-1`, and so on. */
  id?: string;
  /** Commands that must pass. */
  checks?: string[];
  dependsOn?: string[];
}

/** Adds a task to the goal. It lives in the journal, so no file of the user's is written. */
export async function add(found: FoundRun, task: NewTask): Promise<string> {
  const { after } = await recordChange(found, 'add', (state) => {
    const added = taskFor(state, task);
    return { type: 'task-added', task: added.id, added };
  });
  return `Added ${after.tasks.at(-1)?.id}. ${whatFollows(after)}`;
}

function taskFor(state: State, { title, id = freeId(state), checks = [], dependsOn = [] }: NewTask): Task {
  const { goal } = state;
  const task = typedTask({ id, text: title, checks, dependsOn });
  const rival = goal.tasks.find((other) => other.id.toLowerCase() === task.id.toLowerCase());
  if (rival) {
    throw new Refusal(
      `${goal.id} has a task ${rival.id} already: ${shorten(oneLine(rival.title), 80)}`,
      'Give another --id, or leave it out.',
    );
  }
  for (const other of dependsOn) refuseUnknownTask(state, other);
  if (checks.length + goal.gates.length === 0)
    throw new Refusal('Nothing could decide whether it is done: the goal has no gates.', 'Add --check CMD.');
  // The goal keeps its own `review` only on each task.
  const [first, ...others] = goal.tasks.map(({ review, reviewer }) => ({ review, reviewer }));
  const shared = others.every((other) => isDeepStrictEqual(other, first)) ? first : undefined;
  const [marked = task] = routed({ ...goal, tasks: [task] }).tasks;
  return { ...marked, ...shared, added: true };
}

/** In a form that no plan's own numbering will reach. */
function freeId(state: State): string {
  let number = 1;
  while (hasTask(state, `added-${number}`)) number++;
  return `added-${number}`;
}
