import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { record } from '../../../commands/record.ts';
import type { Goal } from '../../../engine/goal.ts';
import type { State } from '../../../engine/state.ts';
import { describeRefusal, Refusal } from '../../../errors.ts';
import { activeGoalFile } from '../../../goals/active-goal.ts';
import { loadChatGoal, reloadGoal } from '../../../goals/carry-on.ts';
import type { HookEvent, HookReply, Stop } from '../../../hosts/hook-event.ts';
import { isHeld, isLive } from '../../../journal/liveness.ts';
import { type Claim, writeMark } from '../../../journal/marks.ts';
import type { Project } from '../../../journal/project.ts';
import { readState } from '../../../journal/project.ts';
import { refuseTrackedState } from '../../../journal/tracked-state.ts';
import { describeRun } from '../../../ui/terminal/summary.ts';
import { askAboutBackground } from '../background.ts';
import { beginInChat } from '../begin.ts';
import { noteMessage } from '../messages.ts';
import { claimOf } from '../owner.ts';
import { nextStepAsContext, replyToStop, startPhrase } from '../reply.ts';
import { onStop } from '../stop.ts';
import { activeGoal } from '../visit.ts';
import { prompted } from './prompted.ts';
import { requestIn } from './requests.ts';

/** The loop's answer to an event for which `concernsLoop` holds. */
export async function onLoopEvent(project: Project, event: HookEvent): Promise<HookReply> {
  await refuseTrackedState(project.root);
  try {
    switch (event.type) {
      case 'session-start':
        return announce(project, event);
      case 'session-end':
        return closed(project, event);
      case 'prompt':
        return await prompted(project, event, requestIn(event));
      case 'before-tool':
        return scheduling(project, event.host, event.tool.schedules ?? '');
      case 'after-tool':
        return await commandEnded(project, event);
      case 'stop':
        return await stopped(project, event);
      default:
        return {};
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const text = `tillgreen: ${describeRefusal(error)}`;
    return event.type === 'stop' ? { notice: text } : { context: `${text}\nTell the user.` };
  }
}

/** A scheduled prompt can come back with nothing to tell it from the person's own. */
function scheduling(project: Project, host: string, text: string): HookReply {
  const { command = 'status' } = requestIn({ text, host }) ?? {};
  if (command === 'status' || (command === 'start' && activeGoal(project) === undefined)) return {};
  return { deny: `Only the user can ask tillgreen to ${command}, so that cannot be scheduled.` };
}

/** The agent's `start` or `resume` ran in a sandbox, and left the beginning to us. */
async function commandEnded(project: Project, event: HookEvent): Promise<HookReply> {
  const claim = claimOf(project, event.chat);
  if (!claim?.deferred) return {};
  const { goal, chat } = await beginClaimed(project, claim);
  // If the host drops this reply, the turn that follows has been told nothing, and must cost nothing.
  const state = record(project.goalFolder(goal.id), (now) =>
    chat?.owner?.id === event.chat && now.chat ? { type: 'chat-spoke', snapshot: now.chat.seen, bases: [] } : undefined,
  );
  return { context: nextStepAsContext(project, state) };
}

async function stopped(project: Project, stop: Stop): Promise<HookReply> {
  const claim = claimOf(project, stop.chat);
  // A start was asked for, and the turn has ended without one.
  if (claim && (claim.by === 'person' || claim.deferred) && stop.status === 'completed') {
    const state = await beginClaimed(project, claim, stop.key);
    return state.chat?.owner?.id === stop.chat ? replyToStop(project, state) : {};
  }
  if (claim) writeMark(project, 'claim', undefined);

  const goal = activeGoal(project);
  if (goal === undefined) return {};
  const before = readState(project, goal);
  const followUp = askAboutBackground(project, before, stop);
  if (followUp) return { followUp };
  const state = await onStop(project, before.goal, stop);
  // The agent may go on to start another goal, with no message in between.
  if (state?.run.ending?.state === 'done') await noteMessage(project, stop.chat).catch(() => {});
  return state ? replyToStop(project, state) : {};
}

export function announce(project: Project, event: HookEvent): HookReply {
  const goal = activeGoal(project);
  if (goal === undefined) return {};
  const state = readState(project, goal);
  const advice =
    state.chat?.owner?.id === event.chat
      ? 'This chat is working on it: `tillgreen resume` prints the current task.'
      : `Tell the user${isLive(state) ? ' that another chat may still be working on it' : ''}. If they want it carried on here, run \`tillgreen resume\` and do what it prints; they can also type "${startPhrase(state)}".`;
  return { context: `A tillgreen goal is unfinished in this project.\n\n${describeRun(state)}\n${advice}` };
}

export function closed(project: Project, event: HookEvent): HookReply {
  const goal = activeGoal(project);
  if (goal !== undefined) {
    const cut = 'The chat ended before the goal did. Its host may have ended the loop at a cap of its own.';
    record(project.goalFolder(goal), (state) =>
      state.chat?.owner?.id === event.chat && !state.run.ending && !state.chat.cut && !isHeld(state)
        ? { type: 'chat-left', cut }
        : undefined,
    );
  }
  return {};
}

/** Begins what a claim asks for, where no command has. */
async function beginClaimed(project: Project, { deferred, goal: name }: Claim, stop?: string): Promise<State> {
  try {
    return await beginInChat(project, deferred ?? { goal: goalNamed(project, name), how: 'start' }, stop);
  } finally {
    writeMark(project, 'claim', undefined);
  }
}

/** What the person's words name: a goal file, the id of a goal that has run, or with no name the current one. */
function goalNamed(project: Project, name: string | undefined): Goal {
  const known = name ?? activeGoal(project) ?? '';
  const { root } = project;
  if (project.hasGoal(known)) return reloadGoal(readState(project, known), { root });
  const path = name ?? activeGoalFile(root);
  if (path === undefined || !existsSync(resolve(root, path))) {
    throw new Refusal(
      path === undefined ? 'No goal was named.' : `There is no ${path} in ${root}.`,
      'Say: Run the tillgreen workflow for GOAL.yaml',
    );
  }
  return loadChatGoal(resolve(root, path), { root });
}
