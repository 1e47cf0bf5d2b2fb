import type { CommandOptions } from '../commands/between-runs.ts';
import type { Activity } from '../engine/agent.ts';
import type { Project } from '../journal/project.ts';
import { onStopSignal } from '../process/signals.ts';
import { oneLine, shorten } from '../text/text.ts';
import { styleFor } from '../ui/terminal/style.ts';
import { exitCodes, say } from './terminal.ts';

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
