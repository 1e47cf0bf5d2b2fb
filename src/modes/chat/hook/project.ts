import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { ChatSettings } from '../../../engine/goal.ts';
import { isFolder, readIfThere, replaceFile } from '../../../files/files.ts';
import type { HookEvent } from '../../../hosts/hook-event.ts';
import type { Host } from '../../../hosts/host.ts';
import { fields, nativePath, type Payload } from '../../../hosts/payload.ts';
import { findProject, foldersUp, Project, STATE_FOLDER } from '../../../journal/project.ts';
import { goalOfChat } from '../owner.ts';

/** The folders that a host was opened on, and last the agent's current folder, which `cd` changes. Never empty. */
export function foldersOf(host: Host, payload: Payload): [string, ...string[]] {
  const workspaces: unknown[] = Array.isArray(payload.workspace_roots) ? payload.workspace_roots.slice(0, 50) : [];
  const variables = (host.folderVariables ?? []).map((name) => process.env[name]);
  const named = [...workspaces, ...variables, payload.cwd];
  const [first = process.cwd(), ...rest] = [...new Set(named.map(nativePath))].filter(isFolder).map((f) => resolve(f));
  return [first, ...rest];
}

/** Of several projects in reach, the one whose goal this chat runs comes first, then one that has used tillgreen. */
export function projectOf(event: HookEvent, folders: readonly [string, ...string[]]): Project {
  const chosen = process.env.TASKSOLVER_ROOT;
  if (chosen && isProject(chosen)) return new Project(foldersUp(chosen)[0] ?? chosen);
  const used = [...new Set(folders.flatMap(foldersUp))].filter((folder) => has(folder, STATE_FOLDER));
  // The usual case: the host was opened on the project.
  if (used.length === 1 && used[0] === folders[0]) return new Project(folders[0]);
  const running = used.map((root) => new Project(root)).find((project) => goalOfChat(project, event));
  if (running) return running;
  const roots = folders.map(findProject);
  const rootWith = (name: string) => roots.find((root) => has(root, name));
  return new Project(rootWith(STATE_FOLDER) ?? rootWith('tillgreen.yaml') ?? roots[0] ?? process.cwd());
}

/** TASKSOLVER_ROOT may instead name the clone of tillgreen that the hook runs from. That is never the project. */
function isProject(folder: string): boolean {
  const hasAny = (...names: string[]) => names.some((name) => has(folder, name));
  return (
    hasAny('tillgreen.yaml', STATE_FOLDER, 'state/active-goal.json') && !hasAny('dist/hook.cjs', 'src/cli/hook.ts')
  );
}

function has(folder: string, name: string): boolean {
  return existsSync(join(folder, name));
}

/** The chat settings of tillgreen.yaml. They are cached, so that only the first event after an edit parses YAML. */
export async function projectSettings(project: Project, complain: (error: unknown) => void): Promise<ChatSettings> {
  const file = statSync(join(project.root, 'tillgreen.yaml'), { throwIfNoEntry: false });
  if (!file) return {};
  // Nobody can set a file's ctime, so a cache that was committed to the repository never matches.
  const key = `${file.mtimeMs} ${file.ctimeMs} ${file.size}`;
  const cache = join(project.folder, 'settings.json');
  const cached = fields(readIfThere(cache));
  if (cached.key === key) return fields(cached.settings);

  const { loadChatSettings } = await import('./yaml.ts');
  let settings: ChatSettings = {};
  try {
    settings = loadChatSettings(project.root);
  } catch (error) {
    // A broken file counts as empty, so that the agent can still make the edit that mends it.
    complain(error);
  }
  try {
    project.create();
    replaceFile(cache, JSON.stringify({ key, settings }));
  } catch (error) {
    complain(error);
  }
  return settings;
}
