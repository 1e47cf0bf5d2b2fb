import { Refusal } from '../errors.ts';
import { best, bm25, terms } from './bm25.ts';
import type {
  EmbeddingModel,
  EndpointOptions,
  McpServer,
  Tool,
  ToolFunction,
  ToolMatch,
  ToolMetadata,
} from './types.ts';

type Embedder = string | EmbeddingModel | undefined;
type Matches<E extends Embedder> = E extends undefined ? ToolMatch[] : Promise<ToolMatch[]>;

/** The usual constant of reciprocal rank fusion. */
const FUSION = 60;

export class ToolRegistry<E extends Embedder = undefined> {
  readonly #tools = new Map<string, { tool: Required<Tool<unknown>>; text: string; terms: string[] }>();
  readonly #vectors = new Map<string, number[]>();
  readonly #servers: { names: string[]; close(): Promise<void> }[] = [];
  readonly #options: EndpointOptions & { embeddingModel?: E };

  constructor(options: EndpointOptions & { embeddingModel?: E } = {}) {
    this.#options = options;
  }

  /** Adds a tool, or replaces the one of that name. */
  register<Params = Record<string, unknown>>(
    name: string,
    fn: ToolFunction<Params>,
    metadata: ToolMetadata<Params> = {},
  ): this {
    const { description = '', keywords = [], timeout, paramSchema } = metadata;
    if (typeof name !== 'string' || name.trim() === '' || typeof fn !== 'function')
      throw new Refusal('A tool needs a name and a function.', "Pass them as in ('add', ({ a, b }) => a + b).");
    if (timeout !== undefined && !(timeout > 0))
      throw new Refusal(`The timeout of the tool ${name} must be a number of seconds above 0.`);
    if (!Array.isArray(keywords)) throw new Refusal(`The keywords of the tool ${name} must be a list.`);
    if (paramSchema !== undefined && !isSchema(paramSchema))
      throw new Refusal(
        `The paramSchema of the tool ${name} is neither a zod schema nor a JSON Schema of an object.`,
        "Pass z.object({…}) from zod 3.24 or later, or { type: 'object', properties: {…} }.",
      );
    const text = [name, description, ...keywords].join(' ');
    this.#tools.set(name, { tool: { name, fn: fn as ToolFunction<unknown>, metadata }, text, terms: terms(text) });
    return this;
  }

  /** Adds a server's tools, and gives their names. The connection stays open until `close`. */
  async registerMcpServer(server: McpServer): Promise<string[]> {
    const { tools, close } = await (await import('./mcp-client.ts')).connect(server);
    const names = tools.map(({ name }) => name);
    const taken = names.find((name) => this.#tools.has(name));
    if (taken) {
      await close();
      throw new Refusal(`There is a tool named ${taken} already.`, 'Give the server a `prefix`.');
    }
    this.#servers.push({ names, close });
    for (const { name, fn, metadata } of tools) this.register(name, fn as ToolFunction<unknown>, metadata);
    return names;
  }

  /** Disconnects from MCP servers, and drops their tools. */
  async close(): Promise<void> {
    const servers = this.#servers.splice(0);
    for (const name of servers.flatMap(({ names }) => names)) this.#tools.delete(name);
    await Promise.all(servers.map(({ close }) => close()));
  }

  get(name: string): Required<Tool<unknown>> | undefined {
    return this.#tools.get(name)?.tool;
  }

  list(): string[] {
    return [...this.#tools.keys()];
  }

  /** The tools that suit a query, best first. With an embedding model, it gives a promise of them. */
  match(query: string, limit = 5, { signal }: { signal?: AbortSignal } = {}): Matches<E> {
    const entries = [...this.#tools.values()];
    const tools = entries.map(({ tool }) => tool);
    const documents = entries.map((entry) => entry.terms);
    const byWords = bm25(query, documents);
    const { embeddingModel } = this.#options;
    if (!embeddingModel) return best(tools, byWords, limit) as Matches<E>;

    const texts = entries.map(({ text }) => text);
    return import('./sdk.ts').then(async ({ embedder, similarities }) => {
      const byMeaning = await similarities(
        embedder(embeddingModel, this.#options),
        query,
        texts,
        this.#vectors,
        signal,
      );
      const fused = byWords.map((_, at) => share(byWords, at) + share(byMeaning, at));
      return best(tools, fused, limit);
    }) as Matches<E>;
  }
}

/** What one ranking adds to an item's fused score. */
function share(scores: readonly number[], at: number): number {
  const own = scores[at] ?? 0;
  return own > 0 ? 1 / (FUSION + 1 + scores.filter((score) => score > own).length) : 0;
}

function isSchema(schema: unknown): boolean {
  if (Object(schema) !== schema) return false;
  const given = schema as Record<string, unknown>;
  return Boolean(given['~standard'] ?? given.properties ?? given.$ref ?? given.type === 'object');
}
