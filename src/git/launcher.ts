// On Linux, Node starts a program by copying its whole process. That holds up the event loop for 3 ms, and for longer
// as the heap grows, and a task takes many calls of git. So small shells are kept at hand, and they start git.
import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { quoteForSh } from '../process/shell-words.ts';
import { duration } from '../text/text.ts';

/** A call of git. Output beyond `maxBytes` may be dropped. */
export interface Call {
  args: readonly string[];
  cwd: string;
  env: Readonly<Record<string, string>>;
  input: string | Buffer | undefined;
  maxBytes: number;
  timeoutMs?: number | undefined;
}

export interface Reply {
  code: number;
  stdout: Buffer;
  stderr: string;
}

/** These are exported for each call. A shell starts with the other variables, and serves only calls with the same. */
const PER_CALL = /^(?:GIT|TILLGREEN_MARK)_\w+$/;
const IDLE_MS = 30_000;
const MOST_INPUT = 16_384;
/** What a shell gives for a program that it could not start. */
const NOT_STARTED = [126, 127];
const STDERR_BYTES = 1 << 20;

const idle = new Set<Launcher>();

/** Undefined if git was not started. The caller then spawns it, which works for any input and gives a proper error. */
export async function launch(call: Call): Promise<Reply | undefined> {
  const { args, cwd, env, input = '' } = call;
  if (process.platform !== 'linux' || typeof input !== 'string' || input.length > MOST_INPUT) return undefined;
  const [own, perCall] = [[], []] as [[string, string][], string[]];
  for (const [name, value] of Object.entries(env)) {
    if (PER_CALL.test(name)) perCall.push(quoteForSh(`${name}=${value}`));
    else own.push([name, value]);
  }
  const git = [
    `cd -P ${quoteForSh(cwd.startsWith('/') ? cwd : `${process.cwd()}/${cwd}`)} || exit 127`,
    ...perCall.map((variable) => `export ${variable}`),
    `exec git ${args.map(quoteForSh).join(' ')}`,
  ].join('; ');
  const command = input === '' ? `(${git}) </dev/null` : `printf %s ${quoteForSh(input)} | (${git})`;
  if (command.includes('\0')) return undefined;

  const key = own.flat().join('\0');
  const launcher = [...idle].find((other) => other.key === key) ?? new Launcher(key, Object.fromEntries(own));
  const reply = await launcher.run(command, call);
  return reply && NOT_STARTED.includes(reply.code) ? undefined : reply;
}

/** A shell that runs one command at a time. It ends with its input, so it cannot outlive this process. */
class Launcher {
  readonly key: string;
  readonly #shell: ChildProcessWithoutNullStreams;
  /** Marks the end of a command's output on both streams. It is random, so that no repository can hold it. */
  readonly #end = `end-${Math.random()}-${Math.random()}`;
  #timer: NodeJS.Timeout | undefined;

  constructor(key: string, env: Call['env']) {
    this.key = key;
    // In a group of its own, Ctrl-C cannot cut git short while it saves work.
    this.#shell = spawn('/bin/sh', { cwd: '/', env, detached: true });
    this.#shell.on('error', () => {}).on('exit', () => idle.delete(this));
    // Bash takes these options from the environment.
    this.#shell.stdin?.on('error', () => {}).write('set +euvx\n');
  }

  async run(command: string, { maxBytes, timeoutMs }: Call): Promise<Reply | undefined> {
    const { pid, stdin, stdout, stderr } = this.#shell;
    if (pid === undefined) return undefined;
    idle.delete(this);
    clearTimeout(this.#timer);
    this.#keepsUsAlive(true);
    // If we are killed while writing this, the unclosed brace keeps the shell from running half a command.
    stdin.write(`{ ${command}; printf '%s%03d' '${this.#end}' $?; printf %s '${this.#end}' >&2; }\n`);
    const streams = Promise.all([
      readUntil(stdout, this.#end, { maxBytes, more: 3 }),
      readUntil(stderr, this.#end, { maxBytes: STDERR_BYTES }),
    ]);
    const [output, errors] = await inTime(streams, this.#shell, timeoutMs).finally(() => this.#keepsUsAlive(false));
    if (output.after !== undefined && errors.after !== undefined) this.#becomeIdle();
    return { code: Number(output.after ?? 128), stdout: output.bytes, stderr: errors.bytes.toString() };
  }

  #becomeIdle(): void {
    idle.add(this);
    this.#timer = setTimeout(() => {
      idle.delete(this);
      this.#shell.stdin.end();
    }, IDLE_MS).unref();
  }

  #keepsUsAlive(does: boolean): void {
    const { stdin, stdout, stderr } = this.#shell;
    for (const handle of [this.#shell, ...([stdin, stdout, stderr] as Socket[])]) does ? handle.ref() : handle.unref();
  }
}

/**
 * One answer of a process that gives many: at most `maxBytes` of what comes before `end`, and the `more` characters
 * after it. `after` is missing if the process ended first.
 */
function readUntil(
  stream: Readable,
  end: string,
  { maxBytes, more = 0 }: { maxBytes: number; more?: number },
): Promise<{ bytes: Buffer; after?: string }> {
  const endLength = end.length + more;
  const chunks: Buffer[] = [];
  let [size, last] = [0, ''];
  return new Promise((resolve) => {
    const finish = (length: number, after?: string) => {
      stream.off('data', onData).off('close', onClose);
      resolve({ bytes: Buffer.concat(chunks).subarray(0, Math.min(length, maxBytes)), after });
    };
    const onClose = () => finish(size);
    const onData = (chunk: Buffer) => {
      if (size < maxBytes) chunks.push(chunk);
      size += chunk.length;
      last = (last + chunk.subarray(-endLength).toString('latin1')).slice(-endLength);
      if (last.length === endLength && last.startsWith(end)) finish(size - endLength, last.slice(end.length));
    };
    if (stream.closed) onClose();
    else stream.on('data', onData).on('close', onClose);
  });
}

/** `reply`, unless it takes longer than `ms`. Then `leader` is killed with its group, and this rejects. */
export function inTime<T>(reply: Promise<T>, leader: ChildProcess, ms: number | undefined): Promise<T> {
  if (ms === undefined) return reply;
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      try {
        process.kill(-Number(leader.pid), 'SIGKILL');
      } catch {
        // Windows has no groups.
        leader.kill('SIGKILL');
      }
      reject(new Error(`git gave no answer in ${duration(ms)}`));
    }, ms);
    reply.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
