// What an install of a Node project depends on, and so when one may stand for another.

import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { digestOf, readIfThere } from '../files/files.ts';
import { asObject, parseObject } from '../text/json.ts';
import { scriptsByName } from './manifest.ts';
import { affectsSetup, type Command, NATIVE_SOURCE } from './package-managers.ts';

/** Not pnpm, whose launchers name their own folder, and no flag that could install elsewhere. */
const PLAIN_INSTALL =
  /^(?:npm (?:ci|i|install)|yarn(?: install)?)(?: +--(?:no-(?:audit|fund|progress)|(?:prefer-)?offline|silent|quiet|force|ignore-(?:scripts|engines)|legacy-peer-deps|frozen-lockfile|immutable|non-interactive|(?:include|omit|loglevel)=\w+))*$/;
const NODE_SETTINGS =
  /(?:^|\/)(?:package(?:-lock)?\.json|npm-shrinkwrap\.json|yarn\.lock|\.npmrc|\.yarnrc(?:\.yml)?|\.nvmrc|\.node-version|\.tool-versions|\.?mise\.toml)$/;
const INSTALL_SCRIPT = /^(?:(?:pre|post)?(?:install|prepare|dependencies)|prepublish)$/;
/** Set-up turns it off. */
const HUSKY = /^husky(?: install)?(?: \|\| true)?$/;
/** An install reads none of these keys of a package.json, unless it runs that package's scripts. */
const UNREAD =
  /^(?:scripts|description|keywords|author|license|main|module|types|exports|imports|files|jest|prettier)$/;

export interface InstallInputs {
  /** The same for all trees that get the same packages. */
  key: string;
  /** It may read more of the tree than that, as a script may, and so give another result or fail on another commit. */
  readsTree: boolean;
}

/** Whether the command installs a Node project's packages into the worktree, and does nothing else. */
export const isPlainInstall = ({ command }: Command) => PLAIN_INSTALL.test(command.trim());

/** `files` are the tracked ones, which are checked out in `top`. */
export function installInputs({ command, cwd }: Command, top: string, files: readonly string[]): InstallInputs {
  const read = (path: string) => readIfThere(join(top, path));
  const isManifest = (path: string) => posix.basename(path) === 'package.json';
  const hasAddon = files.some((path) => posix.basename(path) === 'binding.gyp');
  const hasScripts = hasAddon || files.some((path) => isManifest(path) && hasInstallScript(read(path)));
  const inputs = files
    .filter(
      (path) =>
        NODE_SETTINGS.test(path) || (hasScripts && affectsSetup(path)) || (hasAddon && NATIVE_SOURCE.test(path)),
    )
    .map((path) => [path, isManifest(path) && !hasScripts ? whatIsRead(read(path)) : read(path)]);
  return {
    key: digestOf(JSON.stringify([command, posix.relative(top, cwd), inputs])),
    readsTree: hasScripts || !command.startsWith('npm ci') || !onlyUnpacks(cwd),
  };
}

function hasInstallScript(manifest: string): boolean {
  const scripts = Object.entries(scriptsByName(manifest));
  return scripts.some(([name, script]) => INSTALL_SCRIPT.test(name) && !HUSKY.test(String(script)));
}

function whatIsRead(manifest: string): unknown {
  const keys = parseObject(manifest);
  return keys ? Object.entries(keys).filter(([key]) => !UNREAD.test(key)) : manifest;
}

/** Whether npm's lockfile shows no package with a script, none that is packed from the tree, and no program in the tree. */
function onlyUnpacks(folder: string): boolean {
  const lockfile = ['npm-shrinkwrap.json', 'package-lock.json'].map((name) => join(folder, name)).find(existsSync);
  const packages = asObject(lockfile && parseObject(readIfThere(lockfile))?.packages);
  if (!packages) return false;
  return Object.entries(packages).every(([path, entry]) => {
    const { hasInstallScript, resolved, bin } = asObject(entry) ?? {};
    const isLinked = path !== '' && !/(?:^|\/)node_modules\//.test(path);
    return !hasInstallScript && !String(resolved).startsWith('file:') && !(isLinked && (bin || path.startsWith('..')));
  });
}
