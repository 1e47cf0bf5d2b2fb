// Input and output for the small programs, which cannot spare the 5 ms that Node's streams take to load.
import { writeSync } from 'node:fs';
import { sleepSync } from '../files/files.ts';

export function write(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  try {
    for (let at = 0; at < bytes.length; ) at += patiently(() => writeSync(descriptor, bytes, at));
  } catch {
    // The reader has gone away.
  }
}

/** A caller may hand over pipes that do not block. Windows ends a pipe with an error. */
export function patiently(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      const { code, syscall } = error as NodeJS.ErrnoException;
      if (code === 'EOF' && syscall === 'read') return 0;
      if (code !== 'EAGAIN') throw error;
      sleepSync(1);
    }
  }
}
