import { isUnanswered, nameOf } from '../conditions/command.ts';
import { commandOf, typeOf } from '../conditions/table.ts';
import type { Condition } from '../engine/goal.ts';
import type { CheckResult, Outcome } from '../engine/results.ts';
import { Stopwatch } from '../process/awake.ts';
import { failsAlike, wantedByIds } from '../test-results/narrowing.ts';
import type { Wanted } from '../test-results/source.ts';
import type { Check } from './check.ts';
import { judged } from './outcome.ts';
import { commandId, type Site } from './site.ts';

/** What commands gave on one tree, each under a key that also names whatever ran before it and may have swayed it. */
export type Outcomes = Map<string, Promise<Outcome>>;

/** As much of them as is needed to run checks. */
export interface KnownOutcomes extends Pick<Outcomes, 'get' | 'has'> {
  set(key: string, outcome: Promise<Outcome>): unknown;
}

type Judged = ReturnType<typeof judged>;

export interface CheckOptions {
  /** The paths that changed since a task began. */
  changed?(task: string | undefined): Promise<readonly string[]>;
  /** Commands that are in here are not run again; those that are run are added. */
  outcomes?: KnownOutcomes;
}

const keyOf = (commands: readonly string[], timeoutMs: number | undefined) => [...commands, timeoutMs].join();

/** What a gate gave by itself, if that is among `outcomes`. */
export async function knownOutcome(site: Site, { condition }: Check, outcomes: Outcomes | undefined) {
  return outcomes?.get(keyOf([commandId(site, condition.run ?? '')], condition.timeoutMs))?.catch(() => undefined);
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

  const evaluate = (
    condition: Condition,
    task: string | undefined,
    known: 'reuse' | 'rerun',
    only?: readonly Wanted[],
  ) =>
    typeOf(condition).check(condition, {
      folder: site.folder,
      root: site.root,
      changed: () => changed(task),
      async run(command, timeoutMs) {
        const id = idOf(nameOf(command), task);
        const [afterOthers, alone] = [keyOf([...ranHere, id], timeoutMs), keyOf([id], timeoutMs)];
        // Earlier commands that left only ignored files may still have mended a failure, so then only a pass is shared.
        const sharesPass = ranHere.length > 0 && !(await site.hasExtraFiles());
        // Another step's run of it may have been cancelled.
        const reused = async (key: string) =>
          known === 'reuse' ? outcomes.get(key)?.catch(() => undefined) : undefined;
        const pass = sharesPass ? await reused(alone) : undefined;
        const before = pass?.ok ? pass : await reused(afterOthers);
        if (before) return before;

        if (only) {
          const key = [afterOthers, JSON.stringify(only)].join();
          const known = await reused(key);
          if (known) return known;
          const part = await site.run(command, { timeoutMs, task, only });
          outcomes.set(part.narrowed ? key : afterOthers, Promise.resolve(part));
          ranHere.push(part.narrowed ? key : id);
          return part;
        }
        const watch = new Stopwatch();
        const outcome = site.run(command, { timeoutMs, task }).then((whole) => ({ ...whole, tookMs: watch.ms }));
        outcomes.set(afterOthers, outcome);
        ranHere.push(id);
        if (sharesPass && (await outcome).ok && !outcomes.has(alone)) outcomes.set(alone, outcome);
        return outcome;
      },
    });

  /** Cleans the folder, runs the task's earlier commands again for the files that they make, and then the check. */
  const rerun = async ({ condition, task, prelude = [] }: Check, only?: readonly Wanted[]): Promise<Outcome> => {
    await clean();
    for (const earlier of prelude) {
      await evaluate(earlier, task, 'rerun');
      await site.restore('keep');
    }
    return evaluate(condition, task, 'rerun', only);
  };

  const firstTry = async (check: Check): Promise<Judged> => {
    const { condition, task, prelude = [], tryFirst } = check;
    // An earlier command whose outcome was reused has not run in this folder, so its files are missing.
    const lacksFiles = prelude.some(({ run = '' }) => !ranHere.includes(idOf(run, task)));
    const watch = new Stopwatch();
    const only = check.only ?? (tryFirst && wantedByIds(tryFirst.map(({ id }) => id)));
    const first = judged(check, await evaluate(condition, task, 'reuse', only));
    const stillFails = !first.tolerated && tryFirst?.some((test) => failsAlike(test, first.failing));
    const stands = !first.narrowed || (check.only ? !isUnanswered(first) : stillFails);
    return stands && (first.ok || !(lacksFiles || watch.hasSlept)) ? first : judged(check, await rerun(check));
  };

  /** The tests that failed can show by themselves that the failure stands. Only what was asked for at first can pass. */
  const secondTry = async (check: Check, first: Judged): Promise<Judged> => {
    const { failing = [] } = first;
    const asked = first.narrowed ? check.only : undefined;
    const only =
      asked ?? (first.tests?.ran && failing.length > 0 ? wantedByIds(failing.map(({ id }) => id)) : undefined);
    const part = judged(check, await rerun(check, only));
    if (!part.narrowed || (asked && !isUnanswered(part))) return part;
    if (failing.every((test) => failsAlike(test, part.failing))) return first;
    const whole = judged(check, await rerun(check));
    // Tests that have just passed come and go, and should not have to be lucky twice in a row.
    return part.ok && !whole.ok && !whole.tolerated ? judged(check, await rerun(check)) : whole;
  };

  const outcomeOf = async (check: Check): Promise<Judged & Pick<CheckResult, 'flaky' | 'flakyTests'>> => {
    const first = await firstTry(check);
    const command = commandOf(check.condition);
    if (!check.shouldPass || command === undefined) return first;
    /** Under this key lies the failure that has had its second try. */
    const twice = ['twice', idOf(command, check.task), JSON.stringify(check.only)].join();
    if (retried.has(twice)) return first;
    const earlier = await outcomes.get(twice);
    if (earlier) return first.ok ? asFlaky(first, earlier) : first;
    // Where any failure is tolerated, a second try is still wanted to tell a flaky gate from a red one.
    if (first.ok || (first.tolerated && check.mayFail !== 'any')) return first;
    retried.add(twice);
    const second = await secondTry(check, first);
    outcomes.set(twice, Promise.resolve(first));
    return second.ok || (second.tolerated && !first.tolerated) ? asFlaky(second, first) : second;
  };

  const results: CheckResult[] = [];
  for (const [at, check] of checks.entries()) {
    const { kind, key, name, task } = check;
    const [watch, waited] = [new Stopwatch(), site.waitedMs ?? 0];
    // Every check sees the commit's own files. Only a task's conditions may see what its earlier ones created.
    await (task !== undefined && checks[at - 1]?.task === task ? site.restore('keep') : clean());
    const outcome = await outcomeOf(check);
    results.push({ kind, key, name, task, ...outcome, ms: Math.max(0, watch.ms - ((site.waitedMs ?? 0) - waited)) });
    // The agent has been told of this failure already, and the rest can wait until it is mended.
    if (kind === 'gate' && check.tryFirst && outcome.narrowed) break;
  }
  return results;
}

/** The log worth reading is that of the failure. */
function asFlaky(outcome: Judged, { log, failing }: Outcome) {
  return { ...outcome, log, flaky: true, flakyTests: failing?.map(({ id }) => id) } as const;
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
