import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../errors.ts';
import { replaceFile } from '../files/files.ts';
import { listNotes, readNote, writeNote } from '../memory/notes.ts';
import { readText } from '../parsing/read-text.ts';
import type { Variables } from '../process/environment.ts';
import type { Context } from './context.ts';
import { type Place, sessionOf } from './layout.ts';
import { callerFrom, reportOf, resultOf } from './result.ts';

/** A task that is laid out as `worktrees/<task>/`. */
export function layoutContext(place: Place, env: Variables): Context {
  const { layout } = place;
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
        return owner === undefined || owner === 'common' || owner === place.session;
      }),

    notes(kind) {
      const folder = join(layout.shared, 'memory', kind === 'common' ? 'common' : sessionOf(place));
      return {
        list: () => listNotes(folder),
        read: (name) => readNote(folder, name),
        write: (name, text) => writeNote(folder, name, text),
      };
    },

    async merge(signal) {
      const [session, caller] = [sessionOf(place), callerFrom(env)];
      const { mergeSession } = await import('./merge.ts');
      const result = resultOf(layout, session, caller, await mergeSession(layout, session, { env, signal }));
      const file = join(layout.shared, 'integration-results', `${caller.run_id}.json`);
      replaceFile(file, `${JSON.stringify(result, null, 2)}\n`, { makeFolder: true, flush: true });
      return reportOf(result, layout.branch);
    },
  };
}

/** Hidden files, which locks and half-written notes are, are left out. Links are not followed. */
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
