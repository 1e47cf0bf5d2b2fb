import { withObstacle } from '../checks/outcome.ts';
import type { CheckResult, Outcome } from '../engine/results.ts';
import { isPlainInstall } from '../packages/install-inputs.ts';
import type { Command } from '../packages/package-managers.ts';
import type { Context } from './context.ts';
import { ignoredIn } from './ignored.ts';
import { madeBySetup } from './made-by-setup.ts';
import type { Slot } from './slot.ts';

/** As much of a workspace as set-up needs. */
interface Workspace {
  slot: Slot;
  execute(command: Command): Promise<Outcome>;
  removeIgnored(): Promise<unknown>;
  checkOut(commit: string): Promise<unknown>;
}

interface Request {
  /** It is checked out. */
  commit: string;
  /** The worktree is to be like a fresh checkout. */
  isFresh: boolean;
  signal: AbortSignal;
}

/** Runs `setup`, unless what it last made there still holds. Gives its failure. */
export async function setUp(
  context: Context,
  workspace: Workspace,
  { commit, isFresh, signal }: Request,
): Promise<CheckResult | undefined> {
  const { slot } = workspace;
  const { repo, pool } = context;
  const { environment } = slot;
  const commands = environment?.setup() ?? [];
  if (!environment || commands.length === 0) return undefined;
  if (slot.setUpOn) {
    const changes = await repo.changes(slot.setUpOn, commit);
    if (!environment.isOutdatedBy(changes.map(({ path }) => path))) return undefined;
  }
  if (environment.python?.compiles) {
    slot.built = environment.python.outdate(slot.built);
    slot.ignored = undefined;
  }

  const isExact = isFresh || (!!slot.wasSetUp && !slot.setUpOn);
  slot.setUpOn = undefined;
  slot.wasSetUp = true;
  await workspace.removeIgnored();
  slot.dirty = 'anything';
  slot.ignored = undefined;
  for (const command of commands) {
    const began = performance.now();
    const run = () => workspace.execute(command);
    // An earlier command may have changed what an install would find.
    const outcome = await (command === commands[0] && isPlainInstall(command)
      ? pool.installs.provide({ slot, commit, command, isExact, signal, run })
      : run());
    if (!(await mayGoOn(context, slot, command, outcome)))
      return {
        kind: 'setup',
        key: command.command,
        name: command.command,
        ...withObstacle(outcome),
        ms: Math.round(performance.now() - began),
      };
  }
  slot.setUpOn = commit;
  // What set-up made belongs to the worktree, also where the project forgot to ignore it.
  const { kept, folders } = await madeBySetup(slot.worktree);
  slot.worktree.exclude(kept);
  slot.built = [...slot.built, ...(await ignoredIn(slot))];
  environment.python?.noteBuilt(slot.built);
  slot.ignored = [];
  slot.folders = folders;
  await workspace.checkOut(commit);
  return undefined;
}

/** An optional command that has never passed in this run fails for the machine's sake, and not for a task's. */
async function mayGoOn(
  { pool, warn }: Context,
  { environment }: Slot,
  { command, isOptional }: Command,
  { ok, output = '' }: Outcome,
): Promise<boolean> {
  if (!isOptional) return ok;
  const before = pool.hasPassed.get(command);
  pool.hasPassed.set(command, ok || !!before);
  if (ok || before) return ok;
  await environment?.python?.fallBack();
  const reason = output.split('\n').slice(-4).join('\n');
  if (before === undefined) warn(`\`${command}\` fails, so worktrees have only your own Python's packages.\n${reason}`);
  return true;
}
