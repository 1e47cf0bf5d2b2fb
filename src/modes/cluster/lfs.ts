// Git holds only a pointer to a file in LFS. The content of those that a run writes travels beside it, in a commit of its
// own, so the remote needs no LFS server.

import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { renameOver } from '../../files/files.ts';
import { git } from '../../git/git.ts';
import type { Repository } from '../../git/repository.ts';

/** By LFS's id of some content: the commit that carries it. */
export type Carriers = Record<string, string>;

/** With a fixed date, every machine makes the same commit, and git sends the content once. */
const SIGNATURE = 'tillgreen <tillgreen@localhost> 0 +0000';
const FILE = 'content';

export class LfsStore {
  readonly #repo: Repository;
  readonly #folder: string;
  readonly #carriers = new Map<string, string>();

  private constructor(repo: Repository, folder: string) {
    this.#repo = repo;
    this.#folder = folder;
  }

  static async open(repo: Repository): Promise<LfsStore> {
    const storage = (await repo.tryGit(['config', '--path', '--get', 'lfs.storage'])).stdout.trim();
    return new LfsStore(repo, resolve(repo.commonDir, storage || 'lfs', 'objects'));
  }

  /** For the content that `commits` point to, and `base` does not. */
  async carriersFor(base: string, commits: readonly string[]): Promise<Carriers> {
    const carriers: Carriers = {};
    for (const commit of existsSync(this.#folder) ? new Set(commits) : []) {
      const args = ['diff-tree', '-r', '-U0', '--text', '--no-textconv', '-G^oid sha256:', base, commit];
      for (const [, id = ''] of (await this.#repo.git(args)).matchAll(/^\+oid sha256:([\da-f]{64})$/gm))
        if (existsSync(this.#fileOf(id))) carriers[id] = await this.#carrierOf(id);
    }
    return carriers;
  }

  async takeIn(carriers: Carriers): Promise<void> {
    for (const [id, commit] of Object.entries(carriers)) {
      if (!/^[\da-f]{64}$/.test(id) || existsSync(this.#fileOf(id))) continue;
      const cwd = dirname(this.#fileOf(id));
      mkdirSync(cwd, { recursive: true });
      // Git writes the file itself, since it may be larger than any string.
      const args = [`--git-dir=${this.#repo.commonDir}`, '--work-tree=.', 'unpack-file', `${commit}:${FILE}`];
      const draft = (await git(args, { cwd, env: this.#repo.env })).trim();
      renameOver(join(cwd, draft), this.#fileOf(id));
    }
  }

  #fileOf(id: string): string {
    return join(this.#folder, id.slice(0, 2), id.slice(2, 4), id);
  }

  async #carrierOf(id: string): Promise<string> {
    const known = this.#carriers.get(id);
    if (known) return known;
    const write = async (args: string[], input?: string) => (await this.#repo.git(args, { input })).trim();
    const blob = await write(['hash-object', '-w', '--no-filters', '--', this.#fileOf(id)]);
    const tree = await write(['mktree'], `100644 blob ${blob}\t${FILE}\n`);
    const text = `tree ${tree}\nauthor ${SIGNATURE}\ncommitter ${SIGNATURE}\n\nLFS content\n`;
    const commit = await write(['hash-object', '-w', '-t', 'commit', '--stdin'], text);
    this.#carriers.set(id, commit);
    return commit;
  }
}
