import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import { digestOf } from '../../files/files.ts';
import { sleptThrough } from '../../process/signals.ts';
import type { ProjectReader } from './project-reader.ts';

const POLL_MS = 300;
const BEAT_MS = 1000;
const RETRY_MS = 1000;
/** The stream may share its process with the runner, so it rests this many times as long as it has worked. */
const REST = 5;

/**
 * Sends `view` when the goal has changed, `pulse` when a page should fetch its data again, `beat` to show
 * that the server still answers, and `end` when it closes. A view's id is its hash: a page that reconnects gets the
 * present one, unless that is what it has.
 */
export function streamViews(c: Context, reader: ProjectReader, closing: AbortSignal): Response {
  const goal = c.req.query('goal');
  return streamSSE(c, async (stream) => {
    let [id, viewStamp, logStamp] = [c.req.header('Last-Event-ID'), '', ''];
    let [read, beatAt] = [reader.readingMs, performance.now()];
    while (!stream.aborted) {
      const [isLast, began] = [closing.aborted, performance.now()];
      const stamps = reader.stamps(goal);
      if (stamps.view !== viewStamp) {
        const data = JSON.stringify(await reader.view(goal));
        const hash = digestOf(data, 16);
        if (hash !== id) await stream.writeSSE({ event: 'view', id: hash, data });
        id = hash;
      }
      if (stamps.view !== viewStamp || stamps.logs !== logStamp)
        await stream.writeSSE({ event: 'pulse', data: 'changed', retry: RETRY_MS });
      [viewStamp, logStamp] = [stamps.view, stamps.logs];
      if (isLast) return stream.writeSSE({ event: 'end', data: 'closed' });
      if (began - beatAt > BEAT_MS) {
        await stream.writeSSE({ event: 'beat', data: 'here' });
        beatAt = began;
      }
      const worked = performance.now() - began + reader.readingMs - read;
      read = reader.readingMs;
      const rest = Math.min(10 * POLL_MS, Math.max(POLL_MS, REST * worked));
      await sleptThrough(rest, closing);
    }
  });
}
