import { nameOf, type Outcome } from '../conditions/condition.ts';
import { typeOf } from '../conditions/table.ts';
import { type Condition, commandOf } from '../engine/goal.ts';
import type { CheckResult } from '../engine/results.ts';
import type { Check } from './check.ts';
import type { Site } from './site.ts';

/** What commands gave on one tree. */
export type Outcomes = Map<string, Promise<Outcome>>;

export interface CheckOptions {
  /** The paths that changed since a task began. */
  changed?(task: string | undefined): Promise<readonly string[]>;
  /** Commands that are in here are not run again; those that are run are added. */
  outcomes?: Outcomes;
}

/** Runs checks on the commit that `site` shows. Identical commands run once. */
export async function runChecks(
  site: Site,
  checks: readonly Check[],
  options: CheckOptions = {},
): Promise<CheckResult[]> {
  const { changed = async () => [], outcomes = new Map<string, Promise<Outcome>>() } = options;
  const retried = new Set<string>();
  /** The commands whose files are in the folder now. */
  const ranHere = new Set<string>();

  const keyOf = (command: string, task?: string) => (command.includes('TILLGREEN_') ? `${task} ${command}` : command);
  const clean = () => {
    ranHere.clear();
    return site.restore('remove');
  };
  const evaluate = (condition: Condition, task: string | undefined, known: 'reuse' | 'rerun') =>
    typeOf(condition).check(condition, {
      folder: site.folder,
      root: site.root,
      changed: () => changed(task),
      run(command, timeoutMs) {
        const key = keyOf(nameOf(command), task);
        const attempt = () => {
          const outcome = site.run(command, { timeoutMs, task });
          outcomes.set(key, outcome);
          ranHere.add(key);
          return outcome;
        };
        // Another step's run of it may have been cancelled.
        return (known === 'reuse' && outcomes.get(key)?.catch(attempt)) || attempt();
      },
    });
  /** From the commit's own files again, with what the task's earlier commands make. */
  const afresh = async ({ condition, task, prelude = [] }: Check) => {
    await clean();
    for (const earlier of prelude) {
      await evaluate(earlier, task, 'rerun');
      await site.restore('keep');
    }
    return evaluate(condition, task, 'rerun');
  };

  const settle = async (check: Check): Promise<Outcome & { flaky?: true }> => {
    const { condition, task, prelude = [] } = check;
    // A command that was run for another task has left no files for this one.
    const lacksFiles = prelude.some((earlier) => 'run' in earlier && !ranHere.has(keyOf(earlier.run, task)));
    let first = await evaluate(condition, task, 'reuse');
    if (!first.ok && lacksFiles) first = await afresh(check);

    const command = commandOf(condition);
    const key = command && keyOf(command, task);
    if (first.ok || !check.shouldPass || key === undefined || retried.has(key)) return first;
    retried.add(key);
    const second = await afresh(check);
    // The log worth reading is that of the failure.
    return second.ok ? { ...second, log: first.log, flaky: true } : second;
  };

  const results: CheckResult[] = [];
  for (const [at, check] of checks.entries()) {
    const { kind, name, task } = check;
    const began = performance.now();
    // Every check sees the commit's own files. Only a task's conditions may see what its earlier ones created.
    await (task !== undefined && checks[at - 1]?.task === task ? site.restore('keep') : clean());
    const outcome = await settle(check);
    const ms = Math.round(performance.now() - began);
    results.push({ kind, name, task, ...outcome, ms, ...(!outcome.ok && check.tolerated && { tolerated: true }) });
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
