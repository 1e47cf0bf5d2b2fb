import { type KeyboardEvent, useMemo } from 'react';
import type { TaskRow } from '../../src/views/overview.ts';
import { type Address, adjust, href } from '../address.ts';
import { figure, Search } from './basics.tsx';
import { Icon } from './icon.tsx';
import { lookOf, StateIcon } from './state.tsx';

/** Those with every word in their id or title. One whose id is the whole text comes first, so T1 before T10. */
export function matching(tasks: readonly TaskRow[], text = ''): TaskRow[] {
  const wanted = text.trim().toLowerCase();
  const words = wanted.split(/\s+/);
  const isNamed = ({ id }: TaskRow) => Number(id.toLowerCase() === wanted);
  return tasks
    .filter(({ id, title }) => words.every((word) => `${id} ${title}`.toLowerCase().includes(word)))
    .sort((a, b) => isNamed(b) - isNamed(a));
}

export interface Found {
  text: string | undefined;
  /** Undefined while nothing is searched for. */
  ids: ReadonlySet<string> | undefined;
  /** The one that is brought into sight. */
  current: TaskRow | undefined;
}

/** What the address asks for: the matches of `text`, and `task` among them or by itself. */
export function useFound(tasks: readonly TaskRow[], { text, task }: Address['params']): Found {
  return useMemo(() => {
    const matches = text?.trim() ? matching(tasks, text) : undefined;
    const current = (matches ?? tasks).find(({ id }) => id === task) ?? matches?.[0];
    return { text, ids: matches && new Set(matches.map(({ id }) => id)), current };
  }, [tasks, text, task]);
}

/** The class of a task's box or bar. */
export function markOf({ ids, current }: Found, id: string | null): string {
  if (id === current?.id) return 'found';
  return !ids ? '' : id !== null && ids.has(id) ? 'match' : 'faded';
}

/** Enter goes to the next match and Shift+Enter to the one before. Tab leads on to the task's link. */
export function Finder({ found: { text, ids, current }, note }: { found: Found; note?: string | false }) {
  const all = [...(ids ?? [])];
  const at = all.indexOf(current?.id ?? '');
  const step = (by: number) => adjust({ task: all.at((at + by) % all.length), run: undefined });
  const onKeyDown = ({ key, shiftKey }: KeyboardEvent) => key === 'Enter' && all.length > 0 && step(shiftKey ? -1 : 1);
  return (
    <search className="toolbar finder">
      <Search
        label="Find a task"
        value={text}
        onChange={(next) => adjust({ text: next, task: undefined, run: undefined })}
        onKeyDown={onKeyDown}
      />
      <p className="grow" aria-live="polite">
        {ids && (
          <span className="quiet number">{current ? `${at + 1} of ${figure(ids.size)}` : 'No task matches'}</span>
        )}
        {current && (
          <>
            <StateIcon look={lookOf(current)} />
            <a className="clamp" href={href('task', { id: current.id })}>
              <b>{current.id}</b> {current.title}
            </a>
            {note && <span className="quiet number">{note}</span>}
          </>
        )}
      </p>
      {all.length > 1 && (
        <div className="buttons">
          <button type="button" aria-label="Previous match" onClick={() => step(-1)}>
            <Icon name="up" />
          </button>
          <button type="button" aria-label="Next match" onClick={() => step(1)}>
            <Icon name="down" />
          </button>
        </div>
      )}
    </search>
  );
}
