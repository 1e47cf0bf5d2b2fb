import { describeNotes, Notebook, type Scope } from '../commands/for-agents/notebook.ts';
import { readPipedInput } from '../process/piped-input.ts';
import { seatHere } from './seat-here.ts';
import { print, printFile, printJson } from './terminal.ts';

type Flags = Scope & { json?: boolean; replace?: boolean };

const open = (scope: Scope) => new Notebook(seatHere(), scope);

export function list(flags: Flags): void {
  const notes = open(flags).list();
  const entries = notes.map(({ name, shared, text }) => ({ name, shared, bytes: Buffer.byteLength(text) }));
  if (flags.json) printJson({ schema: 1, notes: entries });
  else print(describeNotes(notes));
}

export function read(name: string, flags: Flags): void {
  printFile(open(flags).read(name));
}

export async function write(name: string, words: readonly string[], flags: Flags): Promise<void> {
  const notebook = open(flags);
  const given = words.join(' ');
  // Long enough for a slow command before the pipe, yet an agent's idle stdin does not hold it for ever.
  const waitMs = given === '-' ? Number.POSITIVE_INFINITY : 10_000;
  const text = words.length === 0 || given === '-' ? await readPipedInput({ waitMs }) : given;
  print(await notebook.write(name, text, flags.replace));
}

export function search(query: string, flags: Flags): void {
  const found = open(flags).search(query);
  if (flags.json)
    printJson({ schema: 1, notes: found.map(({ name, shared, excerpt }) => ({ name, shared, excerpt })) });
  else print(describeNotes(found));
}
