import { useEffect, useState } from 'react';
import type { View } from '../src/views/dashboard.ts';
import { pathOf, request } from './api.ts';
import { token } from './session.ts';

export type Connection = 'connecting' | 'live' | 'lost' | 'closed' | 'refused';

export interface Live {
  view: View | undefined;
  /** Grows whenever something has changed that a view may have fetched. */
  pulse: number;
  connection: Connection;
}

const RETRY_MS = 2000;

/** Follows a goal. The browser reconnects by itself, and each view is whole, so nothing has to be caught up on. */
export function useLive(goal: string | undefined): Live {
  const [seen, setSeen] = useState<{ goal: string | undefined; view: View }>();
  const [pulse, setPulse] = useState(0);
  const [connection, setConnection] = useState<Connection>('connecting');
  const isWanted = useIsStreamWanted();

  useEffect(() => {
    if (!isWanted) return;
    let source: EventSource;
    let retry: number | undefined;
    let isOver = false;
    const open = () => {
      source = new EventSource(pathOf('stream', { goal, token }));
      source.addEventListener('open', () => setConnection('live'));
      source.addEventListener('view', ({ data }) => setSeen({ goal, view: JSON.parse(data) }));
      source.addEventListener('pulse', () => setPulse((count) => count + 1));
      source.addEventListener('end', () => {
        source.close();
        setConnection('closed');
      });
      source.addEventListener('error', async () => {
        if (source.readyState !== EventSource.CLOSED) return setConnection('lost');
        // The browser has stopped retrying, and does not expose the status. A ping tells a bad token from a lost server.
        const status = await request(pathOf('ping')).catch((error: Error) => error.cause);
        if (isOver) return;
        setConnection(status === 401 ? 'refused' : 'lost');
        if (status !== 401) retry = setTimeout(open, RETRY_MS);
      });
    };
    open();
    return () => {
      isOver = true;
      clearTimeout(retry);
      source.close();
    };
  }, [goal, isWanted]);

  return { view: seen && seen.goal === goal ? seen.view : undefined, pulse, connection };
}

/** A browser allows six connections to a server. So of the hidden tabs only one streams: the one that holds the lock. */
function useIsStreamWanted(): boolean {
  const [isVisible, setIsVisible] = useState(!document.hidden);
  const [hasLock, setHasLock] = useState(false);
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    document.addEventListener('visibilitychange', () => setIsVisible(!document.hidden), { signal });
    const hold = () => {
      setHasLock(true);
      return new Promise((release) => (signal.aborted ? release(null) : signal.addEventListener('abort', release)));
    };
    navigator.locks?.request('stream', { signal }, hold).catch(() => {});
    return () => leaving.abort();
  }, []);
  return isVisible || hasLock;
}

/** The time, which ticks while `isTicking`. */
export function useNow(isTicking: boolean): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (!isTicking) return;
    setNow(Date.now());
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [isTicking]);
  return now;
}
