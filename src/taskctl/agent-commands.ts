// What an agent runs while it works.
import { print, printFile, say } from '../cli/terminal.ts';
import { Refusal } from '../errors.ts';
import { maxNoteBytes } from '../memory/notes.ts';
import { readPipedInput } from '../process/piped-input.ts';
import { firstStopSignal } from '../process/signals.ts';
import { quoted } from '../ui/terminal/style.ts';
import { mergeByService, usesService } from './service/client.ts';
import { currentTask, type Document } from './task-view.ts';

type Kind = 'common' | 'private';

/** Programs that call taskctl match on these exact words. */
const EMPTY = { listing: '(空)', common: '(无公共记忆)', private: '(无私有记忆)' };
/** How long stdin may stay silent when it is the only source of content. */
const INPUT_WAIT_MS = 5000;

export function list(): void {
  print(currentTask().listing().join('\n') || EMPTY.listing);
}

export function summary(): void {
  printFile(sections(currentTask().summary()));
}

export function readMemory(kind: Kind, name: string | undefined): void {
  const notes = currentTask().notes(kind);
  if (name === undefined) {
    const all = notes.list().map((note) => ({ name: `memory/${note}`, text: notes.read(note) ?? '' }));
    printFile(sections(all) || EMPTY[kind]);
    return;
  }
  const text = notes.read(name);
  if (text === undefined)
    throw new Refusal(`There is no ${kind} note ${name}.`, 'Leave the name out to read them all.');
  printFile(text);
}

export async function writeMemory(kind: Kind, name: string, words: string[]): Promise<void> {
  const notes = currentTask().notes(kind);
  const given = words.join(' ');
  const waitMs = given === '-' ? Number.POSITIVE_INFINITY : given === '' ? INPUT_WAIT_MS : undefined;
  const text = (await readPipedInput({ waitMs, maxBytes: maxNoteBytes })) || (given === '-' ? '' : given);
  if (text === '') {
    const hint = 'Give the content as arguments, or pipe it in. With `-` for the content, a slow pipe is waited for.';
    throw new Refusal(`There is nothing to write to ${name}.`, hint);
  }
  await notes.write(name, text);
  print(`wrote ${name}`);
}

export async function merge(): Promise<void> {
  const signal = firstStopSignal();
  // A client of the service may run anywhere, so the service is tried before looking for a task's folder.
  const { ok, text } = usesService(process.env)
    ? await mergeByService(process.env, signal)
    : await currentTask().merge(signal);
  if (ok) return print(text);
  say(quoted(text, ''));
  process.exitCode = 1;
}

function sections(documents: readonly Document[]): string {
  return documents.map(({ name, text }) => `=== ${name} ===\n${text.replace(/\n$/, '')}\n`).join('\n');
}
