// Choosing notes: for a prompt, and for a search.

import { isSystemError, Refusal } from '../errors.ts';
import { bm25, terms } from '../reasoning/bm25.ts';
import { firstBytes, plainText } from '../text/plain-text.ts';
import { oneLine, shorten } from '../text/text.ts';
import type { Memory, StoredNote } from './memory.ts';
import type { Note, Recalled } from './notes.ts';

const SHARED_BYTES = 4000;
const PRIVATE_BYTES = 2000;
const NOTE_BYTES = 1500;
/** What a prompt puts around each note. */
const FRAME_BYTES = 30;

export interface Found extends Note {
  /** The line that fits best. */
  excerpt: string;
}

/** What a prompt on `topic` carries. A memory that cannot be read gives nothing: no task should wait for its notes. */
export function recall(memory: Memory, topic: string): Recalled {
  let all: StoredNote[] = [];
  try {
    all = memory.notes();
  } catch (error) {
    if (!(error instanceof Refusal || isSystemError(error))) throw error;
  }
  const room = { shared: SHARED_BYTES, private: PRIVATE_BYTES };
  const notes: Note[] = [];
  for (const { item } of rankNotes(all, topic)) {
    const { name, shared } = item;
    const kind = shared ? 'shared' : 'private';
    if (room[kind] <= 0) continue;
    const text = fitted(item, topic);
    room[kind] -= Buffer.byteLength(name + text) + FRAME_BYTES;
    if (room[kind] >= 0) notes.push({ name, shared, text });
  }
  return { notes, leftOut: all.length - notes.length };
}

/** Best first. A note that only holds the query as a part of a word comes last. */
export function search(notes: readonly StoredNote[], query: string): Found[] {
  const holds = (text: string) => text.toLowerCase().includes(query.trim().toLowerCase());
  return rankNotes(notes, query).flatMap(({ item: { name, shared, text }, score }) => {
    if (score === 0 && !holds(`${name}\n${text}`)) return [];
    const lines = linesOf(text);
    const best = lines.find(holds) ?? ranked(lines, query, (line) => line)[0]?.item ?? '';
    return [{ name, shared, text, excerpt: shorten(oneLine(best), 200) }];
  });
}

function rankNotes(notes: readonly StoredNote[], query: string) {
  const newestFirst = notes.toSorted((a, b) => b.writtenAt - a.writtenAt);
  return ranked(newestFirst, query, ({ name, text }) => `${name.replace(/\.md$/, '')}\n${text}`);
}

/** A long note gives the lines that bear most on the topic, and then its latest. */
function fitted({ name, shared, text }: Note, topic: string): string {
  if (Buffer.byteLength(text) <= NOTE_BYTES) return plainText(text);
  const lines = linesOf(text).map((line, at) => ({ line, at }));
  const kept: typeof lines = [];
  let room = NOTE_BYTES;
  for (const { item } of ranked(lines.reverse(), topic, ({ line }) => line)) {
    const line = firstBytes(plainText(item.line), NOTE_BYTES / 2);
    room -= Buffer.byteLength(line) + 1;
    if (room < 0) break;
    kept.push({ ...item, line });
  }
  const rest = `[Only a part. \`tillgreen memory read ${shared ? '--shared ' : ''}${name}\` gives all of it.]`;
  return [...kept.sort((a, b) => a.at - b.at).map(({ line }) => line), rest].join('\n');
}

function linesOf(text: string): string[] {
  return text.split('\n').filter((line) => line.trim());
}

/** Ties keep their order. */
function ranked<T>(items: readonly T[], query: string, textOf: (item: T) => string): { item: T; score: number }[] {
  const documents = items.map((item) => terms(textOf(item)));
  const scores = bm25(query, documents);
  return items.map((item, at) => ({ item, score: scores[at] ?? 0 })).sort((a, b) => b.score - a.score);
}
