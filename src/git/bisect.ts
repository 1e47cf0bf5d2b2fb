/** The first place at which `isPast` holds. It is known not to at `before`, and to at `past`, so neither is asked. */
export async function bisect(before: number, past: number, isPast: (at: number) => Promise<boolean>): Promise<number> {
  if (past - before <= 1) return past;
  const middle = (before + past) >> 1;
  return (await isPast(middle)) ? bisect(before, middle, isPast) : bisect(middle, past, isPast);
}
