import type { CommandOptions } from '../commands/between-runs.ts';
import { type Rejected, reject as takeOut } from '../commands/reject/reject.ts';
import { branchOf, workBranchOf } from '../engine/git-names.ts';
import { count, some } from '../text/text.ts';
import { refreshReport } from '../ui/report/refresh.ts';
import { carryOn } from '../ui/terminal/summary.ts';
import { asErrand, findHeadlessRun } from './errand.ts';
import { print } from './terminal.ts';

export async function reject(task: string, flags: { goal?: string; reason?: string }): Promise<void> {
  const { project, state } = await findHeadlessRun('reject', flags.goal);
  await asErrand(project, async (errand) => print(await rejectIn(errand, state.goal.id, task, flags.reason)));
}

/** Gives what to tell the person. */
export async function rejectIn(errand: CommandOptions, goal: string, task: string, reason = ''): Promise<string> {
  const rejected = await takeOut(errand, { goal, task, reason: reason.trim() || null });
  await refreshReport(errand.project, goal);
  return describe(rejected);
}

function describe({ task, tasks, reason, dependants, displaced, causes, kept, tip, state }: Rejected): string {
  const branch = branchOf(state.goal.id);
  const batch = tasks.filter((id) => id !== task);
  const [lead] = kept.find((found) => found.tasks.includes(task))?.tasks ?? [];
  const further = displaced.filter((id) => !causes.has(id));
  const left = new Set(state.landings.flatMap((landing) => landing.tasks)).size;
  return [
    `Rejected ${task}${batch.length > 0 ? `, with the rest of its batch: ${some(batch, 10)}` : ''}. ${
      lead === undefined ? 'It had changed nothing.' : `Its commit is kept on ${workBranchOf(state.goal.id, lead)}.`
    }`,
    dependants.length + displaced.length > 0 && 'Taken out too, to land again with no agent where they still pass:',
    dependants.length > 0 && `  ${some(dependants, 20)}: built on ${task}`,
    ...[...causes].map(([id, cause]) => `  ${id}: does not depend on ${task}, but without it ${cause}`),
    further.length > 0 && `  ${some(further, 20)}: built on ${some([...causes.keys()])}`,
    tip === state.base
      ? `No commit is left on ${branch}.`
      : `${branch} keeps ${count(left, 'task')}, and passes the final check at ${tip.slice(0, 8)}.`,
    state.accepted?.url && tip !== state.base && '`tillgreen accept --pr` updates the pull request.',
    `${reason ? 'The next attempt gets your reason.' : 'The next attempt is told only that you rejected it.'} Carry on with: ${carryOn(state)}`,
  ]
    .filter(Boolean)
    .join('\n');
}
