// Which files the guard keeps an agent from changing.

import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isInside, readIfThere, realPath } from '../files/files.ts';
import { HOST_SETTINGS } from '../hosts/table.ts';
import { STATE_FOLDER, topOf } from '../journal/project.ts';
import type { Risk } from './risks.ts';

export interface GuardScope {
  /** The project's root, with no link in it. */
  root: string;
  /** The goal file, from there. */
  goal?: string | null | undefined;
  /** Command prefixes. */
  deny?: readonly string[] | undefined;
  allow?: readonly string[] | undefined;
  /** In a chat's run: the tasks at hand, whose notes alone the agent may reach. */
  tasks?: readonly string[] | undefined;
  /** In the user's own checkout: which of a command's risks would really cost them work. */
  lossFault?: (risks: readonly Risk[]) => Promise<string | undefined>;
}

interface Guarded {
  path: string;
  /** How the refusal describes it to the agent. */
  what: string;
}

/** The usual file systems of macOS and Windows ignore case. */
const fold = (path: string) => (process.platform === 'linux' ? path : path.toLowerCase());
export const within = (path: string, folder: string) => isInside(fold(path), fold(folder));

export function guardedFiles({ root, goal }: GuardScope): Guarded[] {
  return [
    { path: join(root, STATE_FOLDER), what: `${STATE_FOLDER}/, which holds tillgreen's state` },
    ...(goal ? [{ path: resolve(root, goal), what: `${goal}, the goal that decides when the work is done` }] : []),
    { path: join(root, 'tillgreen.yaml'), what: 'tillgreen.yaml, which sets how the work is checked' },
    ...HOST_SETTINGS.map((name) => ({ path: join(root, name), what: `${name}, which holds the hook settings` })),
  ];
}

/** The repository's `.git` and, from a worktree, the one that it points into. */
export function gitFolders({ root }: GuardScope): string[] {
  const top = topOf(root);
  if (!top) return [];
  const own = join(top, '.git');
  const [, main] = /^gitdir: (.*)[\\/]worktrees[\\/]/.exec(readIfThere(own)) ?? [];
  return main ? [own, resolve(top, main)] : [own];
}

/** What is wrong with writing to the absolute `path`. */
export function writeFault(path: string, scope: GuardScope): string | undefined {
  const real = realPath(path);
  const hit = guardedFiles(scope).find((file) => within(path, file.path) || within(real, realPath(file.path)));
  return hit && `it would change ${hit.what}`;
}

/** What is wrong with removing or moving the absolute `path`, and all that is in it. */
export function removalFault(path: string, scope: GuardScope): string | undefined {
  // Removing a link leaves what it points to.
  const real = join(realPath(dirname(path)), basename(path));
  const breaks = (git: string) =>
    within(git, real) ||
    (['HEAD', 'objects', 'refs', 'packed-refs'].some((part) => within(real, join(git, part))) &&
      !real.endsWith('.lock'));
  if (gitFolders(scope).some(breaks)) return 'it would delete the repository';
  const hit = guardedFiles(scope).find(
    (file) => within(real, file.path) || (within(file.path, real) && existsSync(file.path)),
  );
  return hit && `it would remove ${hit.what}`;
}
