// What an agent runs while it works. These know only a Context.
import { print, printFile, say } from '../cli/terminal.ts';
import { Refusal } from '../errors.ts';
import { maxNoteBytes } from '../memory/notes.ts';
import { readPipedInput } from '../process/piped-input.ts';
import { firstStopSignal } from '../process/signals.ts';
import { quoted } from '../ui/terminal/style.ts';
import { chooseContext, type Document } from './context.ts';
import { mergeByService, usesService } from './service/client.ts';

type Kind = 'common' | 'private';

/** Callers match on these words. */
const EMPTY = { listing: '(空)', common: '(无公共记忆)', private: '(无私有记忆)' };
/** How long stdin may stay silent when it is the only source of content. */
const INPUT_WAIT_MS = 5000;

export async function list(): Promise<void> {
  print((await chooseContext()).listing().join('\n') || EMPTY.listing);
}

export async function summary(): Promise<void> {
  printFile(sections((await chooseContext()).summary()));
}

export async function readMemory(kind: Kind, name: string | undefined): Promise<void> {
  const notes = (await chooseContext()).notes(kind);
  if (name === undefined) {
    const all = notes.list().map((note) => ({ name: `memory/${note}`, text: notes.read(note) ?? '' }));
    return printFile(sections(all) || EMPTY[kind]);
  }
  const text = notes.read(name);
  if (text === undefined)
    throw new Refusal(`There is no ${kind} note ${name}.`, 'Leave the name out to read them all.');
  printFile(text);
}

export async function writeMemory(kind: Kind, name: string, words: string[]): Promise<void> {
  const notes = (await chooseContext()).notes(kind);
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
  // The service comes before any look at paths: its client may be installed and run anywhere.
  const { ok, text } = usesService(process.env)
    ? await mergeByService(process.env, signal)
    : await (await chooseContext()).merge(signal);
  if (ok) return print(text);
  say(quoted(text, ''));
  process.exitCode = 1;
}

function sections(documents: readonly Document[]): string {
  return documents.map(({ name, text }) => `=== ${name} ===\n${text.replace(/\n$/, '')}\n`).join('\n');
}
