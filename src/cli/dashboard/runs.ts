// Runs that are started from the page. Each is the command itself, so its agent comes from the goal's files or from the
// flags of its last run, and never from a request.

import { closeSync, mkdirSync, openSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { whatNext } from '../../commands/steering/what-next.ts';
import type { State } from '../../engine/state.ts';
import { Refusal } from '../../errors.ts';
import { readIfThere } from '../../files/files.ts';
import { currentStatus, isHeld } from '../../journal/liveness.ts';
import { type FoundRun, type Project, readState } from '../../journal/project.ts';
import { refuseLive } from '../../run/admit.ts';
import { lastBytes, plainText } from '../../text/plain-text.ts';
import { safeName } from '../../text/safe-name.ts';
import type { RunSettings } from '../../views/dashboard.ts';
import { facts, progress, stateText } from '../../views/wording.ts';
import { exitCodes } from '../terminal.ts';
import { startDetached } from './own-process.ts';

const POLL_MS = 200;
/** Set-up and gates may take long. Whatever they show after this time, the page has from the journal. */
const PATIENCE_MS = 10_000;
const MOST_REFUSAL_BYTES = 4000;

/** Starts a goal file that has never run, or carries a goal on. */
export function start(project: Project, goal: State | string, settings: RunSettings, signal: AbortSignal) {
  const { budget, until, maxRounds, resume, wait, allowRed } = settings;
  const isNew = typeof goal === 'string';
  if (!isNew) refuseBusy(goal);
  const cluster = isNew ? undefined : goal.run.cluster;
  const values = { budget, until, 'max-rounds': maxRounds, temporal: cluster?.address, remote: cluster?.remote };
  const flags = [
    ...Object.entries(values).flatMap(([name, value]) => (value?.trim() ? `--${name}=${value.trim()}` : [])),
    ...Object.entries({ resume, wait, 'allow-red': allowRed }).flatMap(([name, isOn]) => (isOn ? `--${name}` : [])),
  ];
  return launch(project, ['run', ...flags], isNew ? goal : goal.goal.id, signal);
}

export function update({ project, state }: FoundRun, signal: AbortSignal): Promise<string> {
  refuseBusy(state);
  return launch(project, ['update'], state.goal.id, signal);
}

/** What Ctrl-C does in a run's terminal, which one that was started here does not have. */
export function end({ state }: FoundRun): string {
  const { runner, stopping } = state.run;
  if (state.chat || !runner || !isHeld(state)) throw new Refusal(whatNext(state));
  // A second signal would end it before it has saved its work.
  if (!stopping) process.kill(runner.pid, 'SIGTERM');
  return `Ending the run of ${state.goal.id}. Its work is kept.`;
}

function refuseBusy(state: State): void {
  if (state.chat) throw new Refusal(whatNext(state));
  refuseLive(state);
}

/** Waits until the command has refused, has ended, or is at work. */
async function launch(project: Project, command: string[], goal: string, signal: AbortSignal): Promise<string> {
  project.create();
  const log = join(project.folder, 'output', `${safeName(goal)}.log`);
  mkdirSync(dirname(log), { recursive: true });
  rmSync(log, { force: true });
  const output = openSync(log, 'ax', 0o600);
  const child = startDetached(project, [...command, '--', goal], ['ignore', output, output]);
  closeSync(output);
  child.unref();
  let fault: Error | undefined;
  child.on('error', (error) => {
    fault = error;
  });

  const printed = () => plainText(lastBytes(readIfThere(log), MOST_REFUSAL_BYTES)).trim();
  // A goal file's id is known once its run has begun.
  const current = () => readState(project, project.hasGoal(goal) ? goal : (project.latest() ?? ''));
  while (!fault && child.exitCode === null && child.signalCode === null) {
    const state = current();
    const isOurs = state.run.runner?.pid === child.pid && isHeld(state);
    const isLate = Date.now() - Date.parse(state.run.startedAt) > PATIENCE_MS;
    if (signal.aborted || (isOurs && (state.run.rounds > 0 || isLate)))
      return `The run has begun, and goes on if you close the dashboard. Its output is in \`${relative(project.root, log)}\`.`;
    await delay(POLL_MS);
  }
  const state = current();
  const status = state.run.runner?.pid === child.pid ? currentStatus(state) : undefined;
  if (child.exitCode === exitCodes.success || child.exitCode === exitCodes.workLeft)
    return status ? `The run has ended: ${facts(stateText(status), progress(status))}` : printed();
  const why = fault?.message ?? status?.detail ?? printed().replace(/^(?:.*\n)*?error: /, '');
  throw new Refusal(why || 'It was ended before any work.');
}
