// A goal that has run is read again with what its flags gave it then.

import { join } from 'node:path';
import type { Goal } from '../engine/goal.ts';
import { isUnfinishedChat, type State } from '../engine/state.ts';
import { portablePath } from '../files/files.ts';
import { Journal } from '../journal/journal.ts';
import { Project } from '../journal/project.ts';
import {
  type GoalOptions,
  type GoalOverrides,
  issuesGoal,
  loadGoal,
  oneTaskGoal,
  withoutUndefined,
} from './load-goal.ts';

type Options = Omit<GoalOptions, 'earlier' | 'foundGates'>;

/** The goal of a run, as its file has it now. */
export function reloadGoal(state: State, { root, overrides = {}, onNote }: Options): Goal {
  const last = state.goal;
  const kept = keptFlags(state, overrides);
  const options = { root, overrides: kept, earlier: last, foundGates: foundGates(state), onNote };
  if (last.path !== null) return loadGoal(join(root, last.path), options);
  kept.id ??= last.id;
  if (last.issues) return issuesGoal({ ...last, tasks: last.tasks.filter(({ added }) => !added) }, options);
  const [task] = last.tasks;
  const checks = task?.conditions.flatMap((condition) => condition.run ?? []) ?? [];
  return oneTaskGoal({ text: task?.description ?? last.title, checks }, options);
}

/** Reads a file for a chat. If a chat is in the middle of its goal, that goal keeps the flags that are not given anew. */
export function loadChatGoal(file: string, options: Options): Goal {
  const { root, overrides = {} } = options;
  const path = portablePath(root, file);
  const [state] = new Project(root)
    .goalFolders()
    .map((folder) => Journal.read(folder))
    .filter((run) => run.goal.path === path && isUnfinishedChat(run) && !wasRefused(run))
    .filter(({ goal: { id, tag } }) => (overrides.id ?? id) === id && (overrides.tag ?? tag) === tag)
    .sort((a, b) => b.run.startedAt.localeCompare(a.run.startedAt));
  if (!state) return loadGoal(file, options);

  const last = state.goal;
  const kept = { ...keptFlags(state, overrides), gates: overrides.gates ?? last.flags?.gates };
  // A goal file says itself which goal it holds, unless --id has overruled it.
  const earlier = last.format !== 'goal' || last.idFromFlag ? last : undefined;
  const goal = loadGoal(file, { ...options, overrides: kept, earlier, foundGates: foundGates(state) });
  return goal.id === last.id ? goal : loadGoal(file, { root, overrides });
}

/** It stopped at a red gate before any work, so a flag may be what was wrong. */
function wasRefused({ run: { ending, rounds } }: State): boolean {
  return ending?.state === 'stopped' && ending.reason === 'gate' && rounds === 0;
}

/** A chat's agent can edit the very scripts among which they were found. */
function foundGates(state: State): string[] | undefined {
  return state.goal.gatesFound && isUnfinishedChat(state) && !wasRefused(state) ? state.goal.gates : undefined;
}

function keptFlags(state: State, overrides: GoalOverrides): GoalOverrides {
  const { flags } = state.goal;
  const { agents, gates = [], model } = flags ?? {};
  return {
    ...flags,
    // These hold for one run, which in a chat lasts through every `resume`.
    ...(isUnfinishedChat(state) ? {} : { maxRounds: undefined, protection: undefined }),
    ...withoutUndefined(overrides),
    agents: overrides.agents ?? agents,
    model: overrides.model ?? (overrides.agents ? undefined : model),
    gates: [...new Set([...gates, ...(overrides.gates ?? [])])],
  };
}
