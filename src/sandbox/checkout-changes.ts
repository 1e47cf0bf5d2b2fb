// With no sandbox, nothing keeps an agent out of the user's checkout. So the run says what changed there.

import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { quietly } from '../files/files.ts';
import { fields } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { some } from '../text/text.ts';

/** Gives a function that says what has changed since. Ignored files count, but not those in an ignored folder. */
export async function watchCheckout(repo: Repository, stateFile?: string): Promise<() => Promise<string | undefined>> {
  const look = async () => {
    const how = ['--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignored=matching'];
    const { stdout } = await repo.tryGit(['status', ...how, ...repo.allBut(stateFile)]);
    const entries = fields(stdout).filter((entry) => !/^!! (?:.*\/$|(?:.*\/)?\.tillgreen\/)/.test(entry));
    const stamp = (path: string) => quietly(() => lstatSync(join(repo.top, path)).ctimeMs);
    return new Map(entries.map((entry) => [entry.slice(3), `${entry.slice(0, 2)} ${stamp(entry.slice(3))}`]));
  };
  const before = await look();
  return async () => {
    const after = await look();
    const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
      (path) => before.get(path) !== after.get(path),
    );
    return changed.length > 0
      ? `Changed in your checkout during the run, by an agent, a check or you: ${some(
          changed.map((path) => repo.inProject(path)),
          20,
        )}.`
      : undefined;
  };
}
