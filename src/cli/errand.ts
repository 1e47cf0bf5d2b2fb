import type { CommandOptions } from '../commands/between-runs.ts';
import type { Activity } from '../engine/agent.ts';
import { Refusal } from '../errors.ts';
import type { Project } from '../journal/project.ts';
import { onStopSignal } from '../process/signals.ts';
import { oneLine, shorten } from '../text/text.ts';
import { styleFor } from '../ui/terminal/style.ts';
import { exitCodes } from './exit-codes.ts';
import { type FoundRun, findRunAsPerson } from './find-run.ts';
import { recall } from './recall.ts';
import { say } from './terminal.ts';

/** Does a command's work between runs, with its checks named on stderr. Ctrl-C ends them, and lets it tidy up. */
export async function asErrand(project: Project, work: (errand: CommandOptions) => Promise<void>): Promise<void> {
  const style = styleFor(process.stderr);
  const stop = new AbortController();

  const onActivity = (activity: Activity) => {
    if (activity.type === 'command') say(style('dim', `$ ${shorten(oneLine(activity.command), 120)}`));
  };
  const stopListening = onStopSignal(() => stop.abort());
  try {
    await work({ project, signal: stop.signal, onActivity, recall });
  } catch (error) {
    if (!stop.signal.aborted || error !== stop.signal.reason) throw error;
    say('Stopped. The same command starts over.');
    process.exitCode = exitCodes.interrupted;
  } finally {
    stopListening();
  }
}

/** The run that `accept` or `reject` means. */
export async function findHeadlessRun(command: 'accept' | 'reject', name: string | undefined): Promise<FoundRun> {
  return refuseChat(command, await findRunAsPerson(command, name));
}

export function refuseChat(command: 'accept' | 'reject', found: FoundRun): FoundRun {
  if (!found.state.chat) return found;
  throw new Refusal(
    `${found.state.goal.id} runs in a chat, so it has no branch to ${command} from.`,
    'Its work is in your working tree: keep or undo it there with git.',
  );
}
