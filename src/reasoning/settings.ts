import { Refusal } from '../errors.ts';
import type { OrchestratorOptions } from './types.ts';

const DEFAULTS = {
  complexityThreshold: 0.6,
  system1Timeout: 30,
  system2Timeout: 120,
  maxIterationsSystem1: 5,
  maxIterationsSystem2: 15,
  reflectEvery: 3,
  maxTools: 20,
  contextTokens: 60_000,
  maxRetries: 2,
};

export type Settings = OrchestratorOptions & typeof DEFAULTS;

type Rule = [wanted: string, holds: (value: number) => boolean];
const SECONDS: Rule = ['a number of seconds above 0', (value) => value > 0];
const COUNT: Rule = ['a whole number from 1', (value) => value >= 1 && Math.floor(value) === value];
const RULES = {
  complexityThreshold: ['a number from 0 to 1', (value) => value >= 0 && value <= 1],
  timeout: SECONDS,
  system1Timeout: SECONDS,
  system2Timeout: SECONDS,
  maxIterationsSystem1: COUNT,
  maxIterationsSystem2: COUNT,
  reflectEvery: COUNT,
  maxTools: COUNT,
  contextTokens: ['a number from 1000', (value) => value >= 1000],
  maxRetries: ['a whole number from 0', (value) => Number.isInteger(value) && value >= 0],
  temperature: ['a number from 0', (value) => value >= 0],
} satisfies Record<string, Rule>;

export function checkNumber(name: keyof typeof RULES, value: unknown): void {
  const [wanted, holds] = RULES[name];
  if (value !== undefined && !(typeof value === 'number' && holds(value)))
    throw new Refusal(`${name} must be ${wanted}, and is ${typeof value === 'string' ? `"${value}"` : value}.`);
}

export function settingsOf(options: OrchestratorOptions): Settings {
  const settings = { verbose: false, ...options, ...DEFAULTS };
  for (const name of Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[]) {
    checkNumber(name, options[name]);
    settings[name] = options[name] ?? DEFAULTS[name];
  }
  checkNumber('temperature', options.temperature ?? undefined);
  const { model, provider } = options;
  if (model !== undefined && typeof model !== 'string' && typeof model?.doStream !== 'function')
    throw new Refusal('model must be a name, or a language model of the AI SDK.');
  if (provider !== undefined && provider !== 'openai' && provider !== 'anthropic')
    throw new Refusal(`provider must be "openai" or "anthropic", and is "${provider}".`);
  return settings;
}
