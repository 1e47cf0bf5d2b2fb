// The one mask, for a whole text, for a record's fields and for a stream.

import type { AgentEvent } from '../engine/agent.ts';
import { Flood, type Keeper } from '../process/flood.ts';
import { plainText } from '../text/plain-text.ts';
import { hide } from './hide.ts';
import { findSecrets } from './known.ts';

/** `text` with `[redacted]` in place of each secret. */
export function mask(text: string): string {
  const masked = withoutSecrets(text);
  if (!masked.includes('\x1b')) return masked;
  // A colour that begins inside a secret, as in a test runner's diff, hides it from us and from no reader.
  const plain = plainText(masked);
  const clean = withoutSecrets(plain);
  return clean === plain ? masked : clean;
}

const withoutSecrets = (text: string) =>
  hide(
    text,
    findSecrets(text).map((found) => found.text),
  );

/** The fields that hold what a program or a person said. The others are ours, and must stay as they are. */
const SPOKEN = new Set(
  'name output message text detail details options recommended reason answer warnings why title diff before now tests flakyTests'.split(
    ' ',
  ),
);

/** A copy of an event, or of anything else that is plain JSON, with all that was said in it masked. */
export function maskFields<T>(value: T, isSpoken = false): T {
  if (typeof value === 'string') return isSpoken ? (mask(value) as T) : value;
  if (Array.isArray(value)) return value.map((item) => maskFields(item, isSpoken)) as T;
  if (typeof value !== 'object' || value === null) return value;
  // A goal's commands are run as the journal has them.
  const fields = Object.entries(value).map(([key, field]) => [
    key,
    key === 'goal' ? field : maskFields(field, SPOKEN.has(key)),
  ]);
  return Object.fromEntries(fields);
}

/** A line that never ends is passed on once it is this long, but for its end, where a secret may have begun. */
const LONGEST_HELD = 32_768;
const KEPT_BACK = 8192;

/** Masks output that comes in pieces. It is passed on in whole lines, so that a secret in two pieces is found. */
export class MaskedStream {
  readonly #next: Pick<Flood, 'write' | 'flush'>;
  /** By stream, since a piece of one can come between two pieces of another. */
  readonly #held = new Map<string, string>();

  /** A function is given all of it, and a `Keeper` only what it can keep. */
  constructor(to: Keeper | ((text: string) => void)) {
    this.#next = typeof to === 'function' ? { write: (text) => to(mask(text)), flush() {} } : new Flood(to, mask);
  }

  write(piece: string, stream = ''): void {
    const text = (this.#held.get(stream) ?? '') + piece;
    const cut = endOfWholeLines(text);
    let [ready, rest] = [text.slice(0, cut), text.slice(cut)];
    if (rest.length > LONGEST_HELD) {
      const masked = mask(rest);
      const at = Math.max(0, masked.length - KEPT_BACK);
      // Not between the halves of a surrogate pair.
      const whole = /[\udc00-\udfff]/.test(masked.charAt(at)) ? at - 1 : at;
      [ready, rest] = [ready + masked.slice(0, whole), masked.slice(whole)];
    }
    this.#held.set(stream, rest);
    if (ready) this.#next.write(ready);
  }

  flush(): void {
    const rests = [...this.#held.values()];
    this.#held.clear();
    for (const rest of rests) if (rest) this.#next.write(rest);
    this.#next.flush();
  }
}

/** A private key counts as one line, since only its first says what the others are. */
function endOfWholeLines(text: string): number {
  const lineEnd = text.lastIndexOf('\n') + 1;
  const end = text.includes('\r', lineEnd) ? text.lastIndexOf('\r') + 1 : lineEnd;
  const from = Math.max(0, end - KEPT_BACK);
  const at = from + text.slice(from, end).lastIndexOf('-----BEGIN ');
  const block = at < from ? '' : text.slice(at, end);
  return /^.*PRIVATE KEY/.test(block) && !block.includes('-----END ') ? at : end;
}

/** Passes on an agent's events, masked. `flush` gives up the last of its output. */
export function maskedEvents(pass: (event: AgentEvent) => void) {
  const output = new MaskedStream((text) => pass({ type: 'output', text }));
  return {
    emit(event: AgentEvent): void {
      if (event.type === 'output' && event.text !== '') {
        output.write(event.text);
        return;
      }
      // These two come at any moment, also in the middle of a line.
      if (event.type !== 'usage' && event.type !== 'output') output.flush();
      pass(maskFields(event));
    },
    flush: () => output.flush(),
  };
}
