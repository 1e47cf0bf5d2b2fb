import { useMemo, useSyncExternalStore } from 'react';

export type Params = Record<string, string | number | undefined>;

/** `#/task?id=T1&goal=shop` is the view `task`, with two parameters. */
export interface Address {
  view: string;
  params: Record<string, string | undefined>;
}

export function queryOf(params: Params): string {
  const given = Object.entries(params).flatMap(([key, value]) => (value === undefined ? [] : [[key, `${value}`]]));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}

function parse(hash: string): Address {
  const [, view = '', query] = /^#?\/?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  return { view, params: Object.fromEntries(new URLSearchParams(query)) };
}

/** The address of a view, for the same goal unless `params` names another. */
export function href(view: string, params: Params = {}): string {
  return `#/${view}${queryOf({ goal: parse(location.hash).params.goal, ...params })}`;
}

/** Changes this view's parameters, and leaves no step for the back button. */
export function adjust(change: Params): void {
  const { view, params } = parse(location.hash);
  history.replaceState(history.state, '', href(view, { ...params, ...change }));
  dispatchEvent(new Event('hashchange'));
}

function subscribe(changed: () => void): () => void {
  addEventListener('hashchange', changed);
  return () => removeEventListener('hashchange', changed);
}

export function useAddress(): Address {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => parse(hash), [hash]);
}
