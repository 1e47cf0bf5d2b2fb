// Where a pull request goes, and where its branch is pushed. From a fork these are two repositories.

import { isBranchOf } from '../../engine/git-names.ts';
import { Refusal } from '../../errors.ts';
import { currentBranch } from '../../git/checkout.ts';
import { webUrlOf } from '../../git/remote.ts';
import type { Repository } from '../../git/repository.ts';
import { Declined, GitHub } from '../../github/gh.ts';

export interface Destination {
  github: GitHub;
  /** The branch there that is asked to take the work. */
  base: string;
  /** What git can fetch that branch from. */
  baseRemote: string;
  /** What is pushed to, and whose repository that is. */
  remote: string;
  owner: string;
}

/** Where a push from the current branch would go, and the branch that it follows. */
export async function destinationOf(repo: Repository, goal: string, signal: AbortSignal): Promise<Destination> {
  const github = await GitHub.open({ cwd: repo.top, env: repo.env, signal });
  const current = await currentBranch(repo);
  const own = current && isBranchOf(goal, current) ? undefined : current;
  const keys = [`branch.${own}.pushRemote`, 'remote.pushDefault', `branch.${own}.remote`, `branch.${own}.merge`];
  const [pushRemote, pushDefault, upstream, merge] = await Promise.all(
    keys.map(async (key) => (await repo.tryGit(['config', '--get', key])).stdout.trim()),
  );
  const remotes = (await repo.git(['remote'])).split('\n').filter(Boolean);
  const only = remotes.length === 1 ? remotes[0] : undefined;
  const named = [pushRemote, pushDefault, upstream, 'origin', only].flatMap((name) =>
    name && remotes.includes(name) ? name : [],
  );
  // A fork's branch often follows the original, to which its owner cannot push.
  const isOriginal = async (name: string) => isSame(await nameAt(repo, name), github.name);
  const isReadOnly = !pushRemote && !pushDefault && !github.mayPush && named[0] && (await isOriginal(named[0]));
  const remote = isReadOnly && named.includes('origin') ? 'origin' : named[0];
  if (!remote) {
    throw new Refusal(
      remotes.length > 0 ? `It is not clear which remote to push to: ${remotes.join(', ')}.` : 'There is no remote.',
      remotes.length > 0 ? 'Say which: `git config remote.pushDefault NAME`.' : 'Add one: `git remote add origin URL`.',
    );
  }

  const spelt = (await nameAt(repo, remote, '--push')) ?? github.name;
  // A repository that was renamed or moved still answers at its old address.
  const pushedTo = isSame(spelt, github.name)
    ? github.name
    : (await github.rest<{ full_name: string }>('GET', `/repos/${spelt}`)).full_name;
  const owner = pushedTo.split('/')[0] ?? '';
  const followed = merge?.replace(/^refs\/heads\//, '') || own || github.defaultBranch;
  if (pushedTo === github.name) return { github, base: followed, baseRemote: remote, remote, owner };

  const originals = await Promise.all(remotes.map(isOriginal));
  const base = (await hasBranch(github, followed)) ? followed : github.defaultBranch;
  return { github, base, baseRemote: remotes[originals.indexOf(true)] ?? github.url, remote, owner };
}

const isSame = (one: string | undefined, other: string) => one?.toLowerCase() === other.toLowerCase();

/** OWNER/NAME, if a remote's address has that form. */
async function nameAt(repo: Repository, remote: string, ...flags: string[]): Promise<string | undefined> {
  const url = (await repo.git(['remote', 'get-url', ...flags, '--', remote])).trim();
  return /^https:\/\/[^/]+\/([\w.-]+\/[\w.-]+)$/.exec(webUrlOf(url))?.[1];
}

async function hasBranch(github: GitHub, branch: string): Promise<boolean> {
  try {
    await github.rest('GET', `branches/${encodeURIComponent(branch)}`);
    return true;
  } catch (error) {
    if (error instanceof Declined && error.status === 404) return false;
    throw error;
  }
}
