import { existsSync, lstatSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../errors.ts';
import { readIfThere } from '../files/files.ts';
import { fields, tryGit } from '../git/git.ts';
import { findPackageGates } from '../goals/monorepo/package-gates.ts';
import type { Host } from '../hosts/host.ts';
import { hosts as allHosts } from '../hosts/table.ts';
import { trust } from '../journal/marks.ts';
import type { Project } from '../journal/project.ts';
import { refuseTrackedState } from '../journal/tracked-state.ts';
import { readManifest } from '../packages/manifest.ts';
import type { Env } from '../process/environment.ts';
import { DEFAULTS_FILE, defaultGoal, defaultsFile, LEAST_STOP_SECONDS, stopSecondsFor } from './defaults-file.ts';
import { type Change, editFiles } from './edits.ts';
import { hookEntries, isTaskSolverHook, readSettings } from './hook-settings.ts';
import { instructionFiles } from './instructions.ts';
import { chooseLaunch, findsUs, type Launch } from './launch.ts';
import { mcpEntry } from './mcp-entry.ts';
import { npmScripts, scriptsTaken } from './npm-scripts.ts';

export interface InstallOptions {
  hosts: readonly Host[];
  env: Env;
  scripts?: boolean;
  /** Whether to write a tillgreen.yaml where there is none. */
  defaults?: boolean;
  /** The least time for the stop hook. */
  stopSeconds?: number;
  /** By default, how the project finds the tillgreen that is running. */
  launch?: Launch;
}

export interface Installed {
  changes: Change[];
  /** Set when tillgreen.yaml was written. */
  gates?: string[];
  notes: string[];
  warnings: string[];
}

export const NOT_FOUND = 'The hooks do nothing until they can find tillgreen.';
export const HOW_TO_INSTALL =
  'Run `npm install --global .` in a clone of tillgreen, or copy it here with `tillgreen vendor DIR`. Then run `init` again.';

export async function install(project: Project, options: InstallOptions): Promise<Installed> {
  const { root } = project;
  const { hosts, env } = options;
  await refuseTrackedState(root, env);

  const notes: string[] = [];
  const warnings: string[] = [];
  const hasDefaults = lstatSync(join(root, DEFAULTS_FILE), { throwIfNoEntry: false }) !== undefined;
  const found = options.defaults && !hasDefaults ? findPackageGates(root, await filesIn(root, env)) : undefined;
  const gates = found?.map(({ run }) => run);
  const launch = options.launch ?? launchOf(root, env);
  // Cursor runs a hook of Claude Code's as well as its own unless the commands match, so every host gets the new one.
  const stale = allHosts.filter((host) => readSettings(root, host).ours.some(({ command }) => command !== launch.hook));
  const chosen = allHosts.filter((host) => hosts.includes(host) || stale.includes(host));
  for (const host of chosen)
    if (readSettings(root, host).entries.some(({ command }) => isTaskSolverHook(command)))
      notes.push(`TaskSolver's hook in ${host.hooks.file} is now ours.`);

  let seconds = options.stopSeconds ?? LEAST_STOP_SECONDS;
  try {
    const goal = defaultGoal(root);
    seconds = Math.max(seconds, stopSecondsFor({ ...goal, gates: gates ?? goal.gates }));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    warnings.push(`No goal will start until ${DEFAULTS_FILE} is mended. ${error.message}`);
  }

  const instructions = chosen.flatMap((host) => instructionFiles(host, launch.cli));
  const edits = [
    ...(found ? [defaultsFile(found)] : []),
    ...chosen.map((host) => hookEntries(host, launch.hook, seconds)),
    ...chosen.map((host) => mcpEntry(host, launch.mcp)),
    ...instructions,
    ...(options.scripts ? [npmScripts(launch)] : []),
  ];
  const changes = editFiles(project, edits, 'apply');
  trust(project);

  for (const { file, undo } of instructions) {
    const text = readIfThere(join(root, file));
    if (undo(text) === text) notes.push(`${file} is your own, and was kept.`);
  }
  if (options.scripts)
    notes.push(
      ...scriptsTaken(readManifest(root).scripts).map((name) => `The script ${name} is your own, and was kept.`),
    );
  warnings.push(...chosen.flatMap((host) => readSettings(root, host).faults));
  if (!findsUs(launch.hook, root, env)) warnings.push(`${NOT_FOUND}\n${HOW_TO_INSTALL}`);
  if (launch.vendored?.startsWith('../'))
    warnings.push(`The hooks use ${launch.vendored}, outside this project. A teammate needs a copy in the same place.`);
  return { changes, gates, notes, warnings };
}

/** Those that git does not ignore. With no git, or outside a repository, there are none. */
async function filesIn(cwd: string, env: InstallOptions['env']): Promise<string[]> {
  const listed = await tryGit(['ls-files', '-z', '-co', '--exclude-standard'], { cwd, env }).catch(() => undefined);
  return fields(listed?.stdout ?? '');
}

/** tillgreen.yaml, the npm scripts and an unused state folder are removed only along with the last host. */
export function uninstall(project: Project, { hosts, env, scripts }: InstallOptions): Change[] {
  const launch = launchOf(project.root, env);
  const isLast = allHosts.every((host) => hosts.includes(host) || readSettings(project.root, host).ours.length === 0);
  const edits = [
    ...hosts.flatMap((host) => [
      hookEntries(host, launch.hook, LEAST_STOP_SECONDS),
      mcpEntry(host, launch.mcp),
      ...instructionFiles(host, launch.cli),
    ]),
    ...(isLast ? [defaultsFile([])] : []),
    ...(isLast || scripts ? [npmScripts(launch)] : []),
  ];
  const changes = editFiles(project, edits, 'undo');
  const holdsNoState =
    existsSync(project.folder) &&
    readdirSync(project.folder).every((name) => ['.gitignore', 'trusted.json'].includes(name));
  if (isLast && holdsNoState) rmSync(project.folder, { recursive: true });
  return changes;
}

export function launchOf(root: string, env: Env): Launch {
  const commands = allHosts.flatMap((host) => readSettings(root, host).ours.map(({ command }) => command));
  return chooseLaunch(root, commands, env);
}
