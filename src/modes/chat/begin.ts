import { join } from 'node:path';
import { activityFile } from '../../activity/archive.ts';
import { admitConditions } from '../../conditions/table.ts';
import { goalLoaded } from '../../engine/corrections.ts';
import type { Event, Runner } from '../../engine/events.ts';
import type { Goal } from '../../engine/goal.ts';
import { isChatUnderWay, isUnfinishedChat, type State, turnOf } from '../../engine/state.ts';
import { isCurrentGoal } from '../../engine/steering.ts';
import { Refusal } from '../../errors.ts';
import { idleKeysWarning } from '../../goals/defaults.ts';
import { forChat } from '../../goals/revise.ts';
import { progressFile } from '../../goals/tasksolver-progress.ts';
import { isHeld } from '../../journal/liveness.ts';
import { type Beginning, type Claim, readMark, trust, writeMark } from '../../journal/marks.ts';
import { type Project, readState } from '../../journal/project.ts';
import { refuseTrackedState } from '../../journal/tracked-state.ts';
import { cleanEnv } from '../../process/environment.ts';
import { ownProcessId } from '../../process/identity.ts';
import { endOrphans } from '../../process/ledger.ts';
import { refuseLive, refuseOtherPath, refuseUnchecked } from '../../run/admit.ts';
import { admitAnnouncements } from '../../run/announcer.ts';
import { WorkspaceRoot } from '../../workspace/root.ts';
import { fixedSettings, refuseChangedGoal, settingsOf } from './fixed-settings.ts';
import { timeoutWarning } from './host-caps.ts';
import { asAtMessage, changedAt, type Message, messageOfTurn } from './messages.ts';
import { freshClaim } from './owner.ts';
import { approveInstalled } from './patches.ts';
import { advance, captured } from './steps.ts';
import { handBackUnchecked } from './stop.ts';
import { isHandedOut, noteStrays } from './strays.ts';
import { ignoredFiles, noteUncommitted, noteUserMessage } from './user-edits.ts';
import { type Visit, visit, writeActiveMark } from './visit.ts';

/**
 * Begins a goal in a chat, or takes it up where it stands. Gives the state in which the agent is to go on. `stop` is the
 * key of the stop that this answers, if it answers one.
 */
export async function beginInChat(project: Project, beginning: Beginning, stop?: string): Promise<State> {
  const { how, allowRed = false } = beginning;
  const claim = freshClaim(project);
  const asker = askerOf(claim);
  const read = forChat(beginning.goal);
  const message = messageOfTurn(project, claim?.chat);
  await settleEdits(project, read, message, asker);
  const fixed = await fixedSettings(project, read, asker === 'terminal' ? how : undefined);
  const goal = fixed?.goal ?? read;
  const before = await admit(project, goal, claim);
  writeMark(project, 'claim', undefined);
  if (before.chat && isHeld(before)) return before;
  if (!before.chat && before.active.length > 0 && !isHeld(before))
    await endOrphans(new WorkspaceRoot(project.root, goal.id, cleanEnv(process.env)).ledger);

  const reloads = before.seq > 0 && !isCurrentGoal(before, goal) && mayReload(before, asker, how);
  const enter = (state: State, runner: Runner): Event => {
    refuseLive(state);
    project.setLatest(goal.id);
    if (isChatUnderWay(state) && !reloads) return { type: 'chat-entered', runner };
    return { type: 'run-started', runner, allowRed, chat: true, rounds: roundsCarriedOver(state, asker) };
  };
  const state = await visit(project, goal, enter, async (held) => {
    const { journal, snapshots } = held;
    if (stop !== undefined) journal.append({ type: 'chat-entered', runner: ownProcessId(), stop });
    if (claim && takesOver(claim, journal.state)) {
      const { chat, host } = claim;
      journal.append({ type: 'chat-owned', chat, host, activity: activityFile(project, chat) });
    }
    if (journal.state.paused && (how === 'resume' || asker === 'person')) journal.append({ type: 'resumed' });
    const now = await snapshots.take();
    if (journal.state.base) await noteStrays(journal, snapshots, now);
    else await beginAt(held, now, message);
    handBackUnchecked(held, now);
    if (reloads) await reload(held, goal, now);
    // If the checks are cut short, the next stop must still find its way here.
    writeActiveMark(project, journal.state);
    for (const text of [fixed?.warning, idleKeysWarning(goal, project.root), timeoutWarning(project, journal.state)]) {
      if (text) journal.warn(text);
    }
    return { snapshot: await advance(held, now) };
  });
  if (!state) throw new Refusal(`The run of ${goal.id} was cleared meanwhile.`);
  return state;
}

