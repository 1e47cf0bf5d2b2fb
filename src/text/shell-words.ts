/** A word as the user would type it in this system's shell. */
export function shellWord(word: string): string {
  if (/^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word)) return word;
  // cmd.exe knows no single quotes. It, PowerShell and Git Bash agree on double ones, around text that none expands.
  if (process.platform === 'win32' && !/["$`%!\n“”„]|\\(?:\\|$)/.test(word)) return `"${word}"`;
  return quoteForSh(word);
}

/** A word for a script that sh runs, on any system. */
export const quoteForSh = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;
