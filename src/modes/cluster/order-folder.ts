import { rmSync } from 'node:fs';
import { Journal } from '../../journal/journal.ts';
import { Project } from '../../journal/project.ts';
import { Memory, type Writing } from '../../memory/memory.ts';
import type { Note } from '../../memory/notes.ts';
import type { Order } from './order.ts';

/**
 * A stand-in for the coordinator's state folder, for the length of one step. The step's code, and the commands that its
 * agent calls, find the state and the notes where they always do, and what they write there is sent back.
 */
export class OrderFolder {
  readonly journal: Journal;
  readonly warnings: string[] = [];
  readonly #root: string;
  readonly #memory: Memory;
  #given: Note[] = [];

  private constructor(root: string, { state, step }: Order) {
    rmSync(root, { recursive: true, force: true });
    const project = new Project(root);
    this.#root = root;
    this.#memory = new Memory(project, { goal: state.goal.id, tasks: 'work' in step ? step.work.tasks : [] });
    this.journal = Journal.standIn(project.goalFolder(state.goal.id), state);
    this.journal.onEvent = (event) => {
      if (event.type === 'warned') this.warnings.push(event.text);
    };
  }

  static async open(root: string, order: Order): Promise<OrderFolder> {
    const desk = new OrderFolder(root, order);
    // Two tasks of a batch may have a note of one name, too long to be joined. No task should wait for its notes.
    for (const note of order.notes) await desk.#memory.write(note).catch(() => {});
    desk.#given = desk.#memory.notes();
    return desk;
  }

  /** What was added to a note is sent alone, so that it does not undo what other workers have added meanwhile. */
  writings(): Writing[] {
    return this.#memory.notes().flatMap(({ name, shared, text }) => {
      const before = this.#given.find((note) => note.name === name && note.shared === shared)?.text ?? '';
      if (text === before) return [];
      return text.startsWith(before)
        ? { name, shared, text: text.slice(before.length) }
        : { name, shared, text, replace: true };
    });
  }

  close(): void {
    this.journal.close();
    rmSync(this.#root, { recursive: true, force: true });
  }
}
