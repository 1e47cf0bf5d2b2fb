import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { runCommand } from '../conditions/command.ts';
import { Refusal } from '../errors.ts';
import { readIfThere } from '../files/files.ts';
import type { Repository } from '../git/repository.ts';
import { Worktree } from '../git/worktree.ts';
import { readChecked } from '../goals/read-checked.ts';
import type { Command } from '../packages/package-managers.ts';
import { affectsSetup, inferSetup } from '../packages/package-managers.ts';
import { checkShape } from '../parsing/check-shape.ts';
import { anyText, duration } from '../parsing/fields.ts';
import { list, optional } from '../parsing/shapes.ts';
import { learnSecrets } from '../secrets/known.ts';
import type { Layout } from './layout.ts';
import { MergeFailure } from './result.ts';

const DEFAULT_TIMEOUT_MS = 15 * 60_000;

/** The other keys belong to whoever planned the task. */
const configSchema = z.object({
  gates: optional(list(anyText), 'Commands that the merged tree must pass.'),
  setup: optional(list(anyText), 'What the gates need first.'),
  pass_env: optional(list(anyText), 'Variables with model keys that those commands need.'),
  check_timeout: optional(duration, 'For each of those commands.'),
});

/** Fails unless `commit` passes the task's gates, in a worktree that is kept for them. The merge lock must be held. */
export async function passGates(
  repo: Repository,
  layout: Layout,
  { commit, session, signal }: { commit: string; session: string; signal: AbortSignal },
): Promise<void> {
  const { gates = [], setup, pass_env, check_timeout = DEFAULT_TIMEOUT_MS } = readConfig(layout.config);
  if (gates.length === 0) return;
  const goal = { passEnv: pass_env };
  learnSecrets({ root: repo.top, env: repo.env, goal });

  const worktree = new Worktree(repo, join(layout.state, 'gates'));
  if (!worktree.isIntact) await worktree.create('');
  await worktree.checkOut(commit);

  const atTop = (command: string) => ({ command, cwd: worktree.folder });
  const pass = async (kind: string, all: readonly Command[]) => {
    const record = { ledger: layout.ledger, folder: layout.state, log: join('logs', `${session}.log`) };
    for (const { command, cwd } of all) {
      const ran = await runCommand(command, { cwd, env: repo.env, timeoutMs: check_timeout, signal, record, goal });
      if (ran.ok) continue;
      const what = `The ${kind} \`${command}\` fails on the merged tree, so nothing was merged.`;
      throw new MergeFailure('gate_failed', `${what}\n${ran.output}`);
    }
  };

  const steps =
    setup?.map(atTop) ?? inferSetup(worktree.folder, worktree.folder).filter(({ isOptional }) => !isOptional);
  const stamp = join(worktree.notes, 'set-up');
  const [lastCommit, lastSteps] = readIfThere(stamp).split('\n');
  const isCurrent =
    lastCommit &&
    lastSteps === JSON.stringify(steps) &&
    (await repo.commitOf(lastCommit)) &&
    !(await repo.changes(lastCommit, commit)).some(({ path }) => affectsSetup(path));
  if (steps.length > 0 && !isCurrent) {
    rmSync(stamp, { force: true });
    await pass('set-up command', steps);
    worktree.exclude(await worktree.untracked());
    // Gates judge the merged tree, and not what set-up did to its tracked files.
    await worktree.checkOut(commit);
    writeFileSync(stamp, `${commit}\n${JSON.stringify(steps)}`);
  }
  await pass('gate', gates.map(atTop));
}

/** A file that cannot be read may have gates in it, so it stops the merge. */
function readConfig(file: string): z.output<typeof configSchema> {
  if (!existsSync(file)) return {};
  const { data, problems } = readChecked(file, (value) => checkShape(configSchema, value, 'config.yaml'));
  if (data) return data;
  throw new MergeFailure('config_invalid', new Refusal('config.yaml is not valid.', undefined, problems).message);
}
