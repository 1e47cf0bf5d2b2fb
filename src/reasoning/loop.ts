// The loop itself. It brings in the AI SDK, so import this file only with import().

import type { ToolResultPart } from 'ai';
import { messageOf } from '../errors.ts';
import { sections } from '../text/markdown.ts';
import { evaluateComplexity, type Mode } from './complexity.ts';
import { Deadline, unlessAborted } from './deadline.ts';
import { ModelError } from './endpoint.ts';
import { FLAWS, type Flaw, holdsCall, whyGivenUp } from './flaws.ts';
import * as prompts from './prompts.ts';
import { ask, type Reply, type Request } from './sdk.ts';
import type { Settings } from './settings.ts';
import { type Registry, Toolbox } from './toolbox.ts';
import { BYTES_A_TOKEN, clipMiddle, Transcript } from './transcript.ts';
import type { ExecuteOptions, HistoryItem, LanguageModel, ReasoningEvent, ReasoningResult } from './types.ts';

interface LoopInput extends ExecuteOptions {
  query: string;
  model: LanguageModel;
  registry: Registry;
  settings: Settings;
}

const TEMPERATURES = { system1: 0.3, system2: 0.7 };
const STUCK_AFTER_FAILURES = 2;
const GIVE_UP_AFTER_FLAWS = 5;
const MOST_REFUSALS = 5;
const LEAST_CONTEXT_TOKENS = 200;
const SHORT_HISTORY_TOKENS = 1000;
const MOST_LESSONS = 3;
const MOST_OBSERVED_CHARACTERS = 30_000;
/** The part of a query that is used to search for tools and lessons. */
const searchText = (query: string) => query.slice(0, 4000);

/** One call of `execute`. */
export class ReasoningLoop {
  readonly #input: LoopInput;
  readonly #result: ReasoningResult;
  readonly #deadline: Deadline;
  readonly #toolbox: Toolbox;
  readonly #transcript = new Transcript();
  #system = '';
  #contextTokens: number;
  #failuresInARow = 0;
  /** Of the latest steps, since one that was of use. */
  #flaws: Flaw[] = [];
  #planStep: number | undefined;
  /** What an `onEvent` listener threw. It is kept so that it is not reported as the model's failure. */
  #thrown: { error: unknown } | undefined;

