// In a chat the plan is ticked in the working tree. It is the one file of the user's that the hook writes.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { planPath } from '../../engine/goal.ts';
import { tickPlan } from '../../goals/plans/ticks.ts';
import type { Visit } from './visit.ts';

export function tick({ project, journal }: Visit, tasks: readonly string[]): void {
  const { goal } = journal.state;
  const file = join(project.root, planPath(goal) ?? '');
  if (planPath(goal) === undefined || !existsSync(file)) return;
  const before = readFileSync(file);
  const after = tickPlan(before, goal, tasks);
  if (!after.equals(before)) writeFileSync(file, after);
}

/** Takes back the ticks that the agent has made in its turn. Any other edit of the plan is a matter for protection. */
export async function dropAgentTicks({ project, journal, snapshots: { repo } }: Visit): Promise<void> {
  const { goal, active } = journal.state;
  const path = planPath(goal);
  const [base] = active.flatMap(({ phase }) => (phase.name === 'working' ? [phase.turn.base] : []));
  if (path === undefined || base === undefined || repo.inRepository(path).startsWith('../')) return;
  const [file, entry] = [join(project.root, path), await repo.entry(base, repo.inRepository(path))];
  if (!entry || !existsSync(file)) return;

  const [before, now] = [
    await repo.readBytes(`${base}:${repo.inRepository(path)}`, 'as checked out'),
    readFileSync(file),
  ];
  const allTicked = (bytes: Buffer) =>
    tickPlan(
      bytes,
      goal,
      goal.tasks.map(({ id }) => id),
    )
      .toString('latin1')
      .replaceAll('[X]', '[x]');
  if (!now.equals(before) && allTicked(now) === allTicked(before)) writeFileSync(file, before);
}
