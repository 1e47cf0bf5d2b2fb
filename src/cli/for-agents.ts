import { ASKED, askUser, outboxAt } from '../commands/for-agents/ask.ts';
import { type Caller, findCaller } from '../commands/for-agents/caller.ts';
import { checkWork } from '../commands/for-agents/check.ts';
import { describeNotes, Notebook, type Scope } from '../commands/for-agents/notebook.ts';
import { cleanEnv } from '../process/environment.ts';
import { readPipedInput } from '../process/piped-input.ts';
import { firstStopSignal } from '../process/signals.ts';
import { exitCodes, print, printFile, printJson } from './terminal.ts';

export function callerHere(): Caller {
  const caller = findCaller(process.cwd(), cleanEnv(process.env));
  // Where an agent's shell is a terminal too, the guard tells it from the user's.
  return { ...caller, isAgent: caller.works.length > 0 && !process.stdin.isTTY && !process.stdout.isTTY };
}

export function ask(
  text: string,
  { option, recommend, task }: { option?: string[]; recommend?: string; task?: string },
): void {
  askUser(
    { text, options: option, recommend, task },
    () => process.env.TILLGREEN_OUTBOX ?? outboxAt(callerHere(), task),
  );
  print(ASKED);
}

export async function check({ task }: { task?: string }): Promise<void> {
  // A check has a process group of its own, so it would outlive us.
  const signal = firstStopSignal();
  try {
    const { ok, text } = await checkWork(callerHere(), { task, env: cleanEnv(process.env), signal });
    print(text);
    process.exitCode = ok ? exitCodes.success : exitCodes.workLeft;
  } catch (error) {
    if (!signal.aborted) throw error;
    process.exitCode = exitCodes.interrupted;
  }
}

type Flags = Scope & { json?: boolean; replace?: boolean };

const open = (scope: Scope) => new Notebook(callerHere(), scope);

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
