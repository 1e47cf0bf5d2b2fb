import { hostname } from 'node:os';
import type { Turn, TurnResult } from '../engine/agent.ts';
import { branchOf, trailers } from '../engine/git-names.ts';
import type { Leak } from '../engine/results.ts';
import { messageOf, Refusal } from '../errors.ts';
import { digestOf } from '../files/files.ts';
import { git } from '../git/git.ts';
import { Remote } from '../git/remote.ts';
import { Repository } from '../git/repository.ts';
import { code, sections } from '../text/markdown.ts';
import { safeName } from '../text/safe-name.ts';
import { count, some } from '../text/text.ts';
import { cursorAccount } from './account.ts';
import { launch, sdkMissing } from './cursor-sdk/launch.ts';
import type { NamedAgent } from './named-agent.ts';

/** How long deleting our branch on the remote may take. A cancelled turn must end soon. */
const TIDY_MS = { cancelled: 4000, otherwise: 60_000 };

/**
 * Cursor's agent on Cursor's machines. Every turn is a new agent that starts from the worktree's HEAD: a retry's work
 * has been put on a newer tip, which an earlier agent's copy knows nothing of.
 */
export const cursorCloud: NamedAgent = {
  name: 'cursor-cloud',
  reports: 'tokens',
  account: cursorAccount,
  missing: (env, { root }) => sdkMissing(env, root),
  create({ args = [], root }) {
    const remote = args.length === 0 ? 'origin' : /^--remote[=\n](.+)$/.exec(args.join('\n'))?.[1];
    const fetched: string[] = [];
    if (remote) return (turn) => run(turn, remote, root, fetched);
    throw new Refusal(
      `The agent cursor-cloud does not take "${args.join(' ')}".`,
      'Its only argument is --remote=NAME.',
    );
  },
};

/** `fetched` gathers the commits that cloud agents have pushed in this run. */
async function run(turn: Turn, name: string, root: string, fetched: string[]): Promise<TurnResult> {
  const { cwd, env, signal } = turn;
  const remote = await Remote.open(name, { cwd, env }, root);
  if (!remote) {
    const message = `A cloud agent starts from a remote, and this repository has none named ${name}. Add it, or name another with \`agent: {name: cursor-cloud, args: [--remote=NAME]}\`.`;
    return { outcome: 'unusable', message };
  }
  const [given = '', prefix] = (await git(['rev-parse', 'HEAD', '--show-prefix'], { cwd, env })).split('\n');
  const startingRef = startingBranch(turn, root);
  const say = (text: string) => turn.emit({ type: 'output', text: `${text}\n` });

  try {
    const repo = await Repository.open(root, env);
    const unpushed = await unpushedBeneath(repo, given, turn.goal, name, await remote.tips(signal));
    if (unpushed.length > 0) {
      const message = `A cloud agent starts from ${name}, so it would publish ${count(unpushed.length, 'commit')} that you have not pushed there: ${some(unpushed, 3)}. Push first (\`git push ${name} ${unpushed[0]?.split(' ', 1)}:refs/heads/BRANCH\`), or choose an agent that works on this machine.`;
      return { outcome: 'unusable', message };
    }
    const head = await withoutLeaks(repo, given, turn.goal, fetched);
    await remote.push(head, startingRef, signal);
    say(`Pushed ${head} to ${startingRef} on ${name}.`);
    const place = { kind: 'cloud', url: remote.webUrl, startingRef } as const;
    const { branch, ...result } = await launch(turn, root, { prompt: promptOf(turn, prefix), place });
    if (signal.aborted) return result;
    try {
      const tip = await remote.fetch(branch ?? startingRef, signal);
      if (tip && tip !== head) {
        fetched.push(tip);
        await remote.applyOn(head, tip);
      }
      say(tip && tip !== head ? `Fetched ${tip} from ${branch ?? startingRef}.` : 'The agent pushed nothing.');
      return result;
    } catch (error) {
      if (result.outcome !== 'finished') return result;
      const message = `The agent's work on ${name}'s branch ${branch ?? startingRef} could not be taken: ${messageOf(error)}`;
      return { ...result, outcome: 'failed', message };
    }
  } catch (error) {
    return { outcome: 'failed', message: `The cloud agent could not be started from ${name}: ${messageOf(error)}` };
  } finally {
    await remote
      .delete(startingRef, AbortSignal.timeout(signal.aborted ? TIDY_MS.cancelled : TIDY_MS.otherwise))
      .catch((error) => say(`The branch ${startingRef} may be left on ${name}: ${messageOf(error)}`));
  }
}

/** The user's commits under `head` that the remote lacks, newest first. The run's own are what it is there to push. */
async function unpushedBeneath(repo: Repository, head: string, goal: string, remote: string, tips: string[]) {
  const ours = ['--invert-grep', '--fixed-strings', `--grep=${trailers.goal}: ${goal}`];
  const args = ['log', '--ignore-missing', '--stdin', '--format=%h %s', ...ours, head, '--not', `--remotes=${remote}`];
  const listed = await repo.git(args, { input: tips.map((tip) => `^${tip}\n`).join('') });
  return listed.split('\n').filter(Boolean);
}

/** Unlanded work may be another agent's. Its files with a leak stay behind, unless they came from the cloud. */
async function withoutLeaks(repo: Repository, head: string, goal: string, fetched: readonly string[]): Promise<string> {
  const tip = await repo.commitOf(`refs/heads/${branchOf(goal)}`);
  if (!tip || (await repo.isAncestor(head, tip))) return head;
  const { leaksBetween, withFilesOf } = await import('../verdict/leaks.ts');
  const [base, local] = [`${head}~`, [] as Leak[]];
  for (const leak of await leaksBetween(repo, base, head)) {
    const [own, ...theirs] = await Promise.all([head, ...fetched].map((commit) => repo.entry(commit, leak.path)));
    if (!theirs.some((file) => file?.blob === own?.blob)) local.push(leak);
  }
  return local.length === 0 ? head : repo.commit(await withFilesOf(repo, head, local, base), [base], 'Work so far\n');
}

/** Every turn on a task uses one name, so the next deletes a branch that a kill left. Clones do not share names. */
function startingBranch({ goal, tasks: [task = ''] }: Turn, root: string): string {
  const clone = digestOf(`${hostname()}\n${root}`, 8);
  return `tillgreen-cloud/${clone}/${safeName(goal)}/${safeName(task)}`;
}

function promptOf({ prompt }: Turn, prefix: string | undefined): string {
  return `${sections(
    prompt.trimEnd(),
    '## In the cloud',
    'You work on a copy of the repository, so one rule differs: commit your changes and push them to your own branch. Open no pull request.',
    prefix && `The project is in ${code(prefix)}. Paths and commands above start there.`,
  )}\n`;
}
