// One install for each set of manifests and lockfiles. Other worktrees get a copy, which is taken before anything else runs.

import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Outcome, passed } from '../engine/results.ts';
import { readIfThere, removeFolder } from '../files/files.ts';
import { isWithin } from '../files/globs.ts';
import type { Repository } from '../git/repository.ts';
import { type InstallInputs, installInputs } from '../packages/install-inputs.ts';
import type { Command } from '../packages/package-managers.ts';
import { unlessAborted } from '../process/signals.ts';
import { Archive } from './archive.ts';
import { isWrittenSince } from './installed.ts';
import type { WorkspaceRoot } from './root.ts';
import type { Slot } from './slot.ts';

export interface Install {
  slot: Slot;
  /** It is checked out there, with nothing changed. */
  commit: string;
  command: Command;
  /**
   * Whether the result must be what this very commit would give. Otherwise it may be that of another with the same
   * manifests, as in any worktree that is used for a second task.
   */
  isExact: boolean;
  signal: AbortSignal;
  run(): Promise<Outcome>;
}

interface Copy {
  archive: Archive;
  commit: string;
  /** The worktree whose path it holds, if it does. It serves no other. */
  boundTo?: string;
}

/** An install that others may wait for has left a copy, has left none, or was cancelled. */
type Left = Copy | 'nothing' | 'cancelled';

export class Installs {
  readonly #repo: Repository;
  readonly #root: WorkspaceRoot;
  readonly #byKey = new Map<string, Promise<Left>>();

  constructor(repo: Repository, root: WorkspaceRoot) {
    [this.#repo, this.#root] = [repo, root];
  }

  /** Gives the worktree what the command would, and runs that only if it must. */
  async provide(install: Install): Promise<Outcome> {
    const { slot, commit, command, isExact } = install;
    const inputs = installInputs(command, slot.worktree.folder, await this.#repo.files(commit));
    const isThere = (path: string) => existsSync(join(slot.worktree.folder, path));
    if (!isExact && slot.installed?.key === inputs.key && slot.installed.paths.every(isThere)) return passed;
    const others = await removeInstall(slot);
    const { outcome, paths } = await this.#copyOrRun(install, inputs, others);
    slot.installed = { key: outcome.ok ? inputs.key : undefined, paths };
    return outcome;
  }

  async #copyOrRun(install: Install, inputs: InstallInputs, others: readonly string[]) {
    const { slot, commit, isExact, signal } = install;
    const { folder } = slot.worktree;
    for (let first = this.#byKey.get(inputs.key); first; first = this.#byKey.get(inputs.key)) {
      const left = await unlessAborted(first, signal);
      if (left === 'cancelled') continue;
      if (left === 'nothing') return runAndList(install, others);
      if (!left.archive.isUntouched) {
        if (this.#byKey.get(inputs.key) === first) this.#byKey.delete(inputs.key);
        continue;
      }
      const fits = (left.boundTo ?? folder) === folder && (left.commit === commit || !(isExact && inputs.readsTree));
      if (fits && (await left.archive.unpack(folder))) return { outcome: passed, paths: left.archive.paths };
      return runAndList(install, others);
    }

    const began = Date.now();
    const ran = runAndList(install, others);
    const mayKeep = () =>
      !others.some((path) => isWrittenSince(join(folder, path), began)) &&
      // A script may read what agents and checks have left, and may write in a submodule, where nothing is listed.
      !(inputs.readsTree && (existsSync(join(folder, '.gitmodules')) || !others.every((path) => isOurs(path, slot))));
    const left = ran
      .then(({ outcome, paths }): Promise<Left> | Left =>
        outcome.ok && mayKeep() ? this.#keep(install, paths) : 'nothing',
      )
      .catch((): Left => 'cancelled')
      .then((end) => {
        if (typeof end === 'string') this.#byKey.delete(inputs.key);
        return end;
      });
    this.#byKey.set(inputs.key, left);
    await left;
    return ran;
  }

  async #keep({ slot, commit }: Install, paths: readonly string[]): Promise<Left> {
    const { folder } = slot.worktree;
    const archive = await Archive.pack(folder, paths, this.#root.archives, this.#repo.env);
    if (!archive) return 'nothing';
    const port = String(await slot.port);
    // The folder's name alone is found also where its path is escaped, as in a URL.
    const isBound =
      paths.some((path) => readIfThere(join(folder, path)).includes(port)) ||
      (await archive.mentions(basename(this.#root.folder)));
    return { archive, commit, boundTo: isBound ? folder : undefined };
  }
}

/** Whether it is a copy or the environment, or a folder on the way to one. */
const isOurs = (path: string, { kept }: Slot) => kept.some((own) => isWithin(own, path) || isWithin(path, own));

/** What is not tracked, ignored or not. A folder that holds nothing else is named alone. */
async function untrackedIn({ worktree }: Slot): Promise<string[]> {
  return (await worktree.uncaptured()).map((path) => path.replace(/\/$/, ''));
}

/** Removes all that was installed, so that none of it gets into the next copy. Gives what else is not tracked. */
async function removeInstall(slot: Slot): Promise<string[]> {
  const made = slot.installed?.paths ?? [];
  slot.installed = { paths: made };
  const others: string[] = [];
  for (const path of await untrackedIn(slot)) {
    const isInstalled = basename(path) === 'node_modules' || made.some((own) => isWithin(path, own));
    if (isInstalled && !isOurs(path, slot)) await removeFolder(join(slot.worktree.folder, path));
    else others.push(path);
  }
  return others;
}

async function runAndList({ slot, run }: Install, others: readonly string[]) {
  const outcome = await run();
  const paths: readonly string[] = slot.worktree.isIntact ? await untrackedIn(slot) : [];
  return { outcome, paths: paths.filter((path) => !others.includes(path)) };
}
