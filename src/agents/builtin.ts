import { parseArgs } from 'node:util';
import { Refusal } from '../errors.ts';
import type { Variables } from '../process/environment.ts';
import { findEndpoint, HOW_TO_CONFIGURE } from '../reasoning/endpoint.ts';
import { keyAccount } from './account.ts';
import type { NamedAgent } from './named-agent.ts';

/** Our own reasoning loop, on any model. It needs no agent program. */
export const builtin: NamedAgent = {
  name: 'builtin',
  reports: 'tokens',
  isDetected: (env) => findEndpoint({ env }) !== undefined,
  missing: (env, { args, model }) => missingModel(env, model ?? readArguments(args).model),
  account(env, { args, model }) {
    const prefix = findEndpoint({ env }, model ?? readArguments(args).model)?.provider.toUpperCase();
    return prefix ? keyAccount(env, [`${prefix}_API_KEY`, `${prefix}_AUTH_TOKEN`]) : undefined;
  },
  create(options) {
    const settings = { ...options, ...readArguments(options.args) };
    const endpoint = { hasAnswered: false };
    return async (turn) => {
      const model = turn.model ?? settings.model;
      const missing = missingModel(turn.env, model);
      if (missing) return { outcome: 'unusable', message: missing };
      return (await import('./builtin/turn.ts')).takeTurn(turn, { ...settings, model }, endpoint);
    };
  },
};

function missingModel(env: Variables, model: string | undefined): string | undefined {
  const endpoint = findEndpoint({ env }, model);
  if (!endpoint) return `The built-in agent has no model endpoint. ${HOW_TO_CONFIGURE}`;
  if (endpoint.model) return undefined;
  return `The built-in agent needs a model's name. Pass --model ID, or set ${endpoint.provider.toUpperCase()}_MODEL.`;
}

function readArguments(args: readonly string[] = []) {
  const refusal = new Refusal(
    `The built-in agent does not take "${args.join(' ')}".`,
    'Its arguments are --model=ID, --mode=auto|system1|system2, --context=TOKENS (1000 or more) and --max-output=TOKENS.',
  );
  const text = { type: 'string' } as const;
  let values: { model?: string; mode?: string; context?: string; 'max-output'?: string };
  try {
    ({ values } = parseArgs({
      args: [...args],
      options: { model: text, mode: text, context: text, 'max-output': text },
    }));
  } catch {
    throw refusal;
  }
  const { model, mode = 'auto', context, 'max-output': output } = values;
  if (mode !== 'auto' && mode !== 'system1' && mode !== 'system2') throw refusal;
  if (context !== undefined && !(Number(context) >= 1000)) throw refusal;
  if (output !== undefined && !/^[1-9]\d*$/.test(output)) throw refusal;
  const [contextTokens, maxOutputTokens] = [context, output].map((given) => (given ? Number(given) : undefined));
  return { model, mode, contextTokens, maxOutputTokens } as const;
}
