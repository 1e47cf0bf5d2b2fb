// Ignored files that a working copy needs, and that no setting has to name.

import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isFile, isInside, realPath } from '../files/files.ts';
import { fields } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { entriesOf, isOurHook } from '../hosts/hook-limits.ts';
import { asObject, parseObject, printJson } from '../text/json.ts';

const SETTINGS = `CLAUDE.md CLAUDE.local.md .claude/CLAUDE.md .claude/settings.json .claude/settings.local.json
  .claude/rules .claude/commands .claude/skills .claude/agents .claude/hooks AGENTS.md AGENTS.override.md
  .agents/skills .codex/config.toml GEMINI.md .gemini/settings.json .cursorrules .cursor/rules .cursor/cli.json
  opencode.json opencode.jsonc .github/copilot-instructions.md .github/copilot/settings.local.json .aider.conf.yml
  mise.local.toml .mise.local.toml`.split(/\s+/);
/** By their names these are for no commit, so they count as ignored. */
const PERSONAL = ['--exclude=*.local.*', '--exclude=*.override.md'];
const OURS = /(?:^|\/)\.tillgreen(?:-\w+)?\//;
/** These are copied whole, and once. */
const INSTALLED = /^(?:.*?\/)??(?:node_modules|\.?venv)(?=\/)/;

/** What `.worktreeinclude` names and the agents' settings, where git ignores them. Paths are from the repository's top. */
export async function findLocalFiles(repo: Repository): Promise<string[]> {
  const present = (names: string[]) =>
    [...new Set(names.flatMap((name) => [name, repo.inRepository(name)]))].filter((path) =>
      existsSync(join(repo.top, path)),
    );
  const list = async (...args: string[]) =>
    fields(await repo.git(['ls-files', '-z', '--others', '--ignored', ...args]));
  const settings = present(SETTINGS);
  const found = settings.length > 0 ? await list('--exclude-standard', ...PERSONAL, '--', ...settings) : [];
  const named = present(['.worktreeinclude']).length > 0 ? await list('--exclude-per-directory=.worktreeinclude') : [];
  if (named.length > 0)
    found.push(...fields((await repo.tryGit(['check-ignore', '-z', '--stdin'], { input: named.join('\0') })).stdout));
  const paths = found.filter((path) => !OURS.test(path)).map((path) => INSTALLED.exec(path)?.[0] ?? path);
  // An ignored link is the user's own, and one to a file often leads to their dotfiles. A folder there may be of any size.
  const isOwn = (file: string) => isFile(file) || (existsSync(file) && isInside(realPath(file), repo.top));
  // A path that ends in a slash is a repository of its own, such as an agent's worktree.
  return [...new Set(paths)].filter((path) => !path.endsWith('/') && isOwn(join(repo.top, path)));
}

/** The file's text without our hooks, if it has any. They serve the user's chat, and may start what no workspace has. */
export function withoutOurHooks(path: string, read: () => string): string | undefined {
  if (!/^(?:settings(?:\.local)?|hooks)\.json$/.test(posix.basename(path))) return undefined;
  const text = read();
  const settings = parseObject(text);
  const ours = entriesOf(settings).flatMap(({ command, hook }) => (isOurHook(command) ? [hook] : []));
  if (!settings || ours.length === 0) return undefined;
  const without = (list: unknown): unknown =>
    Array.isArray(list)
      ? list.flatMap((entry) => {
          const hooks = without(asObject(entry)?.hooks);
          if (Array.isArray(hooks)) return hooks.length > 0 ? { ...entry, hooks } : [];
          return ours.includes(entry) ? [] : [entry];
        })
      : list;
  const events = Object.entries(asObject(settings.hooks) ?? {}).map(([event, list]) => [event, without(list)]);
  return printJson({ ...settings, hooks: Object.fromEntries(events) }, text);
}
