// A goal's file, read again for a run that may be under way.

import { agentListsOf, agentName, type Goal, type Task, withoutAgents } from '../engine/goal.ts';
import { graphOf } from '../engine/graph.ts';
import { type State, workOf } from '../engine/state.ts';
import { steered } from '../engine/steering.ts';
import { Refusal } from '../errors.ts';
import { reloadGoal } from './carry-on.ts';

/** What a headless run has built its agents, worktrees and sandbox from, with the goal file's name for each. */
const FIXED = {
  agents: 'agent',
  setup: 'setup',
  copy: 'copy',
  shell: 'shell',
  checkJobs: 'check_jobs',
  sandbox: 'sandbox',
  writable: 'writable',
  passEnv: 'pass_env',
  notify: 'notify',
  stateFile: 'state_file',
} as const satisfies Partial<Record<keyof Goal, string>>;

/** A chat does one task or one group at a time, and is the only agent. */
export function forChat(goal: Goal): Goal {
  const tasks = goal.tasks.map(withoutAgents);
  const agents: Goal['agents'] = [{ kind: 'own', name: 'chat' }];
  return plain({ ...goal, tasks, jobs: undefined, model: undefined, models: undefined, agents });
}

/** The goal's file as it stands, under the flags and the agent that its latest run had. */
export function readAgain(state: State, root: string): Goal {
  const last = state.goal;
  const { maxRounds, protection } = last.flags ?? {};
  const read = reloadGoal(state, { root, overrides: { maxRounds, protection } });
  if (read.id !== last.id)
    throw new Refusal(`${last.path} now holds another plan than ${last.id}.`, 'Start that with `tillgreen run`.');
  if (state.chat) return forChat(read);
  const isOwn = last.agents[0]?.kind === 'own';
  return plain({
    ...read,
    agents: isOwn || read.agents.length === 0 ? last.agents : read.agents,
    tasks: isOwn ? read.tasks.map(withoutAgents) : read.tasks,
    untracked: last.untracked,
  });
}

/** What the run can take of `read`, and the settings in which it cannot follow. `isRunning`: headless, right now. */
export function revise(state: State, read: Goal, isRunning: boolean): { goal: Goal; fixed: string[] } {
  const last = state.goal;
  const whole = steered(last, read);
  // Work that is in hand has yet to be put away, under its task's name.
  const leaving = last.tasks
    .filter(({ id, removed }) => !graphOf(whole).index.has(id) && (workOf(state, id) || (removed && isRunning)))
    .map((task): Task => ({ ...task, dependsOn: [], after: [], status: 'skipped', removed: true }));
  const goal = { ...whole, tasks: [...whole.tasks, ...leaving] };
  if (!isRunning) return { goal, fixed: [] };

  refuseNewAgents(last, goal);
  const keys = (Object.keys(FIXED) as (keyof typeof FIXED)[]).filter(
    (key) => JSON.stringify(last[key]) !== JSON.stringify(goal[key]),
  );
  const kept = Object.fromEntries(keys.map((key) => [key, last[key]]));
  // A model's name means something to one agent only.
  const models = keys.includes('agents') && { model: last.model, models: last.models };
  return { goal: plain({ ...goal, ...kept, ...models }), fixed: keys.map((key) => FIXED[key]) };
}

function refuseNewAgents(last: Goal, goal: Goal): void {
  const known = new Set([last.agents, ...agentListsOf(last)].flat().map(agentName));
  for (const { id, agents = [], reviewer } of goal.tasks) {
    const unknown = [...agents, ...(reviewer?.agents ?? [])].map(agentName).find((name) => !known.has(name));
    if (unknown === undefined) continue;
    throw new Refusal(
      `${id} names the agent ${unknown}, and a live run cannot take on another agent. Nothing was changed.`,
      'Stop the run with Ctrl-C, and run it again. Its work is kept.',
    );
  }
}

/** Without undefined fields, so that it equals its copy in the journal. */
const plain = (goal: Goal): Goal => JSON.parse(JSON.stringify(goal));
