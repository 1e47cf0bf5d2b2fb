// What the turns of all agent programs share, whether they only stream or also answer.
import type { AgentEvent, TurnResult } from '../engine/agent.ts';
import { firstBytes } from '../process/plain-text.ts';
import type { ProcessEnd } from '../process/run-process.ts';

/** The most text of one event. */
const EVENT_BYTES = 16_000;

export function clipEvent(event: AgentEvent): AgentEvent {
  if (event.type === 'text') return { ...event, text: clip(event.text) };
  if (event.type === 'tool-call' && event.detail) return { ...event, detail: clip(event.detail) };
  if (event.type === 'tool-result' && event.output) return { ...event, output: clip(event.output) };
  return event;
}

export function clip(text: string, bytes = EVENT_BYTES): string {
  return Buffer.byteLength(text) <= bytes ? text : `${firstBytes(text, bytes - Buffer.byteLength('…'))}…`;
}

/** The end of a turn whose program gave no result. `said` is the last that it printed. */
export function withoutResult(title: string, end: ProcessEnd, said: string): TurnResult {
  if (end.how === 'missing') return { outcome: 'unusable', message: end.message };
  if (end.how !== 'exited') return { outcome: 'failed', message: `${title} was stopped.` };
  return { outcome: 'failed', message: said || `${title} exited with code ${end.code} and gave no result.` };
}
