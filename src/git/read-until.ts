import type { Readable } from 'node:stream';

/** A marker that no output can hold, since it is random. */
export const newEnd = () => `end-${Math.random()}-${Math.random()}`;

/**
 * One answer of a process that gives many: at most `maxBytes` of what comes before `end`, and the `more` characters
 * after it. `after` is missing if the process ended first.
 */
export function readUntil(
  stream: Readable,
  end: string,
  { maxBytes, more = 0 }: { maxBytes: number; more?: number },
): Promise<{ bytes: Buffer; after?: string }> {
  const endLength = end.length + more;
  const chunks: Buffer[] = [];
  let [size, last] = [0, ''];
  return new Promise((resolve) => {
    const finish = (length: number, after?: string) => {
      stream.off('data', onData).off('close', onClose);
      resolve({ bytes: Buffer.concat(chunks).subarray(0, Math.min(length, maxBytes)), after });
    };
    const onClose = () => finish(size);
    const onData = (chunk: Buffer) => {
      if (size < maxBytes) chunks.push(chunk);
      size += chunk.length;
      last = (last + chunk.subarray(-endLength).toString('latin1')).slice(-endLength);
      if (last.length === endLength && last.startsWith(end)) finish(size - endLength, last.slice(end.length));
    };
    if (stream.closed) onClose();
    else stream.on('data', onData).on('close', onClose);
  });
}
