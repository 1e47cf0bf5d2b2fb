import type { AgentEvent } from '../engine/agent.ts';

/** Events are the signs of life, so a long text goes out in parts. */
const HOLD_MS = 5000;

/** Joins text that arrives a few characters at a time into events that are worth a line in the log. */
export class Chunks {
  /** What the agent has said since its last tool call. */
  lastText = '';
  readonly #emit: (event: AgentEvent) => void;
  /** Copilot speaks while a tool runs. That is not the beginning of what it says once the tool is done. */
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
    if (performance.now() - this.#held.since > HOLD_MS) this.flush();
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
