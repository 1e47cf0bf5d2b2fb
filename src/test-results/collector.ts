import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import type { Failing } from '../engine/results.ts';
import { listIfThere, readIfThere } from '../files/files.ts';
import { scriptsByName } from '../packages/manifest.ts';
import type { Env } from '../process/environment.ts';
import { parseObject } from '../text/json.ts';
import { plainText } from '../text/plain-text.ts';
import { failsLast } from './chain.ts';
import type { RanTest } from './list.ts';
import type { Launch, Read, Result, Wanted } from './source.ts';
import { summarise } from './summary.ts';
import { LINTERS, RUNNERS } from './table.ts';
import { tally } from './tally.ts';

/** In characters. Longer output is not read at all, since a part of it would look like a run that lost tests. */
const LONGEST_OUTPUT = 32_000_000;

/** Collects the results by test of one run of a shell command. */
export class Collector {
  /** The command and the environment to run it with. */
  readonly command: string;
  readonly env: Env;
  /** Whether it may leave tests out. That is settled beforehand, so nothing that the command does can hide it. */
  readonly isNarrowed: boolean;
  readonly #launch: Launch;
  readonly #reads: Read[];
  /** How much it has printed. That goes to files, so that a flood of output takes no memory. */
  #length = 0;

  /** Undefined where it cannot be prepared, as without a temporary folder. */
  static begin(
    command: string,
    { cwd, env, shell, only }: { cwd: string; env: Env; shell?: string; only?: readonly Wanted[] },
  ): Collector | undefined {
    let folder: string | undefined;
    try {
      folder = mkdtempSync(resolve(tmpdir(), 'tillgreen-results-'));
      return new Collector({ command, cwd, env, folder }, shell, only);
    } catch {
      if (folder) remove(folder);
      return undefined;
    }
  }

  private constructor(launch: Launch, shell: string | undefined, only: readonly Wanted[] = []) {
    const isPosix = shell ? /\b(?:ba|da|z|k)?sh(?:\.exe)?$/.test(shell) : process.platform !== 'win32';
    const onePipe = isPosix && RUNNERS.some((runner) => runner.needsOnePipe?.(launch));
    const isOursToSet = mayBeSet(launch);
    const variables = RUNNERS.flatMap((runner) => Object.entries(runner.variables?.(launch) ?? {}));
    const [shorter] = (isPosix && only.length > 0 ? RUNNERS : []).flatMap(
      (runner) => runner.narrowCommand?.(launch, only) ?? [],
    );
    this.command = `${onePipe ? 'exec 2>&1; ' : ''}${shorter ?? launch.command}`;
    const { TILLGREEN_NARROWED: _, ...inherited } = launch.env;
    const env = {
      ...inherited,
      ...Object.fromEntries(variables.filter(([name]) => isOursToSet(name))),
      TILLGREEN_RESULTS: launch.folder,
    };
    const narrowings = (only.length > 0 ? RUNNERS : [])
      .map((runner) => runner.narrow?.({ ...launch, env }, only))
      .filter((more) => more && Object.keys(more).every(isOursToSet));
    this.isNarrowed = narrowings.length > 0 || shorter !== undefined;
    this.env = Object.assign(env, ...narrowings, this.isNarrowed && { TILLGREEN_NARROWED: '1' });
    this.#launch = launch;
    this.#reads = RUNNERS.flatMap((runner) => runner.watch?.(launch) ?? []);
  }

