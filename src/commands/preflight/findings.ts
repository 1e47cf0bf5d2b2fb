// What `preflight` makes of the checks that it has tried.

import type { Check } from '../../checks/check.ts';
import { commandOf, typeOf } from '../../conditions/table.ts';
import type { Goal, Task } from '../../engine/goal.ts';
import { graphOf } from '../../engine/graph.ts';
import { type CheckResult, describeCheck, isSameCheck } from '../../engine/results.ts';
import { some } from '../../text/text.ts';
import { type Missing, mayCreate, whatIsMissing } from './missing.ts';

export interface Finding {
  /** A problem would stop the run or waste the night. */
  level: 'problem' | 'note';
  text: string;
  output?: string;
  mend?: string;
}

export interface Tried {
  goal: Goal;
  /** The tasks that are not done. */
  tasks: readonly Task[];
  checks: readonly Check[];
  results: readonly CheckResult[];
  /** Where they ran. */
  folder: string;
  allowRed: boolean;
  /** Whether the user's checkout has a file that the worktree lacks. */
  isUncommitted(path: string): boolean;
}

export function findingsOf(tried: Tried): Finding[] {
  // Many tasks may share a command, and so its fault.
  const shared = new Map<string, { finding: Finding; where: string[] }>();
  for (const [at, result] of tried.results.entries()) {
    const check = tried.checks[at];
    const finding = check && isSameCheck(check, result) ? judge(tried, check, result) : undefined;
    if (!finding) continue;
    const entry = shared.get(finding.text) ?? { finding, where: [] };
    shared.set(finding.text, entry);
    if (result.task !== undefined) entry.where.push(result.task);
  }
  const faults = [...shared.values()].map(({ finding, where }) => ({
    ...finding,
    text: where.length > 0 ? `${some([...new Set(where)], 10)}: ${finding.text}` : finding.text,
  }));
  return [...faults, ...weakChecks(tried)];
}

function judge(tried: Tried, { condition }: Check, result: CheckResult): Finding | undefined {
  const command = typeOf(condition).shellCommand?.(condition) ?? commandOf(condition);
  if (command === undefined) return undefined;
  const what = result.kind === 'condition' ? `\`${command}\`` : `The ${result.kind} \`${command}\``;
  const { output, cause } = result;
  if (result.flaky)
    return { level: 'note', text: `${what} failed, then passed.`, mend: 'A flaky gate can cost tasks their retries.' };
  if (!cause) return undefined;

  if (cause.type === 'timeout') {
    const mend = 'If it watches or waits for input, make it end. If it is only slow, raise `check_timeout`.';
    return { level: 'problem', text: `${what} timed out.`, output, mend };
  }
  const missing = whatIsMissing(command, result, tried.folder);
  if (missing) return lacking(tried, result, what, missing);
  if (cause.type === 'not-served') {
    const mend = 'Unless a task is to mend that, make it serve on $PORT, in the foreground.';
    return { level: 'note', text: `${what} never listened.`, output, mend };
  }
  if (cause.type === 'no-test-runner') {
    const mend = 'Unless a task is to add it, add Vitest or Jest to package.json, and see that `setup` installs it.';
    return { level: 'note', text: `${what} has no test runner.`, output, mend };
  }
  if (result.kind !== 'gate') return undefined;
  const rule =
    result.failing?.length && !result.mayHideMore
      ? 'What fails now may go on failing until it first passes, and nothing else may.'
      : 'It is enforced from its first pass, and at the end.';
  return tried.allowRed
    ? { level: 'note', text: `${what} is red. ${rule}`, output }
    : {
        level: 'problem',
        text: `${what} fails before any work, so the run would not start.`,
        output,
        mend: 'Mend it and commit; or add --allow-red, if mending it is part of the goal.',
      };
}

function lacking(tried: Tried, result: CheckResult, what: string, missing: Missing): Finding {
  const { kind, task } = result;
  const lack =
    missing.kind === 'script'
      ? `${what} needs the script "${missing.name}", which package.json lacks`
      : `${what} needs ${missing.name}, which does not exist`;
  if (missing.kind === 'program' && tried.isUncommitted(missing.name)) {
    return {
      level: 'problem',
      text: `${lack} in a fresh worktree.`,
      mend: 'It is only in your checkout: commit it, have `setup` make it, or name it under `copy`.',
    };
  }
  const mayBuild = (other: CheckResult, at: number) =>
    !other.ok && other.task === task && tried.checks[at]?.condition.run !== undefined;
  const earlier = tried.results.slice(0, tried.results.indexOf(result));
  if (task !== undefined && /[\\/]/.test(missing.name) && earlier.some(mayBuild))
    return { level: 'note', text: `${lack} yet. An earlier command of the task fails, and may be what builds it.` };
  const candidates = task === undefined ? tried.tasks : upTo(tried, task);
  const maker = candidates.find((candidate) => mayCreate(candidate, missing));
  if (!maker) {
    const how = missing.kind === 'script' ? 'Add it and commit' : 'Install it, or have `setup` do so';
    const who = task === undefined ? 'a task' : 'this task or one that it depends on';
    const mend = `${how}; or mend the command. If ${who} is to create it, name it in that task's description.`;
    return { level: 'problem', text: `${lack}.`, mend };
  }
  const text = `${lack} yet. ${maker.id} looks set to create it.`;
  return kind === 'gate' && !tried.allowRed
    ? { level: 'problem', text, mend: 'Until then the gate is red, so add --allow-red.' }
    : { level: 'note', text };
}

/** A task, and those that will have had their turn before it. */
function upTo({ goal, tasks }: Tried, id: string): Task[] {
  const { index, earlier } = graphOf(goal);
  const own = index.get(id) ?? 0;
  const reached = new Set([own]);
  for (const at of reached) for (const other of earlier[at] ?? []) reached.add(other);
  return tasks.filter((task) => {
    const at = index.get(task.id) ?? 0;
    return reached.has(at) || (goal.jobs === undefined && at < own);
  });
}

function weakChecks({ goal, tasks, results }: Tried): Finding[] {
  const failing = new Set(results.flatMap(({ ok, task }) => (ok ? [] : [task])));
  const ids = (wanted: readonly Task[]) =>
    some(
      wanted.map(({ id }) => id),
      20,
    );
  const bare = goal.gates.length > 0 ? tasks.filter((task) => task.conditions.length === 0 && !task.nature) : [];
  const passing = tasks.filter((task) => task.conditions.length > 0 && !failing.has(task.id));
  const partly = results.filter(({ ok, task }) => ok && task !== undefined && failing.has(task));
  const findings: (Finding | false)[] = [
    bare.length > 0 && {
      level: 'note',
      text: `${ids(bare)}: no check of its own, so only the gates decide.`,
      mend: 'Add `done_when`.',
    },
    passing.length > 0 && {
      level: 'note',
      text: `${ids(passing)}: every condition passes already, so none can show that the work was done.`,
      mend: 'Add one that fails until it is. The agent runs either way.',
    },
    partly.length > 0 && {
      level: 'note',
      text: `These pass already, beside others that do not: ${some(partly.map((result) => describeCheck(result)))}`,
    },
  ];
  return findings.flatMap((finding) => finding || []);
}
