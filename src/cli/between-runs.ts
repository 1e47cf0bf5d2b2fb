import { accept as acceptWork } from '../commands/accept/accept.ts';
import type { CommandOptions } from '../commands/between-runs.ts';
import { clearGoal } from '../commands/clear.ts';
import { reject as rejectTask } from '../commands/reject/reject.ts';
import type { Activity } from '../engine/agent.ts';
import type { Project } from '../journal/project.ts';
import { onStopSignal } from '../process/signals.ts';
import { oneLine, shorten } from '../text/text.ts';
import { styleFor } from '../ui/terminal/style.ts';
import { findRunAsPerson } from './find-run.ts';
import { exitCodes, print, say, warn } from './terminal.ts';

export async function accept(name: string | undefined, flags: { pr?: boolean }): Promise<void> {
  const { project, state } = await findRunAsPerson('accept', name);
  await withProgress(project, async (options) => {
    const { text, warnings } = await acceptWork(options, state, flags);
    print(text);
    for (const warning of warnings) warn(warning);
  });
}

export async function reject(task: string, flags: { goal?: string; reason?: string }): Promise<void> {
  const { project, state } = await findRunAsPerson('reject', flags.goal);
  await withProgress(project, async (options) => print(await rejectTask(options, state, task, flags.reason)));
}

export async function clear(name: string | undefined): Promise<void> {
  const { project, state } = await findRunAsPerson('clear', name);
  const { kept, warnings } = await clearGoal(project, state.goal.id);
  for (const warning of warnings) warn(warning);
  print(`Forgot the run of ${state.goal.id}.`);
  if (kept.length === 0) return;
  print(
    `These branches hold work that you have not taken, so they stay, and a new run would build on them:\n${kept.map((branch) => `  ${branch}`).join('\n')}`,
  );
  print('To start from nothing, delete them with `git branch -D`.');
}

/** Does a command's work between runs, with its checks named on stderr. Ctrl-C ends them, and lets it tidy up. */
export async function withProgress(project: Project, work: (options: CommandOptions) => Promise<void>): Promise<void> {
  const style = styleFor(process.stderr);
  const stop = new AbortController();

  const onActivity = (activity: Activity) => {
    if (activity.type === 'command') say(style('dim', `$ ${shorten(oneLine(activity.command), 120)}`));
  };
  const stopListening = onStopSignal(() => stop.abort());
  try {
    await work({ project, signal: stop.signal, onActivity });
  } catch (error) {
    if (!stop.signal.aborted || error !== stop.signal.reason) throw error;
    say('Stopped. The same command starts over.');
    process.exitCode = exitCodes.interrupted;
  } finally {
    stopListening();
  }
}
