import { messageBytes, type Role } from '../engine/agent.ts';
import { lastBytes, plainText } from '../process/plain-text.ts';

/** The end of what a program printed, as the message of its turn. */
export class LastWords {
  readonly #bytes: number;
  #raw = '';

  constructor(role?: Role) {
    this.#bytes = messageBytes(role);
  }

  write(text: string): void {
    // More than the message needs, since escapes and redrawn lines will go.
    this.#raw = (this.#raw + text).slice(-16 * this.#bytes);
  }

  text(): string {
    return lastBytes(plainText(this.#raw).trim(), this.#bytes);
  }
}
