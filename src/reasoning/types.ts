// The public types. None names the AI SDK or zod, which a user need not have installed.

import type { Complexity, Mode } from './complexity.ts';
import type { LessonStore } from './lessons.ts';

/** A language model of the AI SDK, such as `openai('gpt-5')`. */
export interface LanguageModel {
  readonly specificationVersion: string;
  readonly modelId: string;
  doStream(options: never): PromiseLike<unknown>;
}

/** An embedding model of the AI SDK. */
export interface EmbeddingModel {
  readonly specificationVersion: string;
  readonly modelId: string;
  doEmbed(options: never): PromiseLike<unknown>;
}

/** Where a model that is given by name is served. */
export interface EndpointOptions {
  baseURL?: string;
  apiKey?: string;
  /** The wire format. Default: inferred from the other settings. */
  provider?: 'openai' | 'anthropic';
  /** Where `OPENAI_*` and `ANTHROPIC_*` are read. Default: this process's environment. */
  env?: Readonly<Record<string, string | undefined>>;
}

export interface OrchestratorOptions extends EndpointOptions {
  model?: string | LanguageModel;
  embeddingModel?: string | EmbeddingModel;
  /** A query that scores above it goes to System 2. Default: 0.6. */
  complexityThreshold?: number;
  /** In seconds. Default: 30. */
  system1Timeout?: number;
  /** In seconds. Default: 120. */
  system2Timeout?: number;
  /** Default: 5. */
  maxIterationsSystem1?: number;
  /** Default: 15. */
  maxIterationsSystem2?: number;
  /** Default: 0.3 in System 1 and 0.7 in System 2. `null` leaves it to the model. */
  temperature?: number | null;
  /** The steps between reflections in System 2. Default: 3. */
  reflectEvery?: number;
  /** With more tools than this, the model gets the best matches. Default: 20. */
  maxTools?: number;
  /** A history longer than this is compacted. Default: 60,000. */
  contextTokens?: number;
  /** The longest reply. Default: the model's own limit. */
  maxOutputTokens?: number;
  /** Of a request that met a rate limit or an outage. Default: 2. */
  maxRetries?: number;
  /** Added to the system prompt. */
  instructions?: string;
  memory?: LessonStore;
  /** Logs each event to stderr. */
  verbose?: boolean;
  onEvent?(event: ReasoningEvent): void;
}

export interface ExecuteOptions {
  /** Only with `auto`, the default, does a stuck System 1 move up. */
  mode?: Mode | 'auto';
  /** The part of the query by which `auto` chooses. Default: all of it. */
  routeBy?: string;
  /** In seconds, for the whole run. */
  timeout?: number;
  signal?: AbortSignal;
  onEvent?(event: ReasoningEvent): void;
  /** Asked before each step for what the user has said since. The model gets that as their message. */
  takeMessages?(): string[];
}

/** One tool call, or a reply without one. The calls of one reply share an `iteration`. */
export interface HistoryItem {
  /** From 1. */
  iteration: number;
  thought: string;
  /** The tool's name. */
  action: string | null;
  params: unknown;
  observation: string | null;
  ok: boolean;
  /** In milliseconds since 1970. */
  timestamp: number;
  /** The step of the plan that the model last said it was on, from 1. */
  planStep?: number;
  /** The reflection that followed. */
  reflection?: string;
}

export interface TokenUsage {
  /** With those that were read from a cache. */
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
}

export interface ReasoningResult {
  /** Empty if the run timed out, was aborted or gave up. */
  answer: string;
  history: HistoryItem[];
  /** The mode that it ended in. */
  mode: Mode;
  iterations: number;
  /** In seconds. */
  duration: number;
  complexity: Complexity;
  /** The latest plan of System 2. */
  plan?: string[];
  /** Left out if the model reported none. */
  usage?: TokenUsage;
  /** It began in System 1 and moved up. */
  escalated?: true;
  /** No model is configured. The answer is what the tools returned whose keywords the query has. */
  withoutModel?: true;
  timedOut?: true;
  aborted?: true;
  /** The answer is the model's account of how far it got. */
  maxIterationsReached?: true;
  /** Why it ended early: several replies in a row were of no use. */
  gaveUp?: string;
}

export type ReasoningEvent =
  | { type: 'mode'; mode: Mode; reason: string }
  /**
   * A piece of a reply as it arrives; empty for a piece of a tool call. The whole follows as one of the next events.
   */
  | { type: 'delta'; text: string }
  | { type: 'plan'; steps: string[] }
  | { type: 'thought' | 'reflection' | 'summary' | 'answer' | 'warning'; text: string }
  | { type: 'action'; id: string; tool: string; params: unknown }
  | { type: 'observation'; id: string; tool: string; ok: boolean; text: string }
  /** The totals of the run so far. */
  | { type: 'usage'; usage: TokenUsage };

export interface ToolContext {
  /** Aborts at the tool's time-out, at the run's, and when the run is cancelled. */
  signal: AbortSignal;
}

/** What it returns or throws is the model's observation. */
export type ToolFunction<Params = Record<string, unknown>> = (params: Params, context: ToolContext) => unknown;

export interface ToolMetadata<Params = unknown> {
  description?: string;
  /** More words for `match` to find it by. */
  keywords?: readonly string[];
  /** A zod schema, any other Standard Schema, or a JSON Schema. */
  paramSchema?: { readonly '~standard': { readonly types?: { readonly output: Params } } } | JsonSchema;
  /** In seconds. Default: only the run's. */
  timeout?: number;
  /** The same call twice in a row makes sense, as in polling. */
  repeatable?: boolean;
}

export type JsonSchema = { readonly [keyword: string]: unknown; readonly '~standard'?: undefined };

export interface Tool<Params = never> {
  name: string;
  fn: ToolFunction<Params>;
  metadata?: ToolMetadata;
}

export type ToolMatch = Required<Tool<unknown>> & { score: number };

/** A program that speaks MCP on stdio, or a server that speaks it over HTTP. */
export type McpServer = (
  | { command: string; args?: string[]; env?: Record<string, string>; cwd?: string }
  | { url: string; headers?: Record<string, string> }
) & {
  /** Goes before each tool's name. */
  prefix?: string;
};
