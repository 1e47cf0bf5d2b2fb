// What is common to the agent programs that print one JSON event a line.

import { randomUUID } from 'node:crypto';
import { sep } from 'node:path';
import { type AgentEvent, messageBytes, type Role, type Turn, type TurnResult, type Usage } from '../engine/agent.ts';
import { confinementAt } from '../process/confinement.ts';
import { type Env, findProgram, type Variables } from '../process/environment.ts';
import { type ProcessEnd, runProcess } from '../process/run-process.ts';
import { mask } from '../secrets/mask.ts';
import { parseObject } from '../text/json.ts';
import { lastBytes } from '../text/plain-text.ts';
import { oneLine, shorten } from '../text/text.ts';
import type { AccountOf } from './account.ts';
import { dispatch, type Handler } from './fields.ts';
import type { NamedAgent, Reports } from './named-agent.ts';
import type { NeedsOf } from './needs.ts';
import { OpenInput } from './open-input.ts';
import { clip, clipEvent, LastWords, Lines, withoutResult } from './output.ts';
import { failure, type Trouble } from './trouble.ts';

/** All that is particular to one program. */
export interface Adapter {
  readonly name: string;
  /** Its name in messages, as its makers write it. */
  readonly title: string;
  readonly program: string;
  /** Finds the command to start, if looking for `program` on the PATH is not enough. */
  find?(env: Variables): string | undefined;
  /** The command that installs it. */
  readonly install: string;
  /** A sentence on how to log in. */
  readonly login: string;
  readonly reports: Reports;
  /** The least flags that let it edit files and run tests. The user's `args` take their place. */
  permissions(turn: Turn): readonly string[];
  /** What it gets instead where our sandbox holds it. */
  readonly inSandbox?: { readonly permissions: readonly string[]; readonly env?: Env };
  readonly needs: NeedsOf;
  readonly account?: AccountOf;
  /** Variables for it, unless the user has set them. */
  env?(turn: Turn): Readonly<Record<string, string>>;
  /** Its command line, without the prompt, which goes on stdin. */
  args(turn: Turn, permissions: readonly string[]): string[];
  /** For a program that takes messages while it works: one as a line of its stdin. Its reader confirms it by `id`. */
  messageLine?(text: string, id: string): string;
  /** Gives the handlers for one turn's lines, by their `type`. A line that leads to no event is logged as raw output. */
  reader(output: StreamedOutput, turn: Turn): Record<string, Handler>;
  /** How long it may be silent after a result, for a program that cannot tell which result is its last. */
  readonly lingerMs?: number;
  /** One line of stderr, for a program that tells of trouble there first. */
  warned?(output: StreamedOutput, line: string): void;
  /** Settles the result, for a program that tells part of it by its exit code or on stderr. */
  exited?(output: StreamedOutput, code: number, stderr: string): void;
}

/** How long a program may keep running after its result. */
const LINGER_MS = 3000;
/** The same after an error, for a program whose exit code tells what kind of error it was. */
const EXIT_MS = 15_000;
const MOST_DENIALS = 10;
/** A session's name becomes an argument, which on Windows passes through a shell. */
const SESSION = /^\w[\w.:-]{0,199}$/;

export function streamingAgent(adapter: Adapter): Adapter & NamedAgent {
  return {
    ...adapter,
    create:
      ({ args }) =>
      (turn) =>
        run(adapter, args, turn),
    missing: (env) => (commandOf(adapter, env) ? undefined : howToInstall(adapter)),
    isDetected: (env) => commandOf(adapter, env) !== undefined,
  };
}

function howToInstall({ title, program, install }: Adapter): string {
  return `${title} is not installed: \`${program}\` is not on the PATH. Install it with \`${install}\`.`;
}

function commandOf({ find, program }: Adapter, env: Variables): string | undefined {
  return find ? find(env) : findProgram(program, env) && program;
}

