// A task needs two commits. `commit-tree` makes one and ends, but `hash-object` can be kept running.

import { randomUUID } from 'node:crypto';
import { existsSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quietly } from '../files/files.ts';
import { type GitOptions, git, gitSession, tryGit } from './git.ts';
import type { Session } from './session.ts';

const ROLES = ['author', 'committer'];

/** Whether an object is a file of its own, as one is that has just been made. */
export const isLoose = (commonDir: string, id: string): boolean =>
  /^[\da-f]{40,}$/.test(id) && existsSync(join(commonDir, 'objects', id.slice(0, 2), id.slice(2)));

export class CommitWriter {
  readonly #commonDir: string;
  #session: Session | undefined;
  #identities: Promise<string[]> | undefined;

  constructor(commonDir: string) {
    this.#commonDir = commonDir;
  }

  /** As `git commit-tree` does it, and with its errors. */
  async write(place: GitOptions, tree: string, parents: readonly string[], message: string): Promise<string> {
    // Only `commit-tree` takes names, and notices an object that is gone or a message that git cannot hold.
    const isPlain = [tree, ...parents].every((id) => isLoose(this.#commonDir, id)) && !message.includes('\0');
    const people = isPlain && (await this.#people(place));
    const header = `tree ${tree}\n${[...new Set(parents)].map((parent) => `parent ${parent}\n`).join('')}`;
    const hashed = people && (await this.#hash(place, `${header}${people}\n${message}`));
    const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree];
    return hashed || (await git(args, { ...place, input: message })).trim();
  }

  /** The lines that say who makes a commit, and that it is now. Nothing where the user fixes a date. */
  async #people(place: GitOptions): Promise<string | undefined> {
    if (place.env.GIT_AUTHOR_DATE || place.env.GIT_COMMITTER_DATE) return undefined;
    const ask = async (role: string) => (await tryGit(['var', `GIT_${role.toUpperCase()}_IDENT`], place)).stdout;
    this.#identities ??= Promise.all(ROLES.map(ask)).catch(() => ['']);
    const [identities, now] = [await this.#identities, String(Math.floor(Date.now() / 1000))];
    // A name that is not UTF-8 could not be written back.
    if (identities.some((one) => one === '' || one.includes('\ufffd'))) return undefined;
    return identities.map((one, at) => `${ROLES[at]} ${one.replace(/\d+(?= \S+\n$)/, now)}`).join('');
  }

  async #hash(place: GitOptions, text: string): Promise<string | undefined> {
    // A sandbox cannot write here, and `git gc` removes such a file if a kill leaves it.
    const file = join(this.#commonDir, 'objects', `tmp_commit_${randomUUID()}`);
    this.#session ??= gitSession(['hash-object', '-t', 'commit', '-w', '--no-filters', '--stdin-paths'], place);
    try {
      writeFileSync(file, text);
      return await this.#session.ask(`${file}\n`, '\n');
    } catch {
      return undefined;
    } finally {
      quietly(() => unlinkSync(file));
    }
  }

  /** A running git does not write again an object that it believes to be there. */
  forget(): void {
    this.#session?.close();
  }
}
