import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { JSONPath } from 'jsonc-parser/lib/esm/main.js';
import { Refusal } from '../errors.ts';
import { entriesOf, type HookEntry, isOurHook } from '../hosts/hook-limits.ts';
import type { Host, Mapping } from '../hosts/host.ts';
import { type Content, type Edit, readExactly } from './edits.ts';
import { JsonText } from './json-text.ts';

/** A host's hook settings as the project has them now. */
interface Settings {
  entries: HookEntry[];
  ours: HookEntry[];
  /** What the host would refuse. */
  faults: string[];
  unreadable?: Refusal;
}

export function readSettings(root: string, host: Host): Settings {
  const { file, refusesLinks } = host.hooks;
  const path = join(root, file);
  const none = { entries: [], ours: [], faults: [] };
  try {
    const text = readExactly(path, file);
    if (!text?.trim()) return none;
    const settings = new JsonText(text, file).get([]) as Mapping;
    const faults = host.hooks.faults(settings, text);
    if (refusesLinks && existsSync(path) && realpathSync.native(path) !== path)
      faults.push(`${host.title} refuses settings that it reaches through a link. Replace the link with a copy.`);
    const entries = entriesOf(settings);
    const ours = entries.filter(({ command }) => isOurHook(command));
    return { entries, ours, faults: faults.map((fault) => `${file}: ${fault}`) };
  } catch (error) {
    if (error instanceof Refusal) return { ...none, unreadable: error };
    throw error;
  }
}

export function isTaskSolverHook(command: string): boolean {
  return /^node\s[^&|;]*\borchestrate-stop\.js["']?\s*$/.test(command);
}

/** Our entries in a host's settings. A time-out that is already longer stays. */
export function hookEntries({ hooks }: Host, command: string, stopSeconds: number): Edit {
  const { file, events, stopEvent, entry, required = {}, timeoutPerSecond, defaultLoopLimit } = hooks;
  const limits = { timeout: stopSeconds * timeoutPerSecond, ...(defaultLoopLimit ? { loop_limit: null } : {}) };
  const item = (event: string) => entry(event, { command, ...(event === stopEvent ? limits : {}) });

  function apply(text: Content): string {
    if (!text?.trim()) {
      const lists = Object.fromEntries(events.map((event) => [event, [item(event)]]));
      return `${JSON.stringify({ hooks: lists, ...required }, null, 2)}\n`;
    }
    const json = new JsonText(text, file);
    json.expect(['hooks'], 'object');
    for (const event of events) {
      json.expect(['hooks', event], 'array');
      const [first, ...extras] = entriesOf(json.get([])).filter(
        (found) => found.event === event && (isOurHook(found.command) || isTaskSolverHook(found.command)),
      );
      for (const { path } of extras.reverse()) removeEntry(json, path);
      if (first) update(json, first);
      else json.set(['hooks', event, json.size(['hooks', event])], item(event));
    }
    for (const [key, value] of Object.entries(required)) if (json.get([key]) === undefined) json.set([key], value);
    return json.text;
  }

  function update(json: JsonText, { event, path, hook }: HookEntry): void {
    const timeout = Math.max(limits.timeout, typeof hook.timeout === 'number' ? hook.timeout : 0);
    const wanted = event === stopEvent ? { command, ...limits, timeout } : { command };
    for (const [key, value] of Object.entries(wanted)) json.set([...path, key], value);
  }

  function undo(text: Content): Content {
    if (!text?.trim()) return text;
    const json = new JsonText(text, file);
    // `apply` puts required keys after `hooks`. One that stands before it was the user's, and stays.
    const keys = Object.keys(json.get([]) ?? {});
    const added = keys.slice(keys.indexOf('hooks') + 1).filter((key) => key in required);
    const ours = entriesOf(json.get([])).filter(({ command }) => isOurHook(command));
    let isEmpty = false;
    for (const { path } of ours.reverse()) isEmpty = removeEntry(json, path);
    if (ours.length > 0 && json.get(['hooks']) === undefined) for (const key of added) isEmpty = json.remove([key]);
    return isEmpty ? undefined : json.text;
  }

  return { file, apply, undo };
}

/** The only hook of a group takes its group with it. True when that leaves the file empty. */
function removeEntry(json: JsonText, path: JSONPath): boolean {
  const isOnlyOneOfGroup = path.length > 3 && json.size(path.slice(0, -1)) === 1;
  return json.remove(isOnlyOneOfGroup ? path.slice(0, 3) : path);
}
