import { join, relative } from 'node:path';
import type { Recorded } from '../engine/events.ts';
import { reduce } from '../engine/reduce/reduce.ts';
import { describeCheck } from '../engine/results.ts';
import { initialState, refuseUnknownTask, type State, workOf } from '../engine/state.ts';
import { Journal, readEvents } from '../journal/journal.ts';
import { oneLine } from '../text/text.ts';
import { htmlReport, loadReport, markdownReport } from '../ui/report/report.ts';
import { lineOf, renderLine } from '../ui/terminal/event-line.ts';
import { quoted, styleFor } from '../ui/terminal/style.ts';
import { renderTrace, traceOf } from '../ui/terminal/trace.ts';
import { historyOf } from '../views/history.ts';
import { findRun } from './find-run.ts';
import { whileLive } from './follow.ts';
import { print, printJson } from './terminal.ts';

export async function log(
  task: string | undefined,
  flags: { goal?: string; follow?: boolean; json?: boolean },
): Promise<void> {
  const { folder, state: latest } = await findRun(flags.goal);
  refuseUnknownTask(latest, task);
  const style = styleFor(process.stdout);
  const pointTo = (file: string | undefined, what: string) =>
    file ? [style('dim', `    ${what}: ${relative('.', join(folder, file))}`)] : [];
  const position = { seq: 0, offset: 0 };
  let state = initialState;

  const describe = (event: Recorded): string => {
    const line = lineOf(event, state);
    const failures = task === undefined && !line.notable ? [] : (line.failures ?? []);
    return [
      renderLine(event, line, style),
      ...failures.flatMap((failure) => [
        `  ${oneLine(describeCheck(failure, [task ?? ('task' in event ? event.task : '')]))}`,
        quoted(failure.output ?? ''),
        ...pointTo(failure.log, 'whole output'),
      ]),
      ...(event.type === 'turn-ended' && task !== undefined ? pointTo(event.log, "the agent's log") : []),
    ].join('\n');
  };
  const printNew = () => {
    for (const event of readEvents(folder, position)) {
      const wanted = task === undefined || isAbout(event, task, state);
      state = reduce(state, event);
      if (wanted) print(flags.json ? JSON.stringify(event) : describe(event));
    }
  };
  if (flags.follow) await whileLive(new Journal(folder, 'read'), printNew);
  else printNew();
}

/** `state` is the state before the event. */
function isAbout(event: Recorded, task: string, state: State): boolean {
  if ('tasks' in event) return event.tasks.includes(task);
  if ('task' in event) return event.task === task || workOf(state, task)?.task === event.task;
  if (event.type === 'final-checked')
    return event.failures.some(({ result, culprit }) => result.task === task || culprit === task);
  return 'results' in event && event.results.some((result) => result.task === task);
}

export async function trace(task: string | undefined, flags: { goal?: string; json?: boolean }): Promise<void> {
  const { folder, state } = await findRun(flags.goal);
  refuseUnknownTask(state, task);
  const steps = traceOf(historyOf(readEvents(folder)), folder, task);
  if (flags.json) printJson({ schema: 1, goal: state.goal.id, steps });
  else print(renderTrace(steps, styleFor(process.stdout)) || 'No step has been taken yet.');
}

export async function report(
  name: string | undefined,
  { format, full }: { format: 'md' | 'html' | 'json'; full?: boolean },
): Promise<void> {
  const { project, state } = await findRun(name);
  if (format === 'json') printJson(await loadReport(project, state.goal.id));
  else if (format === 'html') print(await htmlReport(project, state.goal.id));
  else print(await markdownReport(project, state.goal.id, process.cwd(), full));
}
