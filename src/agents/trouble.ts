import type { TurnResult } from '../engine/agent.ts';

/** Why a model's service turned an agent away. */
export type Trouble = 'login' | 'credit' | 'limit' | 'outage';

/** A program's own wordings, for errors that it gives no code. Never try them on what a model or a tool wrote. */
export type Wordings = Readonly<Partial<Record<Trouble, RegExp>>>;

export function troubleOfStatus(status: number | undefined): Trouble | undefined {
  if (status === 401) return 'login';
  if (status === 402) return 'credit';
  if (status === 429) return 'limit';
  return status !== undefined && status >= 500 && status < 600 ? 'outage' : undefined;
}

export function troubleOfWords(wordings: Wordings, error: string): Trouble | undefined {
  return (['login', 'credit', 'limit', 'outage'] as const).find((trouble) => wordings[trouble]?.test(error));
}

/** The result of a turn that met an error. `login` tells the user how to log in. */
export function failure(
  { title, login }: { title: string; login: string },
  trouble: Trouble | undefined,
  said: string | undefined,
  resetsAt?: number,
): TurnResult {
  const message = said || `${title} reported an error, with no message.`;
  switch (trouble) {
    case 'login':
      return {
        outcome: 'unusable',
        message: `${title} is not logged in, or its key was refused (${message}). ${login}`,
      };
    case 'credit':
      return {
        outcome: 'unusable',
        message: `${title} is out of credit (${message}). Add credit to its account, or choose another agent.`,
      };
    case 'limit':
      return { outcome: 'limited', message, ...(resetsAt && { resetsAt }) };
    case 'outage':
      return { outcome: 'outage', message };
    case undefined:
      return { outcome: 'failed', message };
  }
}
