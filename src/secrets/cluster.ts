// An agent or a check may print a worker's secrets, and what they print leaves the machine.

import { join } from 'node:path';
import type { Goal } from '../engine/goal.ts';
import type { Env } from '../process/environment.ts';
import { readSmall } from '../workspace/outbox.ts';
import { MASK, SECRET_VARIABLE } from './mask.ts';

export type Mask = (text: string) => string;

const SHORTEST = 8;
const MOST_COPY_BYTES = 65_536;

/** Hides the values of variables that are named like secrets, and what looks like one in the `copies` under `top`. */
export function maskFor(goal: Goal, env: Env, top: string, copies: readonly string[]): Mask {
  const texts = copies.map((path) => readSmall(join(top, path), MOST_COPY_BYTES) ?? '');
  const agents = [...goal.agents, ...goal.tasks.flatMap((task) => task.agents ?? [])];
  const settings: (readonly [name: string, value: string])[] = [
    ...Object.entries(env),
    // `API_KEY: $SECOND_ACCOUNT` makes a secret of a variable that is not named like one.
    ...agents
      .flatMap((agent) => Object.entries(agent.env ?? {}))
      .flatMap(([name, value]) => found(value, /\$\{?(\w+)/g).map((source) => [name, env[source] ?? ''] as const)),
    ...texts.flatMap((text) =>
      [...text.matchAll(/\b(\w+)["']? *[=:] *["']?([^\s"']+)/g)].map(
        ([, name = '', value = '']) => [name, value] as const,
      ),
    ),
  ];
  const secrets = [
    ...settings.flatMap(([name, value]) =>
      SECRET_VARIABLE.test(name) ? value : found(value, /:\/\/[^/:@]*:([^/]+)@/g),
    ),
    ...texts.flatMap((text) => found(text, /([\w+-]{20,})/g).filter((word) => /\d/.test(word))),
  ]
    .filter((secret) => secret.length >= SHORTEST)
    // An agent's log is JSON.
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
  const longestFirst = [...new Set(secrets)].sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((clean, secret) => clean.replaceAll(secret, MASK), text);
}

const found = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, group = '']) => group);
