import { applyEdits } from '../../../src/goals/plans/plan.ts';
import { readerOf } from '../../../src/goals/plans/table.ts';

/** Reads a plan as the loader would. `by` has its items by id, and `tick` gives its text with those ids done. */
export function open(text, path = 'TODO.md') {
  const source = { text, path, name: path };
  const reader = readerOf(source);
  const plan = reader.read(source);
  return {
    ...plan,
    format: reader.format,
    ids: plan.items.map(({ id }) => id),
    by: Object.fromEntries(plan.items.map((item) => [item.id, item])),
    all: (key) => plan.items.map((item) => item[key]),
    tick: (...ids) => applyEdits(text, plan.tick(new Set(ids))),
  };
}

export const lines = (...each) => `${each.join('\n')}\n`;
export const repeat = (count, line) => Array.from({ length: count }, (_, index) => line(index + 1)).join('\n');
