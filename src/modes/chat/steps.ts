import { ownChecks } from '../../checks/check.ts';
import { type Outcomes, runChecks } from '../../checks/run-checks.ts';
import type { Event } from '../../engine/events.ts';
import { planPath } from '../../engine/goal.ts';
import type { ProtectedEdit } from '../../engine/results.ts';
import { type State, stateOf, taskOf, type Work } from '../../engine/state.ts';
import type { Step, StepOf } from '../../engine/steps.ts';
import { isSettled } from '../../engine/task-state.ts';
import { withoutEdits } from '../../protection/edits.ts';
import { drive } from '../../run/loop.ts';
import { some } from '../../text/text.ts';
import { checkTip, finalCheck } from '../../verdict/final-check.ts';
import { verdictOn } from '../../verdict/verdict.ts';
import { approvedBase, leftoversUnder, openEdits } from './open-edits.ts';
import { approveInstalled, openPatches, reviewsOfPatches, withPatches } from './patches.ts';
import { writeBriefs } from './reviewer.ts';
import { strayEdits } from './strays.ts';
import { tick } from './ticks.ts';
import type { Visit } from './visit.ts';
import { WorkingTree } from './working-tree.ts';

// How each step is done in a chat: in the user's working tree, with snapshots in place of commits.

/**
 * Drives the run until all that is left is the agent's to do. Gives the latest snapshot. `now` is the working tree as
 * the agent left it.
 */
export async function advance(visit: Visit, now: string): Promise<string> {
  const { project, journal } = visit;
  const patches = openPatches(project, journal.state);
  // The whole visit looks at one working tree, so identical commands run once.
  const outcomes: Outcomes = new Map();
  const ending = await drive(journal, {
    perform: (step) => perform(visit, step, { now, outcomes, patches }),
    workspaceOf: () => 1,
    isHandedOut: ({ name }) => name === 'turn',
  });
  if (ending) journal.append({ type: 'run-ended', ending });
  await writeBriefs(visit);
  // What the checks have written among the installed code is no patch of the agent's.
  if (patches.length === 0) approveInstalled(project, Date.now());
  return latest(visit, now, outcomes);
}

/** The working tree that a visit looks at, and what commands have given on it. */
interface Look {
  now: string;
  outcomes: Outcomes;
  patches: ProtectedEdit[];
}

/** The working tree, which only our commands and ticks can have changed since `now`. */
async function latest({ journal, snapshots }: Visit, now: string, outcomes: Outcomes): Promise<string> {
  return outcomes.size > 0 || planPath(journal.state.goal) !== undefined ? snapshots.take() : now;
}

async function perform(visit: Visit, step: Step, look: Look): Promise<Event> {
  const { now, outcomes } = look;
  const { state } = visit.journal;
  const { repo } = visit.snapshots;
  visit.signal.throwIfAborted();
  switch (step.name) {
    case 'check-tip':
      return WorkingTree.use(visit, { snapshot: state.tip }, (site) =>
        checkTip(withoutGatesIfBegun(state), repo, site, outcomes),
      );
    case 'prepare':
      return prepare(visit, step.work, now, outcomes);
    case 'turn':
    case 'capture':
      return captured(visit, step.work, step.turn.base, now);
    case 'stack':
      return {
        type: 'stacked',
        task: step.work.task,
        onto: step.onto,
        candidate: stateOf(state, step.work.task).saved?.commit ?? now,
      };
    case 'check':
      return check(visit, step, look);
    case 'land':
      tick(visit, step.work.tasks);
      return { type: 'landed', task: step.work.task, commit: step.candidate };
    case 'final-check':
      await warnOfOpenEdits(visit, now);
      return checkFinally(visit, look);
  }
}

/** Strays that no task has taken on must not pass it. If it fails without them, its repair takes them on. */
async function checkFinally(visit: Visit, { now, patches }: Look): Promise<Event> {
  const { journal, snapshots } = visit;
  const { state } = journal;
  const { edits } = await strayEdits(snapshots, state, state.chat?.strays);
  const tip = edits.length > 0 ? await withoutEdits(snapshots.repo, now, edits) : state.tip;
  const checked = await WorkingTree.use(visit, { snapshot: edits.length > 0 ? now : tip }, (site) =>
    finalCheck({ ...state, tip }, snapshots.repo, site),
  );
  const { unproven, reviews } = reviewsOfPatches(state, checked.failures.length > 0 ? [] : patches);
  return {
    ...checked,
    unproven: [...checked.unproven, ...unproven],
    reviews: [...(checked.reviews ?? []), ...reviews],
  };
}

