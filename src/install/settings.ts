import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../errors.ts';
import { hookSettings, isOurHook } from '../hosts/hook-limits.ts';
import { isMapping } from '../text/json.ts';
import { readExactly } from './edits.ts';
import { type Entry, entriesOf } from './hook-entries.ts';
import type { Host } from './host.ts';
import { JsonText } from './json-text.ts';

/** A host's hook settings as the project has them now. */
export interface Settings {
  file: string;
  entries: Entry[];
  ours: Entry[];
  /** What the host would refuse. */
  faults: string[];
  unreadable?: Refusal;
}

export function readSettings(root: string, host: Host): Settings {
  const { file } = hookSettings[host.name];
  const path = join(root, file);
  const none = { file, entries: [], ours: [], faults: [] };
  try {
    const text = readExactly(path, file);
    if (!text?.trim()) return none;
    const json = new JsonText(text, file);
    const settings = json.get([]);
    const faults = isMapping(settings) ? host.faults(settings, text) : [];
    if (host.name === 'cursor' && existsSync(path) && realpathSync.native(path) !== path)
      faults.push('Cursor refuses settings that it reaches through a link. Replace the link with a copy.');
    const entries = entriesOf(json);
    const ours = entries.filter(({ command }) => isOurHook(command));
    return { file, entries, ours, faults: faults.map((fault) => `${file}: ${fault}`) };
  } catch (error) {
    if (error instanceof Refusal) return { ...none, unreadable: error };
    throw error;
  }
}
