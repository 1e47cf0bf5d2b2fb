import { useVirtualizer } from '@tanstack/react-virtual';
import { type KeyboardEvent, type ReactNode, useEffect, useLayoutEffect, useRef } from 'react';

const HEIGHT = 40;
const STEPS: Record<string, 'nextElementSibling' | 'previousElementSibling'> = {
  ArrowDown: 'nextElementSibling',
  ArrowUp: 'previousElementSibling',
};

interface RowsProps {
  label: string;
  count: number;
  row(at: number): ReactNode;
  /** Called with the range of rows that is drawn. */
  onRange?(first: number, last: number): void;
  /** New rows come at the top. Those that are being read then keep their place. */
  growsUp?: boolean;
}

/**
 * A list of any length, of which only the rows in sight are drawn. It is one stop for Tab, which would otherwise never
 * get past it, so a row's link or button has `tabIndex={-1}`. The arrow keys go from row to row.
 */
export function Rows({ label, count, row, onRange, growsUp }: RowsProps) {
  const scroller = useRef<HTMLElement>(null);
  const rows = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => HEIGHT,
    overscan: 8,
  });
  const drawn = rows.getVirtualItems();
  const [first, last] = [drawn[0]?.index ?? 0, drawn.at(-1)?.index ?? 0];
  useEffect(() => onRange?.(first, last), [onRange, first, last]);

  const lastCount = useRef(count);
  useLayoutEffect(() => {
    if (growsUp && scroller.current?.scrollTop) scroller.current.scrollTop += (count - lastCount.current) * HEIGHT;
    lastCount.current = count;
  }, [count, growsUp]);

  const step = (event: KeyboardEvent<HTMLElement>) => {
    const by = STEPS[event.key];
    if (by === undefined) return;
    const list = event.currentTarget;
    const [top, bottom] = [list.scrollTop, list.scrollTop + list.clientHeight];
    const inSight = [...list.querySelectorAll('li')].filter(
      ({ offsetTop }) => offsetTop + HEIGHT > top && offsetTop < bottom,
    );
    const from = inSight.find((item) => item.contains(document.activeElement));
    const to = from ? from[by] : inSight[0];
    event.preventDefault();
    to?.querySelector<HTMLElement>('a, button')?.focus({ preventScroll: true });
    to?.scrollIntoView({ block: 'nearest' });
  };
  // A row that has scrolled away is removed, and would take the focus with it.
  const holdFocus = () => {
    const [list, item] = [scroller.current, document.activeElement?.closest('li')];
    if (!list || !item || !list.contains(item)) return;
    const top = item.offsetTop - list.scrollTop;
    if (top < -HEIGHT || top > list.clientHeight) list.focus({ preventScroll: true });
  };

  return (
    <section
      ref={scroller}
      className="rows"
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the focus.
      tabIndex={0}
      onKeyDown={step}
      onScrollCapture={holdFocus}
    >
      <ul style={{ height: count * HEIGHT }}>
        {drawn.map(({ index, start }) => (
          <li
            key={growsUp ? count - index : index}
            style={{ height: HEIGHT, top: start }}
            aria-posinset={index + 1}
            aria-setsize={count}
          >
            {row(index)}
          </li>
        ))}
      </ul>
    </section>
  );
}
