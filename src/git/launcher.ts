// On Linux, Node starts a program by copying its whole process. That holds up the event loop for 3 ms, and for longer
// as the heap grows, and a task takes many calls of git. So small shells are kept at hand, and they start git.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { quoteForSh } from '../process/shell-words.ts';
import { inTime } from './in-time.ts';
import { newEnd, readUntil } from './read-until.ts';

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

/** These differ from call to call. The other variables are a shell's own, and it serves only calls that have the same. */
const PER_CALL = /^(?:GIT|TILLGREEN_MARK)_\w+$/;
const IDLE_MS = 30_000;
const MOST_INPUT = 16_384;
/** What a shell gives for a program that it could not start. */
const NOT_STARTED = [126, 127];
const STDERR_BYTES = 1 << 20;

const idle = new Set<Launcher>();

/** Gives undefined if git was not started, and must be spawned: that can take any input, and says what is wrong. */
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
  /** Follows a command's output on both streams. */
  readonly #end = newEnd();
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
    // In braces, a command that a kill has cut in two is a syntax error, and not another command.
    stdin.write(`{ ${command}; printf '%s%03d' '${this.#end}' $?; printf %s '${this.#end}' >&2; }\n`);
    const streams = Promise.all([
      readUntil(stdout, this.#end, { maxBytes, more: 3 }),
      readUntil(stderr, this.#end, { maxBytes: STDERR_BYTES }),
    ]);
    const [output, errors] = await inTime(streams, this.#shell, timeoutMs).finally(() => this.#keepsUsAlive(false));
    if (output.after !== undefined && errors.after !== undefined) this.#rest();
    return { code: Number(output.after ?? 128), stdout: output.bytes, stderr: errors.bytes.toString() };
  }

  #rest(): void {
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
