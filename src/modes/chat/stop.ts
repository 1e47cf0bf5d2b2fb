import { messageBytes } from '../../engine/agent.ts';
import type { Event, Runner } from '../../engine/events.ts';
import type { Goal } from '../../engine/goal.ts';
import { type State, stateOf } from '../../engine/state.ts';
import { hasUnheard } from '../../engine/steering.ts';
import type { Stop } from '../../hosts/hook-event.ts';
import { Journal } from '../../journal/journal.ts';
import { isHeld } from '../../journal/liveness.ts';
import type { Project } from '../../journal/project.ts';
import { isReview } from '../../prompts/chat.ts';
import { shorten } from '../../text/text.ts';
import { lacksConditions } from '../../verdict/doubts.ts';
import { chatOutbox, collect } from '../../workspace/outbox.ts';
import { Snapshots } from '../../workspace/snapshots.ts';
import { capAhead } from './host-caps.ts';
import { reviewIn } from './reviewer.ts';
import { advance, captured } from './steps.ts';
import { noteStrays } from './strays.ts';
import { dropAgentTicks } from './ticks.ts';
import { type Visit, visit } from './visit.ts';

const CUTS = {
  aborted: 'You stopped the agent. The loop goes on when it next ends a turn.',
  error: 'The agent ended its turn with an error. The loop goes on when it next ends one.',
};

/** Checks the owner's work when it stops. Gives the state to answer from, or nothing if the chat is to be left alone. */
export async function onStop(project: Project, goal: Goal, stop: Stop): Promise<State | undefined> {
  await noteIdleTurn(project, goal, stop);
  const enter = (state: State, runner: Runner): Event | undefined => {
    const { chat, run } = state;
    if (!chat || (chat.owner?.id ?? '') !== stop.chat || run.ending || isHeld(state)) return undefined;
    // Without a key, a second delivery gives itself away by having begun before the first was answered.
    const isRepeat =
      stop.key === undefined ? performance.timeOrigin < Date.parse(chat.leftAt) : stop.key === chat.lastStop;
    return isRepeat ? undefined : { type: 'chat-entered', runner, stop: stop.key ?? '' };
  };
  const state = await visit(project, goal, enter, async (held) => {
    // Taken whatever ended the turn, so that nothing the agent did in it can later pass for the user's edit.
    await dropAgentTicks(held);
    const now = await held.snapshots.take();
    await noteStrays(held.journal, held.snapshots, now);
    if (stop.status !== 'completed')
      return { snapshot: now, cut: CUTS[stop.status], aborted: stop.status === 'aborted' };
    const before = held.journal.refresh();
    if (before.paused) return { snapshot: now };
    handBackUnchecked(held, now);
    await endTurns(held, now, stop);
    const snapshot = await advance(held, now);
    return { snapshot, ...(held.journal.state.run.ending ? {} : capAhead(project, before, stop)) };
  });
  return stop.status === 'completed' ? state : undefined;
}

/** A run that has ended may go on after an answer, and what the agent does until then is not the user's. */
async function noteIdleTurn(project: Project, goal: Goal, stop: Stop): Promise<void> {
  const journal = new Journal(project.goalFolder(goal.id));
  try {
    const { chat, run } = journal.state;
    if (!run.ending || chat?.owner?.id !== stop.chat || isHeld(journal.state)) return;
    const snapshots = await Snapshots.open(project.root, journal.folder, goal);
    await noteStrays(journal, snapshots, await snapshots.take());
  } finally {
    journal.close();
  }
}

/** One turn of the chat ends the turns of all the tasks that were handed out in it. */
async function endTurns(held: Visit, now: string, stop: Stop): Promise<void> {
  const { project, journal, snapshots } = held;
  const { state } = journal;
  const { chat, active } = state;
  const account = stop.reply && shorten(stop.reply, messageBytes());
  const onlyAnswered = chat?.spoke === true && (await snapshots.same(now, chat.seen));
  const ms = Math.max(0, Date.now() - Date.parse(chat?.leftAt ?? '') || 0);
  const posted = collect(chatOutbox(project, journal.state.goal.id), (text) => journal.warn(text));
  let counted = false;
  for (const work of active) {
    const { task, tasks, phase } = work;
    if (phase.name !== 'working') continue;
    const questions = posted.flatMap(({ task: about = task, ...question }) =>
      tasks.includes(about) ? [question] : [],
    );
    const changed = !(await snapshots.same(now, phase.turn.commit));
    const review = isReview(work) ? reviewIn(project, state, work, { stop, onlyAnswered }) : undefined;
    // There is nothing to check, and a weak check must not skip the work: the task is simply asked for again.
    // So is one with no conditions, whatever a turn that was cut off has left.
    const isUntried = onlyAnswered && (!changed || lacksConditions(state, work));
    const isUnfinished =
      work.revised === 'dropped' || (questions.length === 0 && (isReview(work) ? review === undefined : isUntried));
    // What a person has changed since needs a new turn.
    if (isUnfinished && !work.revised && !hasUnheard(state, work)) continue;
    journal.append({
      type: 'turn-ended',
      task,
      outcome: isUnfinished ? 'interrupted' : 'finished',
      questions: questions.length > 0 ? questions : undefined,
      ms,
      message: review ?? (onlyAnswered ? undefined : account),
    });
    journal.append({
      ...(await captured(held, work, phase.turn.base, now)),
      // The strays that it has taken on must be saved as its work, even if it only asks.
      changed: changed || chat?.strays !== undefined,
      counts: onlyAnswered ? 'nothing' : counted ? 'no-round' : undefined,
    });
    counted ||= questions.length === 0 && !isUnfinished;
  }
}

/** Work whose checks were cut short is picked again, and checked on the working tree as it is now. */
export function handBackUnchecked({ journal }: Visit, now: string): void {
  for (const { task, phase } of journal.state.active) {
    if (phase.name === 'working' || phase.name === 'capturing') continue;
    const { saved } = stateOf(journal.state, task);
    journal.append({ type: 'task-released', task, why: 'stopping' });
    if (saved) journal.append({ type: 'work-found', task, commit: now, base: saved.base });
  }
}
