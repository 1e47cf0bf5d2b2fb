import { refuseUnknownTask } from '../engine/state.ts';
import { readEvents } from '../journal/journal.ts';
import { styleFor } from '../ui/terminal/style.ts';
import { renderTrace, traceOf } from '../ui/terminal/trace.ts';
import { historyOf } from '../views/history.ts';
import { findRun } from './find-run.ts';
import { print, printJson } from './terminal.ts';

export async function trace(task: string | undefined, flags: { goal?: string; json?: boolean }): Promise<void> {
  const { folder, state } = await findRun(flags.goal);
  refuseUnknownTask(state, task);
  const steps = traceOf(historyOf(readEvents(folder)), folder, task);
  if (flags.json) printJson({ schema: 1, goal: state.goal.id, steps });
  else print(renderTrace(steps, styleFor(process.stdout)) || 'No step has been taken yet.');
}
