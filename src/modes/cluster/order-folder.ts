import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../../files/files.ts';
import { Project } from '../../journal/project.ts';
import { Memory, type NoteChange } from '../../memory/memory.ts';
import type { Note } from '../../memory/notes.ts';
import type { Context, Workspaces } from '../../workspace/context.ts';
import type { Order } from './order.ts';

/**
 * Stands in for the coordinator's state folder for the length of one step. The step, and the commands that its agent
 * calls, find the state and the notes here. The logs, notes and warnings that they leave are sent back.
 */
export class OrderFolder {
  readonly warnings: string[] = [];
  /** The parts of a step's context that come from the state folder. */
  readonly context: Omit<Context, keyof Workspaces>;
  readonly #memory: Memory;
  #given: Note[] = [];

  private constructor(root: string, { state, step }: Order) {
    rmSync(root, { recursive: true, force: true });
    mkdirSync(root, { recursive: true });
    const project = new Project(root);
    const folder = project.goalFolder(state.goal.id);
    const stateFile = join(folder, 'state.json');
    replaceFile(stateFile, JSON.stringify(state), { makeFolder: true });
    this.context = { state, project, folder, warn: (text) => this.warnings.push(text), remote: { stateFile } };
    this.#memory = new Memory(project, { goal: state.goal.id, tasks: 'work' in step ? step.work.tasks : [] });
  }

  static async open(root: string, order: Order): Promise<OrderFolder> {
    const folder = new OrderFolder(root, order);
    // Writing fails where two tasks of a batch have notes of one name that are too long together. That must not stop the turn.
    for (const note of order.notes) await folder.#memory.write(note).catch(() => {});
    folder.#given = folder.#memory.notes();
    return folder;
  }

  /** What was added to a note is sent alone, so that it does not undo what other workers have added meanwhile. */
  writings(): NoteChange[] {
    return this.#memory.notes().flatMap(({ name, shared, text }) => {
      const before = this.#given.find((note) => note.name === name && note.shared === shared)?.text ?? '';
      if (text === before) return [];
      return text.startsWith(before)
        ? { name, shared, text: text.slice(before.length) }
        : { name, shared, text, replace: true };
    });
  }

  close(): void {
    rmSync(this.context.project.root, { recursive: true, force: true });
  }
}
