// A manifest may depend on a package beside the repository, as `file:../ui`. Links put those beside the worktrees too.

import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { entriesIn, quietly, readIfThere } from '../files/files.ts';

const OWN_MANIFESTS = ['package.json', 'Cargo.toml', 'go.mod', 'pyproject.toml', 'setup.py'];
const MANIFESTS = [...OWN_MANIFESTS, 'go.work', 'requirements.txt'];
/** Only where a dependency stands. A path in a script may be one that the script writes or deletes. */
const DEPENDENCY =
  /(?:\b(?:file|link|portal):|\bpath *= *["']|=> *|^[ \t]*(?:use +|-e +)?|": *"(?=[^\s"]+"))((?:\.\.\/)+[^\s"',;#[\]]+)/gm;
const PACKED = /\.(?:tgz|tar\.gz|whl)$/;
/** What the workspaces' folder holds itself. */
const OURS = /^(?:bin|scratch|processes|project|runner|w\d+(?:\..*)?|kept-.*)$/;

const isPackage = (path: string) =>
  PACKED.test(path) ? existsSync(path) : OWN_MANIFESTS.some((name) => existsSync(join(path, name)));

export function linkNeighbours({ top, prefix }: { top: string; prefix: string }, folder: string): void {
  unlinkNeighbours(folder);
  const paths = [...new Set([top, resolve(top, prefix)])].flatMap((home) =>
    MANIFESTS.flatMap((name) => [...readIfThere(join(home, name)).matchAll(DEPENDENCY)]).map(([, path = '']) =>
      resolve(home, path),
    ),
  );
  for (const path of paths.filter(isPackage)) {
    const [name = ''] = relative(dirname(top), path).split(sep);
    // A link to the checkout itself would have a worktree run the user's code.
    if (['', '..', basename(top)].includes(name) || OURS.test(name)) continue;
    quietly(() => symlinkSync(join(dirname(top), name), join(folder, name), 'junction'));
  }
}

export function unlinkNeighbours(folder: string): void {
  for (const entry of entriesIn(folder)) if (entry.isSymbolicLink()) rmSync(join(folder, entry.name));
}
