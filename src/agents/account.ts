// Which account pays for an agent's turns. That is read from its variables and settings; no program is started.

import type { Variables } from '../process/environment.ts';

export interface Account {
  /** Completes "… is billed to". Never holds a key. */
  payer: string;
  /** The variable that holds its key. */
  variable?: string;
  /** The variable that chooses it over a login which the user also has. */
  overridesLogin?: string;
}

/** `root` is the project's root in the user's checkout. Undefined when it cannot tell. */
export type AccountOf = (
  env: Variables,
  options: { root: string; args?: readonly string[]; model?: string },
) => Account | undefined;

/** The account of the first of these variables that is set. */
export function keyAccount(env: Variables, names: readonly string[], hasLogin = false): Account | undefined {
  const name = names.find((each) => env[each]);
  return name ? { payer: `the key in ${name}`, variable: name, ...(hasLogin && { overridesLogin: name }) } : undefined;
}

export const cursorAccount: AccountOf = (env) => keyAccount(env, ['CURSOR_API_KEY']) ?? { payer: 'your Cursor login' };

export function describeAccount(agent: string, { payer, overridesLogin }: Account): string {
  const instead = overridesLogin ? `, and not to your login. To use that, unset ${overridesLogin}` : '';
  return `${agent} is billed to ${payer}${instead}.`;
}
