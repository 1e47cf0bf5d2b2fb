import { useEffect, useRef, useState } from 'react';
import type { GoalView, QueueView, TaskView } from '../../src/views/dashboard.ts';
import { queueInWords, type ReviewItem, reviewLabels } from '../../src/views/review-queue.ts';
import { evidenceMeanings } from '../../src/views/wording.ts';
import { type Address, adjust } from '../address.ts';
import { pathOf, useFetched } from '../api.ts';
import { Card, Empty, Loading } from '../parts/basics.tsx';
import { Checks } from '../parts/checks.tsx';
import { Icon } from '../parts/icon.tsx';
import { TaskLink } from '../parts/state.tsx';
import { Finish } from '../review/finish.tsx';
import { useShortcuts } from '../review/keys.ts';
import { Work } from '../review/work.tsx';

const END = 'end';
/** For so long a new item cannot be approved: a double click, or a key that bounces, was meant for the one before. */
const SETTLE_MS = 500;

const keyOf = ({ question, task }: ReviewItem) => question?.id ?? `task:${task}`;

/** What needs a person, one item at a time. The address names the item, so that a live run never swaps it. */
export function Review({ goal, params: { item: key } }: { goal: GoalView; params: Address['params'] }) {
  const [decided, setDecided] = useState<{ key: string; ahead: string[]; at: number }>();
  const path = pathOf('queue', { goal: goal.goal, since: decided?.at });
  const { data: queue, error, path: fetched } = useFetched<QueueView>(path, `${goal.seq} ${goal.state}`);
  const keys = [...(queue?.items.map(keyOf) ?? []), END];
  const isMovingOn = key === undefined || key === decided?.key;
  const next = isMovingOn && fetched === path && (key ? decided?.ahead : keys)?.find((one) => keys.includes(one));
  useEffect(() => {
    if (!next) return;
    adjust({ item: next });
    setDecided((last) => last && { ...last, key: '' });
  }, [next]);

  const top = useRef<HTMLElement>(null);
  const isShown = queue !== undefined && !isMovingOn;
  // biome-ignore lint/correctness/useExhaustiveDependencies: each item begins at its top.
  useEffect(() => {
    top.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [key, isShown]);

  if (!isShown) return <Loading error={error} />;
  const at = keys.indexOf(key);
  if (at < 0) {
    return (
      <Empty icon="done" title="This no longer needs you">
        <button type="button" onClick={() => adjust({ item: undefined })}>
          Go to what is left
        </button>
      </Empty>
    );
  }
  const item = queue.items[at];
  const onDone = () => setDecided({ key, ahead: keys.slice(at + 1), at: Date.now() });
  return (
    <>
      <nav ref={top} className="queue" aria-label="Review queue" tabIndex={-1}>
        <Steps items={queue.items} keys={keys} at={at} />
      </nav>
      {item ? <Item key={key} goal={goal} item={item} onDone={onDone} /> : <Finish goal={goal} queue={queue} />}
    </>
  );
}

function Steps({ items, keys, at }: { items: ReviewItem[]; keys: string[]; at: number }) {
  useShortcuts();
  const step = (label: string, letter: string, to: string | undefined) => (
    <button type="button" aria-keyshortcuts={letter} disabled={!to} onClick={() => adjust({ item: to })}>
      {label}
    </button>
  );
  return (
    <>
      <select aria-label="Item" value={keys[at]} onChange={(event) => adjust({ item: event.target.value })}>
        {items.map((item, place) => (
          <option key={keyOf(item)} value={keyOf(item)}>
            {place + 1} of {items.length}: {item.task}, {reviewLabels[item.kind]}
          </option>
        ))}
        <option value={END}>The end: accept</option>
      </select>
      <span className="grow quiet roomy">{queueInWords(items)}</span>
      {step('Previous', 'p', keys[at - 1])}
      {step('Next', 'n', keys[at + 1])}
    </>
  );
}

function Item({ goal, item, onDone }: { goal: GoalView; item: ReviewItem; onDone(): void }) {
  const tasks = goal.tasks.filter(({ id }) => item.tasks.includes(id));
  const own = tasks.find(({ id }) => id === item.task);
  const path = pathOf('task', { goal: goal.goal, task: item.task });
  const { data: view, error } = useFetched<TaskView>(path, goal.seq);
  const [isNew, setIsNew] = useState(true);
  useEffect(() => {
    const timer = setTimeout(() => setIsNew(false), SETTLE_MS);
    return () => clearTimeout(timer);
  }, []);
  const isBlocked = item.kind === 'blocked';
  const failures = isBlocked ? (view?.checks.filter(({ ok }) => !ok) ?? []) : [];
  return (
    <>
      <div className="task-head">
        <div className="grow stack">
          {tasks.map(({ id, title }) => (
            <h2 key={id}>
              <TaskLink id={id} /> {title}
            </h2>
          ))}
          {view?.description && <p className="prose quiet">{view.description}</p>}
        </div>
      </div>
      {!item.question && (
        <div className={`banner ${isBlocked ? 'bad' : 'warning'}`}>
          <Icon name={isBlocked ? 'blocked' : 'warning'} />
          <p className="prose">
            {isBlocked ? `Blocked: ${own?.reason}` : `It has landed: ${evidenceMeanings[own?.evidence ?? 'checked']}.`}
          </p>
        </div>
      )}
      {failures.length > 0 && (
        <Card title="What failed last">
          <Checks goal={goal.goal} checks={failures} />
        </Card>
      )}
      {view || !own ? (
        <Work goal={goal} item={item} change={view?.change ?? ''} isNew={isNew} onDone={onDone} />
      ) : (
        <Loading error={error} />
      )}
    </>
  );
}
