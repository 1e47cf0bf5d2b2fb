import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { chooseAgents, describeAccounts } from '../../agents/choose.ts';
import { startingPoint } from '../../branch/run-branch.ts';
import { acceptanceChecks, activeGates, type Check, ownChecks, withPreludes } from '../../checks/check.ts';
import { runChecks } from '../../checks/run-checks.ts';
import { admitConditions, commandOf } from '../../conditions/table.ts';
import { goalLoaded } from '../../engine/corrections.ts';
import { agentListsOf, type Goal, isSameGoal, type Task } from '../../engine/goal.ts';
import { dueQuestion } from '../../engine/questions.ts';
import { withGoal } from '../../engine/reduce/goal-edits.ts';
import type { CheckResult } from '../../engine/results.ts';
import { isChatUnderWay, type State, tasksLeft } from '../../engine/state.ts';
import { steered } from '../../engine/steering.ts';
import { Refusal } from '../../errors.ts';
import { withProgress } from '../../goals/tasksolver-progress.ts';
import { readState } from '../../journal/project.ts';
import { cleanEnv, findProgram } from '../../process/environment.ts';
import { admitRepository, refuseCheckedOut, refuseLive, refuseOtherPath, refuseUnchecked } from '../../run/admit.ts';
import { admitAnnouncements } from '../../run/announcer.ts';
import { noteOnCheckout, refuseUncommittedProgress, refuseUncommittedTests } from '../../run/uncommitted.ts';
import { type Timings, widthOf } from '../../views/forecast.ts';
import { type Context, openWorkspaces, useWorkspaces } from '../../workspace/context.ts';
import { keepPassedGates } from '../../workspace/passed-gates.ts';
import { betweenRuns, type CommandOptions } from '../between-runs.ts';
import { tryMessage, trySigning } from './commits.ts';
import { type Finding, findingsOf } from './findings.ts';
import { tryImports } from './imports.ts';
import { programOf } from './missing.ts';
import { proposedChecks } from './proposed-checks.ts';
import { WatchedWorkspace } from './watched-workspace.ts';

/** No run has this worker, so what a killed run left in its worktrees is not touched. */
const WORKER = 0;

export interface Preflight {
  /** With its agents settled, if they could be. */
  goal: Goal;
  /** Who pays, in a sentence for each agent that can tell. */
  accounts: string[];
  /** Those that are not done. */
  tasks: Task[];
  findings: Finding[];
  /** Undefined if no worktree could be made ready. */
  trial?: { commit: string; results: CheckResult[]; ms: Timings; imports: string[] };
  width: ReturnType<typeof widthOf>;
  /** The goal's state, with the human gates that can be answered now. */
  state: State;
}

/** Tries all that a run would do before its first agent, and says what would stop it or waste its time. */
export async function preflight(options: CommandOptions, given: Goal, { allowRed = false } = {}): Promise<Preflight> {
  const { project } = options;
  const env = cleanEnv(process.env);
  const known = readState(project, given.id);
  refuseOtherPath(project, known, given);
  refuseLive(known);

  const findings: Finding[] = [];
  const attempt = async <T>(step: () => T | Promise<T>): Promise<T | undefined> => {
    try {
      return await step();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      findings.push({ level: 'problem', text: error.message, mend: error.hint });
      return undefined;
    }
  };
  await attempt(() => refuseUnchecked(given));
  await attempt(() => admitAnnouncements(project.root, given, env));
  const settled = await attempt(() => chooseAgents(given, { root: project.root }, env).goal);
  const goal = settled ?? given;
  const accounts = settled ? describeAccounts(settled, env, project.root) : [];
  await attempt(() => admitConditions(goal, project.root, env));
  const first = await attempt(() => withProgress(project, goal));
  if (first?.note) findings.push({ level: 'note', text: first.note });
  const planned = withGoal(known, steered(known.goal, first?.goal ?? goal));
  const tasks = tasksLeft(planned);
  const width = widthOf(goal, tasks);

  const open = (copy: string[]) => openWorkspaces(project.root, { ...goal, copy }, env, options.onActivity);
  const { repo, pool } = await open([]);
  const head = await attempt(() => admitRepository(repo, goal));
  await attempt(() => refuseCheckedOut(repo, goal.id));
  await attempt(() => refuseUncommittedTests(repo, goal));
  if (first) await attempt(() => refuseUncommittedProgress(project, repo, goal));
  const workspaces = await attempt(() => open(goal.copy));
  const commit = head && (await attempt(() => startingPoint(repo, known, head)));
  const sandbox = workspaces && (await attempt(async () => ({ lack: await workspaces.sandbox.admit() })));
  if (sandbox?.lack) findings.push({ level: 'note', text: sandbox.lack });
  let trial: Preflight['trial'];
  if (commit && workspaces && sandbox) {
    const warn = (text: string) => findings.push({ level: 'note', text });
    // The logs go to the scratch folder, so that nothing is left in the goal's own.
    const context = { ...workspaces, state: planned, project, folder: pool.root.scratch, warn };
    const tried = await useWorkspaces(workspaces, 'preflight', () =>
      tryChecks(context, options.signal, { commit, tasks, allowRed }).finally(() =>
        workspaces.pool.slot(WORKER).worktree.remove(),
      ),
    );
    findings.push(...tried.findings);
    trial = tried.ms && { commit, results: tried.results, ms: tried.ms, imports: tried.imports ?? [] };
  }
  if (head) findings.push(...(await trySigning(repo, head, options.signal)));
  findings.push(...proposedChecks(goal, project.root));
  const uncommitted = await noteOnCheckout(repo, goal);
  if (uncommitted) findings.push({ level: 'note', text: uncommitted, mend: 'Commit what the tasks need.' });
  // A repository that was refused may have a tracked state folder, which is not ours to write.
  return {
    goal,
    accounts,
    tasks,
    findings,
    trial,
    width,
    state: head ? await askHumanGates(options, known, planned) : planned,
  };
}

