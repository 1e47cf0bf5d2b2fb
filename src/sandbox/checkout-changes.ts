// With no sandbox, nothing keeps an agent out of the user's checkout. So the run says what changed there.

import { join } from 'node:path';
import { stampOf } from '../files/files.ts';
import { fields } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { some } from '../text/text.ts';
import { gitChanges, gitStateOf } from './git-changes.ts';

/** Gives a function that says what has changed since. Ignored files count, but not those in an ignored folder. */
export async function watchCheckout(repo: Repository, stateFile?: string): Promise<() => Promise<string | undefined>> {
  const look = async () => {
    const how = ['--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignored=matching'];
    const { stdout } = await repo.tryGit(['status', ...how, ...repo.allBut(stateFile)]);
    const entries = fields(stdout).filter((entry) => !/^!! (?:.*\/$|(?:.*\/)?\.tillgreen\/)/.test(entry));
    const stamp = (path: string) => stampOf(join(repo.top, path));
    return new Map(entries.map((entry) => [entry.slice(3), `${entry.slice(0, 2)} ${stamp(entry.slice(3))}`]));
  };
  const [before, gitBefore] = await Promise.all([look(), gitStateOf(repo)]);
  return async () => {
    const [after, gitAfter] = await Promise.all([look(), gitStateOf(repo)]);
    const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
      (path) => before.get(path) !== after.get(path),
    );
    const files =
      changed.length > 0
        ? [
            some(
              changed.map((path) => repo.inProject(path)),
              20,
            ),
          ]
        : [];
    const all = [...files, ...gitChanges(gitBefore, gitAfter)];
    return all.length > 0
      ? `Changed in your checkout during the run, by an agent, a check or you: ${all.join('; ')}.`
      : undefined;
  };
}
