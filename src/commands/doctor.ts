import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createAgent, detectAgent, missingAgent } from '../agents/table.ts';
import { agentName, type Goal } from '../engine/goal.ts';
import { isSystemError, Refusal } from '../errors.ts';
import { listIfThere } from '../files/files.ts';
import { git } from '../git/git.ts';
import { NoRepository, Repository } from '../git/repository.ts';
import { stopHookLimits } from '../hosts/hook-limits.ts';
import type { Host } from '../hosts/host.ts';
import { hosts } from '../hosts/table.ts';
import { hostsInUse } from '../install/choose-hosts.ts';
import { DEFAULTS_FILE, defaultGoal, LEAST_STOP_SECONDS, stopSecondsFor } from '../install/defaults-file.ts';
import { readExactly } from '../install/edits.ts';
import { isTaskSolverHook, readSettings } from '../install/hook-settings.ts';
import { HOW_TO_INSTALL, NOT_FOUND } from '../install/install.ts';
import { findsOurServer, findsUs, isOurServer, SERVER_ON_PATH } from '../install/launch.ts';
import { mcpEntry } from '../install/mcp-entry.ts';
import { Journal, journalFile, readEvents } from '../journal/journal.ts';
import { currentStatus } from '../journal/liveness.ts';
import { isTrusted } from '../journal/marks.ts';
import { Project, topOf } from '../journal/project.ts';
import type { Position } from '../journal/records.ts';
import { refuseTrackedState } from '../journal/tracked-state.ts';
import { type Env, findProgram } from '../process/environment.ts';
import { describeLack } from '../sandbox/sandbox.ts';
import { findSandbox } from '../sandbox/self-test.ts';
import { shellWord } from '../text/shell-words.ts';
import { count } from '../text/text.ts';
import { progress } from '../views/wording.ts';
import { stateFolder } from '../workspace/root.ts';

/** A problem stops something that was set up from working. A warning limits it, or waits for a person. */
export interface Finding {
  level: 'fine' | 'note' | 'warning' | 'problem';
  text: string;
  mend?: string;
}

const fine = (text: string): Finding => ({ level: 'fine', text });
const note = (text: string, mend?: string): Finding => ({ level: 'note', text, mend });
const warning = (text: string, mend?: string): Finding => ({ level: 'warning', text, mend });
const problem = (text: string, mend?: string): Finding => ({ level: 'problem', text, mend });

/** What would stop a command is a finding here, and the other checks go on. */
async function orProblem(look: () => Finding[] | Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await look();
  } catch (error) {
    if (error instanceof Refusal) return [problem(error.message, error.hint)];
    if (isSystemError(error)) return [problem(error.message, 'Check the path and its permissions.')];
    throw error;
  }
}

/** Looks at a project. It changes nothing, and starts no program but git and the sandbox. */
export async function diagnose(root: string, env: Env): Promise<{ title: string; findings: Finding[] }[]> {
  let defaults: Goal | undefined;
  const settings = await orProblem(() => {
    defaults = defaultGoal(root);
    return checkDefaults(root, defaults);
  });
  const stopSeconds = defaults ? stopSecondsFor(defaults) : LEAST_STOP_SECONDS;
  return [
    { title: 'Git', findings: await orProblem(() => checkGit(root, env)) },
    { title: 'Agents', findings: await orProblem(() => checkAgents(root, defaults, env)) },
    { title: 'Sandbox', findings: await orProblem(() => checkSandbox(defaults, env)) },
    { title: 'Settings', findings: settings },
    { title: 'Hooks', findings: await orProblem(() => checkHooks(root, env, stopSeconds)) },
    { title: 'MCP server', findings: await checkMcp(root, env) },
    { title: 'State', findings: await orProblem(() => checkState(root, env)) },
  ];
}

async function checkGit(root: string, env: Env): Promise<Finding[]> {
  const version = async () => fine((await git(['version'], { cwd: root, env })).trim());
  try {
    const repo = await Repository.open(root, env);
    const hasCommit = await repo.commitOf('HEAD');
    const place = hasCommit
      ? fine(`The repository is ${repo.top}.`)
      : warning('The repository has no commit yet, and a run begins at HEAD.', 'Commit the project.');
    return [await version(), place];
  } catch (error) {
    if (!(error instanceof NoRepository) || topOf(root) !== undefined) throw error;
    return [
      await version(),
      warning(`${root} is in no git repository. Chats work here, but \`run\` does not.`, error.hint),
    ];
  }
}

