import {
  ACTIVITY_KINDS,
  type ActivityItem,
  countsByKind,
  editsPerFile,
  failedCalls,
  filterActivity,
} from '../../views/activity.ts';
import { ACTIVITY_PAGE, type ActivityQuery, type ActivitySummary } from '../../views/dashboard.ts';

const MOST_FILES = 40;
const MOST_FAILURES = 5;
const MOST_FINDINGS = 20;
const MOST_LATEST = 40;

/** Scrolling asks for the same filter again and again, and typing for the same totals. */
const filtered = new WeakMap<readonly ActivityItem[], { key: string; items: ActivityItem[] }>();
const totals = new WeakMap<readonly ActivityItem[], ReturnType<typeof totalsOf>>();

export function activitySummary(items: readonly ActivityItem[], query: ActivityQuery): ActivitySummary {
  const [known, found] = [totals.get(items) ?? totalsOf(items), matching(items, query)];
  totals.set(items, known);
  return { ...known, matches: found.length, latest: latestOf(found) };
}

/** Enough to fill the list, the latest first. */
export const latestOf = (items: readonly ActivityItem[]) => items.slice(-MOST_LATEST).reverse();

function totalsOf(items: readonly ActivityItem[]) {
  const [failures, files] = [failedCalls(items), editsPerFile(items)];
  return {
    total: items.length,
    counts: countsByKind(items),
    failed_calls: failures.length,
    failures: failures.slice(-MOST_FAILURES).reverse(),
    edited_files: files.length,
    files: files.slice(0, MOST_FILES),
    findings: items
      .filter(({ findings }) => findings)
      .slice(-MOST_FINDINGS)
      .reverse(),
  };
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
