import { checkOf, doneTasks, earlierChecks, finalChecks, gateChecks, gave } from '../checks/check.ts';
import { checkCommit, type Outcomes } from '../checks/run-checks.ts';
import type { Site } from '../checks/site.ts';
import type { EventOf } from '../engine/events.ts';
import { describeCondition, isLasting } from '../engine/goal.ts';
import { type CheckResult, failuresOf, type TracedFailure } from '../engine/results.ts';
import { hasTask, type State, stateOf } from '../engine/state.ts';
import type { Repository } from '../git/repository.ts';
import { unprovenTasks } from './unproven.ts';

/** Before any work: the gates, and the done tasks that are in doubt. */
export async function checkTip(state: State, repo: Repository, site: Site, outcomes: Outcomes): Promise<CheckResult[]> {
  const doubted = state.goal.tasks.flatMap((task, at) => {
    const added = state.tasks[at]?.doubted;
    return added
      ? earlierChecks(task, (condition) => isLasting(condition) || added.includes(describeCondition(condition)))
      : [];
  });
  const gates = gateChecks(state.goal, state.run.allowRed ? state.goal.gates : []).map((gate) => ({
    ...gate,
    shouldPass: true,
  }));
  const changed = async () => (await repo.changes(state.base, state.tip)).map(({ path }) => repo.inProject(path));
  await site.renew();
  return checkCommit(site, state.tip, [...gates, ...doubted], { changed, outcomes });
}

/** Checks the tip in a fresh worktree, and traces each failure to the task that must repair it. */
export async function finalCheck(
  state: State,
  repo: Repository,
  site: Site,
): Promise<Pick<EventOf<'final-checked'>, 'results' | 'failures' | 'unproven'>> {
  const checks = finalChecks(state.goal, doneTasks(state), state.redGates);
  await site.renew();
  const results = await checkCommit(site, state.tip, checks);

  const seen = new Map<string, Outcomes>();
  const failures: TracedFailure[] = [];
  for (const result of failuresOf(results)) {
    const check = checkOf(result, checks);
    const passesAt = async (commit: string) => {
      const outcomes = seen.get(commit) ?? new Map();
      seen.set(commit, outcomes);
      const once = check ? [{ ...check, shouldPass: false }] : [];
      return failuresOf(await checkCommit(site, commit, once, { outcomes })).length === 0;
    };
    failures.push({ result, culprit: await trace(state, result, passesAt) });
  }

  const sound = checks.filter((check) => results.some((result) => result.ok && gave(check, result)));
  return { results, failures, unproven: await unprovenTasks(state, repo, site, sound) };
}

/** The task of the commit that caused a failure. It gallops back from the tip to one that passes, then bisects. */
async function trace(
  state: State,
  { kind, name, task }: CheckResult,
  passesAt: (commit: string) => Promise<boolean>,
): Promise<string | null> {
  const isDone = (id: string) => hasTask(state, id) && stateOf(state, id).status === 'done';
  const lastLanded =
    state.landings.flatMap(({ tasks }) => tasks).findLast(isDone) ??
    state.tasks.findLast(({ id }) => isDone(id))?.id ??
    null;

  // A condition says nothing about the commits before its own task's.
  const own =
    task === undefined
      ? -1
      : state.landings.findLastIndex((landing) => !landing.repair && landing.tasks.includes(task));
  const later = state.landings.slice(own + 1).filter((landing) => landing.commit !== null);
  const commits = [state.landings[own]?.tip ?? state.base, ...later.map((landing) => landing.tip)];
  const passes = (at: number) => (commits[at] === state.tip ? false : passesAt(commits[at] ?? state.base));

  // Where someone else's commits lie on top of ours, the last of ours has yet to be tried.
  let bad = commits.length;
  let good = -1;
  for (let stride = 1; good < 0 && bad > 0; stride *= 2) {
    const at = Math.max(0, bad - stride);
    if (await passes(at)) good = at;
    else bad = at;
  }
  if (good < 0) {
    // It never passed in a fresh worktree. A gate that was green once and fails even on the base is nobody's fault.
    const wasGreen = kind === 'setup' || (kind === 'gate' && !state.redGates.includes(name));
    return task ?? (wasGreen ? null : lastLanded);
  }
  while (bad - good > 1) {
    const middle = (good + bad) >> 1;
    if (await passes(middle)) good = middle;
    else bad = middle;
  }
  return later[bad - 1]?.tasks.find(isDone) ?? lastLanded;
}
