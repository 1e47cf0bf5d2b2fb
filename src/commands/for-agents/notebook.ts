import { refuseUnknownTask } from '../../engine/state.ts';
import { Refusal } from '../../errors.ts';
import { readState } from '../../journal/project.ts';
import { Memory, type NoteChange, noteName, type Owner, type StoredNote, textAfter } from '../../memory/memory.ts';
import { checkSize, type Note } from '../../memory/notes.ts';
import { type Found, search } from '../../memory/recall.ts';
import { learnSecrets } from '../../secrets/known.ts';
import { mask } from '../../secrets/mask.ts';
import { oneLine, shorten, some } from '../../text/text.ts';
import { padded, widthOf } from '../../ui/terminal/style.ts';
import { notesUnderWay, postNote } from '../../workspace/note-delivery.ts';
import { type Caller, whichTask } from './caller.ts';

/** Which notes are meant. By default: the shared ones, and those of the task at hand. */
export interface Scope {
  shared?: boolean;
  task?: string;
  goal?: string;
}

const MOST_FOUND = 20;

/** The memory as it is reached from a caller. A headless agent writes by post, and reads what is in the post too. */
export class Notebook {
  readonly #caller: Caller;
  readonly #memory: Memory;
  readonly #shared: boolean;
  readonly #owner: Owner | undefined;

  constructor(caller: Caller, scope: Scope = {}) {
    this.#caller = caller;
    this.#shared = scope.shared === true;
    this.#owner = ownerAt(caller, scope);
    this.#memory = new Memory(caller.project, this.#owner);
  }

  list(): StoredNote[] {
    const { turn } = this.#caller;
    // The post is read first, so that a note that is being delivered is seen twice rather than never.
    const underWay = turn ? notesUnderWay(turn.beside) : [];
    const notes = this.#memory.notes();
    for (const writing of underWay) {
      const { name, shared } = writing;
      const note = notes.find((other) => other.name === name && other.shared === shared);
      if (note) note.text = textAfter(note.text, writing);
      else notes.push({ name, shared, text: textAfter('', writing), writtenAt: Date.now() });
    }
    return notes
      .filter(({ shared }) => shared || !this.#shared)
      .sort((a, b) => Number(a.shared) - Number(b.shared) || a.name.localeCompare(b.name, 'en'));
  }

  /** A task's own note hides a shared one of the same name. */
  read(given: string): string {
    const names = [noteName(given), given];
    const notes = this.list();
    const note = notes.find(({ name }) => names.includes(name));
    if (note) return note.text;
    const known = notes.map(({ name }) => name);
    throw new Refusal(
      `There is no note ${names[0]}.`,
      known.length > 0 ? `There are: ${some(known, 20)}.` : 'Write one with `tillgreen memory write`.',
    );
  }

  search(query: string): Found[] {
    if (query.trim() === '') throw new Refusal('There is nothing to search for.', 'Give some words.');
    return search(this.list(), query).slice(0, MOST_FOUND);
  }

  /** Gives a sentence on what was done. */
  async write(given: string, text: string, replace = false): Promise<string> {
    const { project, state, turn, works } = this.#caller;
    learnSecrets({ root: project.root, goal: state?.goal });
    const writing: NoteChange = { name: noteName(given), shared: this.#shared, text: mask(text), replace };
    if (text.trim() === '') throw new Refusal('The note is empty.', 'Give its text after the name, or on stdin.');
    if (!writing.shared && !this.#owner && works.length > 1) throw whichTask(works, 'Say which task the note is for.');
    if (turn) {
      const before = this.list().find(({ name, shared }) => name === writing.name && shared === writing.shared);
      checkSize(writing.name, Buffer.byteLength(textAfter(before?.text ?? '', writing)));
      postNote(turn.outbox, writing);
    } else await this.#memory.write(writing);
    const whose = writing.shared ? 'every task' : `task ${this.#owner?.tasks[0]} alone`;
    return `${replace ? 'Wrote' : 'Added to'} ${writing.name}, for ${whose}.`;
  }
}

/** A line for each note. */
export function describeNotes(notes: readonly (Note & { excerpt?: string })[]): string {
  const width = notes.reduce((widest, { name }) => Math.max(widest, widthOf(name)), 0);
  const lines = notes.map(({ name, shared, text, excerpt = shorten(oneLine(text.slice(0, 400)), 80) }) =>
    [shared ? 'shared ' : 'private', padded(name, width), excerpt].join('  '),
  );
  return lines.join('\n') || 'No notes.';
}

const privateNotes = () =>
  new Refusal(
    "Another task's notes are private.",
    'Leave out --task and --goal. The user can reach them from a terminal.',
  );

function ownerAt({ project, state, works, turn, isAgent }: Caller, { task, goal }: Scope): Owner | undefined {
  if (turn) {
    if ((task === undefined || turn.tasks.includes(task)) && (goal ?? turn.goal) === turn.goal) return turn;
    throw privateNotes();
  }
  if (task === undefined) {
    if (goal !== undefined) throw new Refusal('Shared notes belong to no goal.', 'Add --task, or leave out --goal.');
    const [work, another] = works;
    return state && work && !another ? { goal: state.goal.id, tasks: work.tasks } : undefined;
  }
  const isAtHand = works.some(({ tasks }) => tasks.includes(task)) && (goal ?? state?.goal.id) === state?.goal.id;
  if (isAgent && !isAtHand) throw privateNotes();
  const id = goal ?? state?.goal.id ?? project.latest() ?? '';
  if (!project.hasGoal(id))
    throw new Refusal(
      `${goal === undefined ? 'No goal has' : `The goal ${goal} has not`} run in ${project.root}.`,
      'Private notes belong to a task of a goal that has begun. Use --shared for any other.',
    );
  refuseUnknownTask(readState(project, id), task);
  return { goal: id, tasks: [task] };
}
