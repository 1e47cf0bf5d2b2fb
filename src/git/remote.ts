import { setTimeout as sleep } from 'node:timers/promises';
import { GitError, type GitOptions, git, tryGit } from './git.ts';

type Place = Pick<GitOptions, 'cwd' | 'env'>;

/** A fetch is retried after each of these, since it brings an agent's finished work. */
const FETCH_PAUSES_MS = [1000, 3000];
export const PUSH = ['push', '--quiet', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
export const FETCH = ['fetch', '--quiet', '--no-tags', '--no-prune', '--no-recurse-submodules'];

/** A remote as seen from a worktree. It is reached by URL and never by name, so no remote-tracking ref moves. */
export class Remote {
  /** Its address as a hosted service knows it. */
  readonly webUrl: string;
  readonly #fetchUrl: string;
  readonly #pushUrl: string;
  readonly #place: Place;
  /** The user's checkout, since nothing can be pushed from a worktree. */
  readonly #checkout: Place;

  static async open(name: string, place: Place, root: string): Promise<Remote | undefined> {
    const checkout = { ...place, cwd: root };
    // Not `git remote get-url`, which would apply the user's `insteadOf`.
    const first = async (key: string) =>
      (await tryGit(['config', '--get-all', `remote.${name}.${key}`], checkout)).stdout.split('\n')[0];
    const [url, pushUrl] = await Promise.all([first('url'), first('pushurl')]);
    return url ? new Remote(url, pushUrl || url, place, checkout) : undefined;
  }

  private constructor(fetchUrl: string, pushUrl: string, place: Place, checkout: Place) {
    this.#checkout = checkout;
    this.webUrl = webUrlOf(fetchUrl);
    this.#fetchUrl = fetchUrl;
    this.#pushUrl = pushUrl;
    this.#place = place;
  }

  /** The commits that its branches and tags are at. */
  async tips(signal: AbortSignal): Promise<string[]> {
    const listed = await git(['ls-remote', '--heads', '--tags', '--', this.#pushUrl], { ...this.#checkout, signal });
    return listed.match(/^\w+/gm) ?? [];
  }

  async push(commit: string, branch: string, signal: AbortSignal): Promise<void> {
    await git([...PUSH, '--', this.#pushUrl, `+${commit}:refs/heads/${branch}`], { ...this.#checkout, signal });
  }

  async delete(branch: string, signal: AbortSignal): Promise<void> {
    await git([...PUSH, '--', this.#pushUrl, `:refs/heads/${branch}`], { ...this.#checkout, signal });
  }

  /** Gives a branch's tip, if there is such a branch. Only the worktree's own FETCH_HEAD records it. */
  async fetch(branch: string, signal: AbortSignal, pauses = FETCH_PAUSES_MS): Promise<string | undefined> {
    const [ref, options] = [`refs/heads/${branch}`, { ...this.#place, signal }];
    // The name comes from outside, and a colon or a star in it would make a refspec that writes.
    await git(['check-ref-format', ref], options);
    try {
      if ((await git(['ls-remote', '--', this.#fetchUrl, ref], options)) === '') return undefined;
      await git([...FETCH, '--write-fetch-head', '--', this.#fetchUrl, ref], options);
    } catch (error) {
      const [pause, ...later] = pauses;
      if (!(error instanceof GitError) || pause === undefined) throw error;
      await sleep(pause, undefined, { signal });
      return this.fetch(branch, signal, later);
    }
    return (await git(['rev-parse', '--verify', 'FETCH_HEAD^{commit}'], this.#place)).trim();
  }

  /** Gives the worktree, which is at `head`, the files of a commit that was built on that. HEAD stays. */
  async applyOn(head: string, commit: string): Promise<void> {
    // The files of any other commit would undo work that has landed.
    const { code } = await tryGit(['merge-base', '--is-ancestor', head, commit], this.#place);
    if (code !== 0) throw new Error('it does not start from the commit that it was given.');
    await git(['read-tree', '--reset', '-u', commit], this.#place);
  }
}

/** The https form of an ssh address, and never with a user's name or token. */
export function webUrlOf(url: string): string {
  const match =
    /^https?:\/\/(?:[^/]*@)?([^/]+)\/(.+)$/.exec(url) ??
    /^(?:ssh|git):\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/(.+)$/.exec(url) ??
    /^(?:[^/@]+@)?([^/:]{2,}):(?!\/\/)(.+)$/.exec(url);
  return match ? `https://${match[1]}/${match[2]?.replace(/(\.git)?\/?$/, '')}` : url;
}
