// The model at an endpoint, in the wire format that it takes. Import this file only with import(), as sdk.ts.

import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import * as ai from 'ai';
import type { Endpoint } from './endpoint.ts';
import type { LanguageModel } from './types.ts';

type Model = ReturnType<typeof ai.wrapLanguageModel>;

/** Given no key, the SDK would take this process's, which may be meant for another host. */
const NO_KEY = 'none';

export const compatible = ({ baseURL, apiKey }: Endpoint) =>
  createOpenAICompatible({ name: 'endpoint', baseURL, apiKey, includeUsage: true });

export function modelAt(endpoint: Endpoint, name: string): LanguageModel {
  const model = endpoint.provider === 'openai' ? openaiModel(endpoint, name) : anthropicModel(endpoint, name);
  return ai.wrapLanguageModel({ model, middleware: withoutWarnings });
}

/** OpenAI's models take tools only through Responses, which most other servers lack. A gateway to them says so. */
function openaiModel(endpoint: Endpoint, name: string): Model {
  const { baseURL, apiKey = NO_KEY } = endpoint;
  const responses = ai.wrapLanguageModel({
    model: createOpenAI({ baseURL, apiKey }).responses(name),
    middleware: {
      specificationVersion: 'v3',
      transformParams: async ({ params }) => ({
        ...params,
        // By default it keeps the conversation on its side, and makes every parameter of a tool required.
        providerOptions: { openai: { store: false } },
        tools: params.tools?.map((tool) => ({ ...tool, strict: false })),
      }),
    },
  });
  if (/(^|\.)api\.openai\.com$/.test(new URL(baseURL).hostname)) return responses;
  return untilRefused(compatible(endpoint)(name), /v1\/responses|responses API/i, responses);
}

/** Each request must limit its reply. The SDK knows Claude's limits, and would give any other model only 4,096 tokens. */
function anthropicModel({ baseURL, apiKey = NO_KEY, authToken }: Endpoint, name: string): Model {
  const model = createAnthropic({ baseURL, ...(authToken ? { authToken } : { apiKey }) })(name);
  if (name.includes('claude-')) return model;
  return [32_000, 16_000, 8000].reduceRight((lower, maxOutputTokens) => {
    const middleware = ai.defaultSettingsMiddleware({ settings: { maxOutputTokens } });
    return untilRefused(ai.wrapLanguageModel({ model, middleware }), /max_?(?:output_|completion_)?tokens/i, lower);
  }, model);
}

/** `first`, until the service refuses it in these words; from then on, `second`. */
function untilRefused(first: Model, words: RegExp, second: Model): Model {
  let isRefused = false;
  const wrapStream: ai.LanguageModelMiddleware['wrapStream'] = async ({ doStream, params }) => {
    try {
      if (!isRefused) return await doStream();
    } catch (error) {
      if (!ai.APICallError.isInstance(error) || error.isRetryable || !words.test(error.message)) throw error;
      isRefused = true;
    }
    return second.doStream(params);
  };
  return ai.wrapLanguageModel({ model: first, middleware: { specificationVersion: 'v3', wrapStream } });
}

/** The SDK would print its warnings, some on stdout. */
const withoutWarnings: ai.LanguageModelMiddleware = {
  specificationVersion: 'v3',
  async wrapStream({ doStream }) {
    const result = await doStream();
    const stream: typeof result.stream = result.stream.pipeThrough(
      new TransformStream({
        transform: (part, next) => next.enqueue(part.type === 'stream-start' ? { ...part, warnings: [] } : part),
      }),
    );
    return { ...result, stream };
  },
};
