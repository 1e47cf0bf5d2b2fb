// A manifest may name a package beside the repository, as `file:../ui` does. Links put those beside the worktrees too.

import { existsSync, lstatSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { quietly, readIfThere } from '../files/files.ts';

const MANIFESTS = [
  'package.json',
  'pnpm-workspace.yaml',
  'Cargo.toml',
  'go.mod',
  'go.work',
  'pyproject.toml',
  'requirements.txt',
];
const PATH_UPWARDS = /(?<![\w./])(?:\.\.\/)+[^\s"'/,;#\\[\]]+/g;

/** Links them into `folder`, and gives the function that removes the links. */
export function linkNeighbours({ top, prefix }: { top: string; prefix: string }, folder: string): () => void {
  const names = [...new Set([top, resolve(top, prefix)])].flatMap((home) =>
    MANIFESTS.flatMap((name) => readIfThere(join(home, name)).match(PATH_UPWARDS) ?? []).map(
      (path) => relative(dirname(top), resolve(home, path)).split(sep)[0] ?? '',
    ),
  );
  // A link to the checkout itself would have a worktree run the user's code.
  const links = [...new Set(names)]
    .filter((name) => !['', '..', basename(top)].includes(name) && existsSync(join(dirname(top), name)))
    .map((name) => join(folder, name));
  for (const link of links) quietly(() => symlinkSync(join(dirname(top), basename(link)), link, 'junction'));
  return () => {
    for (const link of links) if (lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(link);
  };
}
