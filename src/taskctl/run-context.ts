import { briefAt, type Caller } from '../commands/for-agents/caller.ts';
import { Notebook } from '../commands/for-agents/notebook.ts';
import type { State } from '../engine/state.ts';
import { noteName } from '../memory/memory.ts';
import type { Context, Document } from './context.ts';

const NO_MERGE =
  'There is nothing to merge: tillgreen lands your work once its checks pass. Try them with `tillgreen check`, and end your turn.';

/** A task of a tillgreen run, shown as if it were laid out for taskctl. */
export function runContext(seat: Caller, { goal }: State): Context {
  const settings = {
    name: goal.title,
    goal: goal.id,
    tasks: seat.works.flatMap(({ tasks }) => tasks),
    gates: goal.gates,
  };
  const config = Object.entries(settings).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  const documents: Document[] = [
    { name: 'config.yaml', text: config.join('') },
    ...(seat.works.length > 0 ? [{ name: 'plans/task.md', text: briefAt(seat) }] : []),
  ];
  return {
    summary: () => documents,

    listing() {
      const notes = new Notebook(seat)
        .list()
        .map(({ name, shared }) => `memory/${shared ? 'common' : 'private'}/${name}`);
      const files = [...documents.map(({ name }) => name), ...notes];
      const folders = files.flatMap((file) => [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index + 1)));
      return [...new Set([...folders, ...files])].sort();
    },

    notes(kind) {
      const shared = kind === 'common';
      const notebook = new Notebook(seat, { shared });
      const notes = notebook.list().filter((note) => note.shared === shared);
      return {
        list: () => notes.map(({ name }) => name),
        read: (name) => notes.find((note) => [noteName(name), name].includes(note.name))?.text,
        // taskctl replaces a note, but here a shared one may hold the words of other tasks and goals.
        write: async (name, text) => void (await notebook.write(name, text, !shared)),
      };
    },

    merge: async () => ({ ok: true, text: NO_MERGE }),
  };
}
