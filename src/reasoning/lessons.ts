import { best, bm25, terms } from './bm25.ts';

export interface Lesson {
  /** What was being worked on. */
  query: string;
  text: string;
}

/** Keeps what reflection has taught from one run to the next. */
export interface LessonStore {
  remember(lesson: Lesson): void | Promise<void>;
  /** The lessons of similar queries, best first. */
  recall(query: string, limit: number): readonly Lesson[] | Promise<readonly Lesson[]>;
}

const MOST_KEPT = 1000;

/** Keeps the latest lessons for as long as the process lives, and recalls them by shared words. */
export class InMemoryLessons implements LessonStore {
  readonly #kept: { lesson: Lesson; terms: string[] }[] = [];

  remember(lesson: Lesson): void {
    if (this.#kept.some((kept) => kept.lesson.text === lesson.text && kept.lesson.query === lesson.query)) return;
    this.#kept.push({ lesson, terms: terms(`${lesson.query} ${lesson.text}`) });
    if (this.#kept.length > MOST_KEPT) this.#kept.shift();
  }

  recall(query: string, limit: number): Lesson[] {
    const documents = this.#kept.map((kept) => kept.terms);
    return best(this.#kept, bm25(query, documents), limit).map(({ lesson }) => lesson);
  }
}
