import { join } from 'node:path';
import type { Turn } from '../../engine/agent.ts';
import { findPeer, packageRoot } from '../../packages/manifest.ts';
import type { Variables } from '../../process/environment.ts';
import { Dialogue } from '../dialogue.ts';
import type { Job, JobResult, Report } from './job.ts';

/** Without the version, npm gives Node 20 an old release that has to be compiled. */
const INSTALL = 'npm install --save-dev --save-exact @cursor/sdk@1.5.3';
/** For a run to be cancelled. With a cloud turn's tidying, this fits into the time that a stopped agent is given. */
const CANCEL_MS = 5000;

/** Why Cursor's SDK cannot be used for the project at `root`, if it cannot. Loads nothing. */
export function sdkMissing(env: Variables, root: string): string | undefined {
  const faults = [
    !findPeer('@cursor/sdk', root) && `Cursor's SDK is not installed. Install it in this project with \`${INSTALL}\`.`,
    !env.CURSOR_API_KEY?.trim() && "Cursor's SDK needs a key: set CURSOR_API_KEY.",
  ];
  return faults.filter(Boolean).join('\n') || undefined;
}

/** Runs a job in a process that has the turn's folder and environment. */
export async function launch(
  turn: Turn,
  root: string,
  { prompt, place }: Pick<Job, 'prompt' | 'place'>,
): Promise<JobResult> {
  const [sdk, missing] = [findPeer('@cursor/sdk', root), sdkMissing(turn.env, root)];
  if (!sdk || missing) return { outcome: 'unusable', message: missing };

  let result: JobResult | undefined;
  let arrived = () => {};
  const arrival = new Promise<void>((resolve) => {
    arrived = resolve;
  });
  const dialogue: Dialogue = new Dialogue(turn, {
    command: [process.execPath, join(packageRoot(), 'dist/cursor-sdk.js')],
    onMessage(message) {
      const report = message as Report;
      if (report.tillgreen === 'event') dialogue.emit(report.event);
      else if (report.tillgreen === 'result') {
        result = report.result;
        arrived();
      } else return false;
      return true;
    },
  });
  const name = `tillgreen ${turn.goal}: ${turn.tasks.join(', ')}`.slice(0, 100);
  if (!turn.signal.aborted) dialogue.send({ sdk, name, prompt, model: turn.model, place } satisfies Job);
  await dialogue.until(arrival);
  const end = await dialogue.close(CANCEL_MS);
  return result ?? dialogue.withoutResult("Cursor's SDK", end);
}
