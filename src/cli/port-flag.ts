import { Refusal } from '../errors.ts';

/** What `--port` gives. Zero stands for any free one. */
export function portOf(flag = '0'): number {
  if (!/^\d+$/.test(flag) || Number(flag) > 65_535)
    throw new Refusal(`--port ${flag} is not a port.`, 'Give a number up to 65535, or leave it out for any free one.');
  return Number(flag);
}
