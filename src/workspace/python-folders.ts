import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isFolder, listIfThere } from '../files/files.ts';

/** In .tox, since that is the one hidden folder which flake8, isort and the rest all pass over. */
export const LAYER = '.tox/tillgreen';
/** Where Poetry and Pipenv put theirs when .venv would be linted. */
export const MANAGED = '.tox/tillgreen-managed';

export const isVirtualEnvironment = (folder: string) => existsSync(join(folder, 'pyvenv.cfg'));

/** Those of a workspace that lie in .tox. */
export function hiddenEnvironments(top: string): string[] {
  return [join(top, LAYER), ...listIfThere(join(top, MANAGED))].filter(isVirtualEnvironment);
}

export function sitesOf(environment: string): string[] {
  return [...listIfThere(join(environment, 'lib')), join(environment, 'Lib')]
    .map((folder) => join(folder, 'site-packages'))
    .filter(isFolder);
}
