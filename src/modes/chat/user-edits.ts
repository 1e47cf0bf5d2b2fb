import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { workOf } from '../../engine/state.ts';
import { Journal } from '../../journal/journal.ts';
import { isHeld } from '../../journal/liveness.ts';
import { readMark } from '../../journal/marks.ts';
import type { Project } from '../../journal/project.ts';
import { Snapshots } from '../../workspace/snapshots.ts';
import { lastToolCall } from './host-caps.ts';

/**
 * Notes that the user has typed a message, and which of the changes since the last snapshot are their own. `only` picks
 * the paths of the project that may be.
 */
export async function noteUserMessage(project: Project, goal: string, only?: (path: string) => boolean): Promise<void> {
  const journal = new Journal(project.goalFolder(goal));
  try {
    const { state } = journal;
    if (!state.chat?.seen || isHeld(state)) return;
    const snapshots = await Snapshots.open(project.root, journal.folder, state.goal);
    const snapshot = await snapshots.take();

    // What was written after the agent's last tool call is the user's. A deletion has no time, so it is theirs only if
    // the agent has done nothing since the last snapshot.
    const agentAt = Math.max(lastToolCall(project), readMark(project, 'after-edit') ?? 0);
    const wasIdle = agentAt <= Date.parse(state.chat.seenAt);
    const { repo } = snapshots;
    const changedAt = (path: string) => lstatSync(join(repo.top, path), { throwIfNoEntry: false })?.ctimeMs ?? 0;
    const changes = (await repo.changes(state.chat.seen, snapshot)).filter(
      ({ path }) => (only?.(repo.inProject(path)) ?? true) && (wasIdle || changedAt(path) > agentAt),
    );

    const tasks = [...state.tasks, ...state.retired.map((entry) => entry.state)];
    const bases = [];
    for (const { id: task, saved } of changes.length > 0 ? tasks : []) {
      const phase = workOf(state, task)?.phase;
      const base = phase?.name === 'working' ? phase.turn.base : saved?.base;
      const commit = saved ? await snapshots.amend(saved.commit, changes) : undefined;
      if (base) bases.push({ task, base: await snapshots.amend(base, changes), commit });
    }
    // What was passed over is left for the next message.
    const seen = only ? await snapshots.amend(state.chat.seen, changes) : snapshot;
    journal.append({ type: 'chat-spoke', snapshot: seen, bases });
  } finally {
    journal.close();
  }
}
