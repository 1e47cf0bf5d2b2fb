import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createAgent, detectAgent, missingAgent } from '../../agents/table.ts';
import { agentName, type Goal } from '../../engine/goal.ts';
import { Refusal } from '../../errors.ts';
import { git } from '../../git/git.ts';
import { Repository } from '../../git/repository.ts';
import { DEFAULTS_FILE } from '../../install/defaults-file.ts';
import { hosts } from '../../install/hosts/table.ts';
import { defaultGoal, LEAST_STOP_SECONDS, stopSecondsFor } from '../../install/stop-timeout.ts';
import { topOf } from '../../journal/project.ts';
import type { Env } from '../../process/environment.ts';
import { findProgram } from '../../process/find-program.ts';
import { type Finding, fine, note, orProblem, problem, warning } from './finding.ts';
import { checkHooks } from './hooks.ts';
import { checkMcp } from './mcp.ts';
import { checkState } from './state.ts';

/** Looks at a project. It changes nothing, and starts no program but git. */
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
    const isPlainFolder = topOf(root) === undefined;
    if (!(error instanceof Refusal && error.message.startsWith(root) && isPlainFolder)) throw error;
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
  if (agents.length > 0)
    return [
      ...programs,
      problem(
        agents.map((agent) => missingAgent(agent, env, root, model)).join('\n'),
        `Or change \`agent\` in ${DEFAULTS_FILE}.`,
      ),
    ];
  return [
    ...programs,
    warning(
      'No agent that `run` knows is on the PATH.',
      'Install one, such as Claude Code or Codex, or give `run` an --agent-command. Chats need neither.',
    ),
  ];
}

function checkDefaults(root: string, { gates }: Goal): Finding[] {
  if (!existsSync(join(root, DEFAULTS_FILE)))
    return [note(`There is no ${DEFAULTS_FILE}.`, "`tillgreen init` writes one with the project's checks.")];
  return gates.length > 0
    ? [fine(`${DEFAULTS_FILE} has the gates ${gates.join(', ')}.`)]
    : [
        warning(
          `${DEFAULTS_FILE} has no gates, so nothing notices when a task breaks other code.`,
          'Add your test command under `gates`.',
        ),
      ];
}
