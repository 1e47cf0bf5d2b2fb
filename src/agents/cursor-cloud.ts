import { hostname } from 'node:os';
import type { Turn, TurnResult } from '../engine/agent.ts';
import { messageOf, Refusal } from '../errors.ts';
import { digestOf } from '../files/files.ts';
import { git } from '../git/git.ts';
import { Remote } from '../git/remote.ts';
import { code, sections } from '../text/markdown.ts';
import { safeName } from '../text/safe-name.ts';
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
  missing: (env, { root }) => sdkMissing(env, root),
  create({ args = [], root }) {
    const remote = args.length === 0 ? 'origin' : /^--remote[=\n](.+)$/.exec(args.join('\n'))?.[1];
    if (remote) return (turn) => run(turn, remote, root);
    throw new Refusal(
      `The agent cursor-cloud does not take "${args.join(' ')}".`,
      'Its only argument is --remote=NAME.',
    );
  },
};

async function run(turn: Turn, name: string, root: string): Promise<TurnResult> {
  const { cwd, env, signal } = turn;
  const remote = await Remote.open(name, { cwd, env }, root);
  if (!remote) {
    const message = `A cloud agent starts from a remote, and this repository has none named ${name}. Add it, or name another with \`agent: {name: cursor-cloud, args: [--remote=NAME]}\`.`;
    return { outcome: 'unusable', message };
  }
  const [head = '', prefix] = (await git(['rev-parse', 'HEAD', '--show-prefix'], { cwd, env })).split('\n');
  const startingRef = startingBranch(turn, root);
  const say = (text: string) => turn.emit({ type: 'output', text: `${text}\n` });

  try {
    await remote.push(head, startingRef, signal);
    say(`Pushed ${head} to ${startingRef} on ${name}.`);
    const place = { kind: 'cloud', url: remote.webUrl, startingRef } as const;
    const { branch, ...result } = await launch(turn, root, { prompt: promptOf(turn, prefix), place });
    if (signal.aborted) return result;
    try {
      const tip = await remote.fetch(branch ?? startingRef, signal);
      if (tip) await remote.applyOn(head, tip);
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
