import { Refusal } from '../errors.ts';
import type { EndpointOptions, HistoryItem, TokenUsage } from './types.ts';

export interface Endpoint {
  provider: 'openai' | 'anthropic';
  baseURL: string;
  apiKey: string | undefined;
  /** Anthropic's bearer token, which takes the place of a key. */
  authToken: string | undefined;
  /** The model that was asked for, or else the one that the environment names. */
  model: string | undefined;
  /** It is OpenAI's or Anthropic's own service: only a key was given. */
  official: boolean;
}

const OFFICIAL = { openai: 'https://api.openai.com/v1', anthropic: 'https://api.anthropic.com/v1' };

export const HOW_TO_CONFIGURE =
  'Set OPENAI_BASE_URL for any OpenAI-compatible server (Ollama: http://localhost:11434/v1), OPENAI_API_KEY, ANTHROPIC_API_KEY or ANTHROPIC_BASE_URL.';

/** Undefined unless an address or a key was given, so that no request goes to a host that nobody chose. */
export function findEndpoint(options: EndpointOptions, model?: string): Endpoint | undefined {
  const { env = process.env } = options;
  const provider = options.provider ?? inferProvider({ ...options, env }, model);
  const variable = (name: string) => env[`${provider.toUpperCase()}_${name}`]?.trim() || undefined;
  const address = (options.baseURL || variable('BASE_URL'))?.replace(/\/+$/, '');
  const apiKey = options.apiKey || variable('API_KEY');
  const authToken = provider === 'anthropic' && !apiKey ? variable('AUTH_TOKEN') : undefined;
  if (!address && !apiKey && !authToken) return undefined;
  // Anthropic's own clients add the version to the address, and the AI SDK does not.
  const baseURL = provider === 'anthropic' ? address?.replace(/(\/v1)?$/, '/v1') : address;
  return {
    provider,
    baseURL: baseURL ?? OFFICIAL[provider],
    apiKey,
    authToken,
    model: model || variable('MODEL'),
    official: !address,
  };
}

export function requireEndpoint(options: EndpointOptions, model?: string): Endpoint {
  const endpoint = findEndpoint(options, model);
  if (!endpoint) throw new Refusal('No model is configured: there is no endpoint and no API key.', HOW_TO_CONFIGURE);
  if (!/^https?:\/\//i.test(endpoint.baseURL) || !URL.canParse(endpoint.baseURL))
    throw new Refusal(
      `The model's endpoint "${endpoint.baseURL}" is not an HTTP address.`,
      'Write it in full, as in http://localhost:11434/v1.',
    );
  return endpoint;
}

function inferProvider({ baseURL, apiKey, env = {} }: EndpointOptions, model = ''): Endpoint['provider'] {
  if (apiKey?.startsWith('sk-ant-')) return 'anthropic';
  if (baseURL) return /\banthropic\b/.test(baseURL) ? 'anthropic' : 'openai';
  const openai = env.OPENAI_BASE_URL || env.OPENAI_API_KEY;
  const anthropic = env.ANTHROPIC_BASE_URL || env.ANTHROPIC_API_KEY || env.ANTHROPIC_AUTH_TOKEN;
  if (Boolean(openai) !== Boolean(anthropic)) return anthropic ? 'anthropic' : 'openai';
  const isAnthropics = model ? model.startsWith('claude') : env.ANTHROPIC_MODEL && !env.OPENAI_MODEL;
  return isAnthropics ? 'anthropic' : 'openai';
}

const TOO_LONG = /context.{0,20}(?:length|window|size|limit)|(?:prompt|input) is too long|too many tokens/i;

export const HOW_TO_FIT = "The model's context is full. Serve it with a larger one, or ask for less at once.";

/** A model's service refused a request, or could not be reached, also after the retries. */
export class ModelError extends Error {
  override readonly name = 'ModelError';
  /** The HTTP status, if there was one. */
  readonly status: number | undefined;
  /** How long the service asked to be left alone, in seconds. */
  readonly retryAfter: number | undefined;
  /** What the run had done and used until then. */
  history: HistoryItem[] = [];
  usage: TokenUsage | undefined;

  constructor(message: string, details: { status?: number; retryAfter?: number; cause?: unknown } = {}) {
    super(message, { cause: details.cause });
    this.status = details.status;
    this.retryAfter = details.retryAfter;
  }

  /** The request did not fit in the model's context. Servers give that any status, or none within a stream. */
  get isTooLong(): boolean {
    return this.status === 413 || (this.status !== 429 && TOO_LONG.test(this.message));
  }
}
