import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { type RunCommandOptions, runGoal } from '../commands/run.ts';
import type { Recorded } from '../engine/events.ts';
import { agentName, type Goal } from '../engine/goal.ts';
import type { State } from '../engine/state.ts';
import { Refusal } from '../errors.ts';
import { Project } from '../journal/project.ts';
import { count, oneLine, shorten } from '../text/text.ts';
import { lineOf, renderLine } from '../ui/terminal/event-line.ts';
import { canRedraw, styleFor } from '../ui/terminal/style.ts';
import { summary } from '../ui/terminal/summary.ts';
import { statusOf } from '../views/status.ts';
import { RunTime } from '../views/time-spent.ts';
import { timeToTell } from '../views/time-wording.ts';
import { onInterrupt } from './interrupt.ts';
import { exitCodes, fail, print, say } from './terminal.ts';

/** Runs a goal with progress on stderr and Ctrl-C handled, ends with the summary, and gives the exit code. */
export async function runInTerminal(
  goal: Goal,
  { json, ...options }: Omit<RunCommandOptions, 'signal' | 'onEvent' | 'onActivity'> & { json?: boolean },
): Promise<number> {
  const style = styleFor(process.stderr);
  const isLive = !json && canRedraw(process.stderr);
  const live = isLive ? new (await import('../ui/terminal/live-view.ts')).LiveView(process.stderr, style) : undefined;
  const show = live ? (line: string) => live.print(line) : say;

  let introduced = false;
  let runTime: RunTime | undefined;
  const onEvent = (event: Recorded, state: State) => {
    if (event.type === 'run-started') runTime = new RunTime(event.at, state.goal);
    runTime?.take(event, state.goal);
    // `run-ended` is the last line. A warning that comes after it, as from `notify`, is in the summary.
    if (json) return state.run.ending && event.type !== 'run-ended' ? undefined : print(JSON.stringify(event));
    live?.show(state);
    if (!introduced && event.type === 'turn-started') {
      introduced = true;
      show(
        style(
          'dim',
          `Running ${state.goal.id}: ${count(state.tasks.length, 'task')}, with ${shorten(oneLine(state.goal.agents.map(agentName).join(', then ') || event.agent), 80)}`,
        ),
      );
    }
    const line = lineOf(event, state);
    if (line.notable) show(renderLine(event, line, style));
  };

  const { signal, release } = onInterrupt(() => {
    live?.close();
    say(
      `Stopped. The next run picks up the work that is ${options.executor?.cluster ? 'on the workers' : 'in the worktrees'}.`,
    );
  });

  try {
    const state = await runGoal(goal, {
      ...options,
      signal,
      onEvent,
      onActivity: live && ((activity) => live.note(activity)),
    });
    live?.close();
    const status = statusOf(state, false);
    const code = exitCodeOf(state);
    const withoutDetail = code === exitCodes.refused;
    if (withoutDetail) fail(new Refusal(status.detail ?? ''));
    const saved = join(new Project(options.root).goalFolder(goal.id), 'report.html');
    const reportFile = existsSync(saved) ? shorterOf(relative('.', saved), saved) : undefined;
    const summaryFor = (stream: NodeJS.WriteStream) =>
      summary(state, status, {
        style: styleFor(stream),
        columns: stream.columns || undefined,
        withoutDetail,
        reportFile,
        time: runTime && timeToTell([runTime.spent()]),
      });
    if (json) say(summaryFor(process.stderr));
    else print(`${process.stdout.isTTY ? '\n' : ''}${summaryFor(process.stdout)}`);
    return code;
  } finally {
    live?.close();
    release();
  }
}

const shorterOf = (one: string, other: string) => (one.length <= other.length ? one : other);

function exitCodeOf({ run: { ending, rounds } }: State): number {
  if (ending?.state === 'done') return exitCodes.success;
  if (ending?.state === 'interrupted') return exitCodes.interrupted;
  const reason = ending?.state === 'stopped' ? ending.reason : undefined;
  const couldNotStart = reason === 'agent' || ((reason === 'gate' || reason === 'setup') && rounds === 0);
  return couldNotStart ? exitCodes.refused : exitCodes.workLeft;
}
