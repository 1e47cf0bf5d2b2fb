import { createContext, type MouseEvent, use, useState } from 'react';
import type { Action } from '../src/views/dashboard.ts';

/** A browser may refuse storage. The page then works until it is reloaded. */
export function recall(key: string): string | null {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

export function keep(key: string, value: string): void {
  try {
    localStorage.setItem(key, value);
  } catch {}
}

const TOKEN_IN_ADDRESS = /^#token=([\w-]+)$/;

/** The token is taken out of the address bar at once, so that a screenshot or a copied link does not give it away. */
export const token = (() => {
  const given = TOKEN_IN_ADDRESS.exec(location.hash)?.[1];
  if (given === undefined) return recall('token') ?? '';
  keep('token', given);
  history.replaceState(null, '', '#/');
  return given;
})();

// The address of a new dashboard on the same port differs only in its fragment, so the browser would not reload.
addEventListener('hashchange', () => TOKEN_IN_ADDRESS.test(location.hash) && location.reload());

/** What every view of a goal needs. */
export interface Session {
  pulse: number;
  /** False while the server cannot be reached: nothing ticks, and nothing can be done. */
  isLive: boolean;
  /** Tells the person how it went, and gives whether it was done. `onRefusal` gets the reason too. */
  act(action: Action, onRefusal?: (message: string) => void): Promise<boolean>;
}

export const SessionContext = createContext<Session>({ pulse: 0, isLive: false, act: async () => false });

export const useSession = () => use(SessionContext);

/** Ignores the rest of a double click, which often falls on the opposite button, or on one of the next question. */
export const onFirstClick = (press: () => unknown) => (event: MouseEvent) => void (event.detail <= 1 && press());

/** `act`, for a control that must not be pressed twice. */
export function useAction(): { act: Session['act']; isBusy: boolean; isOff: boolean } {
  const session = useSession();
  const [isBusy, setIsBusy] = useState(false);
  const act: Session['act'] = (...given) => {
    setIsBusy(true);
    return session.act(...given).finally(() => setIsBusy(false));
  };
  return { act, isBusy, isOff: isBusy || !session.isLive };
}
