import { memo, useCallback, useState } from 'react';
import type { ActivityItem } from '../../src/views/activity.ts';
import { ACTIVITY_PAGE } from '../../src/views/dashboard.ts';
import { clock } from '../../src/views/wording.ts';
import type { Params } from '../address.ts';
import { pathOf, useFetched } from '../api.ts';
import { Empty, Loading } from '../parts/basics.tsx';
import { ItemLine } from '../parts/item.tsx';
import { Rows } from '../parts/rows.tsx';
import { useSession } from '../session.ts';

interface EventsProps {
  query: Params;
  count: number;
  /** The first rows, which came with the count. */
  latest: ActivityItem[];
  onOpen(item: ActivityItem): void;
}

/** The latest first. The browser holds only the two pages around the rows in sight. */
export function Events({ query, count, latest, onOpen }: EventsProps) {
  const [middle, setMiddle] = useState(0);
  const onRange = useCallback((first: number, last: number) => setMiddle((first + last) / 2), []);
  const lower = Math.max(0, Math.round((count - middle) / ACTIVITY_PAGE) - 1);
  // One page is even and one odd, so scrolling replaces only the one that has gone out of sight.
  const pages = [usePage(query, lower + (lower % 2)), usePage(query, lower + 1 - (lower % 2))];
  if (count === 0) return <Empty icon="search" title="No event matches" />;

  const row = (at: number) => {
    const place = count - 1 - at;
    const page = pages.find(({ page }) => page === Math.floor(place / ACTIVITY_PAGE));
    const item = latest[at] ?? page?.items?.[place % ACTIVITY_PAGE];
    return item ? <Event item={item} onOpen={onOpen} /> : <div className="event awaited" />;
  };
  return <Rows label="Events" count={count} row={row} onRange={onRange} growsUp />;
}

/** The latest events of a long night, for the moment that it takes to count them all. */
export function Glance({ goal, onOpen }: { goal: string } & Pick<EventsProps, 'onOpen'>) {
  const { data: items } = useFetched<ActivityItem[]>(pathOf('glance', { goal }));
  if (!items?.length) return <Loading />;
  const row = (at: number) => items[at] && <Event item={items[at]} onOpen={onOpen} />;
  return (
    <div className="columns lopsided">
      <div className="card tall events">
        <p className="toolbar quiet">These are the latest events. Counting the rest…</p>
        <Rows label="Events" count={items.length} row={row} />
      </div>
    </div>
  );
}

const Event = memo(({ item, onOpen }: { item: ActivityItem } & Pick<EventsProps, 'onOpen'>) => (
  <button type="button" className="event" tabIndex={-1} onClick={() => onOpen(item)}>
    <time className="quiet small roomy">{clock(item.at)}</time>
    {item.task && (
      <span className="id cut" title={item.task}>
        {item.task}
      </span>
    )}
    <ItemLine item={item} />
  </button>
));

function usePage(query: Params, page: number): { page: number; items: ActivityItem[] | undefined } {
  const wanted = pathOf('events', { ...query, page });
  const { data, path } = useFetched<ActivityItem[]>(wanted, useSession().pulse);
  return { page, items: path === wanted ? data : undefined };
}
