import { useEffect, useRef, useState } from 'react';
import { messageOf } from '../src/errors.ts';
import type { Reply } from '../src/views/dashboard.ts';
import { type Params, queryOf } from './address.ts';
import { token } from './session.ts';

export const pathOf = (name: string, params: Params = {}) => `/api/${name}${queryOf(params)}`;

/** Rejects with words for the person, and with the status as the cause. */
export async function request(path: string, body?: unknown): Promise<Response> {
  const response = await fetch(path, {
    headers: { Authorization: `Bearer ${token}` },
    ...(body !== undefined && { method: 'POST', body: JSON.stringify(body) }),
  }).catch(() => {
    throw new Error('The dashboard cannot be reached. `tillgreen dashboard` starts it again.');
  });
  if (response.ok) return response;
  const reply: Reply = await response.json().catch(() => ({ message: response.statusText }));
  throw new Error(reply.message, { cause: response.status });
}

export interface Fetched<T> {
  /** The latest that came, which may be for an earlier path. */
  data?: T;
  /** The path that `data` is for. */
  path?: string;
  error?: string;
}

/** Fetches `path`, and again whenever `version` changes. One request runs at a time, so a slow one is never starved. */
export function useFetched<T>(path: string, version: unknown = 0): Fetched<T> {
  const [fetched, setFetched] = useState<Fetched<T>>({});
  const queue = useRef<{ isBusy: boolean; next?: string }>({ isBusy: false });
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new version is the reason to fetch again.
  useEffect(() => {
    const line = queue.current;
    line.next = path;
    if (line.isBusy) return;
    line.isBusy = true;
    void (async () => {
      for (let next: string | undefined = path; next !== undefined; next = line.next) {
        line.next = undefined;
        try {
          setFetched({ data: await (await request(next)).json(), path: next });
        } catch (error) {
          setFetched((last) => ({ ...(last.path === next && last), error: messageOf(error) }));
        }
      }
      line.isBusy = false;
    })();
  }, [path, version]);
  return fetched;
}
