import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, parse, resolve } from 'node:path';
import type * as z from 'zod/mini';
import type { AgentSpec, Goal, IssueTask, Task } from '../engine/goal.ts';
import { Refusal } from '../errors.ts';
import { digestOf } from '../files/files.ts';
import { projectOfGoal } from '../journal/project.ts';
import { checkShape } from '../parsing/check-shape.ts';
import { type Fault, maxFaults, nearest, quote } from '../parsing/faults.ts';
import { count as countField, id as idField, text as textField } from '../parsing/fields.ts';
import { withoutWrittenAddresses } from '../secrets/addresses.ts';
import { learnSecrets } from '../secrets/known.ts';
import { mask } from '../secrets/mask.ts';
import { isMapping } from '../text/json.ts';
import { slug } from '../text/text.ts';
import { autoBatched } from './auto-batch.ts';
import { chatSettings, readDefaults, requireDefaults } from './defaults.ts';
import { findGates } from './find-gates.ts';
import { gateFields } from './gates.ts';
import { checkGraph, type GraphTask } from './graph.ts';
import { maxTasks, type PlanReader, tooManyTasks } from './plans/plan.ts';
import { type GoalContents, readPlan, refuseOtherSchema } from './plans/read-plan.ts';
import { sourceAt } from './plans/source.ts';
import { readerOf } from './plans/table.ts';
import { readChecked, refusalOf } from './read-checked.ts';
import { type GoalFile, goalSchema, protection as protectionField, type Settings, setAside } from './schema.ts';
import { agentsOfTask } from './task-agents.ts';

/** The flags. They beat the goal, which beats tillgreen.yaml. */
export interface GoalOverrides {
  id?: string;
  /** For every task, also one that names its own. */
  agents?: AgentSpec[];
  model?: string;
  jobs?: number | string;
  /** Added to the goal's: a flag never drops a gate. */
  gates?: string[];
  protection?: string;
  maxRounds?: number | string;
  /** Which of the plans in a Task Master file. */
  tag?: string;
  /** Any of `optional`, `deferred` and `cancelled`: a plan's items of these kinds are done too. */
  include?: string[];
  /** Drops `after`. */
  anyOrder?: boolean;
}

export interface GoalOptions {
  /** The project's root, where tillgreen.yaml is. */
  root: string;
  overrides?: GoalOverrides;
  /** The goal as an earlier run read it. Its tag is kept, and so is its id unless the file now holds another plan. */
  earlier?: Goal;
  /** The gates that were found for this plan before, and are not to be looked for again. */
  foundGates?: string[];
  /** Receives what the user should know about how a plan was read. */
  onNote?(text: string): void;
}

const minute = 60_000;

/** Reads the goal file or plan at an absolute path. One `Refusal` names every problem in it and in tillgreen.yaml. */
export function loadGoal(file: string, { root, overrides = {}, earlier, foundGates, onNote }: GoalOptions): Goal {
  const note = onNote ?? (() => {});
  const source = sourceAt(file, root, overrides.tag ?? earlier?.tag);
  const { path } = source;
  const reader = readerOf(source);
  refusePlanFlags(reader, overrides);
  const defaults = readDefaults(root);
  learnSecrets({ root });

  if (!reader) {
    const goal = readChecked(file, (value) => {
      refuseOtherSchema(value, source);
      return checkGoal(value);
    });
    if (!goal.data || !defaults.data) throw refusalOf([goal, defaults]);
    const id = earlier?.id ?? goal.data.id ?? idFromName(file);
    const tasks = overrides.anyOrder ? goal.data.tasks.map((task) => ({ ...task, after: [] })) : goal.data.tasks;
    const idFromFlag = overrides.id !== undefined || earlier?.idFromFlag;
    return {
      ...assemble({ ...goal.data, id, tasks }, path, defaults.data, overrides),
      ...(idFromFlag && { idFromFlag }),
    };
  }

  if (!defaults.data) throw refusalOf([defaults]);
  const include = (overrides.include ?? []).map((kind) => flag('--include', setAside, kind));
  const { id, anyOrder = false } = overrides;
  const plan = readPlan(reader, source, { root, id, earlier, include, anyOrder, note });
  return assemblePlan(plan, path, defaults.data, { root, overrides, foundGates, onNote });
}

/** The goal of `--issues`. */
export function issuesGoal(
  { id, title, issues, tasks }: Pick<Goal, 'id' | 'title' | 'issues'> & { tasks: readonly IssueTask[] },
  options: GoalOptions,
): Goal {
  const { root, overrides = {} } = options;
  refusePlanFlags(undefined, overrides);
  learnSecrets({ root });
  const written = tasks.map(({ id, title, description, dependsOn: depends_on, nature: kind, status, reopened }) => {
    return { id, title, description, depends_on, kind, status, reopened };
  });
  const plan = { id, title, format: 'github-issues', tasks: written };
  return { ...assemblePlan(plan, null, requireDefaults(root), options), issues };
}

