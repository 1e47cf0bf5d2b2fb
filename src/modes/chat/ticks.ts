// In a chat the plan is ticked in the working tree. It is all of the user's that the hook writes.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type Goal, planPath } from '../../engine/goal.ts';
import { taskFilesIn } from '../../goals/plans/source.ts';
import { indexOf, mayHold, tickIndex, tickPlan } from '../../goals/plans/ticks.ts';
import type { Visit } from './visit.ts';

/** The plan's file, or those in its folder that may hold these tasks. */
function filesOf(root: string, goal: Goal, tasks: readonly string[]): string[] {
  const path = planPath(goal);
  if (path === undefined || !existsSync(join(root, path))) return [];
  const names = taskFilesIn(join(root, path));
  return names.length === 0
    ? [path]
    : names.filter((name) => mayHold(name, tasks)).map((name) => posix.join(path, name));
}

export function tick({ project: { root }, journal }: Visit, tasks: readonly string[]): void {
  const { goal } = journal.state;
  for (const path of filesOf(root, goal, tasks)) {
    const bytes = readFileSync(join(root, path));
    const after = tickPlan({ bytes, path, root }, goal, tasks);
    if (after.equals(bytes)) continue;
    writeFileSync(join(root, path), after);
    const index = indexOf(goal);
    if (index === undefined || !existsSync(join(root, index))) continue;
    const before = readFileSync(join(root, index));
    const ticked = tickIndex({ path: index, bytes: before }, { bytes: after, path, root }, goal);
    if (!ticked.equals(before)) writeFileSync(join(root, index), ticked);
  }
}

/** Takes back the ticks that the agent has made in its turn. Any other edit of the plan is a matter for protection. */
export async function dropAgentTicks({ project: { root }, journal, snapshots: { repo } }: Visit): Promise<void> {
  const { goal, active } = journal.state;
  const [base] = active.flatMap(({ phase }) => (phase.name === 'working' ? [phase.turn.base] : []));
  const ids = goal.tasks.flatMap(({ id, status }) => (status === 'done' ? [] : id));
  if (base === undefined) return;
  for (const path of filesOf(root, goal, ids)) {
    const name = repo.inRepository(path);
    if (name.startsWith('../') || !(await repo.entry(base, name))) continue;
    const [before, now] = [await repo.readBytes(`${base}:${name}`, 'as checked out'), readFileSync(join(root, path))];
    const allTicked = (bytes: Buffer) =>
      tickPlan(
        { bytes, path, root },
        goal,
        goal.tasks.map(({ id }) => id),
      )
        .toString('latin1')
        .replaceAll('[X]', '[x]');
    if (!now.equals(before) && allTicked(now) === allTicked(before)) writeFileSync(join(root, path), before);
  }
}
