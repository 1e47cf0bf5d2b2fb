import { join } from 'node:path';
// The package's main file loads its parts in a way that a bundler cannot follow.
import { parse } from 'jsonc-parser/lib/esm/main.js';
import { readIfThere } from '../files/files.ts';
import { isMapping } from '../text/json.ts';
import type { Host } from './host.ts';

export interface StopHookLimits {
  timeoutSeconds: number;
  /** After this many follow-ups in a row the host calls the hook no more. Null when its settings set no such limit. */
  loopLimit: number | null;
}

const BY_NAME = /^(?:[^&|;]*[\s/\\"'])?tillgreen(?:\.c?js|\.cmd|@[\w.]+)?["']?\s+hook$/;
const BY_FILE = /^node\s[^&|;]*tillgreen[/\\]dist[/\\]hook\.cjs["']?$/;
const LAUNCHER = /^node -e ".*TASKSOLVER_ROOT.*dist\/hook\.cjs.*"$/;

/** Whether a command starts our hook and nothing else, as any version of `init` or a person would write it. */
export function isOurHook(command: unknown): command is string {
  return typeof command === 'string' && [BY_NAME, BY_FILE, LAUNCHER].some((form) => form.test(command.trim()));
}

/** What the project's settings allow our stop hook. Undefined when they do not name it. */
export function stopHookLimits(root: string, { hooks }: Host): StopHookLimits | undefined {
  const { file, stopEvent, timeoutPerSecond, defaultTimeoutSeconds, defaultLoopLimit } = hooks;
  const settings: unknown = parse(readIfThere(join(root, file)).replace(/^\ufeff/, ''));
  const entry = [isMapping(settings) && isMapping(settings.hooks) ? settings.hooks[stopEvent] : []]
    .flat()
    .flatMap((item) => (isMapping(item) && Array.isArray(item.hooks) ? item.hooks : [item]))
    .find((item) => isMapping(item) && isOurHook(item.command));
  if (!isMapping(entry)) return undefined;
  const { timeout, loop_limit: loops = defaultLoopLimit } = entry;
  return {
    timeoutSeconds: typeof timeout === 'number' && timeout > 0 ? timeout / timeoutPerSecond : defaultTimeoutSeconds,
    loopLimit: defaultLoopLimit !== undefined && typeof loops === 'number' ? loops : null,
  };
}
