import { fstatSync, readSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import type { Recorded } from '../engine/events.ts';
import { resultsIn } from '../engine/events.ts';
import { Refusal } from '../errors.ts';
import { readIfThere } from '../files/files.ts';

/** Every record carries it, so that a later release can append to an older journal and an older one will notice. */
const FORMAT = 2;

const CHUNK = 1 << 20;
const NEWLINE = 10;

/** A place in a journal: the last event that was read, and the offset just after the last line that was. */
export interface Position {
  seq: number;
  offset: number;
  /** How many damaged records have been read from the copy. */
  mended?: number;
}

/** Each record that has won its number is also written here. It is read only where the journal is damaged. */
export const copyOf = (journal: string) => join(dirname(journal), 'copy.jsonl');

export interface Entry {
  /** Tells a writer whether the record that won a number is its own. */
  id: string;
  event: Recorded;
}

/**
 * A newline on both sides, so that a record cut short by a crash cannot spoil the next one. `sum` shows damage that
 * leaves valid JSON; the first release wrote none.
 */
export function encode({ id, event }: Entry): Buffer {
  const { seq, at, ...rest } = event;
  const fields = JSON.stringify({ v: FORMAT, seq, id, at, ...rest }).slice(0, -1);
  return Buffer.from(`\n${fields},"sum":${crc32(fields)}}\n`);
}

/**
 * The entries after `position`, which moves as they are read. The first record with each number wins: later ones lost a
 * race, and their writers have decided again. A record that a crash cut short is skipped, and an unfinished one is left
 * for later. Records that were whole and have been damaged come from the copy, or else one `events-lost` in their place.
 */
export function* readEntries(fd: number, file: string, position: Position): Generator<Entry> {
  // Most reads find one record or none, and a buffer this small comes from Node's pool.
  let size = 4000;
  for (;;) {
    const buffer = Buffer.allocUnsafe(size);
    const bytes = buffer.subarray(0, readSync(fd, buffer, 0, size, position.offset));
    let start = 0;
    for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
      const isBlank = end === start;
      const entry = isBlank ? undefined : decode(bytes.toString('utf8', start, end), file);
      const next = position.offset + end + 1 - start;
      start = end + 1;
      // A record that was cut short has no newline of its own, so a broken line at the very end was whole once.
      const lastLost = entry ? entry.event.seq - 1 : !isBlank && next === fstatSync(fd).size ? position.seq + 1 : 0;
      if (lastLost > position.seq && !isStillToCome(fd, next, position.seq + 1, lastLost)) {
        const at = entry?.event.at ?? fstatSync(fd).mtime.toISOString();
        // Damage at the very end may hide any number of records.
        yield* inPlaceOfDamage(file, position, { to: lastLost, andLater: !entry, at });
      }
      position.offset = next;
      if (entry?.event.seq !== position.seq + 1) continue;
      position.seq++;
      yield entry;
    }
    if (bytes.length < size) return;
    size = start === 0 ? size * 4 : CHUNK;
  }
}

function* inPlaceOfDamage(
  file: string,
  position: Position,
  { to, andLater, at }: { to: number; andLater: boolean; at: string },
): Generator<Entry> {
  const entries = readIfThere(copyOf(file))
    .split('\n')
    .flatMap((line) => decode(line, file) ?? []);
  const copies = new Map(entries.map((entry) => [entry.event.seq, entry]));
  while (position.seq < to || (andLater && copies.has(position.seq + 1))) {
    const from = ++position.seq;
    const copy = copies.get(from);
    if (copy) position.mended = (position.mended ?? 0) + 1;
    else while (position.seq < to && !copies.has(position.seq + 1)) position.seq++;
    yield copy ?? { id: '', event: { type: 'events-lost', from, seq: position.seq, at } };
  }
}

/**
 * Whether a number from `from` to `to`, which a record has skipped, comes after `offset`. Then that record does not
 * count: its own number is damaged, or a release that could not read past the damage went on from before it.
 */
function isStillToCome(fd: number, offset: number, from: number, to: number): boolean {
  const rest = Buffer.allocUnsafe(Math.max(0, fstatSync(fd).size - offset));
  const text = rest.toString('latin1', 0, readSync(fd, rest, 0, rest.length, offset));
  for (const [, seq] of text.matchAll(/^\{"v":\d+,"seq":(\d+),/gm))
    if (Number(seq) >= from && Number(seq) <= to) return true;
  return false;
}

function decode(line: string, file: string): Entry | undefined {
  let record: unknown;
  try {
    record = JSON.parse(line);
  } catch {
    return undefined;
  }
  if (typeof record !== 'object' || record === null || !('v' in record) || typeof record.v !== 'number')
    return undefined;
  if (record.v > FORMAT) {
    throw new Refusal(
      `${file} was written by a newer tillgreen (journal format ${record.v}; this one reads ${FORMAT}).`,
      'Upgrade tillgreen. The journal has not been changed.',
    );
  }
  const { v, id, sum, ...event } = record as Recorded & { v: number; id: string; sum?: number };
  if (sum !== undefined && sum !== crc32(line.slice(0, line.lastIndexOf(',"sum":')))) return undefined;
  return Number.isInteger(event.seq) && typeof event.type === 'string'
    ? { id, event: v < FORMAT ? upgraded(event) : event }
    : undefined;
}

/** Format 1 may hold a check's result with no `key` and no `cause`. */
function upgraded(event: Recorded): Recorded {
  for (const result of resultsIn(event)) {
    result.key ??= result.name;
    if (!result.ok) Object.assign(result, { cause: result.cause ?? { type: 'unknown' }, output: result.output ?? '' });
  }
  return event;
}
