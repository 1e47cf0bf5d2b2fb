// Marks: the small files in .tillgreen/ from which the hook learns, without opening a journal, what concerns it.
import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { ChatSettings, Goal } from '../engine/goal.ts';
import { quietly, readIfThere, replaceFile } from '../files/files.ts';
import type { Project } from './project.ts';

/** The goal that is unfinished in a chat. It only mirrors the journal, which decides. */
export interface ActiveGoal {
  goal: string;
  /** The goal file, from the project's root. */
  path: string | null;
  /** The chat that owns the run, and then its subagents. Empty while none does. */
  chats: string[];
  /** The tasks that are handed out. */
  tasks?: string[];
  /** As they were when the run started. */
  settings: ChatSettings;
}

export interface Beginning {
  /** The goal as its file has it now. */
  goal: Goal;
  /** `resume` carries on after a pause, and takes the run from another chat. `start` does neither. */
  how: 'start' | 'resume';
  allowRed?: boolean;
}

/** A chat's bid for the run that is about to be started or resumed. A command cannot know which chat called it. */
export interface Claim {
  chat: string;
  host: string;
  /** A person's own words, or a command of their agent's. */
  by: 'person' | 'start' | 'resume';
  goal?: string;
  at: number;
  /** The hook's own `namespaces`. */
  namespaces?: string;
  /** What a command in the agent's sandbox has left for the next hook to do. */
  deferred?: Beginning;
}

interface Marks {
  active: ActiveGoal;
  claim: Claim;
  /** What a person has changed from outside the chat, for its agent to read after its next tool call. */
  news: string[];
  /** The ids of the background commands that the agent has been asked about. */
  background: string[];
  /** Until when `after_edit` wrote, or may still write, on behalf of the run's agent. */
  'after-edit': number;
  /** The files in which the user had work of their own that was not committed, as absolute paths. */
  uncommitted: string[];
  /** Installed code is approved as it was at `since`, and with the user's `own` patches, which are digests. */
  installed: { since: number; own: string[] };
  /** Names this very folder, so that a copy which came with a repository trusts nothing. */
  trusted: string;
  /** There while the canvas is on. `clone` names this very folder, as `trusted` does. */
  canvas: { workspace: string; clone: string };
  /** There while stops renew `AGENT_EVENTS_FILE`. It names this very folder, as `trusted` does. */
  'agent-events': string;
  'canvas-cache': Record<string, unknown>;
}

export function readMark<K extends keyof Marks>(project: Project, name: K): Marks[K] | undefined {
  const text = readIfThere(join(project.folder, `${name}.json`));
  return text === '' ? undefined : quietly(() => JSON.parse(text));
}

export function writeMark<K extends keyof Marks>(project: Project, name: K, value: Marks[K] | undefined): void {
  const file = join(project.folder, `${name}.json`);
  if (value === undefined) {
    rmSync(file, { force: true });
    return;
  }
  project.create();
  replaceFile(file, JSON.stringify(value));
}

/** To be called when a person has run `init`, or started a goal, in this clone. */
export function trust(project: Project): void {
  project.create();
  writeMark(project, 'trusted', identity(project));
}

/** Until it is, hooks run no command from the repository. */
export function isTrusted(project: Project): boolean {
  const mark = readMark(project, 'trusted');
  return mark !== undefined && mark === identity(project);
}

/** The folder that Cursor has open, while the canvas is on. */
export function canvasWorkspace(project: Project): string | undefined {
  const mark = readMark(project, 'canvas');
  return mark && mark.clone === identity(project) ? mark.workspace : undefined;
}

export const AGENT_EVENTS_FILE = '.cursor/agent-events.json';

export function keepsAgentEvents(project: Project): boolean {
  const mark = readMark(project, 'agent-events');
  return mark !== undefined && mark === identity(project);
}

export function identity({ folder }: Project): string {
  return `${lstatSync(folder, { bigint: true }).ino} ${folder}`;
}
