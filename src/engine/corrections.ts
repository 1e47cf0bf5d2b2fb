// A done task stays the same task when a typo in its title is mended, also where its id is made of its title.

import { differByTypos } from '../text/typos.ts';
import type { Event } from './events.ts';
import { type Goal, hasLastingIds } from './goal.ts';
import { graphOf } from './graph.ts';
import { doneTasks, hasTask, type State } from './state.ts';
import { steered } from './steering.ts';

/** With more pairs of lost and new ids than this, the plan has been replaced, and not corrected. */
const MOST_PAIRS = 40_000;

/** The event for a goal that has been edited. It names the corrections, so that an old journal keeps its meaning. */
export function goalLoaded(state: State, read: Goal): Extract<Event, { type: 'goal-loaded' }> {
  const goal = steered(state.goal, read);
  const { index } = graphOf(goal);
  const done = doneTasks(state);
  const gone = done.filter(({ id }) => !index.has(id));
  const added = goal.tasks.filter(({ id }) => !hasTask(state, id));
  const mayMove = !hasLastingIds(goal) && gone.length * added.length <= MOST_PAIRS;
  const pairs = done.flatMap(({ id, title }) => {
    const same = goal.tasks[index.get(id) ?? -1];
    const heirs = same ? [same] : mayMove ? added : [];
    return heirs
      .filter((heir) => heir.title !== title && differByTypos(title, heir.title))
      .map((heir): [string, string] => [id, heir.id]);
  });
  const corrected = pairs.filter((pair) =>
    pairs.every((other) => other === pair || (other[0] !== pair[0] && other[1] !== pair[1])),
  );
  return { type: 'goal-loaded', goal, ...(corrected.length > 0 && { corrected }) };
}
