import { existsSync, mkdirSync, realpathSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, relative } from 'node:path';
import { Refusal } from '../errors.ts';
import { digestOf, listIfThere, makePrivateFolder, readIfThere, removeFolder, replaceFile } from '../files/files.ts';
import { baseFolders } from '../files/home.ts';
import { STATE_FOLDER } from '../journal/project.ts';
import { ownManifest, packageRoot } from '../packages/manifest.ts';
import type { Env } from '../process/environment.ts';
import { isRunning, ownProcessId } from '../process/identity.ts';
import { safeName } from '../text/safe-name.ts';
import { quoteForSh } from '../text/shell-words.ts';

const isWindows = () => process.platform === 'win32';

/** A goal's folder outside the checkout: its worktrees, the ledger of its processes, and our programs for its agents. */
export class WorkspaceRoot {
  readonly folder: string;
  readonly ledger: string;
  /** For what a command needs only while it works. */
  readonly scratch: string;
  /** In that: what one worktree has installed or built, for the others. */
  readonly archives: string;
  /** In the project's state folder, which moves with it: where this folder is, for as long as it is held. */
  readonly #pointer: string;
  readonly #root: string;

  constructor(root: string, goal: string, env: Env) {
    // Tools choke on a percent sign in their path, and Windows on a long one.
    const label = (name: string) => safeName(name).replace(/%../g, '_').slice(0, 24);
    const hash = digestOf(`${root}\0${goal}`, 10);
    const folder = join(stateFolder(env), `${label(basename(root))}-${label(goal)}-${hash}`);
    makePrivateFolder(dirname(folder));
    this.#root = root;
    this.#pointer = join(root, STATE_FOLDER, 'workspaces', safeName(goal));
    this.folder = this.#leftByKill() ?? join(realpathSync.native(dirname(folder)), basename(folder));
    this.ledger = join(this.folder, 'processes');
    this.scratch = join(this.folder, 'scratch');
    this.archives = join(this.scratch, 'archives');
  }

  /**
   * The folder of a run that did not end in order, which is used again though the project or the state folder has moved
   * since. A copy of a project leaves that to the original.
   */
  #leftByKill(): string | undefined {
    const folder = readIfThere(this.#pointer);
    const owner = isAbsolute(folder) ? readIfThere(join(folder, 'project')) : '';
    const isOriginals = readIfThere(join(owner, relative(this.#root, this.#pointer))) === folder;
    return owner === this.#root || (owner !== '' && !isOriginals) ? folder : undefined;
  }

  /** The journal says who holds a goal, but `git clean -x` can delete it under a live run, whose worktrees are here. */
  refuseHeld(): void {
    const [, pid, started, command] = /^(\d+) (.+)(?:\n(.+))?$/.exec(readIfThere(this.#holder)) ?? [];
    if (!started || !isRunning({ pid: Number(pid), started })) return;
    if (command) throw busyWith(command, Number(pid));
    throw new Refusal(
      `This goal is still running, in process ${pid}, though its state folder has been deleted.`,
      'Let it end, or stop it with Ctrl-C in its terminal. The next run finds its work.',
    );
  }

  /** `command` is the holder, such as `accept`, or undefined for a run. The hold ends with `tidy`, or with this process. */
  hold(command?: string): void {
    this.refuseHeld();
    mkdirSync(this.folder, { recursive: true });
    const { pid, started } = ownProcessId();
    writeFileSync(this.#holder, `${pid} ${started}${command ? `\n${command}` : ''}`);
    writeFileSync(join(this.folder, 'project'), this.#root);
    if (existsSync(join(this.#root, STATE_FOLDER))) replaceFile(this.#pointer, this.folder, { makeFolder: true });
    this.#writeOurPrograms();
  }

  get #holder(): string {
    return join(this.folder, 'runner');
  }

  /** `env` with this very copy of tillgreen first on its PATH. The programs are there while the folder is held. */
  withOurPrograms(env: Env): Env {
    const paths: Env = isWindows() ? { TILLGREEN_NODE: process.execPath, TILLGREEN_PACKAGE: packageRoot() } : {};
    const path = Object.keys(env).find((name) => name.toUpperCase() === 'PATH') ?? 'PATH';
    return { ...env, ...paths, [path]: [join(this.folder, 'bin'), env[path]].filter(Boolean).join(delimiter) };
  }

  #writeOurPrograms(): void {
    const folder = join(this.folder, 'bin');
    mkdirSync(folder, { recursive: true });
    for (const [name, file] of Object.entries(ownManifest().bin)) {
      const quoted = [process.execPath, join(packageRoot(), file)].map(quoteForSh).join(' ');
      writeFileSync(join(folder, name), `#!/bin/sh\nexec ${quoted} "$@"\n`, { mode: 0o755 });
      // cmd.exe reads a script in the console's code page, which would garble a path with non-Latin letters.
      if (isWindows())
        writeFileSync(join(folder, `${name}.cmd`), `@"%TILLGREEN_NODE%" "%TILLGREEN_PACKAGE%/${file}" %*\r\n`);
    }
  }

  /** Leaves nothing behind but what was set aside. */
  async tidy(): Promise<void> {
    await removeFolder(join(this.folder, 'bin'));
    await removeFolder(this.scratch);
    rmSync(this.#holder, { force: true });
    const holdsWorktrees = listIfThere(this.folder).some((path) => path.endsWith('.notes'));
    if (!holdsWorktrees)
      for (const file of [join(this.folder, 'project'), this.#pointer]) rmSync(file, { force: true });
    for (const folder of [this.ledger, this.folder]) {
      try {
        rmdirSync(folder);
      } catch {
        // It is gone, or holds something that must stay.
      }
    }
  }
}

export function busyWith(command: string, pid: number): Refusal {
  return new Refusal(
    `\`tillgreen ${command}\` is at work on this goal, in process ${pid}.`,
    'Let it end, or stop it with Ctrl-C in its terminal.',
  );
}

/** Where every project's worktrees live. */
export function stateFolder(env: Env): string {
  const ofWindows = isWindows() && !env.XDG_STATE_HOME && env.LOCALAPPDATA;
  return join(ofWindows || baseFolders(env).state, 'tillgreen');
}
