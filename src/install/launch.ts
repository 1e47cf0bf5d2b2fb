import { existsSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { portablePath } from '../files/files.ts';
import { foldersUp } from '../journal/project.ts';
import { packageRoot, readManifest } from '../packages/manifest.ts';
import { type Env, findProgram } from '../process/environment.ts';
import { isMapping } from '../text/json.ts';
import { isVendored } from './vendor.ts';

/** How a project starts tillgreen. Nothing in it is particular to one machine, so all of it can be committed. */
export interface Launch {
  /** The same for every host and event: Cursor also runs Claude Code's hooks, unless their commands are its own. */
  hook: string;
  /** For an agent's shell. */
  cli: string;
  mcp: Server;
  /** A vendored copy, from the project's root. */
  vendored?: string;
}

/** A command as hosts start an MCP server: with no shell. */
export interface Server {
  command: string;
  args: string[];
}

export const SERVER_ON_PATH: Server = { command: 'tillgreen', args: ['mcp'] };
const ON_PATH = 'tillgreen hook';
const DEPENDENCY = 'tillgreen';
const HOOK_FILE = 'dist/hook.cjs';

/** `installed` are the hook commands that the project has now. */
export function chooseLaunch(root: string, installed: readonly string[], env: Env): Launch {
  const own = packageRoot();
  if (isVendored(own)) return vendoredLaunch(portablePath(root, own));
  const asDependency = { hook: launcher(DEPENDENCY), cli: 'npx tillgreen', mcp: serverLauncher(DEPENDENCY) };
  if (isDependency(root)) return asDependency;
  const copy = installed
    .map(placeIn)
    .find((place) => place?.startsWith('../') && isVendored(join(root, place.slice(3))));
  if (copy) return vendoredLaunch(copy.slice(3));
  return isOnPath(env) ? { hook: ON_PATH, cli: 'tillgreen', mcp: SERVER_ON_PATH } : asDependency;
}

/** Whether a hook command finds tillgreen. Undefined for one that `init` did not write. Starts nothing. */
export function findsUs(command: string, root: string, env: Env): boolean | undefined {
  if (command === ON_PATH) return isOnPath(env);
  const place = placeIn(command);
  if (place === undefined) return undefined;
  const folders = env.TASKSOLVER_ROOT ? [resolve(root, env.TASKSOLVER_ROOT)] : [];
  for (let folder = root, last = ''; folder !== last; last = folder, folder = dirname(folder))
    folders.push(join(folder, 'node_modules', place));
  return folders.some((folder) => existsSync(join(folder, HOOK_FILE)));
}

/** For asking `findsUs` about anything but a hook: only the hook's launcher reads TASKSOLVER_ROOT. */
export function withoutHookRoot({ TASKSOLVER_ROOT: _, ...rest }: Env): Env {
  return rest;
}

/** The command that starts a vendored copy's program, quoted so that sh, PowerShell and cmd all accept it. */
export function vendoredProgram(folder: string, name: string): string {
  const file = `${folder}/dist/${name}.cjs`;
  return `node ${/^\.?[\w.][\w./-]*$/.test(file) ? file : `"./${file}"`}`;
}

export function vendoredLaunch(folder: string): Launch {
  return {
    hook: launcher(`../${folder}`),
    cli: vendoredProgram(folder, 'tillgreen'),
    mcp: serverLauncher(`../${folder}`),
    vendored: folder,
  };
}

/**
 * Looks for `place` from each `node_modules` above the current folder, which `module.paths` lists. Between its double
 * quotes is nothing that sh, PowerShell or cmd expands, and nothing that Cursor takes for a comment.
 */
function launcher(place: string): string {
  const folders = `[process.env.TASKSOLVER_ROOT,...module.paths.map(d=>d+'/${escaped(place)}')].filter(Boolean)`;
  const found = `${folders}.map(d=>path.resolve(d,'${HOOK_FILE}')).find(fs.existsSync)`;
  return `node -e "let tillgreen=${found};tillgreen?require(tillgreen):console.log('{}')"`;
}

/**
 * Not npx, which would ask a registry where the package is missing, and needs a shell on Windows. The search begins in
 * the folder that the host names, since it may start us in any other.
 */
function serverLauncher(place: string): Server {
  const code = [
    "module.paths=require('module').createRequire(path.resolve(process.env.TILLGREEN_PROJECT||'.','x')).resolve.paths('x')",
    `let tillgreen=module.paths.map(d=>d+'/${escaped(place)}').map(d=>path.resolve(d,'dist/tillgreen.cjs')).find(fs.existsSync)`,
    "if(!tillgreen)throw'tillgreen is not installed in this project'",
    'require(tillgreen)',
  ];
  return { command: 'node', args: ['-e', code.join(';'), 'mcp'] };
}

/** Whether `init` wrote this entry of a host's MCP servers. */
export function isOurServer(entry: unknown): entry is Server {
  if (!isMapping(entry) || !Array.isArray(entry.args)) return false;
  const { command, args } = entry;
  if (command === 'node') return args.length === 3 && args[2] === 'mcp' && placeIn(String(args[1])) !== undefined;
  return command === SERVER_ON_PATH.command && args.join() === 'mcp';
}

export function findsOurServer({ command, args }: Server, root: string, env: Env): boolean {
  return command === 'node' ? findsUs(args.join(' '), root, withoutHookRoot(env)) === true : isOnPath(env);
}

/** For a JavaScript string inside a shell's quotes: all but plain path characters become `\uXXXX`. */
function escaped(place: string): string {
  return place.replace(/[^\w./@-]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** The `place` that a launcher was made with. */
function placeIn(command: string): string | undefined {
  return /module\.paths\.map\(d=>d\+'\/([^']+)'\)/
    .exec(command)?.[1]
    ?.replace(/\\u([\da-f]{4})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

function isDependency(root: string): boolean {
  return foldersUp(root).some((folder) => {
    const { dependencies, devDependencies } = readManifest(folder);
    const isDeclared = DEPENDENCY in { ...dependencies, ...devDependencies };
    return isDeclared || existsSync(join(folder, 'node_modules', DEPENDENCY, 'package.json'));
  });
}

/** What npx and npm scripts add to the PATH is gone when a host calls the hook. */
function isOnPath(env: Env): boolean {
  const lasting = (env.PATH ?? '').split(delimiter).filter((folder) => !/node_modules[/\\]\.bin[/\\]?$/.test(folder));
  return findProgram('tillgreen', { ...env, PATH: lasting.join(delimiter) }) !== undefined;
}
