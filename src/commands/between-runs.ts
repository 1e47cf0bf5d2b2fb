import { adopt, hasLanded, type Line, readLine } from '../branch/adopt.ts';
import { unapprovedEdits } from '../branch/run-branch.ts';
import type { Activity } from '../engine/agent.ts';
import { branchOf } from '../engine/git-names.ts';
import { Refusal } from '../errors.ts';
import { tipOf } from '../git/branches.ts';
import { Repository } from '../git/repository.ts';
import { Journal } from '../journal/journal.ts';
import type { Project } from '../journal/project.ts';
import { cleanEnv } from '../process/environment.ts';
import { ownProcessId } from '../process/identity.ts';
import { refuseCheckedOut, refuseLive } from '../run/admit.ts';
import type { Recall } from '../run/executor.ts';
import { recover, removeWorktrees, superviseGit } from '../run/recover.ts';
import { refreshStateFile } from '../run/state-file.ts';
import { some } from '../text/text.ts';
import type { Context } from '../workspace/context.ts';
import { Pool } from '../workspace/pool.ts';
import { WorkspaceRoot } from '../workspace/root.ts';

/** What every command between runs is given. */
export interface CommandOptions {
  project: Project;
  signal: AbortSignal;
  recall?: Recall;
  onActivity(activity: Activity): void;
}

/**
 * Holds a goal for `work`, so that no run can start beside it, and first settles what a killed process left. The hold
 * ends with this process, however that ends.
 */
export async function holding<T>(
  { project, onActivity, recall }: CommandOptions,
  { goal, command }: { goal: string; command: string },
  work: (context: Context) => Promise<T>,
): Promise<T> {
  const env = cleanEnv(process.env);
  const repo = await Repository.open(project.root, env);
  const journal = new Journal(project.goalFolder(goal));
  try {
    const home = new WorkspaceRoot(project.root, goal, env);
    journal.decide((state) => {
      refuseLive(state);
      home.refuseHeld();
      return { type: 'goal-held', runner: ownProcessId(), command };
    });
    try {
      home.hold(command);
      const pool = await Pool.open(repo, home, journal.state.goal);
      const context: Context = { repo, journal, pool, agents: new Map(), env: home.withOurPrograms(env), onActivity };
      const { run, active } = journal.state;
      if (run.cluster && active.length > 0) await recall?.(context, run.cluster);
      return await superviseGit(repo, home, async () => {
        // A chat's open work lies in the user's own files, and is the chat's to settle.
        if (!journal.state.chat) await recover(context, goal);
        return work(context);
      }).finally(() => superviseGit(repo, home, () => removeWorktrees(context, goal)));
    } finally {
      await home.tidy();
      journal.append({ type: 'goal-released' });
      refreshStateFile(journal.folder, journal.state);
    }
  } finally {
    journal.close();
  }
}

/** The run's branch as it stands, with the journal brought in line with it. Undefined if there is no such branch. */
export async function currentLine({ repo, journal, pool }: Context, head: string): Promise<Line | undefined> {
  const { state } = journal;
  const branch = branchOf(state.goal.id);
  if (state.rewinding) await refuseCheckedOut(repo, state.goal.id, pool.home);
  const tip = await tipOf(repo, branch);
  if (!tip || state.tip === '') return undefined;
  const line = await readLine(repo, state, tip, head);
  if (tip === state.tip) return line;

  // An agent may have moved it, and that must be no way round protection. What HEAD has too is the user's own.
  const differing = new Set((await repo.changes(head, tip)).map(({ path }) => repo.inProject(path)));
  const ours = await repo.commitOf(state.tip);
  const edited = ours ? (await unapprovedEdits(repo, state, tip)).filter((path) => differing.has(path)) : [];
  if (edited.length > 0) {
    throw new Refusal(
      `Someone moved ${branch} since the run, changing protected files: ${some(edited)}.`,
      `If that was you, \`tillgreen run\` takes it as it stands. If not, \`git branch --force ${branch} ${state.tip.slice(0, 8)}\` undoes it.`,
    );
  }
  journal.append(await adopt(repo, state, { ...line, commits: line.commits.filter((one) => hasLanded(state, one)) }));
  return line;
}

export async function headOf(repo: Repository): Promise<string> {
  const head = await repo.commitOf('HEAD');
  if (!head) throw new Refusal('The current branch has no commit.', 'Switch to the branch that the run began on.');
  return head;
}
