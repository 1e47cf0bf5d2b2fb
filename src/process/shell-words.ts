/** A word as a shell needs it typed. */
export function shellWord(word: string): string {
  if (/^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word)) return word;
  // cmd.exe knows no single quotes. It, PowerShell and Git Bash agree on double ones, around text that none expands.
  if (process.platform === 'win32' && !/["$`%!\n“”„]|\\(?:\\|$)/.test(word)) return `"${word}"`;
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