  constructor(input: LoopInput) {
    const { query, routeBy = query, mode = 'auto', settings } = input;
    const complexity = evaluateComplexity(routeBy, settings.complexityThreshold);
    this.#input = input;
    this.#result = {
      answer: '',
      history: [],
      mode: mode === 'auto' ? complexity.mode : mode,
      iterations: 0,
      duration: 0,
      complexity,
    };
    this.#deadline = new Deadline(input.signal);
    this.#contextTokens = settings.contextTokens;
    this.#toolbox = new Toolbox(input.registry);
  }

  async execute(): Promise<ReasoningResult> {
    const result = this.#result;
    const began = performance.now();
    try {
      result.answer = await this.#solve();
      if (!result.gaveUp) this.#emit({ type: 'answer', text: result.answer });
    } catch (error) {
      if (this.#thrown) throw this.#thrown.error;
      if (this.#deadline.expired) result.timedOut = true;
      else if (this.#deadline.signal.aborted) result.aborted = true;
      else if (error instanceof ModelError)
        throw Object.assign(error, { history: result.history, usage: result.usage });
      else throw error;
    } finally {
      this.#deadline.end();
    }
    return { ...result, duration: Math.round(performance.now() - began) / 1000 };
  }

  async #solve(): Promise<string> {
    const { query, mode = 'auto', timeout, settings } = this.#input;
    const result = this.#result;
    if (timeout !== undefined) this.#deadline.set(timeout);
    this.#enter(result.mode, mode === 'auto' ? result.complexity.reasons.join('; ') : 'it was asked for');
    const lessons = await this.#withMemory(() => settings.memory?.recall(searchText(this.#input.query), MOST_LESSONS));
    this.#system = prompts.systemPrompt(settings.instructions, lessons ?? []);
    await this.#chooseTools(query);

    let answer = result.mode === 'system1' ? await this.#actAtOnce() : undefined;
    if (result.mode === 'system2') answer = await this.#deliberate();
    if (answer !== undefined) return answer;
    result.maxIterationsReached = true;
    return this.#askSideQuestion(prompts.LAST_QUESTION);
  }

  #enter(mode: Mode, reason: string): void {
    this.#result.mode = mode;
    if (this.#input.timeout === undefined) this.#deadline.set(this.#input.settings[`${mode}Timeout`]);
    this.#emit({ type: 'mode', mode, reason });
  }

  /** The router goes by wording alone, so a query that turns out to be hard moves up. */
  async #actAtOnce(): Promise<string | undefined> {
    const { mode = 'auto', timeout, settings } = this.#input;
    const late = timeout === undefined ? performance.now() + (settings.system1Timeout * 1000) / 2 : Infinity;
    for (;;) {
      const answer = await this.#step();
      const isOutOfSteps = this.#result.iterations >= settings.maxIterationsSystem1;
      if (answer !== undefined || (isOutOfSteps && mode !== 'auto')) return answer;
      const trouble =
        (this.#failuresInARow >= STUCK_AFTER_FAILURES && 'kept failing') ||
        (isOutOfSteps && 'ran out of steps') ||
        (performance.now() > late && 'used half its time');
      if (mode === 'auto' && trouble) {
        this.#result.escalated = true;
        this.#enter('system2', `System 1 ${trouble}`);
        return undefined;
      }
    }
  }

  async #deliberate(): Promise<string | undefined> {
    const { maxIterationsSystem2, reflectEvery } = this.#input.settings;
    await this.#adoptPlan(prompts.readPlan(await this.#askSideQuestion(prompts.planQuestion(this.#toolbox.offered))));
    for (let step = 1; ; step++) {
      const answer = await this.#step();
      if (answer !== undefined || step >= maxIterationsSystem2) return answer;
      // A model that reflection has not got out of its rut would only be paid to reflect the same again.
      if (this.#flaws.length > STUCK_AFTER_FAILURES) continue;
      if (this.#failuresInARow > 0 || step % reflectEvery === 0) await this.#reflect();
    }
  }

  async #adoptPlan(plan: string[]): Promise<void> {
    if (plan.length === 0) return;
    this.#result.plan = plan;
    this.#planStep = 1;
    this.#failuresInARow = 0;
    this.#transcript.tell(prompts.planNote(plan));
    this.#emit({ type: 'plan', steps: plan });
    await this.#chooseTools(`${plan.join('\n')}\n${this.#input.query}`);
  }

  async #reflect(): Promise<void> {
    const { text, plan, lesson } = prompts.readReflection(
      await this.#askSideQuestion(prompts.reflectionQuestion(this.#failuresInARow)),
    );
    const last = this.#result.history.at(-1);
    if (text && last) {
      last.reflection = text;
      this.#transcript.tell(`Your reflection: ${text}\nGo on.`);
      this.#emit({ type: 'reflection', text });
    }
    if (lesson)
      await this.#withMemory(() =>
        this.#input.settings.memory?.remember({ query: searchText(this.#input.query), text: lesson }),
      );
    await this.#adoptPlan(plan);
  }

  /** One reply of the model, and the calls in it. Gives the final answer if that is what it was, or an empty one to give up. */
  async #step(): Promise<string | undefined> {
    const { query } = this.#input;
    for (const message of this.#input.takeMessages?.() ?? []) this.#transcript.tell(message);
    const reply = await this.#withinContext(() => this.#ask(this.#transcript.messages(query), this.#toolbox.offered));
    const { text: thought, calls } = reply;
    const iteration = ++this.#result.iterations;
    this.#planStep &&= prompts.readPlanStep(thought) ?? this.#planStep;
    const record = (item: Pick<HistoryItem, 'action' | 'params' | 'observation' | 'ok'>) =>
      this.#result.history.push({
        iteration,
        thought,
        ...item,
        timestamp: Date.now(),
        ...(this.#planStep && { planStep: this.#planStep }),
      });

    const flaw = this.#flawOf(reply);
    if (flaw) {
      const { advice, did } = FLAWS[flaw];
      record({ action: null, params: null, observation: advice, ok: false });
      this.#emit({ type: 'warning', text: `The model ${did}.` });
      this.#transcript.tell(advice);
      // If being brief did not help, the history may leave no room for a reply.
      if (flaw === 'cut-off' && this.#flaws.at(-1) === flaw && this.#transcript.tokens > SHORT_HISTORY_TOKENS)
        await this.#withinContext(() => this.#compact(this.#shorterContext()));
      return this.#endStep(false, flaw);
    }
    if (calls.length === 0) {
      record({ action: null, params: null, observation: null, ok: true });
      return thought;
    }

    if (thought) this.#emit({ type: 'thought', text: thought });
    const results: ToolResultPart[] = [];
    const flaws: (Flaw | undefined)[] = [];
    const lines = thought ? [`Thought: ${thought}`] : [];
    // In order: a later call may rely on what an earlier one changed.
    for (const call of calls) {
      const { id, input: params } = call;
      const tool = this.#toolbox.nameOf(call);
      this.#emit({ type: 'action', id, tool, params });
      const { ok, text: whole, flaw } = await this.#toolbox.run(call, this.#deadline.signal);
      flaws.push(flaw);
      const text = clipMiddle(whole, Math.min(MOST_OBSERVED_CHARACTERS, this.#contextTokens));
      record({ action: tool, params, observation: text, ok });
      this.#emit({ type: 'observation', id, tool, ok, text });
      this.#deadline.signal.throwIfAborted();
      const output = { type: ok ? 'text' : 'error-text', value: text } as const;
      results.push({ type: 'tool-result', toolCallId: id, toolName: call.name, output });
      lines.push(
        `Action: ${call.name} ${clipMiddle(JSON.stringify(params) ?? '', 1000)}`,
        `Observation: ${clipMiddle(text, 4000)}`,
      );
    }
    this.#transcript.add([...reply.messages, { role: 'tool', content: results }], lines.join('\n'));
    const ok = results.every(({ output }) => output.type === 'text');
    return this.#endStep(ok, flaws.every(Boolean) ? flaws[0] : undefined);
  }

  #flawOf({ flaw, calls, text }: Reply): Flaw | undefined {
    if (flaw || calls.length > 0) return flaw;
    if (text === '') return 'empty';
    const tools = this.#toolbox.offered.map(({ name }) => name);
    return holdsCall(text, tools) ? 'malformed' : undefined;
  }

  #endStep(ok: boolean, flaw: Flaw | undefined): '' | undefined {
    this.#failuresInARow = ok ? 0 : this.#failuresInARow + 1;
    this.#flaws = flaw ? [...this.#flaws, flaw] : [];
    if (this.#flaws.length < GIVE_UP_AFTER_FLAWS) return undefined;
    this.#result.gaveUp = whyGivenUp(this.#flaws);
    return '';
  }

  /**
   * Makes a request, after compacting a history that is too long. If the service still refuses it, the limit is
   * lowered.
   */
  async #withinContext<T>(request: () => Promise<T>): Promise<T> {
    for (let refusals = 0; ; refusals++) {
      try {
        await this.#compact(this.#contextTokens);
        return await request();
      } catch (error) {
        const isTooLong = error instanceof ModelError && error.isTooLong;
        const shorter = this.#shorterContext();
        if (!isTooLong || refusals === MOST_REFUSALS || this.#transcript.tokens <= shorter) throw error;
        this.#contextTokens = shorter;
      }
    }
  }

  #shorterContext(): number {
    return Math.max(LEAST_CONTEXT_TOKENS, Math.min(this.#contextTokens, this.#transcript.tokens) * 0.6);
  }

  async #compact(mostTokens: number): Promise<void> {
    if (this.#transcript.tokens <= mostTokens) return;
    const third = mostTokens / 3;
    await this.#transcript.compact(third, async (older) => {
      const summary = await this.#askAbout(older, prompts.SUMMARY_QUESTION);
      const text = clipMiddle(summary.flaw || !summary.text ? older : summary.text, third * BYTES_A_TOKEN);
      this.#emit({ type: 'summary', text });
      const { plan } = this.#result;
      return sections(`A summary of your earlier steps:\n${text}`, plan && prompts.planNote(plan));
    });
    if (this.#transcript.tokens > mostTokens) this.#transcript.clipResults(third);
  }

  /** Of a reply that was cut off, only the whole lines count. */
  async #askSideQuestion(question: string): Promise<string> {
    const { text, flaw } = await this.#withinContext(() => this.#askAbout(this.#transcript.text(), question));
    return flaw ? text.slice(0, text.lastIndexOf('\n') + 1).trim() : text;
  }

  #askAbout(soFar: string, question: string): Promise<Reply> {
    const fitted = clipMiddle(soFar, this.#contextTokens * BYTES_A_TOKEN);
    const content = prompts.sideQuestion(this.#input.query, fitted, question);
    return this.#ask([{ role: 'user', content }]);
  }

  async #ask(messages: Request['messages'], tools?: Request['tools']) {
    const { temperature = TEMPERATURES[this.#result.mode], maxOutputTokens, maxRetries } = this.#input.settings;
    const reply = await unlessAborted(this.#deadline.signal, () =>
      ask(this.#input.model, {
        messages,
        tools,
        system: this.#system,
        temperature: temperature ?? undefined,
        maxOutputTokens,
        maxRetries,
        signal: this.#deadline.signal,
        onDelta: (text) => this.#deadline.signal.aborted || this.#emit({ type: 'delta', text }),
      }),
    );
    if (reply.usage) {
      const usage = { ...reply.usage };
      for (const key of ['inputTokens', 'cachedTokens', 'outputTokens'] as const)
        usage[key] += this.#result.usage?.[key] ?? 0;
      this.#result.usage = usage;
      this.#emit({ type: 'usage', usage });
    }
    return reply;
  }

  #chooseTools(subject: string): Promise<void> {
    return unlessAborted(this.#deadline.signal, () =>
      this.#toolbox.choose(searchText(subject), this.#input.settings.maxTools, this.#deadline.signal),
    );
  }

  /** Lessons are optional, so a store that fails does not fail the run. */
  async #withMemory<T>(use: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await unlessAborted(this.#deadline.signal, use);
    } catch (error) {
      this.#deadline.signal.throwIfAborted();
      this.#emit({ type: 'warning', text: `The memory failed: ${messageOf(error)}` });
      return undefined;
    }
  }

  #emit(event: ReasoningEvent): void {
    try {
      this.#input.onEvent?.(structuredClone(event));
    } catch (error) {
      this.#thrown = { error };
      throw error;
    }
  }
}