/** No question is asked about the protected edits that a skipped or removed task has left, so they get a warning. */
async function warnOfOpenEdits({ journal, snapshots }: Visit, now: string): Promise<void> {
  if (!journal.state.tasks.every(isSettled)) return;
  const paths = new Set((await openEdits(snapshots, journal.state, now)).map(({ path }) => path));
  const text = `The working tree has edits that nobody approved, which no task has landed: ${some([...paths])}.`;
  if (paths.size > 0) journal.warn(text);
}

/** The end of a turn of `work` that began at `base`. */
export async function captured(
  { journal, snapshots }: Visit,
  work: Work,
  base: string,
  now: string,
): Promise<Extract<Event, { type: 'captured' }>> {
  // Any strays are part of this work now.
  journal.append({ type: 'chat-looked', snapshot: now });
  return {
    type: 'captured',
    task: work.task,
    commit: now,
    changed: true,
    base: await approvedBase(snapshots.repo, journal.state, work, { base, now }),
  };
}

/** Once a task's unfinished work lies in the working tree, a red gate is that task's to mend, and no reason not to start. */
function withoutGatesIfBegun(state: State): State {
  if (!state.tasks.some(({ saved }) => saved) && state.active.length === 0) return state;
  return { ...state, goal: { ...state.goal, gates: state.redGates }, run: { ...state.run, allowRed: true } };
}

async function prepare(visit: Visit, work: Work, now: string, outcomes: Outcomes): Promise<Event> {
  const { journal, snapshots } = visit;
  const { state } = journal;
  const { saved, progress } = stateOf(state, work.task);
  const needsFirstLook = !progress.feedback && !work.repair && !saved?.ready;
  const checks = needsFirstLook ? work.tasks.flatMap((id) => ownChecks(taskOf(state, id))) : [];
  const results = await WorkingTree.use(visit, { snapshot: now, work }, (site) =>
    runChecks(site, checks, { outcomes }),
  );

  // What checks and other tasks have written since this task's last turn is not its work.
  const commit = await latest(visit, now, outcomes);
  const { repo } = snapshots;
  const own = new Set(saved ? (await repo.changes(saved.base, saved.commit)).map(({ path }) => path) : []);
  const since = saved ? await repo.changes(saved.commit, commit) : [];
  // What the agent did with no task at hand is, so that its protected edits are judged.
  const { undoing } = await strayEdits(snapshots, state, state.chat?.strays);
  const base = await snapshots.amend(
    saved?.base ?? commit,
    [...since, ...undoing].filter(({ path }) => !own.has(path)),
  );
  return { type: 'prepared', task: work.task, base, commit, results: needsFirstLook ? results : undefined };
}

/** A task is judged by what changed since it began, whatever has landed beside it. */
async function check(visit: Visit, step: StepOf<'check'>, { now, outcomes, patches }: Look): Promise<Event> {
  const { work, candidate } = step;
  // Work that needed no turn has taken them on too.
  if (visit.journal.state.chat?.strays) visit.journal.append({ type: 'chat-looked', snapshot: now });
  const { state } = visit.journal;
  // The tasks of a group share one turn, and nothing tells whose edit is whose.
  const { parallelGroup } = taskOf(state, work.task);
  const shared = state.goal.tasks.flatMap((task) =>
    parallelGroup !== undefined && task.parallelGroup === parallelGroup ? task.mayChange : [],
  );
  const judged =
    shared.length > 0 ? { ...state, goal: { ...state.goal, mayChange: [...state.goal.mayChange, ...shared] } } : state;
  const onto = stateOf(state, work.task).saved?.base ?? step.onto;
  const { repo } = visit.snapshots;
  const leftovers = await leftoversUnder(repo, judged, work, { base: onto, candidate });
  const verdict = await WorkingTree.use(visit, { snapshot: candidate, work }, (site) =>
    verdictOn({ ...step, onto, state: judged, repo, site, folder: visit.journal.folder, outcomes, leftovers }),
  );
  return { type: 'checked', task: work.task, candidate, verdict: withPatches(verdict, judged, work.task, patches) };
}