async function tryChecks(
  context: Context,
  signal: AbortSignal,
  { commit, tasks, allowRed }: { commit: string; tasks: readonly Task[]; allowRed: boolean },
): Promise<{ findings: Finding[]; results: CheckResult[]; ms?: Timings; imports?: string[] }> {
  const { project } = context;
  const { goal } = context.state;
  const site = new WatchedWorkspace(context, WORKER, signal);
  const began = performance.now();
  const failure = await site.show(commit);
  const setup = performance.now() - began;
  if (failure) {
    const text = `Set-up fails in a fresh worktree, so no check was tried: \`${failure.name}\``;
    const mend = 'Mend `setup`. An ignored file that it needs, such as .env, goes under `copy`.';
    return { findings: [{ level: 'problem', text, output: failure.output, mend }], results: [] };
  }

  const isUncommitted = (path: string) => existsSync(join(project.root, path)) && !existsSync(join(site.folder, path));
  const agents = missingAgentCommands(context, site.folder, isUncommitted);
  const imports = await tryImports(site);
  await site.restore('remove');
  const checks = [
    ...activeGates({ goal, redGates: [], gateTests: [] }),
    ...tasks.flatMap((task) => withPreludes(ownChecks(task))),
    ...acceptanceChecks(goal),
  ];
  const results = await runChecks(site, checks);
  await site.restore('remove');
  await site.noteWhatGatesBuilt();
  await keepPassedGates(context, commit, results);
  const message = await tryMessage(context, site, commit, tasks[0]);
  const findings = findingsOf({ goal, tasks, checks, results, folder: site.folder, allowRed, isUncommitted });
  return {
    findings: [...agents, ...imports.findings, ...findings, ...message],
    imports: imports.proven,
    results,
    ms: {
      setup,
      ...timingsOf(checks, results),
      gatesPass: results.every(({ kind, ok, flaky }) => kind !== 'gate' || (ok && !flaky)),
      gateCores: site.coresFor(goal.gates),
      cores: availableParallelism(),
    },
  };
}

/** A command that several checks share ran once here, but will run for each of them. */
function timingsOf(checks: readonly Check[], results: readonly CheckResult[]) {
  const first = new Map<string, number>();
  const sums = { gates: 0, conditions: new Map<string, number>(), acceptance: 0 };
  for (const [at, { kind, condition, key: own, task }] of checks.entries()) {
    const key = commandOf(condition) ?? own;
    if (!first.has(key)) first.set(key, results[at]?.ms ?? 0);
    const ms = first.get(key) ?? 0;
    if (task === undefined) sums[kind === 'gate' ? 'gates' : 'acceptance'] += ms;
    else sums.conditions.set(task, (sums.conditions.get(task) ?? 0) + ms);
  }
  return sums;
}

/** An agent is never started, so only a command that plainly begins with a program can be looked into. */
function missingAgentCommands(
  { state: { goal }, env }: Context,
  folder: string,
  isUncommitted: (path: string) => boolean,
): Finding[] {
  const specs = agentListsOf(goal).flat();
  const commands = specs.flatMap((spec) => ('command' in spec && spec.env?.PATH === undefined ? [spec.command] : []));
  return [...new Set(commands)].flatMap((command): Finding[] => {
    const program = programOf(command);
    if (!/^[\w./\\:-]+$/.test(program) || /^\s*\w+=/.test(command) || SHELL_WORDS.has(program)) return [];
    const isPath = /[\\/]/.test(program);
    if (isPath ? existsSync(isAbsolute(program) ? program : join(folder, program)) : findProgram(program, env))
      return [];
    const mend = isUncommitted(program)
      ? 'It runs in a worktree, so commit it, or give its full path.'
      : 'Install it, or mend the command.';
    return [{ level: 'problem', text: `The agent ${program} does not exist.`, mend }];
  });
}

const SHELL_WORDS = new Set(
  '. : call case cd command echo eval exec exit export for if read set source time trap ulimit umask unset until while'.split(
    ' ',
  ),
);

/** Puts the human gates that are due into the goal's journal, where `answer` finds them. Otherwise it writes nothing. */
async function askHumanGates(options: CommandOptions, known: State, planned: State): Promise<State> {
  const { goal } = planned;
  // A chat that is under way asks its own.
  if (!dueQuestion(planned) || isChatUnderWay(known)) return planned;
  const { project } = options;
  return betweenRuns(options, { goal, command: 'preflight' }, async ({ journal }) => {
    if (!isSameGoal(journal.state.goal, goal)) journal.append(goalLoaded(journal.state, goal));
    while (journal.decide(dueQuestion));
    project.setLatest(goal.id);
    return journal.state;
  });
}
