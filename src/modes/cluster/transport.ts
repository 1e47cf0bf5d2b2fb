// The git remote through which code, orders and results travel.

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../errors.ts';
import { GitError } from '../../git/git.ts';
import { FETCH, PUSH } from '../../git/remote.ts';
import type { Repository } from '../../git/repository.ts';
import { LfsStore } from './lfs.ts';
import type { PushedCommit } from './protocol.ts';

/** No branch lies here, so clones do not fetch these refs, and hosts start no CI for them. */
export const REFS = 'refs/tillgreen';

/** What travels has often been paid for, so a hiccup of the network must not lose it. */
const PAUSES_MS = [200, 1000, 3000, 10_000];
const CALL_MS = 10 * 60_000;
const PROBE_MS = 60_000;
const REFS_PER_PUSH = 100;
const LFS_FILE = 'lfs.json';

export type Files = ReadonlyMap<string, string | Buffer>;

export class GitTransport {
  readonly #repo: Repository;
  readonly #url: string;
  readonly #lfs: LfsStore;

  private constructor(repo: Repository, url: string, lfs: LfsStore) {
    this.#lfs = lfs;
    this.#repo = repo;
    this.#url = url;
  }

  /** `remote` is a URL, a path or the name of one of the repository's remotes. It must take pushes. */
  static async open(repo: Repository, remote: string, cwd: string): Promise<GitTransport> {
    const isName = (await repo.tryGit(['config', '--get', `remote.${remote}.url`])).code === 0;
    const url = !isName && existsSync(resolve(cwd, remote)) ? resolve(cwd, remote) : remote;
    const { code, stderr } = await repo
      .tryGit([...PUSH, '--dry-run', '--', url, `:${REFS}/probe`], { signal: AbortSignal.timeout(PROBE_MS) })
      .catch(() => ({ code: 1, stderr: 'It does not answer.' }));
    if (code === 0) return new GitTransport(repo, url, await LfsStore.open(repo));
    throw new Refusal(
      `The remote ${withoutPassword(remote)} cannot be pushed to.\n${stderr.trim()}`,
      'Give --remote a git repository that every machine can fetch from and push to without being asked for a password.',
    );
  }

  /** `files` and `holds` for `pack`, with the LFS content that those commits have gained since `base`. */
  async withLfs(files: Files, holds: readonly string[], base: string): Promise<[Files, string[]]> {
    const carriers = await this.#lfs.carriersFor(base, holds);
    const more = Object.values(carriers);
    return [more.length > 0 ? new Map(files).set(LFS_FILE, JSON.stringify(carriers)) : files, [...holds, ...more]];
  }

  /**
   * Makes a commit of `files` that keeps the commits in `holds` reachable, so that they travel with it. With `after`, a
   * commit that was packed before, only the files that differ are written, and `ref` moves to the new one.
   */
  async pack(
    files: Files,
    holds: readonly string[],
    { ref, after }: { ref?: string; after?: { commit: string; files: Files } } = {},
  ): Promise<string> {
    const target = ref ?? `${REFS}/unnamed`;
    const script: (string | Buffer)[] = [
      `commit ${target}\nmark :1\ncommitter tillgreen <tillgreen@localhost> now\ndata 0\n`,
      after ? `from ${after.commit}\n` : '',
      ...[...new Set(holds)].map((commit) => `merge ${commit}\n`),
      ...[...(after?.files.keys() ?? [])].flatMap((path) => (files.has(path) ? [] : `D ${path}\n`)),
    ];
    for (const [path, content] of files) {
      if (after?.files.get(path) !== content)
        script.push(`M 100644 inline ${path}\ndata ${Buffer.byteLength(content)}\n`, content, '\n');
    }
    script.push('\nget-mark :1\n', ref ? '' : `reset ${target}\n\n`);
    const input = Buffer.concat(script.map((part) => Buffer.from(part)));
    return (await this.#repo.git(['fast-import', '--quiet', '--force', '--date-format=now'], { input })).trim();
  }

  /** Gives the files, and stores any LFS content. */
  async unpack(commit: string): Promise<Map<string, Buffer>> {
    const entries = [...(await this.#repo.filesAt(commit))].map(([path, { blob }]) => ({ blob, path }));
    const input = entries.map(({ blob }) => `${blob}\n`).join('');
    const output = await this.#repo.git(['cat-file', '--batch=%(objectsize)'], { input, encoding: 'latin1' });
    let at = 0;
    const files = new Map(
      entries.map(({ path }) => {
        const start = output.indexOf('\n', at) + 1;
        const end = start + Number(output.slice(at, start));
        at = end + 1;
        return [path, Buffer.from(output.slice(start, end), 'latin1')];
      }),
    );
    await this.#lfs.takeIn(JSON.parse(String(files.get(LFS_FILE) ?? '{}')));
    return files;
  }

  /** `spent` refs are deleted on the way, if that gives no trouble. */
  async push(parcels: readonly PushedCommit[], spent: readonly string[] = []): Promise<void> {
    const args = [...PUSH, '--', this.#url, ...parcels.map(({ ref, commit }) => `+${commit}:${ref}`)];
    if (spent.length > 0 && (await this.#repo.tryGit([...args, ...deletions(spent)], patience())).code === 0) return;
    await this.#persist(args);
  }

  async delete(refs: readonly string[]): Promise<void> {
    for (let at = 0; at < refs.length; at += REFS_PER_PUSH)
      await this.#persist([...PUSH, '--', this.#url, ...deletions(refs.slice(at, at + REFS_PER_PUSH))]);
  }

  /** A local ref `into` lets the next fetch say what it has. False if the remote has no such ref. */
  async fetch(ref: string, into?: string): Promise<boolean> {
    const args = [...FETCH, '--no-write-fetch-head', '--', this.#url, into ? `+${ref}:${into}` : ref];
    if ((await this.#repo.tryGit(args, patience())).code === 0) return true;
    if ((await this.list(ref)).length === 0) return false;
    await this.#persist(args);
    return true;
  }

  async list(pattern: string): Promise<PushedCommit[]> {
    const lines = await this.#persist(['ls-remote', '--', this.#url, pattern]);
    return [...lines.matchAll(/^(\w+)\t(.+)$/gm)].map(([, commit = '', ref = '']) => ({ ref, commit }));
  }

  /** Makes a local ref. */
  async keep({ ref, commit }: PushedCommit): Promise<void> {
    await this.#repo.git(['update-ref', ref, commit]);
  }

  /** Drops a local ref. */
  async forget(ref: string): Promise<void> {
    await this.#repo.tryGit(['update-ref', '-d', ref]);
  }

  async #persist(args: readonly string[], [pause, ...later] = PAUSES_MS): Promise<string> {
    try {
      return await this.#repo.git(args, patience());
    } catch (error) {
      if (!(error instanceof GitError) || pause === undefined) throw error;
      await sleep(pause);
      return this.#persist(args, later);
    }
  }
}

/** The remote was reached, and will not have what was pushed: a file is too large, say, or holds a secret. */
export const isTurnedDown = (error: unknown): error is GitError =>
  error instanceof GitError && /\[remote rejected\]|exceeds maximum allowed size/.test(error.message);

/** Over https, a token may stand in the user's place too. */
export const withoutPassword = (remote: string) => remote.replace(/(?<=^https?:\/\/)[^/]*@/, '');

const deletions = (refs: readonly string[]) => refs.map((ref) => `:${ref}`);
const patience = () => ({ signal: AbortSignal.timeout(CALL_MS) });
