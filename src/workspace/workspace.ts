import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type RunOptions, runVariables, type Site, type Told, toldOn } from '../checks/site.ts';
import { type CheckCommand, type CommandSetting, nameOf, runCommand } from '../conditions/command.ts';
import { type CheckResult, type Outcome, unmet } from '../engine/results.ts';
import type { Work } from '../engine/state.ts';
import { removeFolder } from '../files/files.ts';
import { fillSubmodules } from '../git/submodules.ts';
import type { Env } from '../process/environment.ts';
import { safeName } from '../text/safe-name.ts';
import { tellChanges } from './changes.ts';
import type { Context } from './context.ts';
import { areAsPlaced, placeCopies } from './copies.ts';
import { Environment } from './environment.ts';
import { ignoredIn, removeStaleBuilds } from './ignored.ts';
import { remake } from './made-by-setup.ts';
import { OUTBOX } from './outbox.ts';
import { OWN_FOLDER } from './place.ts';
import { setUp } from './set-up.ts';
import type { Slot } from './slot.ts';
import { mayBeBuilt } from './tool-made.ts';

/** Husky's installer would point the user's own checkout at hooks that exist only in this worktree. */
const SETUP_ENV = { HUSKY: '0' };

let commandsRun = 0;

const setupFault = (name: string, reason: string): CheckResult => ({
  kind: 'setup',
  key: name,
  name,
  ms: 0,
  ...unmet(reason),
});

export const promptFileIn = ({ notes }: Slot['worktree']) => join(notes, 'prompt.md');

/** A worker's worktree, for the length of one step. */
export class Workspace implements Site {
  readonly folder: string;
  readonly root: string;
  readonly slot: Slot;
  /** The time that its checks have lost to others: in the line, and in runs that a crowd made time out. */
  waitedMs = 0;
  readonly #context: Context;
  readonly #worker: number;
  readonly #work: Work | undefined;
  readonly #signal: AbortSignal;
  #stagedOn: string | undefined;
  /** It is to be like a fresh checkout, and so borrows nothing that its commit might not give. */
  #isRenewed = false;

