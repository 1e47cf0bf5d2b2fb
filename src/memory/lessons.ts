import type { Lessons } from '../engine/agent.ts';
import { oneLine, shorten } from '../text/text.ts';
import type { NoteChange } from './memory.ts';
import type { Note } from './notes.ts';
import { search } from './recall.ts';

const NAME = 'lessons.md';

interface Store {
  notes(): readonly Note[];
  write(writing: NoteChange): Promise<unknown>;
}

/**
 * The reasoning loop's lessons, one a line in a shared note. If `subject` is given, it is stored and searched for
 * in place of the query, which may be a whole prompt with private notes in it.
 */
export function lessonsIn(store: Store, subject?: string): Lessons {
  return {
    async remember({ query, text }) {
      const line = `- ${shorten(oneLine(text), 500)} (on: ${shorten(oneLine(subject ?? query), 150)})`;
      await store.write({ name: NAME, shared: true, text: line });
    },
    recall(query, limit) {
      const note = store.notes().find(({ name, shared }) => shared && name === NAME);
      const each = note?.text.split('\n').map((text, at) => ({ name: '', shared: true, text, writtenAt: at })) ?? [];
      return search(each, subject ?? query)
        .slice(0, limit)
        .map((found) => {
          const [, text = '', on = ''] = /^(?:- )?(.*?)(?: \(on: (.*)\))?$/.exec(found.text.trim()) ?? [];
          return { query: on, text };
        });
    },
  };
}
