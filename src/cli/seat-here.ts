import { type Caller, findCaller } from '../commands/for-agents/caller.ts';
import { cleanEnv } from '../process/environment.ts';

export function seatHere(): Caller {
  return findCaller(process.cwd(), cleanEnv(process.env));
}
