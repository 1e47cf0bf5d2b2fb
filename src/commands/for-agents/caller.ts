// Where a command stands: in a headless agent's turn, in a chat's run, or with a person.

import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { type State, turnOf, type Work } from '../../engine/state.ts';
import { Refusal } from '../../errors.ts';
import { readIfThere } from '../../files/files.ts';
import { readMark } from '../../journal/marks.ts';
import { findProject, foldersUp, Project, readState } from '../../journal/project.ts';
import type { Env } from '../../process/environment.ts';
import { IN_CHAT, IN_WORKSPACE } from '../../prompts/feedback.ts';
import { briefFor } from '../../prompts/task.ts';
import { parseObject } from '../../text/json.ts';
import { sections } from '../../text/markdown.ts';
import { some } from '../../text/text.ts';
import { type Address, readAddress } from '../../workspace/note-delivery.ts';

export interface Caller {
  project: Project;
  /** The project's root where the work is done. */
  folder: string;
  /** The run that it is in, if any. */
  state?: State;
  /** What it has been handed: one piece of work when headless, and maybe several in a chat. */
  works: Work[];
  /** It comes through MCP, or from a shell that is no terminal while a chat has a task. */
  isAgent?: boolean;
  /** Set in a headless turn, which may be able to write nothing but its worktree. */
  turn?: Address & { beside: string };
}

export function findCaller(cwd: string, env: Env): Caller {
  const turn = findTurn(cwd, env);
  const project = new Project(turn?.root ?? findProject(cwd));
  const goal = turn?.goal ?? readMark(project, 'active')?.goal ?? '';
  const recorded = () => (project.hasGoal(goal) ? readState(project, goal) : undefined);
  const state = turn?.stateFile ? parseObject<State>(readIfThere(turn.stateFile)) : recorded();
  if (turn) {
    const works = state?.active.filter(({ task }) => turn.tasks.includes(task)) ?? [];
    return { project, folder: turn.folder, state, works, turn };
  }
  return { project, folder: project.root, ...(state?.chat ? { state, works: state.active } : { works: [] }) };
}

/** Looks by our variables and by the folder, since a host may drop the first, and an agent may leave the second. */
function findTurn(cwd: string, env: Env): Caller['turn'] {
  const places = [
    ...(env.TILLGREEN_PROMPT_FILE ? [dirname(env.TILLGREEN_PROMPT_FILE)] : []),
    // Only a worktree has both, so no file that a repository brings along is taken for the runner's.
    ...foldersUp(cwd)
      .slice(-1)
      .map((top) => `${top}.notes`)
      .filter((beside) => existsSync(`${beside}/git/commondir`)),
  ];
  for (const beside of places) {
    const address = readAddress(beside);
    if (address) return { ...address, beside };
  }
  return undefined;
}

/** The work at hand: all of it, or that of `task`. `command` is for the refusal where there is none. */
export function workAt({ state, works }: Caller, command: string, task?: string): { state: State; works: Work[] } {
  if (!state || works.length === 0)
    throw new Refusal('No task is under way here.', `\`tillgreen ${command}\` is for an agent during its turn.`);
  const chosen = works.filter(({ tasks }) => task === undefined || tasks.includes(task));
  if (chosen.length === 0) throw whichTask(works, `${task} is not among the tasks at hand.`);
  return { state, works: chosen };
}

export function whichTask(works: readonly Work[], cause: string): Refusal {
  const tasks = works.flatMap((work) => work.tasks);
  return new Refusal(cause, `Add --task, with one of: ${some(tasks, 20)}.`);
}

/** The tasks at hand as the prompt gave them, with their checks and what last failed. */
export function briefAt(caller: Caller): string {
  const { state, works } = workAt(caller, 'mcp');
  return sections(
    ...works.map((work) => briefFor(state, work, turnOf(work)?.role ?? 'worker', caller.turn ? IN_WORKSPACE : IN_CHAT)),
  );
}
