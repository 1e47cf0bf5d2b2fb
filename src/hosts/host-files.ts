/** Where `init` puts each host's hooks, from the project's root. */
export const HOOK_FILES = {
  cursor: '.cursor/hooks.json',
  claude: '.claude/settings.json',
  codex: '.codex/hooks.json',
  gemini: '.gemini/settings.json',
} as const;

/** The files by which a project can change those hooks, or turn them off. */
export const HOST_SETTINGS: readonly string[] = [...Object.values(HOOK_FILES), '.claude/settings.local.json'];
