import { existsSync, lstatSync, readFileSync, realpathSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import type { Goal } from '../engine/goal.ts';
import type { State } from '../engine/state.ts';
import { Refusal } from '../errors.ts';
import { isInside, readIfThere, replaceFile } from '../files/files.ts';
import { currentStatus } from '../journal/liveness.ts';
import { rootOfGoalFolder, STATE_FOLDER } from '../journal/project.ts';
import { stateView, VIEW_MARK } from '../views/state-file.ts';

/** Where the goal's `state_file` goes, if it has one. Refuses a place in which writing could do harm. */
export function placeOfStateFile(root: string, { stateFile, path }: Goal): string | undefined {
  if (stateFile === undefined) return undefined;
  const refuse = (why: string): never => {
    throw new Refusal(`state_file: ${stateFile} ${why}.`, 'Give state_file another path.');
  };
  const top = realpathSync.native(root);
  const file = join(top, stateFile);
  if (!isInside(file, top)) refuse('is outside the project');
  if (path !== null && file === join(top, path)) refuse('is the goal file');

  // Git sees a file only under its real path, so even a link that stays inside would make the view look like a change.
  let place = top;
  for (const name of relative(top, file).split(sep)) {
    place = join(place, name);
    if (['.git', STATE_FOLDER].includes(name.toLowerCase())) refuse(`is in ${name}/`);
    const found = lstatSync(place, { throwIfNoEntry: false });
    if (found?.isSymbolicLink()) refuse(place === file ? 'is a link' : 'lies behind a link');
    if (found && place !== file && !found.isDirectory()) refuse('lies under a file');
    if (found && place === file && !found.isFile()) refuse('is not a file');
  }
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  if (text.trim() !== '' && !text.startsWith(VIEW_MARK)) refuse('exists, and is no view that tillgreen wrote');
  return file;
}

/** The place is looked at again each time, since a night is long enough for it to change. */
export function writeStateFile(root: string, state: State): void {
  const file = state.run.startedAt ? placeOfStateFile(root, state.goal) : undefined;
  if (file === undefined) return;
  const text = stateView(state, currentStatus(state));
  if (text === readIfThere(file)) return;
  // Drafted where git does not look, so that neither a snapshot nor a kill can catch the draft in the checkout.
  replaceFile(file, text, { makeFolder: true, drafts: join(root, STATE_FOLDER) });
}

/** For a command that has changed the goal in `folder` from outside its run. */
export function refreshStateFile(folder: string, state: State): void {
  try {
    writeStateFile(rootOfGoalFolder(folder), state);
  } catch {
    // The command has done its work. The next run says what is wrong with the file.
  }
}
