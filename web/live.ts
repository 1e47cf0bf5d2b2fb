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
/** A server that answers sends something every few seconds. One that is frozen keeps its connections open. */
const SILENCE_MS = 7000;

/** Follows a goal. The browser reconnects by itself, and each view is whole, so nothing has to be caught up on. */
export function useLive(goal: string | undefined): Live {
  const [seen, setSeen] = useState<{ goal: string | undefined; view: View }>();
  const [pulse, setPulse] = useState(0);
  const [connection, setConnection] = useState<Connection>('connecting');
  const isWanted = useIsStreamWanted();

  useEffect(() => {
    if (!isWanted) return;
    let source: EventSource;
    let timer: number | undefined;
    let isOver = false;
    const after = (ms: number, call: () => void) => {
      clearTimeout(timer);
      timer = setTimeout(call, ms);
    };
    const lose = () => {
      setConnection('lost');
      open();
    };
    const on = (event: string, use?: (data: string) => void) =>
      source.addEventListener(event, ({ data }) => {
        setConnection('live');
        after(SILENCE_MS, lose);
        use?.(data);
      });
    const open = () => {
      source?.close();
      source = new EventSource(pathOf('stream', { goal, token }));
      after(SILENCE_MS, lose);
      on('beat');
      on('view', (data) => setSeen({ goal, view: JSON.parse(data) }));
      on('pulse', () => setPulse((count) => count + 1));
      on('end', () => {
        source.close();
        clearTimeout(timer);
        setConnection('closed');
      });
      let hasFailed = false;
      on('open', () => {
        hasFailed = false;
      });
      source.addEventListener('error', async () => {
        // The browser tries again. Its first try succeeds where another process has just taken the dashboard over.
        if (source.readyState !== EventSource.CLOSED) {
          if (hasFailed) setConnection('lost');
          hasFailed = true;
          return;
        }
        // The browser has stopped retrying, and does not expose the status. A ping tells a bad token from a lost server.
        const status = await request(pathOf('ping')).catch((error: Error) => error.cause);
        if (isOver) return;
        setConnection(status === 401 ? 'refused' : 'lost');
        if (status === 401) clearTimeout(timer);
        else after(RETRY_MS, open);
      });
    };
    open();
    return () => {
      isOver = true;
      clearTimeout(timer);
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
