// A project's memory, as one task sees it: the shared notes, and its own.

import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../errors.ts';
import type { Project } from '../journal/project.ts';
import { mask } from '../secrets/mask.ts';
import { safeName } from '../text/safe-name.ts';
import { changeNote, checkName, listNotes, maxNoteBytes, type Note, readNote } from './notes.ts';

/** Whose private notes are meant. A batch reads those of all its tasks, and writes to those of the first. */
export interface Owner {
  goal: string;
  tasks: readonly string[];
}

/** A change to a note. It appends unless `replace` is set, so that two writers of one note both keep their text. */
export interface NoteChange extends Note {
  replace?: boolean;
}

export interface StoredNote extends Note {
  writtenAt: number;
}

export class Memory {
  readonly #project: Project;
  readonly #shared: string;
  readonly #private: string[];

  constructor(project: Project, owner?: Owner) {
    this.#project = project;
    this.#shared = join(project.folder, 'memory');
    this.#private = owner?.tasks.map((task) => join(project.goalFolder(owner.goal), 'memory', safeName(task))) ?? [];
  }

  /** The private ones first. A file that a person has made too large is left out. */
  notes(): StoredNote[] {
    return [...this.#private, this.#shared].flatMap((folder) =>
      listNotes(folder).flatMap((name) => {
        const stats = lstatSync(join(folder, name), { throwIfNoEntry: false });
        const text = stats && stats.size <= maxNoteBytes ? readNote(folder, name) : undefined;
        return stats && text?.trim() ? [{ name, shared: folder === this.#shared, text, writtenAt: stats.mtimeMs }] : [];
      }),
    );
  }

  async write(writing: NoteChange): Promise<void> {
    const folder = writing.shared ? this.#shared : this.#private[0];
    if (folder === undefined)
      throw new Refusal('A private note needs a task.', 'Add --shared, or name the task with --task.');
    this.#project.create();
    await changeNote(folder, writing.name, (before) => textAfter(before, { ...writing, text: mask(writing.text) }));
  }
}

/** The file that a name means: `db` is db.md. */
export function noteName(given: string): string {
  checkName(given);
  const name = /\.[a-z]{1,8}$/i.test(given) ? given : `${given}.md`;
  checkName(name);
  return name;
}

/** Lines that the note holds already are not added again, so a writing that is delivered twice does no harm. */
export function textAfter(before: string, { text, replace }: NoteChange): string {
  const ended = (lines: string) => (lines === '' || lines.endsWith('\n') ? lines : `${lines}\n`);
  if (replace) return ended(text);
  return `\n${ended(before)}`.includes(`\n${ended(text)}`) ? before : ended(before) + ended(text);
}
