import type { EventOf } from '../events.ts';
import { changed, type State } from '../state.ts';
import { toRecheck } from '../task-state.ts';

/** Gives the corrected tasks their new titles and ids, wherever the state names them. Each must pass on the tip again. */
export function withCorrections(state: State, { goal, corrected = [] }: EventOf<'goal-loaded'>): State {
  if (corrected.length === 0) return state;
  const ids = new Map(corrected);
  const titles = new Map(goal.tasks.map(({ id, title }) => [id, title]));
  const renamed = (id: string) => ids.get(id) ?? id;
  const withTasks = <T extends { tasks: string[] }>(one: T): T => ({ ...one, tasks: one.tasks.map(renamed) });
  const withTask = <T extends { task: string; tasks: string[] }>(one: T): T => ({
    ...withTasks(one),
    task: renamed(one.task),
  });
  const tasks = state.goal.tasks.map((task) =>
    ids.has(task.id) ? { ...task, id: renamed(task.id), title: titles.get(renamed(task.id)) ?? task.title } : task,
  );
  return {
    ...state,
    goal: { ...state.goal, tasks },
    tasks: state.tasks.map((task) =>
      changed(task, { id: renamed(task.id), needs: task.needs.map(renamed), ...(ids.has(task.id) && toRecheck(task)) }),
    ),
    landings: state.landings.map(withTasks),
    taken: state.taken.map((one) => ({ ...one, landings: one.landings.map(withTasks) })),
    offers: state.offers.map(withTasks),
    questions: state.questions.map(withTask),
    unasked: state.unasked.map(withTask),
    active: state.active.map(withTask),
  };
}
