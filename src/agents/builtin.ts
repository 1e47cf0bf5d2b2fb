import { parseArgs } from 'node:util';
import type { Agent } from '../engine/agent.ts';
import { Refusal } from '../errors.ts';
import type { Scope } from '../guard/scope.ts';
import type { Mode } from '../reasoning/complexity.ts';
import { findEndpoint, HOW_TO_CONFIGURE } from '../reasoning/endpoint.ts';
import type { EndpointOptions } from '../reasoning/types.ts';

export interface BuiltinOptions {
  shell?: string | undefined;
  /** What the guard is told of the goal. */
  guard?: Omit<Scope, 'root'>;
}

export interface BuiltinSettings extends BuiltinOptions {
  model: string | undefined;
  mode: Mode | 'auto';
  contextTokens: number | undefined;
}

/** Our own reasoning loop, on any model. It needs no agent program. */
export function builtin(args: readonly string[], options: BuiltinOptions): Agent {
  const settings = { ...options, ...readArguments(args) };
  const service = { hasAnswered: false };
  return {
    name: 'builtin',
    run: async (turn) => (await import('./builtin/turn.ts')).takeTurn(turn, settings, service),
  };
}

/** What keeps it from working. `model` is the one that its turns will be given. */
export function builtinMissing(
  args: readonly string[],
  env: EndpointOptions['env'],
  model?: string,
): string | undefined {
  const endpoint = findEndpoint({ env }, model ?? readArguments(args).model);
  if (!endpoint) return `The built-in agent has no model endpoint. ${HOW_TO_CONFIGURE}`;
  if (endpoint.model) return undefined;
  return `The built-in agent needs a model's name. Pass --model ID, or set ${endpoint.provider.toUpperCase()}_MODEL.`;
}

function readArguments(args: readonly string[]): Omit<BuiltinSettings, keyof BuiltinOptions> {
  const refusal = new Refusal(
    `The built-in agent does not take "${args.join(' ')}".`,
    'Its arguments are --model=ID, --mode=auto|system1|system2 and --context=TOKENS (1000 or more).',
  );
  const text = { type: 'string' } as const;
  let values: { model?: string; mode?: string; context?: string };
  try {
    ({ values } = parseArgs({ args: [...args], options: { model: text, mode: text, context: text } }));
  } catch {
    throw refusal;
  }
  const { model, mode = 'auto', context } = values;
  if (mode !== 'auto' && mode !== 'system1' && mode !== 'system2') throw refusal;
  if (context !== undefined && !(Number(context) >= 1000)) throw refusal;
  return { model, mode, contextTokens: context === undefined ? undefined : Number(context) };
}
