import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { workMessage } from '../branch/message/message.ts';
import { suggestedBy } from '../branch/message/subject.ts';
import { messageInReply, messageOfCommits } from '../branch/message/written.ts';
import { heldBy, keepCommit, saveWork } from '../branch/work-branch.ts';
import type { Event, LeftOut } from '../engine/events.ts';
import { keptBranchOf } from '../engine/git-names.ts';
import { wordingOf } from '../engine/reduce/wording.ts';
import { type StartedTurn, type State, stateOf, type Work } from '../engine/state.ts';
import type { StepOf } from '../engine/steps.ts';
import type { Wording } from '../engine/wording.ts';
import { readIfThere, removeFolder } from '../files/files.ts';
import { moveBranch } from '../git/branches.ts';
import { despitePruning } from '../git/gc.ts';
import type { Repository } from '../git/repository.ts';
import { changesInSubmodules } from '../git/submodules.ts';
import type { Worktree } from '../git/worktree.ts';
import { parseObject } from '../text/json.ts';
import type { Context } from '../workspace/context.ts';
import { changedFolders } from '../workspace/copies.ts';
import { holdsNewCode, ignoredIn } from '../workspace/ignored.ts';
import { changedInstalledFiles, wasInstalledSince } from '../workspace/installed.ts';
import { keepLeftOut, sourceAmong } from '../workspace/left-out.ts';
import { promptFileIn } from '../workspace/workspace.ts';

/** Beside a worktree for as long as it may hold the only copy of some work. It serves where the journal is lost. */
interface OpenTurn {
  task: string;
  base: string;
  commit: string;
  message: string;
  /** The second parent of work that holds a merge. */
  origin?: string;
}

const openTurnFile = (worktree: Worktree) => join(worktree.notes, 'open-turn.json');

function describeTurn(state: State, work: Work, { base, commit }: StartedTurn): OpenTurn {
  const origin = stateOf(state, work.task).saved?.conflict?.origin;
  return { task: work.task, base, commit, message: workMessage(state, work), origin };
}

export function noteOpenTurn(
  worktree: Worktree,
  state: State,
  { work, turn }: Pick<StepOf<'turn'>, 'work' | 'turn'>,
): void {
  writeFileSync(openTurnFile(worktree), JSON.stringify(describeTurn(state, work, turn)));
}

export function openTurn(worktree: Worktree): OpenTurn | undefined {
  return parseObject(readIfThere(openTurnFile(worktree)));
}

/** Makes all that the agent changed, committed or not, one commit on the task's work branch. */
export async function capture(
  context: Context,
  { work, turn }: Pick<StepOf<'capture'>, 'work' | 'turn'>,
): Promise<Event> {
  const { state } = context;
  // A reviewer only reads: the next checkout throws its edits away.
  if (turn.role === 'reviewer') return { type: 'captured', task: work.task, commit: turn.commit, changed: false };
  const slot = context.pool.slot(work.worker);
  // The agent has deleted its worktree, and maybe what set-up made, so the check gets a new one.
  if (!slot.worktree.isIntact) slot.commit = undefined;
  const { repo } = context;
  const { worktree } = slot;
  const writtenAt = (file: string) => statSync(file, { throwIfNoEntry: false })?.ctimeMs;
  // A kill may have come once the note was gone, and before the capture was recorded. The prompt is as old as it.
  const hasRun = work.phase.name === 'capturing' && work.phase.end.outcome !== 'interrupted';
  const began = writtenAt(openTurnFile(worktree)) ?? (hasRun ? writtenAt(promptFileIn(worktree)) : undefined);
  const inSubmodules = await changesInSubmodules(worktree.folder, turn.commit, repo.top, repo.env);
  let wording: Wording | undefined;
  const word: Word = async (left) => {
    wording = await wordingAfter(context, { work, turn }, left);
    return workMessage(state, work, wording);
  };
  const keep = onWorkBranch(context, state.goal.id);
  const { commit, base } = await saveTurn(context, worktree, describeTurn(state, work, turn), keep, word);
  const captured = {
    type: 'captured',
    task: work.task,
    commit,
    changed: commit !== turn.commit,
    base: base === turn.base ? undefined : base,
    wording: JSON.stringify(wording) === JSON.stringify(wordingOf(state, work)) ? undefined : wording,
  } as const;
  if (began === undefined || !worktree.isIntact) return captured;

  // Code that the agent has put among what set-up built must come of set-up, or not be there.
  if (holdsNewCode(worktree.folder, slot.built, began)) Object.assign(slot, { built: [], setUpOn: undefined });
  // The check gets the user's version again, with whatever set-up adds to that.
  for (const folder of changedFolders(context.pool.copies, worktree.folder, began)) {
    await removeFolder(folder);
    slot.setUpOn = undefined;
  }
  slot.ignored = await ignoredIn(slot, worktree.uncaptured());
  slot.dirty = 'captured';
  const ignored = sourceAmong(worktree.folder, resolve(worktree.folder, repo.prefix), slot.ignored, began);
  const leftOut = await keepLeftOut(repo, worktree, { ignored, inSubmodules });
  if (!context.remote) await holdLeftOut(repo, state, work.task, leftOut);
  const patched = changedInstalledFiles(worktree.folder, began);
  // Most package managers would leave a patch where it is, so the check gets a new worktree.
  if (patched.length > 0) slot.commit = undefined;
  // What it installed counts only if the manifests bring it back.
  else if (wasInstalledSince(worktree.folder, began)) slot.setUpOn = undefined;
  return { ...captured, leftOut, patched: patched.length > 0 ? patched.slice(0, 10) : undefined };
}

