import { readIfThere } from '../files/files.ts';
import { parseObject } from '../text/json.ts';
import type { LoggedEvent } from './turn-activity.ts';

/** What an agent streamed in one turn. A line that is half written, or was cut at the log's cap, is skipped. */
export function readTurnLog(file: string): LoggedEvent[] {
  return readIfThere(file)
    .split('\n')
    .flatMap((line) => parseObject<LoggedEvent>(line) ?? []);
}
