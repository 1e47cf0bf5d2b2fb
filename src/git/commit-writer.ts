// A task needs two commits. `commit-tree` makes one and ends, but `hash-object` can be kept running.

import { randomUUID } from 'node:crypto';
import { existsSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quietly } from '../files/files.ts';
import type { Env } from '../process/environment.ts';
import type { Session } from './session.ts';

const ROLES = ['author', 'committer'];

/** Whether an object is a file of its own, as one is that has just been made. */
export const isLoose = (commonDir: string, id: string): boolean =>
  /^[\da-f]{40,}$/.test(id) && existsSync(join(commonDir, 'objects', id.slice(0, 2), id.slice(2)));

export function commitTreeArgs(tree: string, parents: readonly string[], signed?: 'signed'): string[] {
  return ['commit-tree', signed ? '--gpg-sign' : '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree];
}

/** As much of a repository as is needed to write commits. */
interface Objects {
  commonDir: string;
  env: Env;
  git(args: readonly string[], options?: { input: string }): Promise<string>;
  session(args: readonly string[]): Session;
}

export class CommitWriter {
  readonly #repo: Objects;
  #identities: Promise<string[]> | undefined;

  constructor(repo: Objects) {
    this.#repo = repo;
  }

  /** As `git commit-tree` does it, and with its errors. */
  async write(tree: string, parents: readonly string[], message: string): Promise<string> {
    // Only `commit-tree` takes names, and notices an object that is gone or a message that git cannot hold.
    const isPlain = [tree, ...parents].every((id) => isLoose(this.#repo.commonDir, id)) && !message.includes('\0');
    const people = isPlain && (await this.#people());
    const header = `tree ${tree}\n${[...new Set(parents)].map((parent) => `parent ${parent}\n`).join('')}`;
    const hashed = people && (await this.#hash(`${header}${people}\n${message}`));
    return hashed || (await this.#repo.git(commitTreeArgs(tree, parents), { input: message })).trim();
  }

  /** The lines that say who makes a commit, and that it is now. Nothing where the user fixes a date. */
  async #people(): Promise<string | undefined> {
    const { env } = this.#repo;
    if (env.GIT_AUTHOR_DATE || env.GIT_COMMITTER_DATE) return undefined;
    const ask = (role: string) => this.#repo.git(['var', `GIT_${role.toUpperCase()}_IDENT`]);
    this.#identities ??= Promise.all(ROLES.map(ask)).catch(() => ['']);
    const [identities, now] = [await this.#identities, String(Math.floor(Date.now() / 1000))];
    // A name that is not UTF-8 could not be written back.
    if (identities.some((one) => one === '' || one.includes('\ufffd'))) return undefined;
    return identities.map((one, at) => `${ROLES[at]} ${one.replace(/\d+(?= \S+\n$)/, now)}`).join('');
  }

  async #hash(text: string): Promise<string | undefined> {
    // A sandbox cannot write here, and `git gc` removes such a file if a kill leaves it.
    const file = join(this.#repo.commonDir, 'objects', `tmp_commit_${randomUUID()}`);
    const session = this.#repo.session(['hash-object', '-t', 'commit', '-w', '--no-filters', '--stdin-paths']);
    try {
      writeFileSync(file, text);
      return await session.ask(`${file}\n`, '\n');
    } catch {
      return undefined;
    } finally {
      quietly(() => unlinkSync(file));
    }
  }
}
