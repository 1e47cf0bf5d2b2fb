import type { AgentEvent } from '../engine/agent.ts';

/** The longest that text is held back. An agent that emits no event for `idle_timeout` is stopped. */
const HOLD_MS = 5000;

/** Joins text that arrives a few characters at a time into events that are worth a line in the log. */
export class Chunks {
  /** What the agent has said since its last tool call. */
  lastText = '';
  readonly #emit: (event: AgentEvent) => void;
  /** Set by a tool's result: text that Copilot sends while a tool runs is not part of what it says afterwards. */
  #startsOver = false;
  #held: { type: 'text' | 'output'; text: string; since: number } | undefined;

  constructor(emit: (event: AgentEvent) => void) {
    this.#emit = emit;
  }

  add(type: 'text' | 'output', text: string): void {
    if (this.#held?.type !== type) this.flush();
    this.#held ??= { type, text: '', since: performance.now() };
    this.#held.text += text;
    if (type === 'text') {
      this.lastText = (this.#startsOver ? text : this.lastText + text).slice(-16_000);
      this.#startsOver = false;
    }
    if (performance.now() - this.#held.since <= HOLD_MS) return;
    // The last word may be half of a secret, which no mask would know.
    const at = this.#held.text.search(/(?<=\s)\S{1,500}$/);
    const rest = at < 0 ? '' : this.#held.text.slice(at);
    this.#held.text = this.#held.text.slice(0, at < 0 ? undefined : at);
    this.flush();
    this.#held = { type, text: rest, since: performance.now() };
  }

  /** Passes on a whole event, after the text that came before it. */
  emit(event: AgentEvent): void {
    this.flush();
    if (event.type === 'tool-call') this.lastText = '';
    if (event.type === 'tool-result') this.#startsOver = true;
    this.#emit(event);
  }

  flush(): void {
    const held = this.#held;
    this.#held = undefined;
    if (held?.text) this.#emit({ type: held.type, text: held.type === 'output' ? `${held.text}\n` : held.text });
  }
}
