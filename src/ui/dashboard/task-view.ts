import { turnActivity } from '../../activity/turn-activity.ts';
import { readTurnLog } from '../../activity/turn-log.ts';
import { fileOfTurn } from '../../activity/turn-reader.ts';
import { addDiffs, addFiles, storeOf } from '../../branch/changed-files.ts';
import { describeCondition } from '../../engine/goal.ts';
import { type CheckResult, describeCheck } from '../../engine/results.ts';
import { stateOf, taskOf } from '../../engine/state.ts';
import { matches } from '../../files/globs.ts';
import type { ActivityItem } from '../../views/activity.ts';
import type { CheckView, TaskView, TurnView } from '../../views/dashboard.ts';
import type { TurnSummary } from '../../views/history.ts';
import { answersOf, type Change, type ChangedFile } from '../../views/report.ts';
import { type TurnRecord, turnRecordsOf } from '../../views/turn-record.ts';
import { partsOf } from '../terminal/trace.ts';
import { readStateFile } from './evidence.ts';
import type { GoalReader } from './goal-reader.ts';
import type { ProjectReader } from './project-reader.ts';

const MOST_STEPS = 300;
const MOST_KEPT_DIFFS = 20;

/** A diff never changes, and a page asks for it again at every pulse. */
const diffs = new Map<string, ChangedFile[]>();

/** A task, with the turn of that number, or else its latest. */
export async function taskView(reader: ProjectReader, goal: GoalReader, id: string, wanted: number): Promise<TaskView> {
  const { state, history, events, folder } = goal;
  const { description, conditions, files: named } = taskOf(state, id);
  const { turns = [], passed = [], lastFailure = [] } = history.tasks.get(id) ?? {};
  const records = turnRecordsOf(events, id);
  const check = (result: CheckResult): CheckView => {
    const { ok, ms, output, flaky, tolerated } = result;
    const files = { has_log: result.log !== undefined, has_screenshot: result.screenshot !== undefined };
    return {
      name: describeCheck(result, [id]),
      number: goal.numberOf(result),
      ok,
      ms,
      output,
      flaky,
      tolerated,
      ...files,
    };
  };

  const turnView = async (turn: TurnSummary, record: TurnRecord, next: TurnRecord | undefined): Promise<TurnView> => {
    const numbers = { task: record.lead, seq: record.seq, nextSeq: next?.seq };
    const log = fileOfTurn(folder, numbers, 'agent.jsonl');
    const items = log
      ? turnActivity(readTurnLog(log), { task: id, ...turn, at: turn.started_at })
      : await inChat(record, next);
    // The reply is streamed too, and is shown as the claim that it is.
    const steps = items.filter(({ kind, text }) => kind !== 'stop' && text.trim() !== record.account?.trim());
    const files = await changedFiles(reader, goal, record);
    const soFar = named.length > 0 ? await changedFiles(reader, goal, { ...record, from: record.base }) : null;
    const isTouched = (place: string) => soFar?.some(({ path }) => matches(path, [place])) ?? true;
    return {
      ...turn,
      number: records.indexOf(record) + 1,
      prompt: readStateFile(folder, fileOfTurn(folder, numbers, 'prompt.md'))?.toString() ?? null,
      reply: partsOf(record.account ?? ''),
      steps: steps.slice(-MOST_STEPS),
      steps_cut: Math.max(0, steps.length - MOST_STEPS),
      first_look: record.first_look.map(check),
      results: record.results?.map(check) ?? null,
      files,
      untouched: named.filter((place) => !place.startsWith('!') && !isTouched(place)),
    };
  };
  const inChat = async (
    { started_at, ended_at }: TurnRecord,
    next: TurnRecord | undefined,
  ): Promise<ActivityItem[]> => {
    const until = ended_at ?? next?.started_at;
    const all = events.some(({ type }) => type === 'chat-owned') ? await reader.activity(goal) : [];
    return all.filter(({ at, task }) => task === undefined && at >= started_at && at <= (until ?? at));
  };

  const at = records[wanted - 1] ? wanted - 1 : records.length - 1;
  const [turn, record] = [turns[at], records[at]];
  return {
    id,
    description: description ?? null,
    conditions: conditions.map(describeCondition),
    checks: (stateOf(state, id).status === 'done' ? passed : lastFailure).map(check),
    answers: answersOf(state).get(id) ?? [],
    turns,
    turn: turn && record ? await turnView(turn, record, records[at + 1]) : null,
  };
}

async function changedFiles(reader: ProjectReader, { folder, state }: GoalReader, { lead, from, to }: TurnRecord) {
  if (from === null || to === null) return null;
  if (from === to) return [];
  const key = `${from} ${to}`;
  const change: Change = { kind: 'unlanded', from, to, files: diffs.get(key) ?? null };
  if (change.files) return change.files;
  const changed = { concerns: [], tasks: [{ id: lead, state: 'done' as const, changes: [change] }] };
  const store = storeOf(reader.project.root, folder, state.chat !== null);
  await addFiles(changed, store);
  await addDiffs(changed, store, 1);
  if (diffs.size >= MOST_KEPT_DIFFS) diffs.clear();
  if (change.files) diffs.set(key, change.files);
  return change.files;
}
