// What is common to the agent programs that print one JSON event a line.

import {
  type Agent,
  type AgentEvent,
  messageBytes,
  type Role,
  type Turn,
  type TurnResult,
  type Usage,
} from '../engine/agent.ts';
import type { Variables } from '../process/environment.ts';
import { findProgram } from '../process/find-program.ts';
import { lastBytes } from '../process/plain-text.ts';
import { runProcess } from '../process/run-process.ts';
import { parseObject } from '../text/json.ts';
import { LastWords } from './last-words.ts';
import { Lines } from './lines.ts';
import { clip, clipEvent, withoutResult } from './program-events.ts';

/** The most that an agent says of what a turn has used. */
export type Reports = 'cost' | 'tokens' | 'nothing';

/** All that is particular to one program. */
export interface Adapter {
  readonly name: string;
  /** As its makers write it. */
  readonly title: string;
  readonly program: string;
  /** The command to start, where finding `program` on the PATH is not the whole story. Starts nothing. */
  find?(env: Variables): string | undefined;
  /** The command that installs it. */
  readonly install: string;
  /** A sentence on how to log in. */
  readonly login: string;
  readonly reports: Reports;
  /** The least that lets it edit files and run tests. The user's `args` take their place. */
  readonly permissions: readonly string[];
  /** Variables for it, unless the user has set them. */
  env?(turn: Turn): Readonly<Record<string, string>>;
  /** The prompt goes on stdin, never here. */
  args(turn: Turn, permissions: readonly string[]): string[];
  /** A reader for one turn. */
  reader(turn: Turn): Reader;
}

export interface Reader {
  /** What one parsed line means. A line that means nothing is kept as raw output. */
  read(line: unknown): AgentEvent[];
  /** How the turn ended, once the stream has said so. `unusable` ends the program at once. */
  readonly result: TurnResult | undefined;
  /** Names the conversation, for `turn.resume`. */
  readonly session: string | undefined;
  /** One line of stderr, for a program that tells of trouble there first. */
  warned?(line: string): void;
  /** Settles `result`, for a program that tells part of it by its exit code or on stderr. */
  exited?(code: number, stderr: string): void;
}

/** How long a program may stay after its result. */
const LINGER_MS = 3000;
/** The same after an error, where the exit code has more to tell. */
const EXIT_MS = 15_000;
/** A session's name becomes an argument, which on Windows passes through a shell. */
const SESSION = /^\w[\w.:-]{0,199}$/;

export function streamingAgent(adapter: Adapter, permissions = adapter.permissions): Agent {
  return { name: adapter.name, run: (turn) => run(adapter, permissions, turn) };
}

/** Why the program cannot be started, if it is not on the PATH. */
export function notInstalled(adapter: Adapter, env: Variables): string | undefined {
  if (commandOf(adapter, env)) return undefined;
  return `${adapter.title} is not installed: \`${adapter.program}\` is not on the PATH. Install it with \`${adapter.install}\`.`;
}

function commandOf({ find, program }: Adapter, env: Variables): string | undefined {
  return find ? find(env) : findProgram(program, env) && program;
}

async function run(adapter: Adapter, permissions: readonly string[], turn: Turn): Promise<TurnResult> {
  const command = commandOf(adapter, turn.env);
  if (!command) return { outcome: 'unusable', message: notInstalled(adapter, turn.env) };
  const reader = adapter.reader(turn);
  const lastWords = new LastWords();
  const stop = new AbortController();
  const abort = () => stop.abort();
  let linger: NodeJS.Timeout | undefined;
  let usage: Usage | undefined;
  let answered = false;

  const lines = new Lines((line) => {
    const parsed = parseObject(line);
    if (parsed === undefined) lastWords.write(`${line}\n`);
    const events = parsed === undefined ? [] : reader.read(parsed);
    // Every line gives an event, since any event is a sign of life.
    if (events.length === 0) turn.emit({ type: 'output', text: `${clip(line)}\n` });
    answered ||= events.length > 0;
    for (const event of events) {
      if (event.type === 'usage') usage = event.usage;
      turn.emit(clipEvent(event));
    }
    endIfOver();
  });
  const warnings = new Lines((line) => {
    reader.warned?.(line);
    endIfOver();
  });

  function endIfOver(): void {
    const { result, exited } = reader;
    if (result?.outcome === 'unusable') abort();
    else if (result) linger ??= setTimeout(abort, result.outcome === 'failed' && exited ? EXIT_MS : LINGER_MS);
    else {
      // A program may take up its work again after a result.
      clearTimeout(linger);
      linger = undefined;
    }
  }

  // Not AbortSignal.any, whose signals can be collected too early on Node 20.
  turn.signal.addEventListener('abort', abort);
  if (turn.signal.aborted) abort();
  try {
    const end = await runProcess({
      command: [command, ...adapter.args(turn, permissions)],
      cwd: turn.cwd,
      env: { ...adapter.env?.(turn), ...turn.env },
      input: turn.prompt,
      signal: stop.signal,
      onOutput(text, stream) {
        if (stream === 'stdout') {
          lines.write(text);
          // A program may print its result with no newline, and then stay.
          if (text.trimEnd().endsWith('}')) lines.passIf((line) => parseObject(line) !== undefined);
          return;
        }
        lastWords.write(text);
        if (reader.warned) warnings.write(text);
        turn.emit({ type: 'output', text });
      },
    });
    lines.end();
    if (end.how === 'missing') return { outcome: 'unusable', message: end.message };
    if (end.how === 'exited') reader.exited?.(end.code, lastWords.text());
    const { message, ...result } = reader.result ?? withoutResult(adapter.title, end, lastWords.text());
    const { session } = reader;
    // It left without a word from a model, as it does when the conversation is gone.
    if (turn.resume && !answered && end.how === 'exited' && result.outcome === 'failed') usage ??= { costUsd: 0 };
    return {
      ...result,
      ...(message && { message: fitted(message, turn.role) }),
      ...(usage && { usage }),
      ...(result.outcome === 'finished' && session && SESSION.test(session) && { session }),
    };
  } finally {
    clearTimeout(linger);
    turn.signal.removeEventListener('abort', abort);
  }
}

/** An account says most at its start, and a reviewer gives its verdict at the end. */
function fitted(message: string, role: Role): string {
  return (role === 'reviewer' ? lastBytes : clip)(message, messageBytes(role));
}