function checkAgents(root: string, defaults: Goal | undefined, env: Env): Finding[] {
  const programs = hosts.flatMap(({ title, programs: names }) => {
    const path = names.map((name) => findProgram(name, env)).find(Boolean);
    return path ? [fine(`${title}: ${path}`)] : [];
  });
  const detected = detectAgent(env);
  const agents = defaults?.agents.length ? defaults.agents : detected ? [detected] : [];
  // An unknown name is refused here, as it would be by a run.
  for (const agent of agents) createAgent(agent);
  const model = defaults?.model ?? defaults?.models?.fast ?? defaults?.models?.deep;
  const usable = agents.find((agent) => !missingAgent(agent, env, root, model));
  if (usable) return [...programs, fine(`\`run\` uses ${agentName(usable)}.`)];
  const missing = agents.map((agent) => missingAgent(agent, env, root, model));
  if (missing.length > 0) return [...programs, problem(missing.join('\n'), `Or change \`agent\` in ${DEFAULTS_FILE}.`)];
  const mend = 'Install one, such as Claude Code or Codex, or give `run` an --agent-command. Chats need neither.';
  return [...programs, warning('No agent that `run` knows is on the PATH.', mend)];
}

async function checkSandbox(defaults: Goal | undefined, env: Env): Promise<Finding[]> {
  if (defaults?.sandbox === 'off') return [note(`${DEFAULTS_FILE} turns it off.`)];
  const found = await findSandbox(env);
  if (!('reason' in found)) return [fine(`Agents and checks run in ${found.system.title}.`)];
  return defaults?.sandbox === 'required'
    ? [problem(`${DEFAULTS_FILE} has \`sandbox: required\`, but ${found.reason}.`, found.mend)]
    : [warning(describeLack(found), found.mend)];
}

function checkDefaults(root: string, { gates }: Goal): Finding[] {
  if (!existsSync(join(root, DEFAULTS_FILE)))
    return [note(`There is no ${DEFAULTS_FILE}.`, "`tillgreen init` writes one with the project's checks.")];
  if (gates.length > 0) return [fine(`${DEFAULTS_FILE} has the gates ${gates.join(', ')}.`)];
  const text = `${DEFAULTS_FILE} has no gates, so nothing notices when a task breaks other code.`;
  return [warning(text, 'Add your test command under `gates`.')];
}

/** `stopSeconds` is what the project's checks call for. */
function checkHooks(root: string, env: Env, stopSeconds: number): Finding[] {
  const findings = hostsInUse(root, env).flatMap((host) => checkHost(host, root, env, stopSeconds));
  return findings.length > 0 ? findings : [note('None is installed; only chats need them.', 'Run `tillgreen init`.')];
}

function checkHost(host: Host, root: string, env: Env, stopSeconds: number): Finding[] {
  const { name, title, trustStep } = host;
  const { file, events, stopEvent } = host.hooks;
  const { entries, ours, faults, unreadable } = readSettings(root, host);
  if (unreadable) return [problem(unreadable.message, unreadable.hint)];
  const init = `Run \`tillgreen init --host ${name}\`.`;
  const findings: Finding[] = [];
  if (entries.some(({ command }) => isTaskSolverHook(command)))
    findings.push(warning(`${file} still calls TaskSolver's orchestrate-stop.js.`, init));
  if (ours.length === 0) return [...findings, note(`${title}: not installed.`, init)];

  findings.push(...faults.map((fault) => problem(fault)));
  const missing = events.filter((event) => !ours.some((entry) => entry.event === event));
  if (missing.length > 0) {
    const level = missing.includes(stopEvent) ? problem : warning;
    findings.push(level(`${file} has no hook of ours for ${missing.join(', ')}.`, init));
  }
  if (new Set(ours.map(({ event }) => event)).size < ours.length)
    findings.push(warning(`${file} calls our hook twice for one event.`, init));

  const commands = [...new Set(ours.map(({ command }) => command))];
  for (const command of commands) {
    const found = findsUs(command, root, env);
    if (found === false) findings.push(problem(`${title}: ${NOT_FOUND}`, HOW_TO_INSTALL));
    if (found === undefined)
      findings.push(warning(`${file} has \`${command}\`, which init did not write, and was not checked.`, init));
  }
  for (const other of hosts.filter(({ hooks }) => hooks.alsoRuns === name)) {
    const text = `${other.title} runs the hooks in ${file} as well as its own, because their commands differ.`;
    if (readSettings(root, other).ours.some(({ command }) => !commands.includes(command)))
      findings.push(warning(text, init));
  }

  const limits = stopHookLimits(root, host);
  if (limits && limits.timeoutSeconds < stopSeconds) {
    const text = `${title} ends the loop when checks take over ${limits.timeoutSeconds} s; they should have ${stopSeconds} s.`;
    findings.push(warning(text, init));
  }
  if (typeof limits?.loopLimit === 'number')
    findings.push(warning(`${title} ends the loop after ${limits.loopLimit} rounds (loop_limit).`, init));

  if (findings.length === 0)
    findings.push(fine(`${title}: installed in ${file}, with ${limits?.timeoutSeconds} s for checks.`));
  return trustStep ? [...findings, note(trustStep)] : findings;
}