/** A plan has no gates of its own, so unless the user names some, the project's are looked for. */
function assemblePlan(plan: GoalContents, path: string | null, defaults: Settings, options: GoalOptions): Goal {
  const { root, overrides = {}, foundGates, onNote: note } = options;
  const gates = defaults.gates?.length || overrides.gates?.length ? undefined : (foundGates ?? findGates(root));
  if (gates?.length) note?.(`Gates, from the project's own scripts: ${gates.join('; ')}. --gate chooses others.`);
  const goal = assemble({ ...plan, gates: gates?.map((run) => ({ run })) }, path, defaults, overrides);
  return gates?.length ? { ...goal, gatesFound: true } : goal;
}

function refusePlanFlags(reader: PlanReader | undefined, { tag, include }: GoalOverrides): void {
  if (tag !== undefined && !reader?.hasTags)
    throw new Refusal("--tag is for Task Master's tasks.json, and this is not one.", 'Leave it out.');
  if (include?.length && !reader)
    throw new Refusal("--include is for another tool's plan.", 'In a goal file, take `status: skipped` off the task.');
}

/** The goal of `run --task TEXT --check CMD`. The same text gives the same id, so a second run carries on. */
export function oneTaskGoal(
  { text, checks }: { text: string; checks: string[] },
  { root, overrides = {} }: GoalOptions,
): Goal {
  refusePlanFlags(undefined, overrides);
  learnSecrets({ root });
  const task = taskOfText('--task', text, checks);
  const whole = task.description ?? task.title;
  const id = `${slug(whole) || 'task'}-${digestOf(whole, 6)}`;
  return assemble({ id, title: task.title, tasks: [{ id: 'T1', ...task }] }, null, requireDefaults(root), overrides);
}

/** The task of `tillgreen add`. */
export function typedTask(given: { id: string; text: string; checks: string[]; dependsOn: string[] }): Task {
  const task = taskOfText('the title', given.text, given.checks);
  return toTask({ id: flag('--id', idField, given.id), ...task, depends_on: given.dependsOn });
}

function taskOfText(name: string, text: string, checks: string[]) {
  const whole = mask(flag(name, textField, text)).replace(/\r\n?/g, '\n');
  const done_when = checks.map((check) => ({
    kind: 'command_passes' as const,
    run: flag('--check', textField, check),
  }));
  const line = [...(whole.split('\n', 1)[0] ?? whole).trim()];
  const title = line.length > 72 ? `${line.slice(0, 71).join('').trimEnd()}…` : line.join('');
  return { title, description: title === whole ? undefined : whole, done_when };
}

function idFromName(file: string): string {
  const { name } = parse(file);
  return checkShape(idField, name, 'id').data ?? (slug(name) || 'goal');
}

function checkGoal(value: unknown): { data?: GoalFile; faults: Fault[] } {
  const tasks = isMapping(value) ? [value.tasks].flat() : [];
  if (tasks.length > maxTasks) return { faults: [{ place: ['tasks'], message: tooManyTasks }] };
  const { data, faults } = checkShape(goalSchema, value, 'the file');
  if (data?.tasks.length === 0) faults.push({ place: ['tasks'], message: '"tasks" needs at least one task' });
  const ids = data?.tasks.map(({ id }) => id) ?? [];
  data?.human_gates?.forEach(({ task }, at) => {
    if (faults.length <= maxFaults && !ids.includes(task))
      faults.push({
        place: ['human_gates', at],
        message: `unknown task ${quote(task)}; the nearest id is ${quote(nearest(task, ids))}`,
      });
  });
  return { data, faults: [...faults, ...checkGraph(graphOf(tasks))] };
}

/** Taken from the unchecked value, so that faults of the graph are reported along with those of shape. */
function graphOf(tasks: unknown[]): GraphTask[] {
  const mention = (value: unknown, ...place: PropertyKey[]) =>
    value === undefined || typeof value === 'object' ? [] : [{ id: String(value), place: ['tasks', ...place] }];
  return tasks.flatMap((task, index) => {
    if (!isMapping(task)) return [];
    const waitsFor = ['depends_on', 'after'].flatMap((key) =>
      [task[key]].flat().flatMap((id, at) => mention(id, index, key, at)),
    );
    return mention(task.id, index, 'id').map((own) => ({ ...own, waitsFor }));
  });
}

function flag<S extends z.ZodMiniType>(name: string, shape: S, value: unknown): z.output<S> {
  const { data, faults } = checkShape(shape, value, name);
  if (data === undefined) throw new Refusal(`${faults[0]?.message}.`, `Give ${name} another value.`);
  return data;
}

