// A result: what a worker hands in for an order, with the files that its events point to.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Activity } from '../../engine/agent.ts';
import type { Event } from '../../engine/events.ts';
import { filesUnder, portablePath, replaceFile } from '../../files/files.ts';
import type { NoteChange } from '../../memory/memory.ts';
import { maskFields } from '../../secrets/mask.ts';
import type { Files } from './transport.ts';

export interface Result {
  /** The event that reports the step and, after a turn's, that of its capture. None while it is under way. */
  events: Event[];
  warnings: string[];
  notes: NoteChange[];
  /** The identity of the worker. */
  worker: string;
  /** The latest, for live views. */
  activity?: Activity;
}

const RESULT = 'result.json';
/** No part of it can lead out of the folder. */
const LOG = /^logs(?:\/[^./\\][^/\\]*)+$/;
const MOST_LOG_BYTES = 64_000_000;
/** What is kept of each log once those before it have taken the room. */
const TAIL_BYTES = 100_000;

/** `folder` is the goal's state folder on the worker, which holds only what this step wrote. Without it, no log is sent. */
export function filesOfResult(result: Result, folder: string | undefined): Files {
  const files = new Map<string, string | Buffer>([[RESULT, JSON.stringify(maskFields(result))]]);
  if (folder === undefined) return files;
  let room = MOST_LOG_BYTES;
  for (const file of filesUnder(join(folder, 'logs'))) {
    const path = portablePath(folder, file);
    let content = readFileSync(file);
    if (!path.endsWith('.png') && content.length > Math.max(room, TAIL_BYTES))
      content = Buffer.concat([Buffer.from('[… only the end was sent …]\n'), content.subarray(-TAIL_BYTES)]);
    room -= content.length;
    files.set(path, content);
  }
  return files;
}

/** Puts the logs into the goal's state folder on the coordinator. */
export function takeResult(files: Files, folder: string): Result {
  for (const [path, content] of files)
    if (LOG.test(path)) replaceFile(join(folder, path), content, { makeFolder: true });
  return JSON.parse(String(files.get(RESULT)));
}

/** The commits that a result's events name, and that only its worker has. */
export function commitsIn({ events }: Result): string[] {
  return events.flatMap((event) => {
    if (event.type === 'captured') return [event.commit, event.leftOut?.commit ?? []].flat();
    return event.type === 'prepared' ? event.commit : (event.type === 'checked' && event.verdict.fixed) || [];
  });
}
