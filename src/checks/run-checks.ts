import { nameOf } from '../conditions/command.ts';
import { commandOf, typeOf } from '../conditions/table.ts';
import type { Condition } from '../engine/goal.ts';
import type { CheckResult, Outcome } from '../engine/results.ts';
import { Stopwatch } from '../process/awake.ts';
import type { Check } from './check.ts';
import { judged } from './outcome.ts';
import { commandId, type Site } from './site.ts';

/** What commands gave on one tree, each under a key that also names whatever ran before it and may have swayed it. */
export type Outcomes = Map<string, Promise<Outcome>>;

export interface CheckOptions {
  /** The paths that changed since a task began. */
  changed?(task: string | undefined): Promise<readonly string[]>;
  /** Commands that are in here are not run again; those that are run are added. */
  outcomes?: Outcomes;
}

/** Runs checks on the commit that `site` shows. A command runs once, unless it would find other files the second time. */
export async function runChecks(
  site: Site,
  checks: readonly Check[],
  { changed = async () => [], outcomes = new Map() }: CheckOptions = {},
): Promise<CheckResult[]> {
  const retried = new Set<string>();
  /** The commands that have run since the folder last had only the commit's own files. */
  let ranHere: string[] = [];
  const idOf = (command: string, task?: string) => commandId(site, command, task);
  const clean = () => {
    ranHere = [];
    return site.restore('remove');
  };

  const evaluate = (condition: Condition, task: string | undefined, known: 'reuse' | 'rerun') =>
    typeOf(condition).check(condition, {
      folder: site.folder,
      root: site.root,
      changed: () => changed(task),
      async run(command, timeoutMs) {
        const id = idOf(nameOf(command), task);
        const [afterOthers, alone] = [[...ranHere, id, timeoutMs].join(), [id, timeoutMs].join()];
        // Earlier commands that left only ignored files may still have mended a failure, so then only a pass is shared.
        const sharesPass = ranHere.length > 0 && !(await site.hasExtraFiles());
        // Another step's run of it may have been cancelled.
        const reused = async (key: string) =>
          known === 'reuse' ? outcomes.get(key)?.catch(() => undefined) : undefined;
        const pass = sharesPass ? await reused(alone) : undefined;
        const before = pass?.ok ? pass : await reused(afterOthers);
        if (before) return before;

        const outcome = site.run(command, { timeoutMs, task });
        outcomes.set(afterOthers, outcome);
        ranHere.push(id);
        if (sharesPass && (await outcome).ok && !outcomes.has(alone)) outcomes.set(alone, outcome);
        return outcome;
      },
    });

  /** Cleans the folder, runs the task's earlier commands again for the files that they make, and then the check. */
  const rerun = async ({ condition, task, prelude = [] }: Check) => {
    await clean();
    for (const earlier of prelude) {
      await evaluate(earlier, task, 'rerun');
      await site.restore('keep');
    }
    return evaluate(condition, task, 'rerun');
  };

  const outcomeOf = async (
    check: Check,
  ): Promise<Outcome & Pick<CheckResult, 'flaky' | 'flakyTests' | 'tolerated'>> => {
    const { condition, task, prelude = [] } = check;
    // An earlier command whose outcome was reused has not run in this folder, so its files are missing.
    const lacksFiles = prelude.some(({ run = '' }) => !ranHere.includes(idOf(run, task)));
    const watch = new Stopwatch();
    let first = judged(check, await evaluate(condition, task, 'reuse'));
    if (!first.ok && (lacksFiles || watch.hasSlept)) first = judged(check, await rerun(check));
    const command = commandOf(condition);
    // Where any failure is tolerated, a second try is still wanted to tell a flaky gate from a red one.
    const isSound = first.ok || (first.tolerated && check.mayFail !== 'any');
    if (isSound || !check.shouldPass || command === undefined || retried.has(idOf(command, task))) return first;
    retried.add(idOf(command, task));
    const second = judged(check, await rerun(check));
    // The log worth reading is that of the failure.
    const flaky = { log: first.log, flaky: true, flakyTests: first.failing?.map(({ id }) => id) } as const;
    return second.ok || (second.tolerated && !first.tolerated) ? { ...second, ...flaky } : second;
  };

  const results: CheckResult[] = [];
  for (const [at, check] of checks.entries()) {
    const { kind, key, name, task } = check;
    const watch = new Stopwatch();
    // Every check sees the commit's own files. Only a task's conditions may see what its earlier ones created.
    await (task !== undefined && checks[at - 1]?.task === task ? site.restore('keep') : clean());
    const outcome = await outcomeOf(check);
    results.push({ kind, key, name, task, ...outcome, ms: watch.ms });
  }
  return results;
}

/** Shows `commit`, and runs the checks there unless its set-up fails. */
export async function checkCommit(
  site: Site,
  commit: string,
  checks: readonly Check[],
  options?: CheckOptions,
): Promise<CheckResult[]> {
  const setupFailure = await site.show(commit);
  return setupFailure ? [setupFailure] : runChecks(site, checks, options);
}
