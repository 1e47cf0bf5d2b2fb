/** Whether a shell found no such program. cmd.exe exits with 9009 only from a script, and otherwise with 1. */
export function isNotFound(code: number, output = ''): boolean {
  if (process.platform !== 'win32') return code === 127;
  return code === 127 || code === 9009 || (code === 1 && /^'[^']+' is not recognized as an internal/m.test(output));
}

/** Whether a shell could not find the program, or could not run it. */
export const isNotStarted = (code: number, output?: string): boolean => code === 126 || isNotFound(code, output);
