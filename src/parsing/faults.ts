import { closest } from 'fastest-levenshtein';

/** The keys and list positions that lead to a value. */
export type Place = readonly PropertyKey[];

/** A problem that has yet to be given its file and line. */
export interface Fault {
  place: Place;
  message: string;
  /** Points at the key, not at its value. */
  onKey?: boolean;
}

/** Past this many, a list of faults helps nobody, and finding nearest names for it is slow. */
export const maxFaults = 100;

export const quote = (text: string): string => JSON.stringify(text.length > 200 ? `${text.slice(0, 200)}…` : text);

/** The known word most like `word`. Only beginnings are compared, since the time grows with the product of the lengths. */
export function nearest(word: string, known: string[]): string {
  const beginnings = known.map((each) => each.slice(0, 64));
  return known[beginnings.indexOf(closest(word.slice(0, 64), beginnings))] ?? word;
}
