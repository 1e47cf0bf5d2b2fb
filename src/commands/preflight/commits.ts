// Whether the night's commits could be pushed: their messages, and their signatures.

import { readConvention } from '../../branch/message/read-convention.ts';
import type { Task } from '../../engine/goal.ts';
import { updateRun } from '../../engine/state.ts';
import type { Repository } from '../../git/repository.ts';
import { CannotSign, commitSigned, signsCommits } from '../../git/sign.ts';
import { holdToHook, messageHookOf } from '../../verdict/message-hook.ts';
import type { Context } from '../../workspace/context.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Finding } from './findings.ts';

/** Tries the message that `task` would get. */
export async function tryMessage(context: Context, site: Workspace, commit: string, task?: Task): Promise<Finding[]> {
  const { repo } = context;
  const hook = messageHookOf(repo, context.state);
  if (!hook || !task) return [];
  const state = updateRun(context.state, { convention: await readConvention(repo) });
  const work = { task: task.id, tasks: [task.id], repair: false };
  const { wording, fault } = await holdToHook(hook, { state, repo, site, work, candidate: commit, onto: commit });
  const text = fault
    ? "The commit-msg hook cannot run in a fresh worktree, so nothing would hold the night's messages to it."
    : `The commit-msg hook takes no message that could be made for ${task.id}.`;
  const mend = fault
    ? 'Have `setup` install what it needs, or set `commit_hooks: false`.'
    : "Put what it wants, such as a ticket's key, in the title of the goal or of each task; or set `commit_hooks: false`.";
  const output = fault ?? wording?.refusal;
  return output ? [{ level: 'problem', text, output, mend }] : [];
}

const WANTS_PERSON = /passphrase|pinentry|ioctl|\btty\b/i;

/** Signs a commit that is on no branch. */
export async function trySigning(repo: Repository, head: string, signal: AbortSignal): Promise<Finding[]> {
  if (!signsCommits(repo)) return [];
  try {
    await commitSigned(
      repo,
      { tree: await repo.treeOf(head), parents: [], message: 'Try the key\n', author: {} },
      signal,
    );
    return [];
  } catch (error) {
    if (!(error instanceof CannotSign)) throw error;
    const output = error.message.split('\n').slice(1).join('\n');
    return !process.stdin.isTTY && WANTS_PERSON.test(output)
      ? [
          {
            level: 'note',
            text: 'Your signing key is locked, so run `accept` in a terminal, where it can ask.',
            output,
          },
        ]
      : [
          {
            level: 'problem',
            text: 'Your commits are signed, but git cannot sign, so `accept` would fail.',
            output,
            mend: error.hint,
          },
        ];
  }
}