  constructor(context: Context, holder: Work | number, signal: AbortSignal) {
    this.#context = context;
    this.#signal = signal;
    [this.#worker, this.#work] = typeof holder === 'number' ? [holder, undefined] : [holder.worker, holder];
    this.slot = context.pool.slot(this.#worker);
    this.root = join(context.repo.top, context.repo.prefix);
    this.folder = join(this.slot.worktree.folder, context.repo.prefix).replace(/[\\/]$/, '');
  }

  get stateFolder(): string {
    return this.#context.folder;
  }

  get promptFile(): string {
    return promptFileIn(this.slot.worktree);
  }

  /** The variables that agents and checks share. `setup` is the set-up command that gets them. */
  async env(setup?: string): Promise<Env> {
    const { env, state } = this.#context;
    return {
      ...(this.slot.environment?.variables(setup) ?? env),
      PWD: this.folder,
      PORT: String(await this.slot.port),
      ...runVariables(state, this.#work),
      TILLGREEN_PROMPT_FILE: this.promptFile,
    };
  }

  /** A new file for this step's task, relative to the goal's state folder. */
  logName(suffix: string): string {
    return `logs/${this.#work ? `${safeName(this.#work.task)}/` : ''}${this.#context.state.seq}-${suffix}`;
  }

  async show(commit: string): Promise<CheckResult | undefined> {
    const { slot } = this;
    const end = this.#context.meter?.beginSetup();
    try {
      const isSecondTime = slot.wasSetUp && slot.commit !== undefined;
      const failure = await this.#checkOutAndSetUp(commit);
      if (!isSecondTime || failure?.cause?.type !== 'exit') return failure;
      // Many a command, such as `uv venv` or `mkdir`, fails on what it has made before. That is no fault of the commit's.
      slot.commit = undefined;
      return await this.#checkOutAndSetUp(commit);
    } finally {
      end?.();
    }
  }

  /** `show` without `setup`. It fails if a submodule cannot be filled, or the environment made. */
  async checkOut(commit: string, untracked: 'remove' | 'keep' = 'remove'): Promise<CheckResult | undefined> {
    const { slot } = this;
    const { repo, pool } = this.#context;
    this.#signal.throwIfAborted();
    const isNew = slot.commit === undefined || !slot.worktree.isIntact;
    if (isNew) {
      slot.wasLost ||= slot.commit !== undefined;
      await slot.worktree.create(pool.excludes);
      slot.kept = [...pool.copies, repo.inRepository(OUTBOX), OWN_FOLDER];
      slot.built = [];
      slot.ignored = [];
      slot.worktree.exclude(slot.kept);
      slot.setUpOn = undefined;
      slot.installed = undefined;
      slot.folders = [];
      slot.placed = new Map();
      const { env, state } = this.#context;
      slot.environment = new Environment(repo, slot.worktree.folder, {
        env,
        setup: state.goal.setup ?? undefined,
        copies: pool.copies,
      });
    } else if (slot.commit === commit && this.#isAsCheckedOut(untracked)) {
      return undefined;
    }
    const mustClean = untracked === 'remove' && !isNew && !(slot.dirty === 'captured' && slot.ignored?.length === 0);
    await slot.worktree.checkOut(commit, mustClean ? 'remove' : 'keep');
    const { commit: earlier = commit } = slot;
    if (!isNew && earlier !== commit) await removeStaleBuilds(slot, () => repo.changes(earlier, commit));
    slot.commit = commit;
    this.#stagedOn = undefined;
    mkdirSync(this.folder, { recursive: true });
    remake(slot.worktree.folder, slot.folders);
    placeCopies(pool.copies, repo.top, slot.worktree.folder, slot.placed);
    const unfilled = await fillSubmodules(slot.worktree.folder, repo.top, repo.env);
    const unprepared = await this.#prepareEnvironment();
    const fault = unfilled
      ? setupFault('submodules', unfilled)
      : unprepared
        ? setupFault('environment', unprepared)
        : undefined;
    slot.dirty = fault ? 'anything' : untracked === 'keep' && !isNew ? 'untracked' : 'nothing';
    return fault;
  }

  async restore(untracked: 'remove' | 'keep'): Promise<void> {
    const { commit, worktree } = this.slot;
    this.#signal.throwIfAborted();
    if (!commit || this.#isAsCheckedOut(untracked)) return;
    await (worktree.isIntact ? this.checkOut(commit, untracked) : this.show(commit));
  }

  async hasExtraFiles(): Promise<boolean> {
    const { worktree, dirty, folders } = this.slot;
    return dirty !== 'nothing' && (await worktree.untracked('too')).some((path) => !folders.includes(path));
  }

  async removeIgnored(): Promise<boolean> {
    const { slot } = this;
    if (slot.commit === undefined || !slot.worktree.isIntact) return false;
    const found = slot.ignored ?? (await ignoredIn(slot));
    for (const path of found) await removeFolder(join(slot.worktree.folder, path));
    slot.ignored = [];
    return found.some(mayBeBuilt);
  }

  get gatesBuild(): boolean {
    return this.#context.pool.gatesBuild;
  }

  /** For a new worktree in which the gates have just run. */
  async noteWhatGatesBuilt(): Promise<void> {
    const { slot } = this;
    if (slot.commit === undefined || !slot.worktree.isIntact) return;
    slot.ignored ??= await ignoredIn(slot);
    const { pool, repo, state } = this.#context;
    pool.gatesBuild = slot.ignored.some(mayBeBuilt);
    if (slot.environment) await pool.cargo.keep(slot.environment.place, state.tip, await this.env(), repo.env);
  }

  stageOn(commit: string): void {
    this.slot.worktree.stageOn(commit);
    this.#stagedOn = commit;
  }

  async renew(): Promise<void> {
    this.slot.commit = undefined;
    this.#isRenewed = true;
  }

  told(task?: string): Told {
    return toldOn(this.slot.commit ?? '', this.#context.state, this.#work, task);
  }

  async run(command: CheckCommand, { timeoutMs, task, only }: RunOptions): Promise<Outcome> {
    const { slot } = this;
    const env: Env = task === undefined ? {} : { TILLGREEN_TASK: task };
    const [{ dirty }, stagedOn] = [slot, this.#stagedOn];
    const outcome = await this.#context.pool.checking.run({
      command: nameOf(command),
      signal: this.#signal,
      run: async (onStart) => {
        const changes = await tellChanges(this.#context, slot, this.#work, nameOf(command));
        return this.execute({ command, cwd: this.folder }, { ...changes, ...env }, { timeoutMs, onStart, only });
      },
      reset: async () => {
        // What a task's earlier conditions made must stay.
        await this.restore(dirty === 'nothing' ? 'remove' : 'keep');
        if (stagedOn) this.stageOn(stagedOn);
      },
      onWaited: (ms) => {
        this.waitedMs += Math.round(ms);
      },
    });
    if (!slot.worktree.isIntact) return outcome;
    const { isUntouched, untracked, tree } = await slot.worktree.inspect();
    remake(slot.worktree.folder, slot.folders);
    // Git does not see what happened to a copy, or inside a submodule.
    if (
      isUntouched &&
      areAsPlaced(slot.placed, this.#context.repo.top, slot.worktree.folder) &&
      !existsSync(join(slot.worktree.folder, '.gitmodules'))
    )
      slot.dirty = untracked.some((path) => !slot.folders.includes(path)) ? 'untracked' : 'nothing';
    return tree ? { ...outcome, rewrote: tree } : outcome;
  }

  /** Runs a command as checks are run, but at once. */
  async execute(
    { command, cwd }: { command: CheckCommand; cwd: string },
    extra: Env = SETUP_ENV,
    { timeoutMs, onStart, only }: Partial<Pick<CommandSetting, 'timeoutMs' | 'onStart' | 'only'>> = {},
  ): Promise<Outcome> {
    const { state, folder, pool, onActivity } = this.#context;
    onActivity({ type: 'command', command: nameOf(command), worker: this.#worker, task: this.#work?.task });
    this.slot.dirty = 'anything';
    this.slot.ignored = undefined;
    const own = typeof command === 'string' ? this.slot.environment?.command(command) : undefined;
    const running = runCommand(own ?? command, {
      cwd,
      env: { ...(await this.env(extra === SETUP_ENV ? nameOf(command) : undefined)), ...extra },
      goal: state.goal,
      shell: state.goal.shell,
      timeoutMs: timeoutMs ?? state.goal.checkTimeoutMs,
      onStart,
      signal: this.#signal,
      only,
      results: extra === SETUP_ENV ? false : undefined,
      record: { ledger: pool.root.ledger, folder, log: this.logName(`${++commandsRun}.log`) },
    });
    const meter = extra === SETUP_ENV ? undefined : this.#context.meter;
    return meter?.command(nameOf(command), this.slot.commit, extra.TILLGREEN_TASK, running) ?? running;
  }

  #isAsCheckedOut(untracked: 'remove' | 'keep'): boolean {
    return this.slot.dirty === 'nothing' || (this.slot.dirty === 'untracked' && untracked === 'keep');
  }

  /** Gives the reason if the worktree cannot have an environment of its own. */
  async #prepareEnvironment(): Promise<string | undefined> {
    const { slot } = this;
    const fault = await slot.environment?.prepare(this.#signal);
    const added = slot.environment?.python?.folders.filter((path) => !slot.kept.includes(path)) ?? [];
    if (added.length > 0) slot.worktree.exclude(added);
    slot.kept.push(...added);
    return fault;
  }

  async #checkOutAndSetUp(commit: string): Promise<CheckResult | undefined> {
    const { pool, state } = this.#context;
    const fault = await this.checkOut(commit);
    if (fault) return fault;
    // An agent's code has run in the gates of any commit but the base, and may have touched what they built.
    await pool.cargo.give(this.slot.worktree.folder, this.#isRenewed ? state.base : undefined);
    return setUp(this.#context, this, { commit, isFresh: this.#isRenewed, signal: this.#signal });
  }
}
