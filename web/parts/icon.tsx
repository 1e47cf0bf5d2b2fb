const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z';
const QUESTION = `${RING}M6.25 6.4a1.8 1.8 0 1 1 2.6 1.6c-.55.3-.85.55-.85 1.1M8 11.3v.01`;

/** Each state has a shape of its own, so that colour is never the only signal. */
const paths = {
  done: `${RING}M5.25 8.25l2 2 3.5-4`,
  blocked: `${RING}M6 6l4 4m0-4-4 4`,
  running: `${RING}M6.75 5.75v4.5L10.25 8Z`,
  checking: 'M8 1.5 14.5 8 8 14.5 1.5 8ZM8 6.5 9.5 8 8 9.5 6.5 8Z',
  question: QUESTION,
  review: QUESTION,
  pending:
    'M6.4 2a6.25 6.25 0 0 1 3.2 0M6.4 14a6.25 6.25 0 0 0 3.2 0M2 6.4a6.25 6.25 0 0 0 0 3.2M14 6.4a6.25 6.25 0 0 1 0 3.2M3.6 3.6v.01M12.4 3.6v.01M3.6 12.4v.01M12.4 12.4v.01',
  skipped: `${RING}M5.5 8h5`,
  paused: `${RING}M6.5 6v4m3-4v4`,
  clock: `${RING}M8 4.75V8l2.25 1.5`,
  warning: 'M8 2 14.5 13.5h-13ZM8 6.5v3M8 11.5v.01',
  dot: 'M8 7a1 1 0 1 0 0 2 1 1 0 0 0 0-2Z',
  close: 'm4 4 8 8m0-8-8 8',
  check: 'm3.5 8.5 3 3 6-7',
  copy: 'M6 6h7.5v7.5H6ZM10 3.5v-1H2.5V10h1',
  pause: 'M5.5 3.5v9m5-9v9',
  play: 'M5 3v10l8-5Z',
  stop: 'M4 4h8v8H4Z',
  retry: 'M13.25 8a5.25 5.25 0 1 1-1.7-3.87L13 5.5M13 2.25V5.5H9.75',
  undo: 'M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9ZM10.5 10.5l3 3',
  lock: 'M3.5 7h9v6.5h-9ZM5.5 7V5a2.5 2.5 0 0 1 5 0v2',
  sun: 'M8 5.25a2.75 2.75 0 1 0 0 5.5 2.75 2.75 0 0 0 0-5.5ZM8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7',
  moon: 'M13.5 9.5A5.75 5.75 0 0 1 6.5 2.5a5.75 5.75 0 1 0 7 7Z',
  plus: 'M8 3.5v9M3.5 8h9',
  up: 'm4 10 4-4 4 4',
  down: 'm4 6 4 4 4-4',
  minus: 'M3.5 8h9',
  overview: 'M2.5 2.5h4.5v6H2.5ZM9.5 2.5h4v3h-4ZM9.5 8h4v5.5h-4ZM2.5 11H7v2.5H2.5Z',
  tasks: 'M6.5 4h7M6.5 8h7M6.5 12h7M2.5 4h1M2.5 8h1M2.5 12h1',
  graph: 'M1.5 6h4v4h-4ZM10.5 2h4v4h-4ZM10.5 10h4v4h-4ZM5.5 8H8M10.5 4H8v8h2.5',
  timeline: 'M2.5 4h6M5.5 8h8M4 12h6',
  activity: 'M1.5 8h3l2-5 3 10 2-5h3',
  shield: 'M8 1.75 13 3.5V8c0 3-2.2 5.2-5 6.25C5.2 13.2 3 11 3 8V3.5ZM5.75 8l1.6 1.6 2.9-3.2',
  speech: 'M2.5 3h11v8H7.5L4.5 13.5V11h-2Z',
};

export type IconName = keyof typeof paths;

/** Without a `label` it is decoration, beside words that say the same. */
export function Icon({ name, label }: { name: IconName; label?: string }) {
  return (
    <svg className="icon" viewBox="0 0 16 16" role="img" aria-label={label} aria-hidden={label === undefined}>
      <path d={paths[name]} />
    </svg>
  );
}