  write(text: string, stream: 'stdout' | 'stderr'): void {
    this.#length += text.length;
    try {
      if (this.#length <= LONGEST_OUTPUT) appendFileSync(join(this.#launch.folder, stream), text);
    } catch {
      // With a piece missing, it must not be read either.
      this.#length = Infinity;
    }
  }

  /** Whether a command that failed shows that our variables made it fail. */
  hasDisturbed(): boolean {
    const output = this.#output();
    return RUNNERS.some((runner) => runner.isDisturbed?.(output, this.#launch));
  }

  /** `ran` is undefined if no runner reported. Then `tallied` is how many tests the output says ran. */
  results(hasFailed: boolean): { ran?: RanTest[]; tallied?: number; failing: Failing[]; mayHideMore?: boolean } {
    try {
      const output = plainText(this.#output());
      const reports = [...readReports(this.#launch.folder), ...this.#reads.map((read) => read(output))];
      const findings = hasFailed ? lint(output) : [];
      const reported = reports.filter((report) => report !== undefined);
      if (reported.length + findings.length === 0) {
        const tallied = tally(output);
        return tallied === 0 && !hasFailed ? { ran: [], failing: [] } : { tallied, failing: [] };
      }
      const { ran, failing } = summarise([...reported.flat(), ...findings], this.#launch.cwd);
      const isCounted = reported.length > 0 && !reported.flat().some(({ isPartial }) => isPartial);
      const what = reported.flat().some(({ status }) => status === 'failed' || status === 'broken')
        ? 'tests'
        : 'findings';
      const scripts = () => scriptsByName(readIfThere(join(this.#launch.cwd, 'package.json')));
      const mayHideMore = hasFailed && !failsLast(this.#launch.command, scripts(), what);
      return { ran: isCounted ? ran : undefined, failing, mayHideMore };
    } catch {
      // The command can write anything into the folder. The exit code still holds.
      return { failing: [] };
    }
  }

  close(): void {
    remove(this.#launch.folder);
  }

  #output(): string {
    const streams = this.#length <= LONGEST_OUTPUT ? ['stdout', 'stderr'] : [];
    return streams.map((stream) => readIfThere(join(this.#launch.folder, stream))).join('\n');
  }
}

function remove(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // Windows refuses while a process that outlived the command has a file open.
  }
}

/**
 * Setting a variable that was unset would override a default such as `${NAME:-x}` or make's `NAME ?= x`, and make
 * would export a variable of that name which it had kept to itself.
 */
function mayBeSet({ command, cwd, env }: Launch): (name: string) => boolean {
  const read = (...files: string[]) => files.map((file) => readIfThere(join(cwd, file))).join('\n');
  const scripts = `${command}\n${/\b(?:npm|pnpm|yarn|bun)\b/.test(command) ? read('package.json') : ''}`;
  const makefile = /\bg?make\b/.test(command) ? read('GNUmakefile', 'Makefile', 'makefile') : '';
  return (name) => name in env || !(makefile.includes(name) || new RegExp(`\\$\\{${name}:?[-=]`).test(scripts));
}

/** One file for each process that the files of reporters/ spoke for, named so that they sort by their start. */
function readReports(folder: string): Result[][] {
  const files = listIfThere(folder).filter((file) => file.endsWith('.jsonl'));
  return files.sort().map((file) =>
    readIfThere(file)
      .split('\n')
      .flatMap((line) => parseObject<Result>(line) ?? []),
  );
}

/** `pnpm -r` begins each line with a package's folder and its script. Paths in such lines start from that folder. */
export function lint(output: string): Result[] {
  const read = (text: string) => LINTERS.flatMap((linter) => linter(text));
  const scripts = new Map([...output.matchAll(/^((\S+) [\w:.-]+)\$ /gm)].map(([, label, at]) => [`${label}: `, at]));
  if (scripts.size === 0) return read(output);
  const byScript = new Map<string, string>();
  for (const line of output.split('\n')) {
    const start = /^\S+ \S+: /.exec(`${line} `)?.[0] ?? '';
    const label = scripts.has(start) ? start : '';
    byScript.set(label, `${byScript.get(label) ?? ''}${line.slice(label.length)}\n`);
  }
  return [...byScript].flatMap(([label, text]) =>
    read(text).map(({ file, ...result }) => ({
      ...result,
      file: file && !isAbsolute(file) ? join(scripts.get(label) ?? '', file) : file,
    })),
  );
}
