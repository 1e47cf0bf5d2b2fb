import { join } from 'node:path';
// The package's main file loads its parts in a way that a bundler cannot follow.
import { parse } from 'jsonc-parser/lib/esm/main.js';
import { readIfThere } from '../files/files.ts';
import { isMapping } from '../text/json.ts';
import type { HostName } from './hook-event.ts';
import { HOOK_FILES } from './host-files.ts';

export interface HookSettings {
  /** From the project's root. */
  file: string;
  stop: string;
  /** How many of the host's `timeout` make a second. */
  perSecond: number;
  defaultSeconds: number;
  /** Only where the host has a `loop_limit`. */
  defaultLoopLimit?: number;
}

export const hookSettings: Record<HostName, HookSettings> = {
  cursor: { file: HOOK_FILES.cursor, stop: 'stop', perSecond: 1, defaultSeconds: 60, defaultLoopLimit: 5 },
  claude: { file: HOOK_FILES.claude, stop: 'Stop', perSecond: 1, defaultSeconds: 600 },
  codex: { file: HOOK_FILES.codex, stop: 'Stop', perSecond: 1, defaultSeconds: 600 },
  gemini: { file: HOOK_FILES.gemini, stop: 'AfterAgent', perSecond: 1000, defaultSeconds: 60 },
};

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
export function stopHookLimits(root: string, host: HostName): StopHookLimits | undefined {
  const { file, stop, perSecond, defaultSeconds, defaultLoopLimit } = hookSettings[host];
  const settings: unknown = parse(readIfThere(join(root, file)).replace(/^\ufeff/, ''));
  const entry = [isMapping(settings) && isMapping(settings.hooks) ? settings.hooks[stop] : []]
    .flat()
    .flatMap((item) => (isMapping(item) && Array.isArray(item.hooks) ? item.hooks : [item]))
    .find((item) => isMapping(item) && isOurHook(item.command));
  if (!isMapping(entry)) return undefined;
  const { timeout, loop_limit: loops = defaultLoopLimit } = entry;
  return {
    timeoutSeconds: typeof timeout === 'number' && timeout > 0 ? timeout / perSecond : defaultSeconds,
    loopLimit: defaultLoopLimit !== undefined && typeof loops === 'number' ? loops : null,
  };
}
