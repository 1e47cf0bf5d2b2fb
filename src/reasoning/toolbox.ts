import { inspect } from 'node:util';
import { messageOf, Refusal } from '../errors.ts';
import { digestOf } from '../files/files.ts';
import { isMapping } from '../text/json.ts';
import { Deadline, unlessAborted } from './deadline.ts';
import { FLAWS, type Flaw } from './flaws.ts';
import { describeIssues, type Params, paramsOf } from './params.ts';
import type { Call, Request } from './sdk.ts';
import type { ToolRegistry } from './tool-registry.ts';
import { clipMiddle } from './transcript.ts';
import type { EmbeddingModel, ToolMetadata } from './types.ts';

export type Registry = ToolRegistry<string | EmbeddingModel | undefined>;

interface Observation {
  ok: boolean;
  text: string;
  /** The call was the model's mistake, and taught it nothing about the task. */
  flaw?: Flaw;
}

const compiled = new WeakMap<ToolMetadata, Promise<Params>>();
const failed = (text: string, flaw?: Flaw): Observation => ({ ok: false, text: `Error: ${text}`, flaw });

/** The tools of one run. Whatever goes wrong with a call becomes an observation. */
export class Toolbox {
  offered: NonNullable<Request['tools']> = [];
  readonly #registry: Registry;
  /** Each tool's own name, by the name that the model was given for it. */
  readonly #names = new Map<string, string>();
  readonly #used = new Set<string>();
  /** How often each call has had each result. */
  readonly #seen = new Map<string, number>();
  #last: { key: string; mayRetry: boolean } | undefined;

  constructor(registry: Registry) {
    this.#registry = registry;
  }

  /** Offers up to `limit` tools: those already used, then the best matches, then the first registered. */
  async choose(query: string, limit: number, signal: AbortSignal): Promise<void> {
    const all = this.#registry.list();
    const matches = all.length > limit ? await this.#registry.match(query, limit, { signal }) : [];
    const ranked = all.length > limit ? [...this.#used, ...matches.map(({ name }) => name), ...all] : all;
    const tools = [...new Set(ranked)].slice(0, limit).flatMap((name) => this.#registry.get(name) ?? []);
    this.offered = await Promise.all(
      tools.map(async ({ name, metadata }) => {
        this.#names.set(wireName(name), name);
        const { schema } = await params(name, metadata);
        return { name: wireName(name), description: metadata.description ?? name, schema };
      }),
    );
  }

  nameOf(call: Call): string {
    return this.#names.get(call.name) ?? call.name;
  }

  async run(call: Call, signal: AbortSignal): Promise<Observation> {
    const { input } = call;
    const tool = this.#registry.get(this.nameOf(call));
    const offered = this.offered.map(({ name }) => name).join(', ');
    if (!tool) return failed(`there is no tool ${call.name}. The tools are: ${offered}.`, 'malformed');
    const { name, fn, metadata } = tool;
    this.#used.add(name);
    if (!isMapping(input))
      return failed(`the arguments for ${name} are not a JSON object: ${clipMiddle(show(input), 300)}`, 'malformed');

    const whole = { sorted: true, depth: null, maxArrayLength: null, maxStringLength: null };
    const key = digestOf(name + inspect(input, whole));
    const again = this.#last?.key === key && !metadata.repeatable;
    if (again && !this.#last?.mayRetry) return failed(FLAWS.repeated.advice, 'repeated');

    const noted = (result: Observation) => (metadata.repeatable ? result : this.#noteRepeat(key, result));
    const deadline = new Deadline(signal);
    if (metadata.timeout) deadline.set(metadata.timeout);
    // An error may be temporary, so a call that fails may be repeated once.
    this.#last = { key, mayRetry: !again };
    try {
      const checked = await unlessAborted(deadline.signal, async () =>
        (await params(name, metadata)).check(structuredClone(input)),
      );
      if (checked.issues) return failed(`bad arguments for ${name}: ${describeIssues(checked.issues)}`, 'malformed');
      const text = show(await unlessAborted(deadline.signal, () => fn(checked.value, { signal: deadline.signal })));
      this.#last.mayRetry = false;
      return noted({ ok: true, text });
    } catch (error) {
      if (deadline.expired) return noted(failed(`${name} timed out after ${metadata.timeout} s.`));
      return noted(failed(signal.aborted ? `${name} was cancelled.` : `${name} failed: ${messageOf(error)}`));
    } finally {
      deadline.release();
    }
  }

  #noteRepeat(key: string, result: Observation): Observation {
    const callAndResult = digestOf(key + result.text);
    const times = (this.#seen.get(callAndResult) ?? 0) + 1;
    this.#seen.set(callAndResult, times);
    if (times < 3) return result;
    const text = `${result.text}\n\nThis call has now given the same result ${times} times. Try another way.`;
    return { ok: false, text, flaw: 'repeated' };
  }
}

function params(name: string, metadata: ToolMetadata): Promise<Params> {
  const known = compiled.get(metadata) ?? paramsOf(metadata.paramSchema);
  compiled.set(metadata, known);
  return known.catch((error) => {
    throw new Refusal(`The paramSchema of the tool ${name} cannot be used: ${messageOf(error)}`);
  });
}

/** Model services take only tool names of up to 64 letters, digits, `_` and `-`. */
function wireName(name: string): string {
  return /^[\w-]{1,64}$/.test(name) ? name : `${name.replace(/[^\w-]+/g, '_').slice(0, 50)}_${digestOf(name, 6)}`;
}

function show(value: unknown): string {
  if (value === undefined || value === '') return '(no output)';
  if (typeof value === 'string') return value;
  try {
    const plain = value instanceof Map || value instanceof Set ? [...value] : value;
    return JSON.stringify(plain) ?? inspect(value);
  } catch {
    return inspect(value, { depth: 6 });
  }
}
