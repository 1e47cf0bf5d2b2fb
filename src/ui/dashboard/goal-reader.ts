import { type Recorded, resultsIn } from '../../engine/events.ts';
import { reduce } from '../../engine/reduce/reduce.ts';
import type { CheckResult } from '../../engine/results.ts';
import { initialState, type State } from '../../engine/state.ts';
import { journalHead, readEvents } from '../../journal/journal.ts';
import { oneLine, shorten } from '../../text/text.ts';
import type { News } from '../../views/dashboard.ts';
import { type History, historyOf } from '../../views/history.ts';
import { lineOf } from '../terminal/event-line.ts';

const MOST_NEWS = 30;
/** Of a long journal, only so many of the last events are put into words. */
const MOST_WORDED = 500;

/** A goal's journal, read once and then only as it grows. It holds no file open, so `clear` can remove it. */
export class GoalReader {
  readonly folder: string;
  readonly events: Recorded[] = [];
  /** Every check's result, in the order of the journal. */
  readonly results: CheckResult[] = [];
  state: State = initialState;
  news: News[] = [];
  readonly #numbers = new Map<CheckResult, number>();
  readonly #position = { seq: 0, offset: 0 };
  readonly #head: string;
  #history: History | undefined;

  constructor(folder: string) {
    this.folder = folder;
    this.#head = journalHead(folder);
  }

  get history(): History {
    this.#history ??= historyOf(this.events);
    return this.#history;
  }

  numberOf(result: CheckResult): number {
    return this.#numbers.get(result) ?? -1;
  }

  /** False once the goal has been cleared and begun again. The head is compared, since a new file can get the old inode. */
  isCurrent(): boolean {
    return journalHead(this.folder) === this.#head;
  }

  refresh(): void {
    // An error in reading must not leave the position ahead of the state.
    const position = { ...this.#position };
    const fresh = [...readEvents(this.folder, position)];
    Object.assign(this.#position, position);
    for (const event of fresh) {
      this.state = reduce(this.state, event);
      this.events.push(event);
      this.#history = undefined;
      for (const result of resultsIn(event)) this.#numbers.set(result, this.results.push(result) - 1);
      if (position.seq - event.seq < MOST_WORDED) this.#addNews(event);
    }
  }

  #addNews(event: Recorded): void {
    const { text, tone, notable } = lineOf(event, this.state);
    if (!notable) return;
    const task = 'task' in event ? event.task : null;
    const news = { seq: event.seq, at: event.at, task, text: shorten(oneLine(text), 300), tone };
    this.news = [news, ...this.news].slice(0, MOST_NEWS);
  }
}