function assemble(file: GoalContents, path: string | null, defaults: Settings, flags: GoalOverrides): Goal {
  const settings: Settings = { ...defaults, ...withoutUndefined(file) };
  const given = <S extends z.ZodMiniType>(name: string, shape: S, value: unknown) =>
    value === undefined ? undefined : flag(name, shape, value);
  for (const agent of flags.agents ?? []) {
    if ('name' in agent) flag('--agent', textField, agent.name);
    else flag('--agent-command', textField, agent.command);
  }
  const id = given('--id', idField, flags.id) ?? file.id;
  const jobs = given('--jobs', countField(1), flags.jobs);
  const maxRounds = given('--max-rounds', countField(1), flags.maxRounds);
  const protection = given('--protection', protectionField, flags.protection);
  const goal: Goal = {
    id,
    title: mask(file.title ?? id),
    format: file.format ?? 'goal',
    tag: file.tag,
    path,
    agents: flags.agents?.length ? flags.agents : (settings.agent ?? []),
    model: given('--model', textField, flags.model) ?? file.model ?? (file.models ? undefined : defaults.model),
    models: settings.models,
    prices: settings.prices,
    jobs: jobs ?? settings.jobs,
    checkJobs: settings.check_jobs,
    workAhead: settings.work_ahead === false ? false : undefined,
    batchGates: settings.batch_gates,
    maxRetries: settings.max_retries_per_task ?? 3,
    maxRounds: maxRounds ?? settings.max_auto_rounds,
    timeoutMs: settings.timeout ?? 30 * minute,
    idleTimeoutMs: settings.idle_timeout ?? 10 * minute,
    checkTimeoutMs: settings.check_timeout ?? 15 * minute,
    shell: settings.shell,
    setup: settings.setup,
    copy: settings.copy ?? [],
    passEnv: settings.pass_env,
    ...gateFields([
      ...(settings.gates ?? []),
      ...(flags.gates ?? []).map((gate) => ({ run: flag('--gate', textField, gate) })),
    ]),
    acceptance: settings.acceptance ?? [],
    protect: settings.protect ?? [],
    mayChange: settings.may_change ?? [],
    protection: protection ?? settings.protection ?? 'strict',
    tasks: file.tasks.map((task) => ({ ...toTask(task), ...agentsOfTask(task, settings, flags) })),
    humanGates: file.human_gates?.length ? file.human_gates : undefined,
    proof: settings.proof,
    commitHooks: settings.commit_hooks === false ? false : undefined,
    sandbox: settings.sandbox,
    writable: settings.writable,
    notify: withoutWrittenAddresses(settings.notify),
    stateFile: settings.state_file,
    chat: chatSettings(settings),
  };
  const { agents, tag, include, anyOrder } = flags;
  const gates = flags.gates?.length ? flags.gates : undefined;
  const lasting = { agents, model: flags.model, gates, tag, include, anyOrder, jobs, maxRounds, protection };
  if (Object.values(lasting).some((value) => (Array.isArray(value) ? value.length > 0 : value))) goal.flags = lasting;
  // Drops undefined fields, so that the goal equals its copy in the journal.
  const plain: Goal = JSON.parse(JSON.stringify(goal));
  return settings.auto_batch ? autoBatched(plain, settings.auto_batch) : plain;
}

function toTask(task: GoalContents['tasks'][number]): Task {
  return {
    id: task.id,
    // These go into the journal, prompts and commit messages.
    title: mask(task.title),
    description: mask(task.description ?? '') || undefined,
    dependsOn: unique(task.depends_on),
    after: unique(task.after),
    parallelGroup: task.parallel_group,
    batch: task.batch,
    files: task.files ?? [],
    mayChange: task.may_change ?? [],
    estimateMs: task.estimate,
    timeoutMs: task.timeout,
    subagents: task.subagents?.map(({ type, prompt_hint }) => ({ type, promptHint: prompt_hint })),
    reAct: task.rea_ct || undefined,
    status: task.status,
    nature: task.kind,
    issue: task.issue,
    reopened: task.reopened,
    conditions: task.done_when ?? [],
  };
}

export const withoutUndefined = (fields: object) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));

const unique = (items: string[] = []) => [...new Set(items)];

/** Reads a goal file or plan as a user names it, and finds the project that it belongs to. */
export function openGoal(
  name: string,
  cwd: string,
  overrides?: GoalOverrides,
  onNote?: GoalOptions['onNote'],
  load = loadGoal,
): { goal: Goal; root: string } {
  const typed = resolve(cwd, name);
  const file = existsSync(dirname(typed)) ? join(realpathSync.native(dirname(typed)), basename(typed)) : typed;
  const root = projectOfGoal(file, cwd);
  return { goal: load(file, { root, overrides, onNote }), root };
}
