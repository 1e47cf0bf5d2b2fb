import { createContext, use, useState } from 'react';
import type { Action } from '../src/views/dashboard.ts';

/** What every view of a goal needs. */
export interface Session {
  pulse: number;
  /** False while the server cannot be reached: nothing ticks, and nothing can be done. */
  isLive: boolean;
  /** Tells the person how it went, and gives whether it was done. */
  act(action: Action): Promise<boolean>;
}

export const SessionContext = createContext<Session>({ pulse: 0, isLive: false, act: async () => false });

export const useSession = () => use(SessionContext);

/** `act`, for a control that must not be pressed twice. */
export function useAction(): { act: Session['act']; isBusy: boolean; isOff: boolean } {
  const session = useSession();
  const [isBusy, setIsBusy] = useState(false);
  const act = (action: Action) => {
    setIsBusy(true);
    return session.act(action).finally(() => setIsBusy(false));
  };
  return { act, isBusy, isOff: isBusy || !session.isLive };
}
