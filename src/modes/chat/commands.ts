import type { Goal } from '../../engine/goal.ts';
import type { State } from '../../engine/state.ts';
import { isUnfinishedChat } from '../../engine/state.ts';
import { Refusal } from '../../errors.ts';
import { readIfThere } from '../../files/files.ts';
import { fields } from '../../git/git.ts';
import { isSandboxed } from '../../hosts/sandbox.ts';
import { currentStatus } from '../../journal/liveness.ts';
import type { Beginning } from '../../journal/marks.ts';
import { writeMark } from '../../journal/marks.ts';
import type { Project } from '../../journal/project.ts';
import { promptFileOf, readState } from '../../journal/project.ts';
import { withoutEdits } from '../../protection/edits.ts';
import { Snapshots } from '../../workspace/snapshots.ts';
import { beginInChat } from './begin.ts';
import { editedSettings, IF_YOURS } from './fixed-settings.ts';
import { openEdits } from './open-edits.ts';
import { freshClaim } from './owner.ts';
import { currentPrompt, replyToStop, startPhrase, whyNoTask } from './reply.ts';
import { onStop } from './stop.ts';

// What the command line asks of a chat's run. Besides the hook, this is the only way into the chat mode.

export { answerTaskSolverHook } from './hook/tasksolver-stop.ts';

/** What a command prints: `text` as its result, and `notes` beside it. */
export interface Begun {
  text: string;
  notes: string[];
  /** The run has ended, and is not done. */
  isWorkLeft?: boolean;
}

/** Begins a goal in a chat or takes it up, and gives what the agent is to do now. */
export async function startInChat(project: Project, beginning: Beginning): Promise<Begun> {
  const claim = freshClaim(project);
  if (isSandboxed(claim?.namespaces)) {
    if (!claim) {
      throw new Refusal(
        "This command runs in an agent's sandbox, and no hook has seen it, so nothing would check the work.",
        'The user must install the hooks with `tillgreen init`, and approve them in the host.',
      );
    }
    writeMark(project, 'claim', { ...claim, deferred: beginning });
    const text =
      'A hook takes it from here, outside this sandbox. If no task follows, change nothing and end your turn.';
    return { text, notes: [] };
  }

  const state = await beginInChat(project, beginning);
  const { ending, rounds } = state.run;
  if (ending?.state === 'stopped' && ending.reason === 'gate' && rounds === 0) {
    // The claim is put back, so that a second `start` with --allow-red still belongs to the same chat.
    if (claim) writeMark(project, 'claim', { ...claim, by: 'resume' });
    throw new Refusal(
      ending.detail,
      'Mend it first. If mending it is part of the goal, run `tillgreen start --allow-red`.',
    );
  }
  const prompt = currentPrompt(project, state);
  if (prompt === undefined)
    return { text: whyNoTask(state), notes: [], isWorkLeft: !!ending && ending.state !== 'done' };

  const notes = currentStatus(state).warnings.map((warning) => `Warning: ${warning}`);
  if (beginning.how === 'resume' && !claim) {
    // The saved prompt begins with the words that hand a chat the run.
    const file = promptFileOf(project);
    return {
      text: readIfThere(file),
      notes: [...notes, `\nThat prompt is also in ${file}. Paste it into a chat to carry on there.`],
    };
  }
  if (!state.chat?.owner) {
    notes.push(
      `\nNo chat owns this run, so no hook will carry it on. With the hooks of \`tillgreen init\` in place, type into one: ${startPhrase(state)}`,
    );
  }
  return { text: prompt, notes };
}

/** A stop by hand, for chats in which the host fires none. Gives what the agent would be told. */
export async function stopByHand(project: Project, goal: Goal): Promise<string | undefined> {
  const { chat } = readState(project, goal.id);
  const state = chat
    ? await onStop(project, goal, { type: 'stop', status: 'completed', host: 'cursor', chat: chat.owner?.id ?? '' })
    : await beginInChat(project, { goal, how: 'start' });
  const { followUp, notice } = state ? replyToStop(project, state) : {};
  return followUp ?? notice;
}

/** Saves the prompt for the tasks at hand, if there are any, and gives its file. */
export function savePrompt(project: Project, state: State): string | undefined {
  return currentPrompt(project, state) && promptFileOf(project);
}

/** A headless run reads the goal's files again, so it must not take over while they hold an agent's edit. */
export async function refuseEditedSettings(project: Project, state: State): Promise<void> {
  const edited = isUnfinishedChat(state) && (await editedSettings(project, state.goal, true));
  if (edited) throw new Refusal(`${edited} has an agent's edit that nobody has approved.`, `Put it back. ${IF_YOURS}`);
}

/**
 * The commit from which a headless run carries on with a chat's goal: the working tree, on top of HEAD. Protected edits
 * that have not passed are left out, since whatever a run starts from counts as approved. So are the user's `untracked`
 * files, which must reach no pull request.
 */
export async function handOver(project: Project, state: State): Promise<{ from: string; untracked: string[] }> {
  const snapshots = await Snapshots.open(project.root, project.goalFolder(state.goal.id), state.goal);
  const { repo } = snapshots;
  const now = await snapshots.take();
  const open = await openEdits(snapshots, state, now);
  const snapshot = open.length > 0 ? await withoutEdits(repo, now, open) : now;
  const untracked = await usersUntracked(snapshots, state, now);
  const shared = await snapshots.amend(
    snapshot,
    untracked.map((path) => ({ path, before: null, after: null })),
  );
  const from = await snapshots.publish(shared, `The working tree, as the chat on ${state.goal.id} left it\n`);
  // A copy comes from the checkout, so it would bring an open edit back.
  const edited = new Set(open.map(({ path }) => repo.inRepository(path)));
  return { from, untracked: untracked.filter((path) => !edited.has(path)) };
}

/** The files that git does not track, and that no task has written. */
async function usersUntracked({ repo, hasRepository }: Snapshots, state: State, now: string): Promise<string[]> {
  if (!hasRepository) return [];
  const works = [
    ...state.landings.map(({ base, tip }) => ({ base: base ?? tip, commit: tip })),
    ...state.tasks.flatMap(({ saved }) => saved ?? []),
    ...state.active.flatMap(({ phase }) => (phase.name === 'working' ? [{ base: phase.turn.base, commit: now }] : [])),
  ];
  const written = new Set<string>();
  for (const { base, commit } of works) for (const { path } of await repo.changes(base, commit)) written.add(path);
  const others = fields(await repo.git(['ls-files', '-z', '--others', '--exclude-standard']));
  return others.filter((path) => !written.has(path) && !path.endsWith('/'));
}