async function run(adapter: Adapter, given: readonly string[] | undefined, turn: Turn): Promise<TurnResult> {
  const command = commandOf(adapter, turn.env);
  if (!command) return { outcome: 'unusable', message: howToInstall(adapter) };
  const inSandbox = given ? undefined : await sandboxSettings(adapter, turn);
  const args = adapter.args(turn, given ?? inSandbox?.permissions ?? adapter.permissions(turn));
  const output = new StreamedOutput(adapter, turn);
  const input = openInput(adapter, turn, output);
  const stop = new AbortController();
  const abort = () => stop.abort();
  let timer: NodeJS.Timeout | undefined;
  const end = await runProcess({
    command: [command, ...args],
    needs: adapter.needs({ ...turn, line: args.join(' ') }),
    cwd: turn.cwd,
    onlyInSandbox: inSandbox !== undefined,
    env: { ...adapter.env?.(turn), ...inSandbox?.env, ...turn.env },
    input: input?.stream ?? turn.prompt,
    signal: AbortSignal.any([turn.signal, stop.signal]),
    onOutput(text, stream) {
      output.write(text, stream);
      if (output.result) input?.close();
      else if (stream === 'stdout') input?.noteOutput();
      const { graceMs } = output;
      if (graceMs === 0) abort();
      else if (graceMs) timer ??= setTimeout(abort, graceMs);
      else {
        // A program may take up its work again after a result.
        clearTimeout(timer);
        timer = undefined;
      }
    },
  }).finally(() => {
    clearTimeout(timer);
    input?.close();
  });
  return output.end(end);
}

/** A program with a sandbox of its own may have to run outside ours, so it gets nothing more. */
async function sandboxSettings({ inSandbox, needs }: Adapter, turn: Turn): Promise<Adapter['inSandbox']> {
  if (!inSandbox || !(await confinementAt(turn.cwd)?.isOn())) return undefined;
  return needs({ ...turn, line: inSandbox.permissions.join(' ') }).hasOwnSandbox ? undefined : inSandbox;
}

function openInput({ messageLine }: Adapter, turn: Turn, output: StreamedOutput): OpenInput | undefined {
  if (!messageLine || !turn.onMessage) return undefined;
  const input = new OpenInput();
  input.send(messageLine(turn.prompt, randomUUID()));
  turn.onMessage((text) => {
    const id = randomUUID();
    input.send(messageLine(text, id));
    return new Promise((resolve) => output.unconfirmed.set(id, resolve));
  });
  return input;
}

/** Makes a turn's events and its result from what the program prints. It does no I/O. */
export class StreamedOutput {
  /** How the turn ended, once the stream has said so. `unusable` ends the program at once. */
  result: TurnResult | undefined;
  /** Its result is not its last: it waits for background work of its own, and then goes on. */
  isWaiting = false;
  /** Names the conversation, for `turn.resume`. */
  session: string | undefined;
  /** The model's last message. */
  said: string | undefined;
  /** By the id of each message that was sent in mid-turn, what to call once the model has it. */
  readonly unconfirmed = new Map<string | undefined, () => void>();
  readonly #adapter: Adapter;
  readonly #turn: Turn;
  readonly #handlers: Record<string, Handler>;
  readonly #lastWords = new LastWords();
  readonly #stdout = new Lines((line) => this.#read(line));
  readonly #stderr = new Lines((line) => this.#adapter.warned?.(this, line));
  readonly #denied = new Set<string>();
  #usage: Usage | undefined;
  #events = 0;

  constructor(adapter: Adapter, turn: Turn) {
    this.#adapter = adapter;
    this.#turn = turn;
    this.#handlers = adapter.reader(this, turn);
  }

  /** How long the program may still run, now that it has given a result. Undefined while it has none. */
  get graceMs(): number | undefined {
    if (this.result?.outcome === 'unusable') return 0;
    if (this.isWaiting && this.result?.outcome === 'finished') return undefined;
    const { lingerMs, exited } = this.#adapter;
    return this.result && (lingerMs ?? (this.result.outcome === 'failed' && exited ? EXIT_MS : LINGER_MS));
  }

