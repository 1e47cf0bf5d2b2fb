import { fileOfTurn, readTurnLog, turnActivity } from '../../activity/turn-activity.ts';
import { addFiles, type CommitRange, storeOf } from '../../branch/changed-files.ts';
import { isTaskTakenIn } from '../../branch/taken.ts';
import { describeCondition } from '../../conditions/table.ts';
import { type CheckResult, describeCheck, failuresOf, isSameCheck } from '../../engine/results.ts';
import { stateOf, taskOf } from '../../engine/state.ts';
import { matches } from '../../files/globs.ts';
import { readStateFile } from '../../journal/evidence.ts';
import { currentStatus } from '../../journal/liveness.ts';
import type { ActivityItem } from '../../views/activity.ts';
import type { CheckView, TaskView, TurnView } from '../../views/dashboard.ts';
import type { TurnRecord } from '../../views/history.ts';
import { answersOf, type ChangedFile, changesOf, ranElsewhere } from '../../views/report.ts';
import { reviewQueue } from '../../views/review-queue.ts';
import { hasLanded, isUnderWay } from '../../views/status.ts';
import { splitReply } from '../terminal/trace.ts';
import type { GoalReader } from './goal-reader.ts';
import type { ProjectReader } from './project-reader.ts';

const MOST_STEPS = 300;
const MOST_KEPT_DIFFS = 20;

/** A change's files stay the same, and a page asks for them again at every pulse. */
const diffs = new Map<string, ChangedFile[]>();

/** A task, with the turn of that number, or else its latest. */
export async function taskView(reader: ProjectReader, goal: GoalReader, id: string, wanted: number): Promise<TaskView> {
  const { state, history, folder } = goal;
  const { description, conditions, files: named } = taskOf(state, id);
  const { turns = [], records = [], passed = [], lastFailure = [] } = history.tasks.get(id) ?? {};
  const landing = state.landings.findLast(({ tasks }) => tasks.includes(id));
  const sides = sidesOfEdits(records);
  const check = (result: CheckResult): CheckView => {
    const { ok, ms, output, flaky, tolerated, failing } = result;
    const files = { has_log: result.log !== undefined, has_screenshot: result.screenshot !== undefined };
    return {
      name: describeCheck(result, [id]),
      number: goal.numberOf(result),
      ok,
      ms,
      output,
      flaky,
      tolerated,
      failing,
      edit: sides.get(result) ?? null,
      ran_on: passed.some((one) => one === result) ? ranElsewhere(result, landing) : null,
      ...files,
    };
  };

  const turnView = async (record: TurnRecord): Promise<TurnView> => {
    const { summary, ended, captured } = record;
    const log = fileOfTurn(folder, record, 'agent.jsonl');
    const items = log
      ? turnActivity(readTurnLog(log), { task: id, attempt: summary.attempt, at: summary.started_at })
      : await chatActivity(record);
    // The agent's last message is in its log too. It is shown once, as `reply`.
    const steps = items.filter(({ kind, text }) => kind !== 'stop' && text.trim() !== ended?.message?.trim());
    const files = await changedFiles(reader, goal, record.from, captured?.commit);
    const soFar = named.length > 0 ? await changedFiles(reader, goal, record.base, captured?.commit) : null;
    const isTouched = (place: string) => soFar?.some(({ path }) => matches(path, [place])) ?? true;
    return {
      ...summary,
      number: records.indexOf(record) + 1,
      prompt: readStateFile(folder, fileOfTurn(folder, record, 'prompt.md'))?.toString() ?? null,
      reply: splitReply(ended?.message ?? ''),
      steps: steps.slice(-MOST_STEPS),
      steps_cut: Math.max(0, steps.length - MOST_STEPS),
      first_look: record.firstLook.map(check),
      results: record.verdict?.results.map(check) ?? null,
      files,
      untouched: named.filter((place) => !place.startsWith('!') && !isTouched(place)),
    };
  };
  const chatActivity = async (record: TurnRecord): Promise<ActivityItem[]> => {
    const until = record.ended?.at ?? turns[records.indexOf(record) + 1]?.started_at;
    const all = history.owners.length > 0 ? await reader.activity(goal) : [];
    return all.filter(({ at, task }) => task === undefined && at >= record.summary.started_at && at <= (until ?? at));
  };

  const status = currentStatus(state);
  const isTaken = isUnderWay(status) ? !landing : await isTaskTakenIn(reader.project.root, state, id);
  const shown = records[wanted - 1] ?? records.at(-1);
  return {
    id,
    description: description ?? null,
    conditions: conditions.map(describeCondition),
    checks: (status.tasks.some((task) => task.id === id && hasLanded(task)) ? passed : lastFailure).map(check),
    answers: answersOf(state).get(id) ?? [],
    turns,
    turn: shown ? await turnView(shown) : null,
    change: (changesOf(state, history).get(id) ?? []).map(({ from, to }) => `${from}..${to}`).join(),
    items: reviewQueue(state, status, isTaken).filter(({ tasks }) => tasks.includes(id)),
    is_taken: isTaken && stateOf(state, id).commit !== null,
    rejections: stateOf(state, id).rejections.map(({ reason }) => reason),
  };
}

/** A verdict that needs approval lists the checks that passed, and then those of them that fail without the edit. */
function sidesOfEdits(records: readonly TurnRecord[]): Map<CheckResult, CheckView['edit']> {
  const sides = new Map<CheckResult, CheckView['edit']>();
  for (const { verdict } of records) {
    if (verdict?.outcome !== 'needs-approval') continue;
    for (const failure of failuresOf(verdict.results)) {
      for (const result of verdict.results) if (isSameCheck(result, failure)) sides.set(result, 'with');
      sides.set(failure, 'without');
    }
  }
  return sides;
}

async function changedFiles(reader: ProjectReader, { folder, state }: GoalReader, from?: string, to?: string) {
  if (from === undefined || to === undefined) return null;
  if (from === to) return [];
  const key = `${from} ${to}`;
  const change: CommitRange = { from, to, files: diffs.get(key) ?? null };
  if (change.files) return change.files;
  const store = storeOf(reader.project.root, folder, state.chat !== null);
  await addFiles([change], store);
  if (diffs.size >= MOST_KEPT_DIFFS) diffs.clear();
  if (change.files) diffs.set(key, change.files);
  return change.files;
}
