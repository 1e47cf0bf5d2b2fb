import type { JSONPath } from 'jsonc-parser/lib/esm/main.js';
import { hookSettings, isOurHook } from '../hosts/hook-limits.ts';
import { isMapping } from '../text/json.ts';
import type { Content, Edit } from './edits.ts';
import type { Host } from './host.ts';
import { JsonText } from './json-text.ts';

export interface Entry {
  event: string;
  path: JSONPath;
  command: string;
}

export function isTaskSolverHook(command: string): boolean {
  return /^node\s[^&|;]*\borchestrate-stop\.js["']?\s*$/.test(command);
}

/** Every command in a host's settings, whether it stands in an event's list or in a group there. */
export function entriesOf(json: JsonText): Entry[] {
  const hooks = json.get(['hooks']);
  const within = (event: string, list: unknown, place: JSONPath): Entry[] =>
    (Array.isArray(list) ? list : []).flatMap((item: unknown, at) => {
      if (!isMapping(item)) return [];
      const path = [...place, at];
      const { command, hooks: group } = item;
      return typeof command === 'string' ? [{ event, path, command }] : within(event, group, [...path, 'hooks']);
    });
  return Object.entries(isMapping(hooks) ? hooks : {}).flatMap(([event, list]) =>
    within(event, list, ['hooks', event]),
  );
}

/** Our entries in a host's settings. A time-out that is already longer stays. */
export function hookEntries(host: Host, command: string, stopSeconds: number): Edit {
  const { file, stop, perSecond, defaultLoopLimit } = hookSettings[host.name];
  const limits = { timeout: stopSeconds * perSecond, ...(defaultLoopLimit ? { loop_limit: null } : {}) };
  const item = (event: string) => host.entry(event, { command, ...(event === stop ? limits : {}) });

  function apply(text: Content): string {
    if (!text?.trim()) {
      const hooks = Object.fromEntries(host.events.map((event) => [event, [item(event)]]));
      return `${JSON.stringify({ hooks, ...host.required }, null, 2)}\n`;
    }
    const json = new JsonText(text, file);
    json.expect(['hooks'], 'object');
    for (const event of host.events) {
      json.expect(['hooks', event], 'array');
      const [first, ...extras] = entriesOf(json).filter(
        (entry) => entry.event === event && (isOurHook(entry.command) || isTaskSolverHook(entry.command)),
      );
      for (const { path } of extras.reverse()) removeEntry(json, path);
      if (first) update(json, first);
      else if (json.get(['hooks']) === undefined) json.add([], 'hooks', { [event]: [item(event)] });
      else if (json.get(['hooks', event]) === undefined) json.add(['hooks'], event, [item(event)]);
      else json.add(['hooks', event], undefined, item(event));
    }
    for (const [key, value] of Object.entries(host.required ?? {}))
      if (json.get([key]) === undefined) json.add([], key, value);
    return json.text;
  }

  function update(json: JsonText, { event, path }: Entry): void {
    json.set(path, 'command', command);
    if (event !== stop) return;
    const timeout = json.get([...path, 'timeout']);
    json.set(path, 'timeout', Math.max(limits.timeout, typeof timeout === 'number' ? timeout : 0));
    if ('loop_limit' in limits) json.set(path, 'loop_limit', null);
  }

  function undo(text: Content): Content {
    if (!text?.trim()) return text;
    const json = new JsonText(text, file);
    // What the host requires comes after `hooks` where we added both.
    const keys = Object.keys(json.get([]) ?? {});
    const added = keys.slice(keys.indexOf('hooks') + 1).filter((key) => key in (host.required ?? {}));
    const ours = entriesOf(json).filter(({ command }) => isOurHook(command));
    let isEmpty = false;
    for (const { path } of ours.reverse()) isEmpty = removeEntry(json, path);
    if (ours.length > 0 && json.get(['hooks']) === undefined) for (const key of added) isEmpty = json.remove([key]);
    return isEmpty ? undefined : json.text;
  }

  return { file, apply, undo };
}

/** Takes with it the containers that were there only for it. True when that is the whole file. */
function removeEntry(json: JsonText, path: JSONPath): boolean {
  const isOnlyOneOfGroup = path.length > 3 && json.size(path.slice(0, -1)) === 1;
  for (let depth = isOnlyOneOfGroup ? 3 : path.length; depth > 0; depth--)
    if (!json.remove(path.slice(0, depth))) return false;
  return true;
}
