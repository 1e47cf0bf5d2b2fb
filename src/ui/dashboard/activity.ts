import {
  ACTIVITY_KINDS,
  type ActivityItem,
  type ActivityTotals,
  activityTotals,
  failedCalls,
  filterActivity,
  latestOf,
} from '../../views/activity.ts';
import { ACTIVITY_PAGE, type ActivityQuery, type ActivitySummary } from '../../views/dashboard.ts';

const MOST = { files: 40, failures: 5, flagged: 20 };
/** Enough to fill the list on a screen. */
export const FIRST_ROWS = 40;

/** Cached for each list of items: scrolling repeats a filter, and typing in the search box repeats the totals. */
const filtered = new WeakMap<readonly ActivityItem[], { key: string; items: ActivityItem[] }>();
const totals = new WeakMap<readonly ActivityItem[], ActivityTotals>();

export function activitySummary(items: readonly ActivityItem[], query: ActivityQuery): ActivitySummary {
  const [known, found] = [totals.get(items) ?? activityTotals(items, MOST), matching(items, query)];
  totals.set(items, known);
  return { ...known, matches: found.length, latest: latestOf(found, FIRST_ROWS) };
}

/** Pages count from the oldest item, so that one keeps its items as the activity grows. */
export function activityPage(items: readonly ActivityItem[], query: ActivityQuery, page: number): ActivityItem[] {
  return matching(items, query).slice(page * ACTIVITY_PAGE, (page + 1) * ACTIVITY_PAGE);
}

function matching(items: readonly ActivityItem[], { kind, failed, task, file, text }: ActivityQuery): ActivityItem[] {
  const kinds = kind === undefined ? undefined : ACTIVITY_KINDS.filter((known) => known === kind);
  const filter = { kinds, failed: failed === undefined ? undefined : true, task, file, text };
  const key = JSON.stringify([filter, failed]);
  const known = filtered.get(items);
  if (known?.key === key) return known.items;
  const found = filterActivity(failed === 'calls' ? failedCalls(items) : items, filter);
  filtered.set(items, { key, items: found });
  return found;
}
