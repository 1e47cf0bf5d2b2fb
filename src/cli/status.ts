import { relative } from 'node:path';
import { isTakenIn, withPresentHolders } from '../branch/taken.ts';
import type { State } from '../engine/state.ts';
import { Journal } from '../journal/journal.ts';
import { currentStatus } from '../journal/liveness.ts';
import { canRedraw, styleFor } from '../ui/terminal/style.ts';
import { summary } from '../ui/terminal/summary.ts';
import { awaitRun, findRun } from './find-run.ts';
import { whileLive } from './follow.ts';
import { note, print, printJson } from './terminal.ts';

export async function status(
  name: string | undefined,
  { json = keptByNpm('json'), watch = keptByNpm('watch') }: { json?: boolean; watch?: boolean },
): Promise<void> {
  const { project, state, folder } = watch
    ? await awaitRun(name, (file) => note(`Waiting for ${relative('.', file)} to be started. Ctrl-C ends the wait.`))
    : await findRun(name);
  const options = {
    style: styleFor(process.stdout),
    columns: process.stdout.columns || undefined,
    isLatest: project.latest() === state.goal.id,
  };
  const describe = (now: State) => summary(now, currentStatus(now), options);
  if (!watch) {
    const present = currentStatus(await withPresentHolders(project.root, state));
    if (json) return printJson(present);
    return print(summary(state, present, { ...options, isTaken: await isTakenIn(project.root, state) }));
  }

  const update =
    !json && canRedraw(process.stdout)
      ? (await import('log-update')).createLogUpdate(process.stdout, { showCursor: true })
      : undefined;
  const journal = new Journal(folder, 'read');
  let shown = '';
  await whileLive(journal, (now) => {
    const current = JSON.stringify(currentStatus(now));
    if (update) update(describe(now));
    else if (current !== shown) print(json ? current : `${describe(now)}\n`);
    shown = current;
  });
}

/** TaskSolver's manual says `npm run task:status --watch`. With no `--`, npm keeps the flag and leaves a variable. */
function keptByNpm(flag: string): boolean {
  return process.env.npm_lifecycle_event === 'task:status' && process.env[`npm_config_${flag}`] === 'true';
}
