// Reads tillgreen.yaml. This is kept out of load-goal.ts so that the hook can load it without the readers of plans.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { ChatSettings, Goal } from '../engine/goal.ts';
import { checkShape } from '../parsing/check-shape.ts';
import { type Checked, readChecked, refusalOf } from './read-checked.ts';
import { defaultsSchema, goalOnlyKeys, type Settings } from './schema.ts';

export function readDefaults(root: string): Checked<Settings> {
  const file = join(root, 'tillgreen.yaml');
  if (!existsSync(file)) return { data: {}, problems: [] };
  return readChecked(file, (value) => {
    const { data, faults } = checkShape(defaultsSchema, value, 'the file');
    for (const fault of faults) {
      const key = fault.place.join();
      if (goalOnlyKeys.includes(key)) fault.message = `"${key}" belongs in a goal file, not in the defaults`;
    }
    return { data, faults };
  });
}

export function requireDefaults(root: string): Settings {
  const defaults = readDefaults(root);
  if (!defaults.data) throw refusalOf([defaults]);
  return defaults.data;
}

/** What tillgreen.yaml says about chats, for when no goal is active. */
export const loadChatSettings = (root: string): ChatSettings => chatSettings(requireDefaults(root)) ?? {};

/** Warns of keys in a goal file that apply only while no goal is active, and so work only in tillgreen.yaml. */
export function idleKeysWarning({ chat, path }: Goal, root: string): string | undefined {
  if (!chat?.guard?.always && chat?.afterStop === undefined) return undefined;
  const defaults = readDefaults(root).data;
  const keys = [
    chat.guard?.always && !defaults?.guard?.always && '`guard.always`',
    chat.afterStop !== defaults?.after_stop && '`after_stop`',
  ].filter(Boolean);
  if (keys.length === 0) return undefined;
  const [has, it] = keys.length > 1 ? ['have', 'them'] : ['has', 'it'];
  return `${keys.join(' and ')} ${has} no effect in ${path}. Move ${it} to tillgreen.yaml, which holds when no goal is active.`;
}

export function chatSettings({ guard, ...given }: Settings): ChatSettings | undefined {
  const settings: ChatSettings = {
    autoResume: given.auto_resume_on_session,
    delegate: given.delegate,
    guard: guard && { deny: guard.deny ?? [], allow: guard.allow ?? [], always: guard.always ?? false },
    afterEdit: given.after_edit,
    afterStop: given.after_stop,
  };
  return Object.values(settings).some((value) => value !== undefined) ? settings : undefined;
}
