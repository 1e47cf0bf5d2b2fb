// An agent or a check may print a worker's secrets, and what they print leaves the machine.

import { join } from 'node:path';
import type { Goal } from '../../engine/goal.ts';
import type { Env } from '../../process/environment.ts';
import { captures, type Mask, maskOf, type Setting, secretsIn } from '../../secrets/mask.ts';
import { readSmall } from '../../workspace/outbox.ts';

const MOST_COPY_BYTES = 65_536;

/** Hides the values of variables that are named like secrets, and what looks like one in the `copies` under `top`. */
export function maskFor(goal: Goal, env: Env, top: string, copies: readonly string[]): Mask {
  const texts = copies.map((path) => readSmall(join(top, path), MOST_COPY_BYTES) ?? '');
  const agents = [...goal.agents, ...goal.tasks.flatMap((task) => task.agents ?? [])];
  // `API_KEY: $SECOND_ACCOUNT` makes a secret of a variable that is not named like one.
  const passedOn = agents
    .flatMap((agent) => Object.entries(agent.env ?? {}))
    .flatMap(([name, value]) => captures(value, /\$\{?(\w+)/g).map((source): Setting => [name, env[source]]));
  const inCopies = texts
    .flatMap((text) => [...text.matchAll(/\b(\w+)["']? *[=:] *["']?([^\s"']+)/g)])
    .map(([, name = '', value]): Setting => [name, value]);
  const tokens = texts.flatMap((text) => text.match(/[\w+-]{20,}/g) ?? []).filter((word) => /\d/.test(word));
  return maskOf([...secretsIn([...Object.entries(env), ...passedOn, ...inCopies]), ...tokens]);
}
