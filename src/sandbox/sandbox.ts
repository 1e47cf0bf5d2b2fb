import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, extname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Goal } from '../engine/goal.ts';
import { Refusal } from '../errors.ts';
import { quietly, realPath } from '../files/files.ts';
import { fromHome, homeOf } from '../files/home.ts';
import { packageRoot } from '../packages/manifest.ts';
import type { Confinement, Launch, Needs, RefusalReader } from '../process/confinement.ts';
import type { Env } from '../process/environment.ts';
import { type Caches, cachesFor } from './caches.ts';
import { Placeholders } from './placeholders.ts';
import { readRefusals } from './refusals.ts';
import { type Rule, settle } from './rules.ts';
import { canNest, findSandbox } from './self-test.ts';
import { enclosed, type Installed, type Lack } from './system.ts';

export type SandboxSettings = Pick<Goal, 'sandbox' | 'writable'>;

/** The user's repository, as `Repository` describes it. */
interface Checkout {
  top: string;
  prefix: string;
  commonDir: string;
}

/** The folder that holds a goal's workspaces, and one in it that lasts as long as the run. */
interface Root {
  folder: string;
  scratch: string;
}

/** Lets what starts in a workspace write only that workspace, temporary folders, caches and the goal's `writable`. */
export class Sandbox implements Confinement {
  /** Told of what the user should know, maybe more than once. */
  warn: (text: string) => void = () => {};
  readonly #settings: SandboxSettings;
  readonly #checkout: Checkout;
  readonly #root: Root;
  /** The user's own. */
  readonly #env: Env;
  readonly #home: string;
  /** The folders that the user has been told of. */
  readonly #refused = new Set<string>();
  readonly #realPaths = new Map<string, string>();
  readonly #placeholders: Placeholders;
  #found: Promise<Installed | Lack> | undefined;
  #installed: Installed | undefined;
  #canNest: Promise<boolean> | undefined;

  constructor(settings: SandboxSettings, checkout: Checkout, root: Root, env: Env) {
    this.#settings = settings;
    this.#checkout = checkout;
    this.#root = root;
    this.#env = env;
    this.#home = realPath(homeOf(env));
    this.#placeholders = new Placeholders(join(dirname(root.folder), 'placeholders'));
  }

  /** Tries the sandbox, once. Gives what to tell the user if there is none, and refuses if one is `required`. */
  async admit(): Promise<string | undefined> {
    if (this.#settings.sandbox === 'off') return undefined;
    this.#found ??= findSandbox(this.#env, this.#rules(this.#env));
    const found = await this.#found;
    this.#installed = 'reason' in found ? undefined : found;
    if (!('reason' in found)) return undefined;
    if (this.#settings.sandbox === 'required')
      throw new Refusal(`The goal has \`sandbox: required\`, but ${found.reason}.`, found.mend);
    return `${describeLack(found)} ${found.mend}`;
  }

  async tryAgain(): Promise<void> {
    this.#found = undefined;
    const lack = await this.admit();
    if (lack) this.warn(lack);
  }

  async isOn(): Promise<boolean> {
    await this.admit();
    return this.#installed !== undefined;
  }

  async wrap({ argv, cwd, env }: Launch, needs: Needs = {}): Promise<Launch | undefined> {
    await this.admit();
    const installed = this.#installed;
    if (!installed) return undefined;
    if (needs.hasOwnSandbox) {
      this.#canNest ??= canNest(installed);
      if (!(await this.#canNest)) {
        this.warn("The agent's own sandbox cannot start inside tillgreen's here, so the agent runs in its own alone.");
        return undefined;
      }
    }
    const caches = cachesFor(cwd, env);
    // Only what exists can be allowed. A name such as notes.txt is taken for a file.
    const isFile = (path: string) => /^\.[a-z]{2,6}$/.test(extname(path));
    for (const path of [...caches.folders, ...(needs.folders ?? [])]) make(path, false);
    for (const path of caches.files) make(path, true);
    for (const path of this.#writable()) make(path, isFile(path));
    if (process.platform === 'linux') this.#placeholders.provide(needs);
    const paths = (needs.replaces ?? []).map((path) => join(realPath(dirname(path)), basename(path)));
    const rules = this.#rules(env, { cwd, caches, needs });
    return {
      argv: enclosed(installed, argv, rules, cwd, { paths, scratch: this.#root.scratch }),
      cwd,
      env: { ...env, ...caches.variables },
    };
  }

  /** For when nothing runs inside any more. */
  tidy(): void {
    this.#placeholders.release();
  }

  readRefusals(cwd: string, env: Env): RefusalReader {
    return readRefusals({
      refusal: () => this.#installed?.system.refusal,
      rules: () => this.#rules(env, { cwd, caches: cachesFor(cwd, env), needs: {} }),
      home: this.#home,
      checkout: this.#checkout.top,
      warn: (text, folder) => {
        if (!this.#refused.has(folder)) this.warn(text);
        this.#refused.add(folder);
      },
    });
  }

  /** What is the user's is named even where it is read-only anyway, since it may lie in a temporary folder. */
  #rules(env: Env, launch?: { cwd: string; caches: Caches; needs: Needs }): Rule[] {
    const { top, commonDir } = this.#checkout;
    const { cwd, caches, needs } = launch ?? {};
    const { VIRTUAL_ENV, CONDA_PREFIX } = this.#env;
    const workspace = cwd && join(this.#root.folder, relative(this.#root.folder, cwd).split(sep)[0] ?? '');
    const rules = (writable: boolean, paths: readonly (string | undefined)[] = []) =>
      paths.flatMap((path) => (path && isAbsolute(path) ? [{ path: this.#realPath(path), writable }] : []));
    return settle([
      ...rules(true, [...(caches?.paths ?? []), ...(needs?.folders ?? [])]),
      ...rules(false, [this.#home]),
      ...rules(true, ['/tmp', '/var/tmp', tmpdir(), env.TMPDIR, env.TMP, env.TEMP, env.XDG_RUNTIME_DIR]),
      ...rules(true, process.platform === 'darwin' ? ['/var/folders'] : []),
      ...rules(false, [...(caches?.except ?? []), ...(needs?.except ?? [])]),
      // The checkout may be a linked worktree or a submodule of another.
      ...rules(false, [top, /^(.+?)\/\.git(?:\/|$)/.exec(commonDir)?.[1], commonDir]),
      ...rules(false, [VIRTUAL_ENV, CONDA_PREFIX, packageRoot(), dirname(this.#root.folder)]),
      ...rules(true, [...this.#writable(), workspace]),
    ]);
  }

  /** Every command asks for the same few dozen. A link that is changed during the run then opens nothing new. */
  #realPath(path: string): string {
    const real = this.#realPaths.get(path) ?? realPath(path);
    this.#realPaths.set(path, real);
    return real;
  }

  #writable(): string[] {
    const { top, prefix } = this.#checkout;
    return (this.#settings.writable ?? []).map((path) => resolve(top, prefix, fromHome(path, this.#home)));
  }
}

export const describeLack = ({ reason }: Lack) =>
  `Agents and checks run with no sandbox, and can write all that you can: ${reason}.`;

/** One that cannot be made could not be written without a sandbox either. */
function make(path: string, isFile: boolean): void {
  if (existsSync(path)) return;
  quietly(() => {
    mkdirSync(isFile ? dirname(path) : path, { recursive: true });
    if (isFile) appendFileSync(path, '');
  });
}
