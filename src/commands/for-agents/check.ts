// An agent's own look at its checks. Nothing is recorded, and nothing outside its folder need be writable.

import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { baseInCheckout, changeVariables } from '../../checks/changed.ts';
import { checksFor, withinReach } from '../../checks/checks-for.ts';
import { type Outcomes, runChecks } from '../../checks/run-checks.ts';
import { runVariables, type Site } from '../../checks/site.ts';
import { runCommand } from '../../conditions/command.ts';
import { type CheckResult, describeCheck } from '../../engine/results.ts';
import type { State, Work } from '../../engine/state.ts';
import { Refusal } from '../../errors.ts';
import { quietly } from '../../files/files.ts';
import { fields, git, tryGit } from '../../git/git.ts';
import { isSandboxed } from '../../hosts/sandbox.ts';
import { isTrusted } from '../../journal/marks.ts';
import type { Env } from '../../process/environment.ts';
import { freePort } from '../../process/free-port.ts';
import { learnSecrets } from '../../secrets/known.ts';
import { sections } from '../../text/markdown.ts';
import { count } from '../../text/text.ts';
import { Snapshots } from '../../workspace/snapshots.ts';
import { type Caller, workAt } from './caller.ts';

export interface CheckOptions {
  task?: string;
  env: Env;
  signal: AbortSignal;
}

export async function checkWork(caller: Caller, options: CheckOptions): Promise<{ ok: boolean; text: string }> {
  const { state, works } = workAt(caller, 'check', options.task);
  if (!caller.turn && !isTrusted(caller.project))
    throw new Refusal('This goal was not started in this clone.', 'Begin it with `tillgreen start GOAL`.');
  learnSecrets({ root: caller.project.root, env: options.env, goal: state.goal });
  const outcomes: Outcomes = new Map();
  const results = new Map<string, CheckResult>();
  for (const work of works) {
    const paths = await changedPaths(caller, state, work, options.env);
    const { own, others } = checksFor(state, work, [], paths);
    // A second try is for telling a flaky check from a fault, which is the verdict's business.
    const checks = [...own, ...(await withinReach(others, paths, caller.folder))].map((check) => ({
      ...check,
      shouldPass: false,
    }));
    const file = join(tmpdir(), `tillgreen-${randomUUID()}`);
    try {
      const env = { ...options.env, ...(await tellChanges(caller, state, work, { paths, file, env: options.env })) };
      const site = siteAt(caller, state, work, { ...options, env });
      for (const result of await runChecks(site, checks, { changed: async () => paths, outcomes }))
        results.set(describeCheck(result, works.length > 1 ? [] : work.tasks), result);
    } finally {
      rmSync(file, { force: true });
    }
  }

  const failures = [...results].filter(([, { ok, tolerated }]) => !ok && !tolerated);
  const red = [...results].filter(([, { tolerated }]) => tolerated).map(([name]) => name);
  const total = count(results.size - red.length, 'check');
  const text = sections(
    ...failures.map(([name, { output }]) => `Failed: ${name}${output ? `\n${output}` : ''}`),
    ...red.map((name) => `Red from the start, and not enforced yet: ${name}`),
    failures.length > 0 &&
      isSandboxed(undefined) &&
      'They ran in your sandbox, which may refuse ports and the network.',
    failures.length > 0
      ? `${failures.length} of ${total} failed.`
      : `${total} passed. Nothing is recorded: they are run again when you end your turn.`,
  );
  return { ok: failures.length === 0, text };
}

function siteAt({ folder, project }: Caller, state: State, work: Work, { env, signal }: CheckOptions): Site {
  const nothing = async () => undefined;
  return {
    folder,
    root: project.root,
    // The agent's files are checked as they lie, and never put back.
    show: nothing,
    restore: nothing,
    renew: nothing,
    hasExtraFiles: async () => false,
    async run(command, { timeoutMs, task }) {
      // The agent's own PORT may be taken by its server. A sandbox may refuse to find another.
      const port = await freePort().then(String, () => env.PORT ?? '0');
      const ours = runVariables(state, work, task);
      // The journal counts an attempt only once its turn has ended.
      const variables = {
        ...env,
        ...ours,
        PWD: folder,
        PORT: port,
        TILLGREEN_ATTEMPT: env.TILLGREEN_ATTEMPT ?? ours.TILLGREEN_ATTEMPT,
      };
      const { shell, checkTimeoutMs } = state.goal;
      return runCommand(command, {
        cwd: folder,
        env: variables,
        goal: state.goal,
        shell,
        timeoutMs: timeoutMs ?? checkTimeoutMs,
        signal,
      });
    },
  };
}

/** For a repair, every file counts as changed. A sandbox may allow no temporary `file`. */
async function tellChanges(
  { folder, turn }: Caller,
  state: State,
  { phase, repair }: Work,
  { paths, file, env }: { paths: string[]; file: string; env: Env },
): Promise<Env> {
  const place = { cwd: folder, env };
  const base = turn && 'turn' in phase && !repair ? phase.turn.base : await baseInCheckout(place, state, repair);
  const all = repair ? fields((await tryGit(['ls-files', '-z'], place)).stdout) : [];
  return quietly(() => changeVariables(base, [...new Set([...all, ...paths])], file)) ?? { TILLGREEN_BASE: base };
}

/** Since the task began, from the project's root. */
async function changedPaths({ project, folder, turn }: Caller, state: State, work: Work, env: Env): Promise<string[]> {
  if (!('turn' in work.phase)) return [];
  const { base } = work.phase.turn;
  if (turn) {
    const lists = await Promise.all([
      git(['diff', '--name-only', '-z', '--no-renames', '--relative', base, '--'], { cwd: folder, env }),
      git(['ls-files', '-z', '--others', '--exclude-standard'], { cwd: folder, env }),
    ]);
    return lists.flatMap(fields);
  }
  const snapshots = await Snapshots.open(folder, project.goalFolder(state.goal.id), state.goal);
  const { prefix } = snapshots.repo;
  const changes = await snapshots.repo.changes(base, await snapshots.take());
  return changes.flatMap(({ path }) => (path.startsWith(prefix) ? [path.slice(prefix.length)] : []));
}
