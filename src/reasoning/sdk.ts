// Requests through the AI SDK. It is slow to load, so import this file only with import().

import * as ai from 'ai';
import { messageOf, Refusal } from '../errors.ts';
import { ModelError, requireEndpoint } from './endpoint.ts';
import { type Flaw, UNREADABLE_CALL } from './flaws.ts';
import type { EmbeddingModel, EndpointOptions, LanguageModel, TokenUsage } from './types.ts';
import { compatible } from './wires.ts';

export interface Request {
  system: string;
  messages: ai.ModelMessage[];
  tools?: { name: string; description: string; schema: object }[];
  temperature: number | undefined;
  maxOutputTokens: number | undefined;
  maxRetries: number;
  signal: AbortSignal;
  onDelta(text: string): void;
}

export interface Call {
  id: string;
  name: string;
  /** The raw text, if it was not JSON. */
  input: unknown;
}

export interface Reply {
  text: string;
  calls: Call[];
  /** The reply as it must be sent back, with any signed reasoning. */
  messages: ai.ModelMessage[];
  usage?: TokenUsage;
  /** It is not whole. */
  flaw?: Flaw;
}

/** One request. Tools are only offered: the caller checks the arguments and runs them. */
export async function ask(model: LanguageModel, { tools = [], signal, onDelta, ...request }: Request): Promise<Reply> {
  const offered = tools.map(({ name, description, schema }) => [
    name,
    ai.tool({ description, inputSchema: ai.jsonSchema(schema) }),
  ]);
  const result = ai.streamText({
    ...request,
    // Only a request with tools is sent again with more at its end, and writing to the cache costs extra.
    ...(offered.length > 0 && cached(request)),
    model: model as ai.LanguageModel,
    tools: offered.length > 0 ? Object.fromEntries(offered) : undefined,
    abortSignal: signal,
    // Errors also come in the stream. Without a listener the SDK prints them.
    onError() {},
  });
  const calls: Call[] = [];
  try {
    for await (const part of result.fullStream) {
      if (part.type === 'error') throw part.error;
      if (part.type === 'text-delta' || part.type === 'reasoning-delta') onDelta(part.text);
      if (part.type === 'tool-input-delta') onDelta('');
      if (part.type === 'tool-call') calls.push({ id: part.toolCallId, name: part.toolName, input: part.input });
    }
    const [text, response, usage] = await Promise.all([result.text, result.response, result.usage]);
    const flaw = flawOf(await result.finishReason, await result.rawFinishReason);
    return { text: text.trim(), calls, messages: response.messages.flatMap(toSendBack), usage: usageOf(usage), flaw };
  } catch (error) {
    signal.throwIfAborted();
    const failure = modelError(model, error);
    if (!UNREADABLE_CALL.test(failure.message)) throw failure;
    return { text: '', calls: [], messages: [], flaw: 'malformed' };
  }
}

/** Anthropic caches only up to a mark: one after the tools and instructions, which tasks share, and one at the end. */
function cached({ system, messages }: Pick<Request, 'system' | 'messages'>) {
  const providerOptions = { anthropic: { cacheControl: { type: 'ephemeral' } } };
  return {
    system: { role: 'system', content: system, providerOptions } as const,
    messages: messages.map((message) => (message === messages.at(-1) ? { ...message, providerOptions } : message)),
  };
}

function flawOf(reason: ai.FinishReason, raw: string | undefined): Flaw | undefined {
  if (reason === 'error' || (reason === 'other' && raw === undefined)) throw new Error('Its reply broke off.');
  if (reason === 'content-filter') return 'filtered';
  return reason === 'length' ? 'cut-off' : undefined;
}

/** A service refuses a history in which a call's arguments are not an object, though its own model wrote them. */
function toSendBack(message: ai.ModelMessage): ai.ModelMessage[] {
  if (message.role !== 'assistant') return [];
  if (typeof message.content === 'string') return [message];
  const content = message.content.map((part) =>
    part.type === 'tool-call' && (part.input as object | null)?.constructor !== Object ? { ...part, input: {} } : part,
  );
  return [{ ...message, content }];
}

function usageOf({ inputTokens, outputTokens, inputTokenDetails }: ai.LanguageModelUsage): TokenUsage | undefined {
  if (inputTokens === undefined && outputTokens === undefined) return undefined;
  return {
    inputTokens: inputTokens ?? 0,
    cachedTokens: inputTokenDetails.cacheReadTokens ?? 0,
    outputTokens: outputTokens ?? 0,
  };
}

function modelError({ modelId }: { modelId: string }, error: unknown): ModelError {
  const cause = ai.RetryError.isInstance(error) ? error.lastError : error;
  const call = ai.APICallError.isInstance(cause) ? cause : undefined;
  // A stream that breaks off has the status 200, which says nothing about the error.
  const status = call?.statusCode !== undefined && call.statusCode >= 300 ? call.statusCode : undefined;
  const wait = call?.responseHeaders?.['retry-after'] ?? '';
  const seconds = /^[\d.]+$/.test(wait) ? Number(wait) : (Date.parse(wait) - Date.now()) / 1000;
  const where = call && URL.canParse(call.url) ? ` at ${new URL(call.url).host}` : '';
  // A host with several addresses, such as localhost, fails with an error that has no message of its own.
  const attempts = call?.cause instanceof AggregateError ? call.cause.errors.map(messageOf).join(', ') : '';
  const message = `The model ${modelId}${where} failed${status ? ` with HTTP ${status}` : ''}: ${messageOf(cause)}`;
  return new ModelError(message + attempts, { status, retryAfter: seconds > 0 ? seconds : undefined, cause });
}

/** How near in meaning each of `texts` is to `query`. `known` keeps the vectors of `texts` for the next call. */
export async function similarities(
  model: EmbeddingModel,
  query: string,
  texts: string[],
  known: Map<string, number[]>,
  signal?: AbortSignal,
) {
  const fresh = texts.filter((text) => !known.has(text));
  const { embeddings } = await ai
    .embedMany({ model: model as ai.EmbeddingModel, values: [query, ...fresh], abortSignal: signal })
    .catch((error) => Promise.reject(modelError(model, error)));
  const [wanted = [], ...vectors] = embeddings;
  for (const [at, text] of fresh.entries()) known.set(text, vectors[at] ?? []);
  return texts.map((text) => ai.cosineSimilarity(wanted, known.get(text) ?? []));
}

export function embedder(model: string | EmbeddingModel, options: EndpointOptions): EmbeddingModel {
  if (typeof model !== 'string') return model;
  const endpoint = requireEndpoint(options, model);
  if (endpoint.provider === 'openai') return compatible(endpoint).embeddingModel(model);
  throw new Refusal('An Anthropic endpoint serves no embeddings.', 'Pass an AI SDK model as `embeddingModel`.');
}

/** For a schema of zod 3, or of another library that cannot describe itself. */
export async function jsonSchemaOf(schema: object): Promise<object> {
  return ai.asSchema(schema as ai.FlexibleSchema).jsonSchema;
}
