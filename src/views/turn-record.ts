import type { Recorded } from '../engine/events.ts';
import type { CheckResult } from '../engine/results.ts';

/** What the journal holds about one turn, beyond the summary in its `Turn`. */
export interface TurnRecord {
  /** The first task of its batch, in whose folder its logs lie. */
  lead: string;
  seq: number;
  started_at: string;
  ended_at: string | null;
  /** The agent's last words: a claim, never evidence. */
  account: string | null;
  /** The commits on which the task's work began, before this turn, and after it. */
  base: string | null;
  from: string | null;
  to: string | null;
  /** The task's conditions before any work. */
  first_look: CheckResult[];
  /** The checks after it. Null while they have not run. */
  results: CheckResult[] | null;
}

/** One record for each of a task's turns, in the order of its history's `turns`. */
export function turnRecordsOf(events: Iterable<Recorded>, task: string): TurnRecord[] {
  const records: TurnRecord[] = [];
  let lead: string | undefined;
  let base: string | null = null;
  let commit: string | null = null;
  let firstLook: CheckResult[] = [];
  let judged: TurnRecord | undefined;
  for (const event of events) {
    if (event.type === 'task-picked') {
      if (event.tasks.includes(task)) lead = event.task;
      else if (event.task === lead) lead = undefined;
    }
    if (!('task' in event) || event.task !== lead) continue;
    const latest = records.at(-1);
    if (event.type === 'prepared') {
      ({ base, commit } = event);
      firstLook = event.results ?? [];
    } else if (event.type === 'turn-started') {
      const record: TurnRecord = {
        lead,
        seq: event.seq,
        started_at: event.at,
        ended_at: null,
        account: null,
        base,
        from: commit,
        to: null,
        first_look: firstLook,
        results: null,
      };
      records.push(record);
      firstLook = [];
      // A reviewer changes nothing, so the checks after it are about the turn before.
      if (event.role !== 'reviewer') judged = record;
    } else if (event.type === 'turn-ended' && latest) {
      latest.ended_at = event.at;
      latest.account = event.message ?? null;
    } else if (event.type === 'captured') {
      commit = event.commit;
      if (latest && latest === judged) latest.to = commit;
    } else if (event.type === 'checked' && judged) {
      judged.results = event.verdict.results;
    }
  }
  return records;
}