/** Tells the user's edits from the agent's, where no hook has yet. */
async function settleEdits(project: Project, goal: Goal, message: Message | undefined, asker: Asker): Promise<void> {
  const state = readState(project, goal.id);
  if (!isUnfinishedChat(state)) {
    if (message) refuseChangedProgress(project, goal, message);
    if (message) await refuseChangedGoal(project, goal, message);
  } else if (message ? message.at > Date.parse(state.chat?.seenAt ?? '') : asker === 'terminal' && !isHandedOut(state))
    await noteUserMessage(project, goal.id, { message });
}

/** An agent must not get tasks taken for done by writing that they are. */
function refuseChangedProgress(project: Project, goal: Goal, message: Message): void {
  const file = progressFile(project, goal);
  if (file === undefined || changedAt(join(project.root, file)) < message.at) return;
  throw new Refusal(
    `${file} has changed since the user's message, and it says which tasks are done.`,
    `The user looks at it, and then types: Run the tillgreen workflow for ${goal.path}`,
  );
}

/** What is approved is the working tree at the user's `message`. With none, it is a person who starts the goal. */
async function beginAt({ project, journal, snapshots }: Visit, now: string, message?: Message): Promise<void> {
  // The goal's own files are as they were, or else new: `refuseChangedGoal` has seen to that.
  const base = message
    ? await asAtMessage(project, snapshots, message, now, settingsOf(journal.state.goal, project.root))
    : now;
  const { repo } = snapshots;
  const head = snapshots.hasRepository ? await repo.commitOf('HEAD') : undefined;
  const [changes, ignored] = await Promise.all([head ? repo.changes(head, base) : [], ignoredFiles(repo, message)]);
  noteUncommitted(project, repo, changes, ignored);
  approveInstalled(project, message?.at ?? Date.now());
  if (base !== now) journal.append({ type: 'chat-looked', snapshot: now, strays: { base, commit: now } });
  journal.append({ type: 'chat-began', snapshot: now });
}

/** Refuses a goal that may not begin here. Gives its state so far. */
async function admit(project: Project, goal: Goal, claim: Claim | undefined): Promise<State> {
  if (process.env.TILLGREEN_ROLE !== undefined)
    throw new Refusal('A run is under way here already, and it checks your work when you stop.', 'Just do your task.');
  refuseUnchecked(goal);
  admitAnnouncements(project.root, goal, cleanEnv(process.env));
  await refuseTrackedState(project.root);
  await admitConditions(goal, project.root, cleanEnv(process.env));
  if (askerOf(claim) === 'agent') refuseSecondGoal(project, goal);
  trust(project);
  const state = readState(project, goal.id);
  refuseOtherPath(project, state, goal);
  return state;
}

/** A person's words in a chat, a command of its agent's, or a command that no hook saw. */
type Asker = 'person' | 'agent' | 'terminal';

function askerOf(claim: Claim | undefined): Asker {
  if (!claim) return 'terminal';
  return claim.by === 'person' ? 'person' : 'agent';
}

/** Once work has begun, an agent cannot get a goal that it may have edited by beginning again. */
function mayReload(state: State, asker: Asker, how: Beginning['how']): boolean {
  const hasBegun =
    isUnfinishedChat(state) && (state.run.rounds + state.active.length > 0 || state.tasks.some(({ saved }) => saved));
  if (!hasBegun || asker === 'person') return true;
  return asker === 'terminal' && (how === 'resume' || state.run.ending !== null);
}

/** Rounds count over the whole goal, and at the limit an agent cannot begin a new count. */
function roundsCarriedOver(state: State, asker: Asker): number {
  const isRenewed = state.run.ending?.state === 'stopped' && asker !== 'agent';
  return isUnfinishedChat(state) && !isRenewed ? state.run.rounds : 0;
}

/** An agent's `start` takes no run from another chat. */
function takesOver({ chat, by }: Claim, state: State): boolean {
  const owner = state.chat?.owner;
  return chat !== owner?.id && (by !== 'start' || !owner);
}

/** The turns that are under way belong to the old goal, so they end first, at no cost. */
async function reload(held: Visit, goal: Goal, now: string): Promise<void> {
  const { journal } = held;
  for (const work of journal.state.active) {
    const turn = turnOf(work);
    if (!turn) continue;
    journal.append({ type: 'turn-ended', task: work.task, outcome: 'interrupted', ms: 0 });
    journal.append(await captured(held, work, turn.base, now));
  }
  journal.append(goalLoaded(journal.state, goal));
}

/** One working tree holds one goal at a time, and starting another must be no way for an agent out of its own. */
function refuseSecondGoal(project: Project, goal: Goal): void {
  const active = readMark(project, 'active');
  if (!active || active.goal === goal.id) return;
  if (isChatUnderWay(readState(project, active.goal))) {
    throw new Refusal(
      `The goal ${active.goal} is unfinished in this working tree.`,
      `To switch, the user types: Run the tillgreen workflow for ${goal.path}`,
    );
  }
}
