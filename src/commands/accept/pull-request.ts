import { branchOf, workBranchesOf } from '../../engine/git-names.ts';
import { Refusal } from '../../errors.ts';
import { currentBranch } from '../../git/checkout.ts';
import type { Repository } from '../../git/repository.ts';
import { findProgram } from '../../process/environment.ts';
import { plainText } from '../../process/plain-text.ts';
import { runProcess } from '../../process/run-process.ts';
import type { HeldGoal } from '../../run/executor.ts';
import { mask } from '../../secrets/mask.ts';
import { oneLine, shorten } from '../../text/text.ts';

/** GitHub allows 65,536 characters. */
const MOST_BODY_BYTES = 65_000;
const MOST_TITLE = 200;
const TIMEOUT_MS = 30 * 60_000;

interface Destination {
  remote: string;
  /** Undefined leaves it to the repository's default. */
  base: string | undefined;
}

/** Where a push from the current branch would go, and the branch there that it follows. */
export async function destinationOf(repo: Repository, goal: string): Promise<Destination> {
  if (!findProgram('gh', repo.env)) {
    throw new Refusal(
      "--pr needs GitHub's `gh`, which is not on the PATH.",
      'Install it from https://cli.github.com, and run `gh auth login`.',
    );
  }
  const current = await currentBranch(repo);
  const own = current === branchOf(goal) || current?.startsWith(workBranchesOf(goal)) ? undefined : current;
  const keys = [`branch.${own}.pushRemote`, 'remote.pushDefault', `branch.${own}.remote`, `branch.${own}.merge`];
  const [pushRemote, pushDefault, upstream, merge] = await Promise.all(
    keys.map(async (key) => (await repo.tryGit(['config', '--get', key])).stdout.trim()),
  );
  const remotes = (await repo.git(['remote'])).split('\n').filter(Boolean);
  const only = remotes.length === 1 ? remotes[0] : undefined;
  const remote = [pushRemote, pushDefault, upstream, 'origin', only].find((name) => name && remotes.includes(name));
  if (!remote) {
    throw new Refusal(
      remotes.length > 0 ? `It is not clear which remote to push to: ${remotes.join(', ')}.` : 'There is no remote.',
      remotes.length > 0 ? 'Say which: `git config remote.pushDefault NAME`.' : 'Add one: `git remote add origin URL`.',
    );
  }
  return { remote, base: merge?.replace(/^refs\/heads\//, '') || own };
}

/** Pushes the run's branch as far as `commit`, and opens its pull request, or renews the text of the one that is open. */
export async function openPullRequest(
  held: HeldGoal,
  { remote, base, commit, body, draft }: Destination & { commit: string; body: string; draft: boolean },
  signal: AbortSignal,
): Promise<{ how: 'opened' | 'updated'; url: string }> {
  const { goal } = held.journal.state;
  const branch = branchOf(goal.id);
  await push(held, remote, commit, signal);

  const gh = (args: string[], input?: string) => call(held.repo, ['gh', 'pr', ...args], { input, signal });
  const title = shorten(oneLine(mask(goal.title)), MOST_TITLE);
  const text = fitBody(mask(body));
  const created = await gh(
    [
      'create',
      '--head',
      branch,
      ...(base ? ['--base', base] : []),
      ...(draft ? ['--draft'] : []),
      '--title',
      title,
      '--body-file',
      '-',
    ],
    text,
  );
  if (created.ok) return { how: 'opened', url: created.stdout.split('\n').at(-1) ?? '' };

  const open = await gh(['view', branch, '--json', 'url,state', '--jq', 'select(.state == "OPEN") | .url']);
  const url = open.ok ? open.stdout : '';
  const edited = url ? await gh(['edit', url, '--body-file', '-'], text) : created;
  // One that was opened before the review came up must not look ready to merge.
  const last = edited.ok && draft ? await gh(['ready', url, '--undo']) : edited;
  if (last.ok) return { how: 'updated', url };
  throw new Refusal(
    `${branch} is pushed to ${remote}, but \`gh\` failed:\n${last.complaint}`,
    'Mend that, and give the same command again.',
  );
}

async function push({ repo, journal }: HeldGoal, remote: string, tip: string, signal: AbortSignal): Promise<void> {
  const { goal, pushed } = journal.state;
  const ref = `refs/heads/${branchOf(goal.id)}`;
  // These are the user's own git calls, with their settings and their pre-push hook.
  const git = async (...args: string[]) => {
    const { ok, stdout, complaint } = await call(repo, ['git', ...args], { signal });
    if (ok) return stdout;
    throw new Refusal(`Could not push to ${remote}:\n${complaint}`, 'Mend that, and give the same command again.');
  };
  const url = await git('remote', 'get-url', '--push', '--', remote);
  const listed = (await git('ls-remote', '--', url, ref)).split('\n').map((entry) => entry.trim().split('\t'));
  const [theirs = ''] = listed.find(([, name]) => name === ref) ?? [];

  // A reject, or a new beginning at HEAD, rewrites the branch. Only a tip of our own may be replaced.
  if (theirs && !pushed.includes(theirs) && !(await repo.isAncestor(theirs, tip))) {
    const branch = branchOf(goal.id);
    throw new Refusal(
      `${branch} on ${remote} has commits that tillgreen did not push, and they would be lost.`,
      `Merge them into your ${branch}, or delete that branch on ${remote}, and accept again.`,
    );
  }
  journal.append({ type: 'pushing', remote, commit: tip });
  journal.sync();
  await git('push', '--quiet', `--force-with-lease=${ref}:${theirs}`, '--', remote, `${tip}:${ref}`);
}

async function call(
  repo: Repository,
  command: readonly [string, ...string[]],
  { input, signal }: { input?: string; signal: AbortSignal },
): Promise<{ ok: boolean; stdout: string; complaint: string }> {
  const output = { stdout: '', stderr: '' };
  const end = await runProcess({
    command,
    cwd: repo.top,
    env: { ...repo.env, GIT_TERMINAL_PROMPT: '0', GH_PROMPT_DISABLED: '1' },
    input,
    signal,
    timeoutMs: TIMEOUT_MS,
    onOutput: (text, stream) => {
      output[stream] = (output[stream] + text).slice(-8000);
    },
  });
  signal.throwIfAborted();
  const how = end.how === 'missing' ? end.message : end.how === 'exited' ? `exit ${end.code}` : 'timed out';
  return {
    ok: end.how === 'exited' && end.code === 0,
    stdout: output.stdout.trim(),
    complaint: mask(plainText(`${output.stdout}${output.stderr}`)).trim() || how,
  };
}

/** The report puts what matters first, so a long one loses its end. */
function fitBody(body: string): string {
  if (Buffer.byteLength(body) <= MOST_BODY_BYTES) return body;
  const lines = Buffer.from(body).toString('utf8', 0, MOST_BODY_BYTES).split('\n').slice(0, -1);
  let fence: { marks: string; at: number } | undefined;
  for (const [at, line] of lines.entries()) {
    const marks = /^\s*(`{3,})/.exec(line)?.[1];
    if (marks && !fence) fence = { marks, at };
    else if (fence && line.trim() === fence.marks) fence = undefined;
  }
  return `${lines.slice(0, fence?.at).join('\n')}\n\n_Cut short for GitHub. The commits have the rest._\n`;
}