/** What a turn has left, with the messages of the agent's own commits. */
interface Left {
  tree: string;
  base: string;
  messages: string[];
}

type Word = (left: Left) => Promise<string>;

/** The first message is for the whole task. A later one is usually for the latest mend, unless the hook asked for it. */
async function wordingAfter(
  { repo, state }: Context,
  { work, turn }: Pick<StepOf<'capture'>, 'work' | 'turn'>,
  { tree, base, messages }: Left,
): Promise<Wording> {
  const { convention } = state.run;
  const before = stateOf(state, work.task).saved ? wordingOf(state, work) : {};
  const reply = work.phase.name === 'capturing' ? work.phase.end.message : undefined;
  const said = turn.role === 'resolver' ? undefined : (messageInReply(reply ?? '') ?? messageOfCommits(messages));
  const written = before.refusal ? (said ?? before.written) : (before.written ?? said);
  const changes = convention?.form ? await repo.changes(base, tree) : [];
  return {
    written,
    ...suggestedBy(
      convention ?? {},
      changes.map(({ path }) => path),
    ),
  };
}

/** Puts it on a branch, in place of what the task's last turn left out. */
export async function holdLeftOut(
  repo: Repository,
  state: State,
  task: string,
  now: LeftOut | undefined,
): Promise<void> {
  const before = stateOf(state, task).saved?.leftOut?.commit;
  if (now) await keepCommit(repo, state.goal.id, now.commit);
  if (before && before !== now?.commit) await moveBranch(repo, keptBranchOf(state.goal.id, before), before, null);
}

/** Puts a turn's commit on its task's work branch. A cluster's worker leaves that to the coordinator. */
export function onWorkBranch({ repo, remote }: Context, goal: string): Keep {
  return async (commit, turn) => (remote ? undefined : saveWork(repo, { goal, task: turn.task }, heldBy(turn), commit));
}

type Keep = (commit: string, turn: OpenTurn) => Promise<void>;

/** Commits what a turn has left. Only once `keep` has that may the worktree be used again. */
export async function saveTurn(
  { repo, pool }: Pick<Context, 'repo' | 'pool'>,
  worktree: Worktree,
  turn: OpenTurn,
  keep: Keep,
  word: Word = async () => turn.message,
): Promise<{ commit: string; base: string }> {
  // A worktree that was deleted has nothing to give.
  if (!worktree.hasFiles) return turn;
  const forget = () => {
    repo.forget();
    return worktree.forgetStaged(turn.commit);
  };
  return despitePruning(() => commitTurn({ repo, pool }, worktree, turn, keep, word), forget);
}

async function commitTurn(
  { repo, pool }: Pick<Context, 'repo' | 'pool'>,
  worktree: Worktree,
  turn: OpenTurn,
  keep: Keep,
  word: Word,
): Promise<{ commit: string; base: string }> {
  const [tree, before, { base, messages }] = await Promise.all([
    worktree.capture(pool.copies),
    repo.treeOf(turn.commit),
    worktree.baseOfWork(turn.base, turn.commit),
  ]);
  const parents = turn.origin ? [base, turn.origin] : [base];
  const message = await word({ tree, base, messages });
  const commit = tree === before ? turn.commit : await repo.commit(tree, parents, message);
  if (commit !== turn.commit) await keep(commit, turn);
  rmSync(openTurnFile(worktree), { force: true });
  return { commit, base: commit === turn.commit ? turn.base : base };
}
