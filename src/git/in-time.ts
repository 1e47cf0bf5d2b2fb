import type { ChildProcess } from 'node:child_process';
import { duration } from '../text/text.ts';

/** `reply`, unless it takes longer than `ms`. Then `leader` is killed with its group, and this rejects. */
export function inTime<T>(reply: Promise<T>, leader: ChildProcess, ms: number | undefined): Promise<T> {
  if (ms === undefined) return reply;
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      try {
        process.kill(-Number(leader.pid), 'SIGKILL');
      } catch {
        // Windows has no groups.
        leader.kill('SIGKILL');
      }
      reject(new Error(`git gave no answer in ${duration(ms)}`));
    }, ms);
    reply.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