async function checkMcp(root: string, env: Env): Promise<Finding[]> {
  const findings = hostsInUse(root, env).map((host) =>
    orProblem(() => {
      const { name, title } = host;
      const { file, entryIn } = mcpEntry(host, SERVER_ON_PATH);
      const entry = entryIn(readExactly(join(root, file), file));
      if (entry === undefined) return [note(`${title}: not registered.`, `Run \`tillgreen init --host ${name}\`.`)];
      if (!isOurServer(entry)) return [note(`${title}: the entry in ${file} is your own, and was not checked.`)];
      return findsOurServer(entry, root, env)
        ? [fine(`${title}: registered in ${file}.`)]
        : [warning(`${title}: the command in ${file} cannot find tillgreen.`, HOW_TO_INSTALL)];
    }),
  );
  const all = (await Promise.all(findings)).flat();
  return all.length > 0 ? all : [note('It is not registered; agents can use the commands instead.')];
}

async function checkState(root: string, env: Env): Promise<Finding[]> {
  const project = new Project(root);
  await refuseTrackedState(root, env);
  const goals = await Promise.all(
    project.goalFolders().map((folder) => orProblem(() => [...checkGoal(folder), ...checkJournal(folder)])),
  );
  return [
    ...checkTrust(project),
    ...(goals.length > 0 ? goals.flat() : [fine('No goal has run here.')]),
    ...setAside(env),
  ];
}

function checkTrust(project: Project): Finding[] {
  if (!hosts.some((host) => readSettings(project.root, host).ours.length > 0)) return [];
  if (existsSync(project.folder) && isTrusted(project)) return [fine("The hooks may run this clone's commands.")];
  const text = 'The hooks run no command from this clone until you trust it.';
  return [warning(text, 'Run `tillgreen init`, or start a goal.')];
}

function checkGoal(folder: string): Finding[] {
  const journal = Journal.read(folder);
  if (journal.goal.id === '')
    return [warning(`The journal in ${folder} holds no run.`, 'Run that goal again, or delete the folder.')];
  const { goal, state, branch, tasks } = currentStatus(journal);
  const text = `${goal}: ${state}, with ${progress({ tasks })}.`;
  if (state === 'interrupted')
    return [warning(text, `Carry on with \`tillgreen ${branch === null ? 'resume' : 'run'} ${shellWord(goal)}\`.`)];
  if (state === 'blocked' || state === 'review' || state === 'stopped')
    return [warning(text, `\`tillgreen status ${shellWord(goal)}\` says why.`)];
  return [fine(text)];
}

/** Reads every line, where other commands begin at the snapshot. */
function checkJournal(folder: string): Finding[] {
  const position: Position = { seq: 0, offset: 0 };
  let lost = 0;
  for (const event of readEvents(folder, position))
    if (event.type === 'events-lost') lost += event.seq - event.from + 1;
  const damaged = `${journalFile(folder)} is damaged`;
  if (lost > 0)
    return [
      problem(
        `${damaged}, and has lost ${count(lost, 'event')}.`,
        '`tillgreen log` shows where. If you gave an answer or a rejection there, give it again.',
      ),
    ];
  return position.mended
    ? [warning(`${damaged}. Nothing is lost: its copy has the ${count(position.mended, 'event')}.`, 'Check the disk.')]
    : [];
}

/** Looks in every project's workspaces, since a `kept-` folder outlives its goal and may hold the only copy of some work. */
function setAside(env: Env): Finding[] {
  const mend = 'Take what you need from it, and delete it.';
  return listIfThere(stateFolder(env))
    .flatMap(listIfThere)
    .filter((path) => basename(path).startsWith('kept-'))
    .map((path) => warning(`Work that could not be committed was set aside in ${path}.`, mend));
}
