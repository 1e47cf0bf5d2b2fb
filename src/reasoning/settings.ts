import { Refusal } from '../errors.ts';
import type { OrchestratorOptions } from './types.ts';

type Rule = [wanted: string, holds: (value: number) => boolean];
const SECONDS: Rule = ['a number of seconds above 0', (value) => value > 0];
const COUNT: Rule = ['a whole number from 1', (value) => value >= 1 && Math.floor(value) === value];

/** The options with their defaults. */
export type Settings = ReturnType<typeof settingsOf>;

export function checkNumber(name: string, value: number | undefined, [wanted, holds] = SECONDS) {
  if (value !== undefined && !(typeof value === 'number' && holds(value)))
    throw new Refusal(`${name} must be ${wanted}, and is ${typeof value === 'string' ? `"${value}"` : value}.`);
  return value;
}

export function settingsOf(options: OrchestratorOptions) {
  checkNumber('temperature', options.temperature ?? undefined, ['a number from 0', (value) => value >= 0]);
  const { model, provider } = options;
  if (model !== undefined && typeof model !== 'string' && typeof model?.doStream !== 'function')
    throw new Refusal('model must be a name, or a language model of the AI SDK.');
  if (provider !== undefined && provider !== 'openai' && provider !== 'anthropic')
    throw new Refusal(`provider must be "openai" or "anthropic", and is "${provider}".`);
  const given = (name: keyof OrchestratorOptions, rule: Rule) => checkNumber(name, options[name] as number, rule);
  return {
    ...options,
    complexityThreshold: given('complexityThreshold', ['a number from 0 to 1', (n) => n >= 0 && n <= 1]) ?? 0.6,
    system1Timeout: given('system1Timeout', SECONDS) ?? 30,
    system2Timeout: given('system2Timeout', SECONDS) ?? 120,
    maxIterationsSystem1: given('maxIterationsSystem1', COUNT) ?? 5,
    maxIterationsSystem2: given('maxIterationsSystem2', COUNT) ?? 15,
    reflectEvery: given('reflectEvery', COUNT) ?? 3,
    maxTools: given('maxTools', COUNT) ?? 20,
    contextTokens: given('contextTokens', ['a number from 1000', (n) => n >= 1000]) ?? 60_000,
    maxOutputTokens: given('maxOutputTokens', COUNT),
    maxRetries: given('maxRetries', ['a whole number from 0', (n) => Number.isInteger(n) && n >= 0]) ?? 2,
  };
}
