import type { Env } from '../process/environment.ts';

/** What a runner says of one test, or a linter of one finding. The files in reporters/ write this too. */
export interface Result {
  /** `broken` fails, but is no test that ran: a file that cannot load, a hook that throws, a finding. */
  status: 'passed' | 'failed' | 'skipped' | 'broken';
  /** Absolute, or relative to the command's folder. It begins the id, unless `isIdWhole`. */
  file?: string;
  /** The parts of the id. */
  titles: string[];
  isIdWhole?: true;
  name?: string;
  message?: string;
  /** Its runner named only the failures, so nobody can tell which tests ran. */
  isPartial?: true;
}

/** A command that is about to run. */
export interface Launch {
  command: string;
  cwd: string;
  env: Env;
  /** Private, and removed afterwards. */
  folder: string;
}

/** Some tests of one file. A runner that knows files runs the whole file, and the others go by the names. */
export interface Wanted {
  /** Relative to the command's folder. For a test that is known only by its id, what that begins with. */
  place: string;
  names: string[];
}

/** Undefined means that the runner did not report, and an empty list that it found no test. */
export type Read = (output: string) => Result[] | undefined;

/** One or more test runners whose results come the same way. */
export interface Runner {
  /** What to set in the command's environment. */
  variables?(launch: Launch): Env;
  /** Makes it run `only` some tests, and gives what else to set. Undefined if those are not its own, or it cannot. */
  narrow?(launch: Launch, only: readonly Wanted[]): Env | undefined;
  /** The same for a runner that heeds no variable: gives the command to run, in a POSIX shell. */
  narrowCommand?(launch: Launch, only: readonly Wanted[]): string | undefined;
  /** Whether a command that failed with this output may have done so only because of those variables. */
  isDisturbed?(output: string, launch: Launch): boolean;
  /** Whether it needs stdout and stderr in the order in which they were written. */
  needsOnePipe?(launch: Launch): boolean;
  /** Called before the command runs. What it returns is called afterwards, with the output as plain text. */
  watch?(launch: Launch): Read;
}

/** Reads what fails a command from its output, as plain text. */
export type Linter = (output: string) => Result[];

export function finding(file: string, line: string | undefined, rule: string | undefined, text: string): Result {
  const title = rule ? `${rule}: ${text}` : text;
  return {
    status: 'broken',
    file,
    // Some messages point at another line, as in "already defined on line 3".
    titles: [title.replace(/\b(lines?) \d+/g, '$1 N').replace(/(\.\w+):\d+(?::\d+)?/g, '$1')],
    message: line ? `line ${line}: ${text}` : text,
  };
}
