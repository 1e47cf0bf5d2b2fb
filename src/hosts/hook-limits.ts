import { join } from 'node:path';
// The package's main file loads its parts in a way that a bundler cannot follow.
import { type JSONPath, parse } from 'jsonc-parser/lib/esm/main.js';
import { readIfThere } from '../files/files.ts';
import { asObject, isMapping } from '../text/json.ts';
import type { Host, Mapping } from './host.ts';

export interface HookEntry {
  event: string;
  path: JSONPath;
  command: string;
  hook: Mapping;
}

export interface StopHookLimits {
  timeoutSeconds: number;
  /** After this many follow-ups in a row the host calls the hook no more. Null when its settings set no such limit. */
  loopLimit: number | null;
}

const BY_NAME = /^(?:[^&|;]*[\s/\\"'])?tillgreen(?:\.c?js|\.cmd|@[\w.]+)?["']?\s+hook$/;
const BY_FILE = /^node\s[^&|;]*tillgreen[/\\]dist[/\\]hook\.cjs["']?$/;
const LAUNCHER = /^node -e ".*TASKSOLVER_ROOT.*dist\/hook\.cjs.*"$/;

/** Whether a command starts our hook and nothing else, as any version of `init` or a person would write it. */
export function isOurHook(command: string): boolean {
  return [BY_NAME, BY_FILE, LAUNCHER].some((form) => form.test(command.trim()));
}

/** Every command in a host's settings, whether it stands in an event's list or in a group there. */
export function entriesOf(settings: unknown): HookEntry[] {
  const within = (event: string, list: unknown, place: JSONPath): HookEntry[] =>
    (Array.isArray(list) ? list : []).flatMap((hook: unknown, at) => {
      if (!isMapping(hook)) return [];
      const [path, { command }] = [[...place, at], hook];
      return typeof command === 'string'
        ? [{ event, path, command, hook }]
        : within(event, hook.hooks, [...path, 'hooks']);
    });
  const lists = asObject(asObject(settings)?.hooks) ?? {};
  return Object.entries(lists).flatMap(([event, list]) => within(event, list, ['hooks', event]));
}

/** What the project's settings allow our stop hook. Undefined when they do not name it. */
export function stopHookLimits(root: string, { hooks }: Host): StopHookLimits | undefined {
  const { file, stopEvent, timeoutPerSecond, defaultTimeoutSeconds, defaultLoopLimit } = hooks;
  const settings: unknown = parse(readIfThere(join(root, file)).replace(/^\ufeff/, ''));
  const entry = entriesOf(settings).find(({ event, command }) => event === stopEvent && isOurHook(command));
  if (!entry) return undefined;
  const { timeout, loop_limit: loops = defaultLoopLimit } = entry.hook;
  return {
    timeoutSeconds: typeof timeout === 'number' && timeout > 0 ? timeout / timeoutPerSecond : defaultTimeoutSeconds,
    loopLimit: defaultLoopLimit !== undefined && typeof loops === 'number' ? loops : null,
  };
}
