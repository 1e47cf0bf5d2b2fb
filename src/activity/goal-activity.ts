// What a goal's journal says of its activity, and where the rest of that is to be found.

import type { Recorded } from '../engine/events.ts';
import { describeCheck } from '../engine/results.ts';
import { some } from '../text/text.ts';
import type { ActivityItem } from '../views/activity.ts';

export interface ActiveTurn {
  task: string;
  attempt: number;
  at: string;
  /** Its log's name holds a number from `seq` up to, and without, `nextSeq`. */
  seq: number;
  nextSeq?: number;
  /** The commits before and after it, once it has changed something. */
  captured?: { from: string; to: string; at: string };
}

export interface GoalActivity {
  /** Those of headless agents, in the order in which they began. */
  turns: ActiveTurn[];
  /** The times during which each chat owned the goal. */
  owners: { chat: string; from: string; to?: string }[];
  checks: ActivityItem[];
}

export function goalActivityOf(events: Iterable<Recorded>): GoalActivity {
  const { turns, owners, checks }: GoalActivity = { turns: [], owners: [], checks: [] };
  const latest = new Map<string, ActiveTurn>();
  const commits = new Map<string, string>();
  let isChat = false;
  for (const event of events) {
    const { at, seq } = event;
    const owner = owners.at(-1);
    if (owner && (event.type === 'chat-owned' || event.type === 'run-ended')) owner.to ??= at;
    if (event.type === 'run-started') isChat = event.chat === true;
    else if (event.type === 'chat-owned') owners.push({ chat: event.chat, from: at });
    else if (event.type === 'prepared') commits.set(event.task, event.commit);
    else if (event.type === 'turn-started') {
      const [before, turn] = [latest.get(event.task), { task: event.task, attempt: event.attempt, at, seq }];
      if (before) before.nextSeq = seq;
      latest.set(event.task, turn);
      if (!isChat) turns.push(turn);
    } else if (event.type === 'captured') {
      const [turn, from, to] = [latest.get(event.task), commits.get(event.task), event.commit];
      if (turn && from !== undefined && from !== to) turn.captured ??= { from, to, at };
      commits.set(event.task, to);
    } else if (event.type === 'checked') {
      const { task } = event;
      const attempt = latest.get(task)?.attempt;
      for (const result of event.verdict.results) {
        const text = describeCheck(result, [task]);
        checks.push({ at, kind: 'check', text, failed: !result.ok, output: result.output, task, attempt });
      }
    }
  }
  return { turns, owners, checks };
}

/** One edit for the files in a turn's diff that no tool call owns up to: a command's, or all of a silent agent's. */
export function unreportedEdit(
  { task, attempt, captured }: ActiveTurn,
  reported: readonly ActivityItem[],
  changed: readonly string[],
): ActivityItem[] {
  if (!captured || changed.length === 0) return [];
  const known = new Set(reported.flatMap(({ failed, files = [] }) => (failed ? [] : files)));
  const files = changed.filter((path) => !known.has(path));
  if (files.length === 0) return [];
  const text = `${some(files)} (from the diff)`;
  return [{ at: captured.at, kind: 'edit', text, failed: false, files, task, attempt }];
}
