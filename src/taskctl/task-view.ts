import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { briefAt, type Caller, findCaller } from '../commands/for-agents/caller.ts';
import { Notebook } from '../commands/for-agents/notebook.ts';
import type { State } from '../engine/state.ts';
import { Refusal } from '../errors.ts';
import { noteName } from '../memory/memory.ts';
import { listNotes, readNote, writeNote } from '../memory/notes.ts';
import { readText } from '../parsing/read-text.ts';
import { cleanEnv, type Variables } from '../process/environment.ts';
import { findLocation, type Location, sessionOf, storeJson } from './layout.ts';
import { type MergeReport, reportOf, requesterFrom, resultOf } from './result.ts';

export interface Document {
  name: string;
  text: string;
}

interface Notes {
  list(): string[];
  read(name: string): string | undefined;
  write(name: string, text: string): Promise<void>;
}

/** The task that an agent works on, as the commands in agent-commands.ts see it. */
export interface TaskView {
  summary(): Document[];
  /** Sorted paths; a folder ends in a slash. */
  listing(): string[];
  notes(kind: 'common' | 'private'): Notes;
  merge(signal: AbortSignal): Promise<MergeReport>;
}

/** The task of a tillgreen run if this process is in one, and otherwise that of the folder it is in. */
export function currentTask(): TaskView {
  const caller = findCaller(process.cwd(), cleanEnv(process.env));
  if (caller.state) return viewOfRun(caller, caller.state);
  return viewOfLayout(findLocation(), process.env);
}

/** A task that is laid out as `worktrees/<task>/`. */
function viewOfLayout(location: Location, env: Variables): TaskView {
  const { layout } = location;
  return {
    summary() {
      const plans = join(layout.shared, 'plans');
      if (!existsSync(plans)) throw new Refusal(`${plans} does not exist.`, "Make it, and put the task's plans there.");
      const files = walk(plans, 'plans/').filter((path) => !path.endsWith('/'));
      return ['config.yaml', ...files].map((name) => ({ name, text: readText(join(layout.shared, name)) }));
    },

    listing: () =>
      walk(layout.shared).filter((path) => {
        const owner = /^memory\/([^/]+)\//.exec(path)?.[1];
        return owner === undefined || owner === 'common' || owner === location.session;
      }),

    notes(kind) {
      const folder = join(layout.shared, 'memory', kind === 'common' ? 'common' : sessionOf(location));
      return {
        list: () => listNotes(folder),
        read: (name) => readNote(folder, name),
        write: (name, text) => writeNote(folder, name, text),
      };
    },

    async merge(signal) {
      const [session, requester] = [sessionOf(location), requesterFrom(env)];
      const { mergeSession } = await import('./merge.ts');
      const result = resultOf(layout, session, requester, await mergeSession(layout, session, { env, signal }));
      storeJson(join(layout.shared, 'integration-results', `${requester.run_id}.json`), result);
      return reportOf(result, layout.branch);
    },
  };
}

/** Leaves out hidden files, such as locks and half-written notes. Links are not followed. */
function walk(folder: string, prefix = ''): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.'))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = prefix + entry.name;
      return entry.isDirectory() ? [`${path}/`, ...walk(join(folder, entry.name), `${path}/`)] : [path];
    });
}

const NO_MERGE =
  'There is nothing to merge: tillgreen lands your work once its checks pass. Try them with `tillgreen check`, and end your turn.';

/** A task of a tillgreen run, shown as if it were laid out for taskctl. */
function viewOfRun(caller: Caller, { goal }: State): TaskView {
  const settings = {
    name: goal.title,
    goal: goal.id,
    tasks: caller.works.flatMap(({ tasks }) => tasks),
    gates: goal.gates,
  };
  const config = Object.entries(settings).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  const documents: Document[] = [
    { name: 'config.yaml', text: config.join('') },
    ...(caller.works.length > 0 ? [{ name: 'plans/task.md', text: briefAt(caller) }] : []),
  ];
  return {
    summary: () => documents,

    listing() {
      const notes = new Notebook(caller)
        .list()
        .map(({ name, shared }) => `memory/${shared ? 'common' : 'private'}/${name}`);
      const files = [...documents.map(({ name }) => name), ...notes];
      const folders = files.flatMap((file) => [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index + 1)));
      return [...new Set([...folders, ...files])].sort();
    },

    notes(kind) {
      const shared = kind === 'common';
      const notebook = new Notebook(caller, { shared });
      const notes = notebook.list().filter((note) => note.shared === shared);
      return {
        list: () => notes.map(({ name }) => name),
        read: (name) => notes.find((note) => [noteName(name), name].includes(note.name))?.text,
        // taskctl replaces a note, but here a shared one may hold the words of other tasks and goals.
        write: async (name, text) => void (await notebook.write(name, text, !shared)),
      };
    },

    merge: async () => ({ ok: true, text: NO_MERGE }),
  };
}
