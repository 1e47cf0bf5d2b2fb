// Reading whatever was thrown.

/** One thing that is wrong in a file. Lines and columns count from 1. */
export interface Problem {
  file: string;
  line?: number;
  column?: number;
  message: string;
}

/** Bad input, or a run that cannot start. It names the cause and the next step; any other error is a bug. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  /** What to do about it. */
  readonly hint: string | undefined;
  /** Every fault of the file that was refused, if it was a file. */
  readonly problems: readonly Problem[];

  constructor(message: string, hint?: string, problems: readonly Problem[] = []) {
    super([message, ...problems.map(describeProblem)].join('\n'));
    this.hint = hint;
    this.problems = problems;
  }
}

/** The cause, and then the next step. */
export function describeRefusal({ message, hint }: Refusal, between = '\n'): string {
  return hint ? message + between + hint : message;
}

function describeProblem({ file, line, column, message }: Problem): string {
  return `${[file, line, column].filter((part) => part !== undefined).join(':')}: ${message}`;
}

export function messageOf(error: unknown): string {
  return typeof error === 'object' && error && 'message' in error ? String(error.message) : String(error);
}

/** The system's own errors name their cause, such as a full disk. They are no bug of ours. */
export function isSystemError(error: unknown): error is Error & { code: unknown } {
  return error instanceof Error && 'code' in error;
}
