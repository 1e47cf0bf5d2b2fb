// What makes a workspace run its own code, and never the checkout's or a neighbour's.

import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join, sep } from 'node:path';
import { digestOf, foldersUpTo, isInside, realPath } from '../files/files.ts';
import { homeOf } from '../files/home.ts';
import type { Repository } from '../git/repository.ts';
import { readManifest } from '../packages/manifest.ts';
import { affectsSetup, type Command, inferSetup, NATIVE_SOURCE } from '../packages/package-managers.ts';
import type { Env } from '../process/environment.ts';
import { ownCargoFolders, ownGoWork } from './build-folders.ts';
import { miseTrust } from './mise.ts';
import { counterpart, leadingInto, withMovedCommand, withMovedPaths } from './moved-paths.ts';
import { OWN_FOLDER, type Place, projectFiles } from './place.ts';
import { Python, usesPython } from './python.ts';
import { isVirtualEnvironment } from './python-folders.ts';

const installsPython = (setup: readonly Command[]) =>
  setup.some(({ command }) => /^(?:uv|poetry|pipenv) /.test(command));

/** It lasts as long as its worktree. */
export class Environment {
  readonly place: Place;
  python: Python | undefined;
  readonly #users: Env;
  /** Those of them that lead into the checkout. */
  readonly #toMove: Env;
  readonly #miseTrust: Env;
  readonly #setup: readonly string[] | undefined;
  readonly #copies: readonly string[];
  #tools: Env = {};

  /** `setup` is the goal's own, and `copies` are paths from the repository's top. */
  constructor(
    { top, prefix }: Pick<Repository, 'top' | 'prefix'>,
    worktree: string,
    { env, setup, copies = [] }: { env: Env; setup?: readonly string[]; copies?: readonly string[] },
  ) {
    const project = (folder: string) => join(folder, prefix).replace(/(?<=.)[\\/]$/, '');
    this.place = {
      from: top,
      to: worktree,
      root: project(top),
      folder: project(worktree),
      files: [],
      names: new Set(),
    };
    [this.#users, this.#setup, this.#copies] = [env, setup, copies];
    this.#toMove = leadingInto(env, this.place);
    this.#miseTrust = miseTrust(env, this.place);
  }

  /** Brings it in line with the files that are checked out. Gives the reason if that cannot be done. */
  async prepare(signal: AbortSignal): Promise<string | undefined> {
    const { place } = this;
    const own = join(place.to, OWN_FOLDER);
    if (!isInside(realPath(own), place.to)) return `${OWN_FOLDER} leads out of the worktree.`;
    place.files = projectFiles(foldersUpTo(place.folder, place.to));
    place.names = new Set(place.files.map((file) => file.slice(file.lastIndexOf(sep) + 1)));
    const env = this.#moved();
    const has = (name: string) => place.names.has(name);
    const usesPnpm = has('pnpm-lock.yaml') || String(readManifest(place.folder).packageManager).startsWith('pnpm');
    this.#tools = {
      COMPOSE_PROJECT_NAME: `tillgreen-${digestOf(place.to, 12)}`,
      // Through a hard link, a patch to a dependency would reach the shared cache and all who use it.
      UV_LINK_MODE: 'copy',
      pnpm_config_package_import_method: 'clone-or-copy',
      // Before version 11 pnpm reads npm's variables, and npm warns of those that it does not know.
      ...(usesPnpm && { npm_config_package_import_method: 'clone-or-copy' }),
      ...(has('go.mod') && { GOBIN: join(own, 'bin') }),
      ...(has('Cargo.toml') && { CARGO_INSTALL_ROOT: own }),
      ...ownCargoFolders(env, place),
      ...ownGoWork(env, place),
      ...this.#miseTrust,
    };
    if (Object.values(this.#tools).some((value) => value.startsWith(own)) && !existsSync(join(own, '.gitignore'))) {
      mkdirSync(own, { recursive: true });
      writeFileSync(join(own, '.gitignore'), '*\n');
    }

    const copied = this.#copies.map((path) => join(place.from, path)).filter(isVirtualEnvironment);
    if (!this.python && (copied.length > 0 || usesPython(place, this.#users))) {
      const mayMakeOne = this.#setup ? this.#setup.length > 0 : installsPython(inferSetup(place.folder, place.to));
      this.python = new Python(place, this.#users, { copied, mayMakeOne });
    }
    return this.python?.makeLayers(this.#users, signal);
  }

  /** For agents and checks, or for the set-up command `setup`. */
  variables(setup?: string): Env {
    const { to } = this.place;
    const env: Env = { ...this.#moved(), ...this.#tools };
    const [theirs, target] = [this.#users.CARGO_TARGET_DIR, this.#tools.CARGO_TARGET_DIR];
    const entries = (env.PATH ?? '')
      .split(delimiter)
      .map((entry) => (target && theirs && counterpart(entry, { from: theirs, to: target })) || entry);
    const installed = this.#tools.GOBIN || this.#tools.CARGO_INSTALL_ROOT ? [join(to, OWN_FOLDER, 'bin')] : [];
    const own = { ...env, PATH: [...installed, ...entries].join(delimiter) };
    return this.python?.variables(own, setup) ?? own;
  }

  /** A shell command as it runs here. */
  command(written: string): string {
    return withMovedCommand(written, [...(this.python?.moves ?? []), this.place], homeOf(this.#users));
  }

  /** The goal's own commands, or those that the project's files call for. */
  setup(): Command[] {
    const { folder, to } = this.place;
    if (this.#setup) return this.#setup.map((command) => ({ command, cwd: folder }));
    const inferred = inferSetup(folder, to);
    return [...inferred, ...((!installsPython(inferred) && this.python?.installs()) || [])];
  }

  /** Whether what set-up has made is out of date once `paths` have changed. */
  isOutdatedBy(paths: readonly string[]): boolean {
    const compiles = this.python?.compiles || this.place.names.has('binding.gyp');
    return (
      paths.some((path) => affectsSetup(path) || (compiles && NATIVE_SOURCE.test(path))) ||
      (paths.length > 0 && !!this.python?.holdsCopyOfProject)
    );
  }

  #moved(): Env {
    return { ...this.#users, ...withMovedPaths(this.#toMove, this.place) };
  }
}
