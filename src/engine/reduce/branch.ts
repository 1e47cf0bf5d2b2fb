import type { EventOf, Landing } from '../events.ts';
import { type State, updateRun, updateTasks } from '../state.ts';

/** Git is right about what is on the branch. Everything that was done is doubted until it has passed there. */
export function adoptBranch(state: State, event: EventOf<'branch-adopted'>): State {
  const { base, tip, found, carried } = event;
  let next = state;

  const earlier = new Map(state.landings.map((landing) => [landingKey(landing), landing]));
  const landings = found.map(({ tasks, commit, repair }): Landing => {
    const landing = earlier.get(landingKey({ tasks, repair }));
    next = updateTasks(next, tasks, (task) =>
      // A landing that the journal has lost makes its task done. One that it knows may have been reopened since.
      landing
        ? { commit: task.commit !== null && !repair ? commit : task.commit }
        : {
            status: 'done',
            reason: null,
            evidence: task.evidence ?? 'checked',
            commit: repair ? task.commit : commit,
            work: null,
          },
    );
    return { suppressions: [], flaky: [], ...landing, tasks, commit, tip: commit, repair };
  });

  for (const { tasks, commit, parent } of carried) {
    next = updateTasks(next, tasks, ({ id, status }) => ({
      status: status === 'skipped' ? status : 'pending',
      failures: 0,
      commit: null,
      evidence: null,
      doubted: null,
      work: id === tasks[0] ? { tasks, commit, base: parent, ready: true, carried: true } : null,
    }));
  }

  next = updateTasks(next, event.unticked ?? [], () => ({
    status: 'pending',
    failures: 0,
    failedBefore: false,
    commit: null,
    evidence: null,
    doubted: null,
  }));

  // What failed on another base would mislead the agent, and prove nothing. A task with no work yet is looked at anew.
  const stale = next.tasks.filter(
    ({ status, feedback, work }) =>
      base !== state.base && status !== 'done' && feedback?.kind === 'first-look' && !work,
  );
  next = updateTasks(
    next,
    stale.map(({ id }) => id),
    () => ({ feedback: null, failedBefore: false }),
  );

  // Once the user has taken what broke a task, the failure is no longer the branch's.
  const untaken = new Set([...found, ...carried].flatMap(({ tasks }) => tasks));
  const excused = next.tasks.flatMap(({ id, broken }) =>
    base !== state.base && broken && !untaken.has(broken.by) ? id : [],
  );
  next = updateTasks(next, excused, () => ({ broken: null }));

  const done = next.tasks.filter((task) => task.status === 'done').map((task) => task.id);
  return {
    ...updateRun(
      updateTasks(next, done, (task) => ({ doubted: task.doubted ?? [] })),
      { tipChecked: false },
    ),
    base,
    tip,
    landings,
    // Unless it comes of a rebase, a new base holds what the user has taken, and so approved.
    edits: event.edits ?? (base === state.base ? state.edits : []),
    active: next.active.map((work) =>
      work.phase.name === 'queued' ? { ...work, phase: { ...work.phase, stack: null } } : work,
    ),
    final: null,
  };
}

export function adoptWork(state: State, { task, commit, base, conflict }: EventOf<'work-found'>): State {
  return updateTasks(state, [task], ({ work, feedback }) => ({
    work: {
      tasks: work?.tasks ?? [task],
      commit,
      base,
      ready: !conflict && (work?.ready ?? false),
      conflict: conflict ?? work?.conflict,
    },
    feedback: conflict ? { kind: 'conflict', failures: [] } : feedback,
  }));
}

/** Names a landing in a way that survives a rebase. */
export function landingKey({ tasks, repair }: Pick<Landing, 'tasks' | 'repair'>): string {
  return `${repair}:${tasks.join()}`;
}
