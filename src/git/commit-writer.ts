import { randomUUID } from 'node:crypto';
import { existsSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Env } from '../process/environment.ts';
import type { GitResult } from './git.ts';
import type { StandingGits } from './standing.ts';

const ROLES = ['AUTHOR', 'COMMITTER'] as const;

/** Makes the commits that `git commit-tree` would, through a standing git. That spares a task two of its nine calls. */
export class CommitWriter {
  readonly #standing: StandingGits;
  readonly #env: Env;
  readonly #idents: Promise<(GitResult | undefined)[]>;

  constructor(standing: StandingGits, env: Env, git: (args: string[]) => Promise<GitResult>) {
    this.#standing = standing;
    this.#env = env;
    this.#idents = Promise.all(ROLES.map((role) => git(['var', `GIT_${role}_IDENT`]).catch(() => undefined)));
  }

  /** With undefined, call `commit-tree`, which says what is wrong. */
  async write(tree: string, parents: readonly string[], message: string): Promise<string | undefined> {
    const idents = await this.#idents;
    const hasNames = [tree, ...parents].every((name) => /^[\da-f]{40,64}$/.test(name));
    if (!hasNames || message.includes('\0') || idents.some((ident) => ident?.code !== 0)) return undefined;
    const people = ROLES.map((role, at) => {
      const ident = idents[at]?.stdout.trim() ?? '';
      const now = Math.floor(Date.now() / 1000);
      return `${role.toLowerCase()} ${this.#env[`GIT_${role}_DATE`] ? ident : ident.replace(/\d+(?= \S+$)/, `${now}`)}`;
    });
    const object = [`tree ${tree}`, ...parents.map((parent) => `parent ${parent}`), ...people, '', message].join('\n');

    const file = join(tmpdir(), `tillgreen-commit-${randomUUID()}`);
    if (!/^\/.*$/.test(file)) return undefined;
    try {
      writeFileSync(file, object, { flag: 'wx', mode: 0o600 });
      const args = ['hash-object', '-t', 'commit', '-w', '--no-filters', '--stdin-paths'];
      return await this.#standing.ask({ args, text: `${file}\n`, end: '\n' });
    } catch {
      return undefined;
    } finally {
      if (existsSync(file)) unlinkSync(file);
    }
  }
}
