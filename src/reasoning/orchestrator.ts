import { Refusal } from '../errors.ts';
import { type Complexity, evaluateComplexity } from './complexity.ts';
import { describeEvent } from './describe-event.ts';
import { findEndpoint, requireEndpoint } from './endpoint.ts';
import { checkNumber, type Settings, settingsOf } from './settings.ts';
import { ToolRegistry } from './tool-registry.ts';
import type {
  EmbeddingModel,
  ExecuteOptions,
  HistoryItem,
  LanguageModel,
  McpServer,
  OrchestratorOptions,
  ReasoningEvent,
  ReasoningResult,
  ToolFunction,
  ToolMetadata,
} from './types.ts';

/** Only for an endpoint that was given by its address: neither OpenAI nor Anthropic serves it. */
const DEFAULT_MODEL = 'qwen3.5-plus';

/** Answers queries with a model and tools: easy ones at once, hard ones with a plan and reflection. */
export class ReActOrchestrator {
  readonly toolRegistry: ToolRegistry<string | EmbeddingModel | undefined>;
  readonly #settings: Settings;

  constructor(options: OrchestratorOptions = {}) {
    this.#settings = settingsOf(options);
    this.toolRegistry = new ToolRegistry(options);
  }

  registerTool<Params = Record<string, unknown>>(
    name: string,
    fn: ToolFunction<Params>,
    metadata?: ToolMetadata<Params>,
  ): this {
    this.toolRegistry.register(name, fn, metadata);
    return this;
  }

  registerTools(
    // `fn` is written as a method so that TypeScript accepts a function with narrower parameters.
    tools: readonly { name: string; fn(...args: Parameters<ToolFunction>): unknown; metadata?: ToolMetadata }[],
  ): this {
    for (const { name, fn, metadata } of tools) this.toolRegistry.register(name, fn as ToolFunction<unknown>, metadata);
    return this;
  }

  /** Adds a server's tools, and gives their names. Call `close` when you are done. */
  registerMcpServer(server: McpServer): Promise<string[]> {
    return this.toolRegistry.registerMcpServer(server);
  }

  close(): Promise<void> {
    return this.toolRegistry.close();
  }

  /** The names of the tools. */
  getAvailableTools(): string[] {
    return this.toolRegistry.list();
  }

  evaluateComplexity(query: string): Complexity {
    return evaluateComplexity(query, this.#settings.complexityThreshold);
  }

  exportHistory(history: readonly HistoryItem[]): string {
    return JSON.stringify(history, null, 2);
  }

  /** Resolves also at a time-out or an abort. Rejects with a `Refusal` for bad settings, or with a `ModelError`. */
  async execute(query: string, options: ExecuteOptions = {}): Promise<ReasoningResult> {
    if (typeof query !== 'string' || query.trim() === '') throw new Refusal('The query is empty.');
    if (![undefined, 'auto', 'system1', 'system2'].includes(options.mode))
      throw new Refusal(`Unknown mode "${options.mode}".`, 'Use auto, system1 or system2.');
    checkNumber('timeout', options.timeout);
    const settings = this.#settings;
    const onEvent = (event: ReasoningEvent) => {
      const line = settings.verbose && describeEvent(event);
      if (line) process.stderr.write(`${line}\n`);
      settings.onEvent?.(event);
      options.onEvent?.(event);
    };
    if (settings.model === undefined && !findEndpoint(settings)) {
      const { executeByKeywords, toolsNamedIn } = await import('./without-model.ts');
      if (toolsNamedIn(query, this.toolRegistry).length > 0)
        return executeByKeywords(query, this.toolRegistry, settings, { ...options, onEvent });
    }
    const model = await this.#model();
    const { ReasoningLoop } = await import('./loop.ts');
    return new ReasoningLoop({ ...options, query, model, settings, registry: this.toolRegistry, onEvent }).execute();
  }

  async #model(): Promise<LanguageModel> {
    const { model } = this.#settings;
    if (typeof model === 'object') return model;
    const endpoint = requireEndpoint(this.#settings, model);
    if (!endpoint.model && endpoint.official)
      throw new Refusal('No model is named.', `Pass \`model\`, or set ${endpoint.provider.toUpperCase()}_MODEL.`);
    return (await import('./wires.ts')).modelAt(endpoint, endpoint.model ?? DEFAULT_MODEL);
  }
}
