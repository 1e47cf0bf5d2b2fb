import { join } from 'node:path';
import { workOf } from '../../engine/state.ts';
import { fields } from '../../git/git.ts';
import type { Change, Repository } from '../../git/repository.ts';
import { Journal } from '../../journal/journal.ts';
import { isHeld } from '../../journal/liveness.ts';
import { readMark, writeMark } from '../../journal/marks.ts';
import type { Project } from '../../journal/project.ts';
import { Snapshots } from '../../workspace/snapshots.ts';
import { lastToolCall } from './host-caps.ts';
import { asAtMessage, changedAt, type Message } from './messages.ts';
import { noteOwnPatches } from './patches.ts';
import { straysAt } from './strays.ts';

/** The guard reads these at each deletion. */
const MOST_UNCOMMITTED = 10_000;

/** The ignored files that were there at `message`, and lie in no ignored folder. They stay the user's, whoever edits them. */
export async function ignoredFiles(repo: Repository, message?: Message): Promise<string[]> {
  const { stdout } = await repo.tryGit([
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    '--exclude-standard',
    '--directory',
  ]);
  return fields(stdout)
    .flatMap((path) => (path.endsWith('/') ? [] : join(repo.top, path)))
    .filter((file) => !message || changedAt(file) < message.at)
    .slice(0, MOST_UNCOMMITTED / 2);
}

/** Tells the guard that `changes` are the user's own, beside those that were `known`. */
export function noteUncommitted(
  project: Project,
  repo: Repository,
  changes: readonly Change[],
  known: string[] = [],
): void {
  const paths = changes.flatMap(({ path, after }) => (after ? [join(repo.top, path)] : []));
  writeMark(project, 'uncommitted', [...new Set([...known, ...paths])].slice(0, MOST_UNCOMMITTED));
}

/**
 * Notes that the user has typed a message, and which of the changes since the last snapshot are their own. `only` picks
 * the paths of the project that may be. `message` is for one that was typed earlier, in a chat that did not own the run.
 */
export async function noteUserMessage(
  project: Project,
  goal: string,
  { only, message }: { only?: (path: string) => boolean; message?: Message } = {},
): Promise<void> {
  const journal = new Journal(project.goalFolder(goal));
  try {
    const { state } = journal;
    if (!state.chat?.seen || isHeld(state)) return;
    const snapshots = await Snapshots.open(project.root, journal.folder, state.goal);
    const now = await snapshots.take();
    const snapshot = message ? await asAtMessage(project, snapshots, message, now) : now;

    // What was written after the agent's last tool call is the user's. A deletion has no time, so it is theirs only if
    // the agent has done nothing since the last snapshot.
    const agentAt = Math.max(lastToolCall(project), readMark(project, 'after-edit') ?? 0);
    const wasIdle = agentAt <= Date.parse(state.chat.seenAt);
    const { repo } = snapshots;
    const changes = (await repo.changes(state.chat.seen, snapshot)).filter(
      ({ path }) => (only?.(repo.inProject(path)) ?? true) && (wasIdle || changedAt(join(repo.top, path)) > agentAt),
    );
    if (!only && !message) noteOwnPatches(project, state, Math.max(agentAt, Date.parse(state.chat.seenAt)));

    if (changes.length > 0) noteUncommitted(project, repo, changes, readMark(project, 'uncommitted'));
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
    const strays = await straysAt(snapshots, state, seen, changes);
    const partial = only && true;
    if (strays || state.chat.strays) journal.append({ type: 'chat-looked', snapshot: seen, strays, partial });
    journal.append({ type: 'chat-spoke', snapshot: seen, bases, partial });
  } finally {
    journal.close();
  }
}
