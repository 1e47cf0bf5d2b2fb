// `tell`, `retry` and `skip`.

import type { Event } from '../../engine/events.ts';
import { workBranchOf } from '../../engine/git-names.ts';
import { graphOf } from '../../engine/graph.ts';
import { refuseUnknownTask, type State, stateOf, taskOf, workOf } from '../../engine/state.ts';
import { isDone, isOutOfRetries, isUnfinished } from '../../engine/task-state.ts';
import { Refusal } from '../../errors.ts';
import { isLive } from '../../journal/liveness.ts';
import type { FoundRun } from '../../journal/project.ts';
import { shellWord } from '../../text/shell-words.ts';
import { count, some } from '../../text/text.ts';
import type { CommandOptions } from '../between-runs.ts';
import { refuseAgent } from '../person.ts';
import { record } from '../record.ts';
import { refreshViews } from '../refresh.ts';
import { recordChange } from './change.ts';
import { whatFollows } from './what-next.ts';

const MOST_CHARACTERS = 20_000;

/**
 * Gives a task's agent a message. The task does not land before an agent has seen it. One that has landed is
 * amended, which runs checks: `options` are for those.
 */
export async function tell(
  found: FoundRun,
  task: string,
  text: string,
  options: Partial<CommandOptions> = {},
): Promise<string> {
  if (text.trim() === '') throw new Refusal('The message is empty.', `Say \`tillgreen tell ${task} "TEXT"\`.`);
  if (text.length > MOST_CHARACTERS)
    throw new Refusal(`The message has over ${MOST_CHARACTERS} characters.`, 'Shorten it, or name a committed file.');
  const { project, state: now } = found;
  refuseAgent('tell', now);
  refuseUnknownTask(now, task);
  if (now.branch && isDone(stateOf(now, task)) && !isLive(now)) {
    const { amendTask } = await import('../reject/reject.ts');
    return amendTask({ project, signal: new AbortController().signal, ...options }, now, task, text);
  }
  const { before, after } = await recordChange(found, 'tell', (state) => {
    refuseLanded(state, task);
    if (!isUnfinished(stateOf(state, task)))
      throw new Refusal(`${task} is skipped, so no agent would hear it.`, howToUnskip(state, task));
    if (taskOf(state, task).nature === 'manual') throw new Refusal(`${task} is a person's to do, and has no agent.`);
    return { type: 'task-told', task, text: text.trim() };
  });
  const { question } = stateOf(after, task);
  if (question) return `Told ${task}. It still waits for an answer to ${question}.`;
  if (isLive(after) && workOf(after, task)) return `Told ${task}. It will not land before its agent has heard that.`;
  const again = isOutOfRetries(stateOf(before, task)) ? ', which gets one more attempt' : '';
  return `Told ${task}${again}. ${whatFollows(after)}`;
}

/** Leaves a task out, until `retry` brings it back. A turn on it is stopped, and its work is kept. */
export async function skip(found: FoundRun, task: string): Promise<string> {
  const { before, after } = await recordChange(found, 'skip', (state) => {
    refuseLanded(state, task);
    return isUnfinished(stateOf(state, task)) ? { type: 'task-skipped', task } : undefined;
  });
  if (before.goal === after.goal) return `${task} is skipped already.`;
  const { index, dependants } = graphOf(after.goal);
  const waiting = (dependants[index.get(task) ?? -1] ?? []).map((at) => after.tasks[at]).filter(isUnfinished);
  const hasWork = stateOf(before, task).saved || workOf(before, task);
  const place = after.branch ? `on ${workBranchOf(after.goal.id, task)}` : 'in your working tree';
  return [
    `Skipped ${task}. ${whatFollows(after)}`,
    stateOf(before, task).commit &&
      `Its commit has landed, and \`accept\` would take it. \`tillgreen reject ${shellWord(task)}\` takes it out.`,
    hasWork && `Any work on it stays ${place}.`,
    waiting.length > 0 && `What depends on it goes on without it: ${some(waiting.flatMap((own) => own?.id ?? []))}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** Gives a blocked task its retries back, with the rest of its batch, or brings back one that was skipped. */
export async function retry(found: FoundRun, task: string): Promise<string> {
  const { before, after } = await recordChange(found, 'retry', (state) => {
    refuseUnknownTask(state, task);
    const own = stateOf(state, task);
    const granted = retriesFor(state, task);
    if (granted) return granted;
    refuseLanded(state, task);
    if (taskOf(state, task).skippedByHand) return { type: 'task-unskipped', task };
    if (!isUnfinished(own)) throw new Refusal(`${task} is skipped by its goal file.`, howToUnskip(state, task));
    throw own.question
      ? new Refusal(`${task} waits for an answer to ${own.question}.`, 'See it with `tillgreen questions`.')
      : new Refusal(`${task} has not run out of retries, so there is nothing to give back.`);
  });
  const what = before.goal === after.goal ? `Gave ${task} its retries back` : `${task} is no longer skipped`;
  return `${what}. ${whatFollows(after)}`;
}

/** `resume --force`: gives one blocked task, or all, their retries back. */
export async function grantRetries({ project, folder, state: before }: FoundRun, only?: string): Promise<string> {
  record(folder, (state) => {
    refuseUnknownTask(state, only);
    const granted = only === undefined ? ({ type: 'retries-granted', how: 'all' } as const) : retriesFor(state, only);
    if (!granted) throw new Refusal(`${only} has not run out of retries, so there is nothing to give back.`);
    return granted;
  });
  await refreshViews(project, before.goal.id);
  const blocked = before.tasks.filter(isOutOfRetries).length;
  return `Gave ${only === undefined ? `${count(blocked, 'blocked task')} their` : `${only} its`} retries back.`;
}

/** For a task that has used up its retries or its repairs. A batch gets them as one. */
function retriesFor(state: State, task: string): Event | undefined {
  const own = stateOf(state, task);
  if (!isOutOfRetries(own) && own.repairs <= state.goal.maxRetries) return undefined;
  const batch = state.tasks.find((lead) => isOutOfRetries(lead) && lead.saved?.tasks.includes(task))?.saved?.tasks;
  return { type: 'retries-granted', how: 'all', only: task, batch };
}

function refuseLanded(state: State, task: string): void {
  refuseUnknownTask(state, task);
  const own = stateOf(state, task);
  if (!isDone(own)) return;
  const more = 'Ask for more with `tillgreen add`';
  throw new Refusal(
    `${task} is done already.`,
    own.commit
      ? `${more}. Between runs, \`tillgreen amend ${shellWord(task)} TEXT\` changes its commit, and \`tillgreen reject ${shellWord(task)}\` takes it out.`
      : `${more}.`,
  );
}

function howToUnskip(state: State, task: string): string {
  return taskOf(state, task).skippedByHand
    ? `\`tillgreen retry ${shellWord(task)}\` brings it back.`
    : `Change that in ${state.goal.path}, and say \`tillgreen reload\`.`;
}
