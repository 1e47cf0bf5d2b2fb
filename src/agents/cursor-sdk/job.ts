// What passes between a turn and the process that holds Cursor's SDK.
import type { AgentEvent, TurnResult } from '../../engine/agent.ts';

/** The one line on the process's stdin. The end of stdin cancels it. */
export interface Job {
  /** The SDK's entry file. */
  sdk: string;
  name: string;
  prompt: string;
  model?: string;
  place:
    | { kind: 'local'; sandbox: boolean /** A folder for conversations. */; store?: string; resume?: string }
    | { kind: 'cloud'; url: string; startingRef: string };
}

export interface JobResult extends TurnResult {
  /** Where a cloud agent has pushed its work. */
  branch?: string;
}

/** A line on its stdout. The key sets it apart from whatever the SDK prints there. */
export type Report = { tillgreen: 'event'; event: AgentEvent } | { tillgreen: 'result'; result: JobResult };
