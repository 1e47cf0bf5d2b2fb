import type { ModelMessage } from 'ai';

/**
 * Messages that stay or go together, such as calls and their results. `text` is the same in prose, for a request that
 * offers no tools: some services refuse tool calls in those.
 */
type Entry = { messages: ModelMessage[]; text: string };

/** Low enough not to undercount the tokens of code or of Chinese. */
export const BYTES_A_TOKEN = 3;

/** What the model is sent after the query. */
export class Transcript {
  #entries: Entry[] = [];

  add(messages: ModelMessage[], text: string): void {
    this.#entries.push({ messages, text });
  }

  tell(text: string): void {
    this.add([{ role: 'user', content: text }], text);
  }

  get tokens(): number {
    return tokensOf(this.#entries);
  }

  messages(query: string): ModelMessage[] {
    const merged: ModelMessage[] = [{ role: 'user', content: query }];
    for (const message of this.#entries.flatMap(({ messages }) => messages)) {
      const last = merged.at(-1);
      // The chat templates of many local models refuse two user messages in a row.
      if (last?.role === 'user' && message.role === 'user')
        merged[merged.length - 1] = { role: 'user', content: `${last.content}\n\n${message.content}` };
      else merged.push(message);
    }
    return merged;
  }

  text(): string {
    return prose(this.#entries);
  }

  /** Puts a summary in place of all but the latest entries, which take up to `keptTokens`. */
  async compact(keptTokens: number, summarize: (text: string) => Promise<string>): Promise<void> {
    // The model has not seen the latest results yet, so they stay.
    const latest = this.#entries.findLastIndex(({ messages }) => messages.length > 1);
    let cut = latest < 0 ? this.#entries.length : latest;
    while (cut > 1 && tokensOf(this.#entries.slice(cut - 1)) <= keptTokens) cut--;
    if (cut === 0) return;
    const summary = await summarize(prose(this.#entries.slice(0, cut)));
    this.#entries.splice(0, cut, { messages: [{ role: 'user', content: summary }], text: summary });
  }

  /** Shortens the tools' results until each step's take about `mostTokens` together. */
  clipResults(mostTokens: number): void {
    for (const { role, content } of this.#entries.flatMap(({ messages }) => messages)) {
      if (role !== 'tool') continue;
      for (const part of content)
        if (part.type === 'tool-result' && (part.output.type === 'text' || part.output.type === 'error-text'))
          part.output.value = clipMiddle(part.output.value, (mostTokens * BYTES_A_TOKEN) / content.length);
    }
  }
}

const tokensOf = (entries: Entry[]) =>
  entries.reduce((sum, { messages }) => sum + Buffer.byteLength(JSON.stringify(messages)) / BYTES_A_TOKEN, 0);
const prose = (entries: Entry[]) => entries.map(({ text }) => text).join('\n\n');

/** A text's start and end, with no character cut in half. */
export function clipMiddle(text: string, most: number): string {
  if (text.length <= most) return text;
  const half = Math.floor(most / 2);
  const head = text.slice(0, half).replace(/[\ud800-\udbff]$/, '');
  const tail = text.slice(-half).replace(/^[\udc00-\udfff]/, '');
  return `${head}\n[… ${text.length - head.length - tail.length} characters left out …]\n${tail}`;
}
