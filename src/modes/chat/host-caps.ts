import { readActivity } from '../../activity/chat-record.ts';
import { commandOf } from '../../conditions/table.ts';
import { timeoutOf } from '../../engine/goal.ts';
import type { State } from '../../engine/state.ts';
import type { Stop } from '../../hosts/hook-event.ts';
import { stopHookLimits } from '../../hosts/hook-limits.ts';
import { hostNamed, hosts } from '../../hosts/table.ts';
import { readMark } from '../../journal/marks.ts';
import type { Project } from '../../journal/project.ts';
import { duration } from '../../text/text.ts';
import type { Leaving } from './visit.ts';

const TOOL_CALLS = new Set(['edit', 'tool', 'tool-failed', 'shell']);

/** When the owning chat, or a subagent of its, last finished a tool call. */
export function lastToolCall(project: Project): number {
  const times = (readMark(project, 'active')?.chats ?? []).map(
    (chat) => readActivity(project, chat).findLast(({ kind }) => TOOL_CALLS.has(kind))?.at,
  );
  return Math.max(0, ...times.map((at) => (at ? Date.parse(at) : 0)));
}

/** Whether the host will end the loop at the follow-up that is about to be sent. `state` is from before the stop. */
export function capAhead(project: Project, { chat }: State, stop: Stop): Pick<Leaving, 'cut' | 'idleStops'> {
  const host = hostNamed(stop.host);
  if (!host) return {};
  const { title, idleFollowUpLimit } = host;
  if (idleFollowUpLimit !== undefined) {
    const idleStops = lastToolCall(project) > Date.parse(chat?.leftAt ?? '') ? 1 : (chat?.idleStops ?? 0) + 1;
    return idleStops > idleFollowUpLimit
      ? { cut: `${title} ends a loop after ${idleFollowUpLimit} follow-ups in a row with no tool call.` }
      : { idleStops };
  }
  const limit = stopHookLimits(project.root, host)?.loopLimit;
  if (typeof limit !== 'number' || stop.loops === undefined || stop.loops + 1 < limit) return {};
  return {
    cut: `${title}'s loop_limit of ${limit} is reached, so it will not call the hook again. \`tillgreen init\` lifts that cap.`,
  };
}

/** A host ends a hook that outlasts its time-out, and lets the agent stop as if the goal were done. */
export function timeoutWarning(project: Project, { goal, chat }: State): string | undefined {
  const timeouts = goal.tasks
    .flatMap(({ conditions }) => conditions)
    .map((condition) => (commandOf(condition) ? timeoutOf(condition, goal) : 0));
  const sharedMs = goal.gates.length + goal.acceptance.length > 0 ? goal.checkTimeoutMs : 0;
  const longestMs = timeouts.reduce((a, b) => Math.max(a, b), sharedMs);
  for (const host of hosts) {
    if (chat?.owner && chat.owner.host !== host.name) continue;
    const allowedMs = (stopHookLimits(project.root, host)?.timeoutSeconds ?? Infinity) * 1000;
    if (allowedMs >= longestMs) continue;
    const { file, timeoutPerSecond } = host.hooks;
    return (
      `${file} gives the stop hook ${duration(allowedMs)}, but a check may take ${duration(longestMs)}, and the loop ` +
      `would end there. Raise the hook's "timeout" above ${Math.ceil(longestMs / 1000) * timeoutPerSecond}.`
    );
  }
  return undefined;
}
