// What headless agents did, read from the log of each turn.

import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import pLimit from 'p-limit';
import { addFiles, type CommitRange, storeOf } from '../branch/changed-files.ts';
import type { AgentEvent } from '../engine/agent.ts';
import { listIfThere, readIfThere } from '../files/files.ts';
import { parseObject } from '../text/json.ts';
import { safeName } from '../text/safe-name.ts';
import { shorten, some } from '../text/text.ts';
import type { ActivityItem } from '../views/activity.ts';
import type { TurnRecord } from '../views/history.ts';

/** A line of a turn's log. */
export type LoggedEvent = AgentEvent & { at?: string };

const TEXT_LENGTH = 2000;
/** The runner and other requests may share the process, so the reader yields after this many logs. */
const LOGS_AT_ONCE = 10;

// Each agent has its own names for the same tools.
const EDITS =
  /^(?:(?:multi|notebook|search)?_?(?:edit|replace)|write|create|delete|move|(?:apply_?)?patch|str_?replace\w*|(?:write|edit|create|delete)_?file|file_change)$/i;
const SHELLS = /^(?:bash|(?:power)?shell|execute|command_execution|run_shell_command|run_terminal_cmd)$/i;
/** A line of an agent's stream that is no step and no error. It is logged only as a sign of life. */
const BOOKKEEPING = /^\{"(?!.*"type":"error")/;

export function logsOf(folder: string, task: string, suffix: string): string[] {
  return listIfThere(join(folder, 'logs', safeName(task))).filter((file) => file.endsWith(`-${suffix}`));
}

/**
 * The journal names a log only once its turn has ended, so it is found by the number that its name begins with: the
 * journal's `seq` when the agent was started.
 */
export function fileOfTurn(
  folder: string,
  { task, seq, nextSeq = Number.POSITIVE_INFINITY }: TurnRecord,
  suffix: 'agent.jsonl' | 'prompt.md',
): string | undefined {
  const numbered = logsOf(folder, task, suffix).map((file) => ({ file, number: Number.parseInt(basename(file), 10) }));
  const own = numbered.filter(({ number }) => number >= seq && number < nextSeq);
  return own.sort((a, b) => a.number - b.number)[0]?.file;
}

/** What an agent streamed in one turn. A line that is half written, or was cut at the log's cap, is skipped. */
export function readTurnLog(file: string): LoggedEvent[] {
  return readIfThere(file)
    .split('\n')
    .flatMap((line) => parseObject<LoggedEvent>(line) ?? []);
}

/** A tool call and its result make one item. `turn.at` is the time of events that have none of their own. */
export function turnActivity(
  events: Iterable<LoggedEvent>,
  turn: { task: string; attempt: number; at: string },
): ActivityItem[] {
  const { task, attempt } = turn;
  const items: ActivityItem[] = [];
  const open = new Map<string | undefined, ActivityItem>();
  for (const event of events) {
    const at = event.at ?? turn.at;
    const add = (kind: ActivityItem['kind'], text: string, failed = false) => {
      const item: ActivityItem = { at, kind, text: shorten(text, TEXT_LENGTH), failed, task, attempt };
      items.push(item);
      return item;
    };
    if (event.type === 'text' || event.type === 'output') {
      if (event.text.trim()) add(event.type === 'text' ? 'reply' : 'output', event.text);
    } else if (event.type === 'tool-call') {
      const { id, name, detail = '' } = event;
      const item = add(EDITS.test(name) ? 'edit' : SHELLS.test(name) ? 'shell' : 'tool', detail);
      item.tool = name;
      if (item.kind === 'edit') item.files = filesIn(detail);
      open.set(id, item);
    } else if (event.type === 'tool-result') {
      const call = open.get(event.id);
      open.delete(event.id);
      if (!call) continue;
      call.failed = !event.ok;
      if (event.output) call.output = shorten(event.output, TEXT_LENGTH);
    } else if (event.type === 'end') {
      add('stop', event.outcome, event.outcome !== 'finished');
    }
  }
  const hasStream = items.some(({ kind }) => kind !== 'output' && kind !== 'stop');
  return hasStream ? items.filter(({ kind, text }) => kind !== 'output' || !BOOKKEEPING.test(text)) : items;
}

/** An edit's detail is a list of paths, or a patch that names them. */
function filesIn(detail: string): string[] {
  if (!detail.includes('\n')) return detail.split(', ').filter(Boolean);
  return [...detail.matchAll(/^\*{3} (?:Add|Update|Delete) File: (.+)$/gm)].flatMap(([, path]) => path ?? []);
}

/** Reads the turns of one goal, and remembers them. It reads a turn's log again only if that has grown. */
export function turnReader(root: string, folder: string): (turns: readonly TurnRecord[]) => Promise<ActivityItem[]> {
  /** `size` is the log's when it was read, or `final` for a turn whose work has been captured. */
  const known = new Map<string, { size: number | 'final'; items: ActivityItem[] }>();
  // Calls wait for one another, so that two pages do not both read every log.
  const oneAtATime = pLimit(1);

  async function read(turns: readonly TurnRecord[]): Promise<ActivityItem[]> {
    const open = turns.filter((turn) => known.get(keyOf(turn))?.size !== 'final');
    const changes = open.map(({ from, captured }): CommitRange[] =>
      captured && from !== undefined && from !== captured.commit ? [{ from, to: captured.commit, files: null }] : [],
    );
    await addFiles(changes.flat(), storeOf(root, folder, false));
    for (const [at, turn] of open.entries()) {
      if (at % LOGS_AT_ONCE === LOGS_AT_ONCE - 1) await yieldToOthers();
      const { task, summary, captured } = turn;
      const log = fileOfTurn(folder, turn, 'agent.jsonl');
      const size = captured ? 'final' : (log && statSync(log, { throwIfNoEntry: false })?.size) || 0;
      if (size === known.get(keyOf(turn))?.size) continue;
      const items = turnActivity(log ? readTurnLog(log) : [], {
        task,
        attempt: summary.attempt,
        at: summary.started_at,
      });
      items.push(...unreportedEdit(turn, items, changes[at]?.[0]));
      known.set(keyOf(turn), { size, items });
    }
    return turns.flatMap((turn) => known.get(keyOf(turn))?.items ?? []);
  }
  return (turns) => oneAtATime(read, turns);
}

/** With the time, since a goal that is cleared and begun again repeats the numbers. */
const keyOf = ({ seq, summary }: TurnRecord) => `${seq} ${summary.started_at}`;

/** One edit for the files in a turn's diff that no tool call named: a command changed them, or the agent streams nothing. */
function unreportedEdit(
  { task, summary, captured }: TurnRecord,
  reported: readonly ActivityItem[],
  change: CommitRange | undefined,
): ActivityItem[] {
  if (!captured || !change?.files) return [];
  const known = new Set(reported.flatMap(({ failed, files = [] }) => (failed ? [] : files)));
  const files = change.files.map(({ path }) => path).filter((path) => !known.has(path));
  if (files.length === 0) return [];
  const text = `${some(files)} (from the diff)`;
  return [{ at: captured.at, kind: 'edit', text, failed: false, files, task, attempt: summary.attempt }];
}