  emit(event: AgentEvent): void {
    this.#events++;
    if (event.type === 'text') this.said = event.text;
    if (event.type === 'usage') this.#usage = event.usage;
    this.#turn.emit(clipEvent(event));
  }

  /** Notes a tool call that the program's own permissions refused. */
  deny(tool: string, detail: string | undefined): void {
    const subject = detail && shorten(oneLine(mask(detail.replaceAll(this.#turn.cwd + sep, ''))), 120);
    if (this.#denied.size < MOST_DENIALS) this.#denied.add(subject ? `${tool} ${subject}` : tool);
  }

  finish(message = this.said): void {
    this.result = { outcome: 'finished', message };
  }

  fail(trouble: Trouble | undefined, message: string | undefined, resetsAt?: number): void {
    this.result = failure(this.#adapter, trouble, message, resetsAt);
  }

  write(text: string, stream: 'stdout' | 'stderr'): void {
    if (stream === 'stdout') {
      this.#stdout.write(text);
      // A program may print its result with no newline, and then keep running.
      if (text.trimEnd().endsWith('}')) this.#stdout.passIf((line) => parseObject(line) !== undefined);
    } else {
      this.#lastWords.write(text);
      this.#stderr.write(text);
      this.#turn.emit({ type: 'output', text });
    }
  }

  end(end: ProcessEnd): TurnResult {
    this.#stdout.end();
    const said = this.#lastWords.text();
    if (end.how === 'exited') this.#adapter.exited?.(this, end.code, said);
    const { message, ...result } = this.result ?? withoutResult(this.#adapter.title, end, said);
    // A conversation that no longer exists makes it exit before any request, so the turn is known to be free.
    if (this.#turn.resume && this.#events === 0 && end.how === 'exited' && result.outcome === 'failed')
      this.#usage ??= { costUsd: 0 };
    return {
      ...result,
      ...(message && { message: fitted(message, this.#turn.role) }),
      ...(this.#denied.size > 0 && { denied: [...this.#denied] }),
      ...(this.#usage && { usage: this.#usage }),
      ...(result.outcome === 'finished' && SESSION.test(this.session ?? '') && { session: this.session }),
    };
  }

  #read(line: string): void {
    const [parsed, before] = [parseObject(line), this.#events];
    if (parsed) dispatch(this.#handlers, parsed);
    else this.#lastWords.write(`${line}\n`);
    // Every line must give an event, or the agent would be stopped as idle.
    if (this.#events === before) this.#turn.emit({ type: 'output', text: `${clip(line)}\n` });
  }
}

/** Keeps the start of a long message, but the end of a reviewer's, where its verdict is. */
function fitted(message: string, role: Role): string {
  return (role === 'reviewer' ? lastBytes : clip)(message, messageBytes(role));
}

/** One turn's share of totals that cover a whole conversation, of which `earlier` has been counted already. */
export function usageSince(total: Usage, earlier: Usage | undefined): Usage {
  // Totals that have shrunk restarted from zero with this turn.
  if (!earlier || (total.outputTokens ?? 0) < (earlier.outputTokens ?? 0)) return total;
  const since = (key: 'inputTokens' | 'cachedTokens' | 'outputTokens' | 'costUsd') =>
    Math.max(0, (total[key] ?? 0) - (earlier[key] ?? 0));
  // Our estimate of earlier turns cannot be taken off a reported total. This turn then gets no cost, and is estimated
  // too.
  const hasCost = total.costUsd !== undefined && earlier.costUsd !== undefined && !earlier.estimated;
  return {
    inputTokens: since('inputTokens'),
    cachedTokens: since('cachedTokens'),
    outputTokens: since('outputTokens'),
    ...(hasCost && { costUsd: since('costUsd') }),
    ...(total.model && { model: total.model }),
  };
}
