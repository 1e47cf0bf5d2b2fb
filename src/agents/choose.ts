import { delimiter } from 'node:path';
import type { Agent, Turn } from '../engine/agent.ts';
import { type AgentSpec, agentListsOf, agentName, type Goal, withoutAgents } from '../engine/goal.ts';
import { Refusal } from '../errors.ts';
import type { Env } from '../process/environment.ts';
import { withheldFromAgents } from '../secrets/withheld.ts';
import { describeAccount } from './account.ts';
import { accountOf, createAgent, detectAgent, missingAgent, variablesOf, whatAgentReports } from './table.ts';

/** The goal with its agents settled, and those agents by name. */
export function chooseAgents(
  goal: Goal,
  { agent: own, root, isRemote }: { agent?: Agent; root: string; isRemote?: boolean },
  env: Env,
): { goal: Goal; agents: Map<string, Agent> } {
  if (own) {
    const tasks = goal.tasks.map(withoutAgents);
    return {
      goal: { ...goal, tasks, agents: [{ kind: 'own', name: own.name }] },
      agents: new Map([[own.name, own]]),
    };
  }
  const detected = goal.agents.length === 0 ? detectAgent(env) : undefined;
  const defaults = detected ? [detected] : goal.agents;
  // A plan that is finished needs none.
  if (defaults.length === 0 && goal.tasks.some((task) => !task.agents && !task.status)) {
    throw new Refusal(
      'The goal names no agent, and none that tillgreen knows is installed.',
      isRemote
        ? 'Name the one that the workers have, with --agent or --agent-command.'
        : 'Install one, pass --agent builtin to use a model directly, or pass --agent-command CMD to run any program that reads a prompt on stdin.',
    );
  }

  const guard = { goal: goal.path, deny: goal.chat?.guard?.deny, allow: goal.chat?.guard?.allow };
  const agents = new Map<string, Agent>();
  const lists = new Set(agentListsOf({ ...goal, agents: defaults }));
  if (isRemote) {
    // Only a name that no machine could know is refused here.
    for (const spec of [...lists].flat()) createAgent(spec);
    return { goal: { ...goal, agents: defaults }, agents };
  }
  const create = (spec: AgentSpec) => {
    // Copilot may log in with GitHub's token.
    const withheld = withheldFromAgents(goal).filter(
      (name) => env[name] && name !== accountOf(spec, env, root)?.variable,
    );
    const agent = createAgent(spec, { shell: goal.shell, root, guard });
    agents.set(agentName(spec), withEnv(agent, variablesOf(spec, env), withheld));
  };
  for (const list of lists) {
    const isNew = list.some((spec) => !agents.has(agentName(spec)));
    for (const spec of list) create(spec);
    const missing =
      isNew || list.length === 1
        ? list.map((spec) => missingAgent(spec, env, root, modelOf(spec, { ...goal, agents: defaults })))
        : [undefined];
    if (missing.length > 0 && missing.every(Boolean)) throw new Refusal(missing.join('\n'));
  }
  // A task that is added during the run has the goal's.
  if (!lists.has(defaults)) for (const spec of defaults) create(spec);
  return { goal: { ...goal, agents: defaults }, agents };
}

/**
 * A budget that could not be kept is worse than none. A library user's own agent is taken on trust. So is
 * an ACP agent, since only a turn shows what it reports: if that has no cost, the run stops after it.
 */
export function refuseUnpriced(goal: Goal): void {
  const hasPrices = Object.keys(goal.prices ?? {}).length > 0;
  for (const spec of new Set(agentListsOf(goal).flat())) {
    const reports = spec.kind === 'own' || spec.kind === 'acp' ? 'cost' : whatAgentReports(spec);
    if (reports === 'cost' || (reports === 'tokens' && hasPrices)) continue;
    throw new Refusal(
      `--budget cannot be kept: the agent ${agentName(spec)} reports ${reports === 'tokens' ? 'tokens, but no cost' : 'no cost'}.`,
      `${reports === 'tokens' ? "Give its model's `prices` in the goal" : '`prices` help only with an agent that reports tokens. Choose such a one'}, or bound the run with --max-rounds N or --until TIME.`,
    );
  }
}

/** Who pays, in a sentence for each of the goal's agents that can tell. */
export function describeAccounts(goal: Goal, env: Env, root: string): string[] {
  const specs = new Map(
    agentListsOf(goal)
      .flat()
      .map((spec) => [agentName(spec), spec]),
  );
  return [...specs].flatMap(([name, spec]) => {
    const account = accountOf(spec, env, root, modelOf(spec, goal));
    return account ? describeAccount(name, account) : [];
  });
}

/** The first model that the goal names for an agent. A model's name means something to the first of its list only. */
function modelOf(spec: AgentSpec, goal: Goal): string | undefined {
  const chosen = [
    { agents: goal.agents, model: goal.model ?? goal.models?.fast ?? goal.models?.deep },
    ...goal.tasks.flatMap(({ agents = goal.agents, model, reviewer }) => [
      { agents, model },
      { agents, ...reviewer },
    ]),
  ];
  return chosen.find(({ agents: [first = spec] = [], model }) => model && agentName(first) === agentName(spec))?.model;
}

function withEnv(agent: Agent, added: Env, withheld: readonly string[]): Agent {
  if (Object.keys(added).length + withheld.length === 0) return agent;
  const inherited = ({ env }: Turn) =>
    Object.fromEntries(Object.entries(env).filter(([name]) => !withheld.includes(name)));
  // A PATH of its own must not cost it our programs, which come first on the usual one.
  const ours = (turn: Turn): Env =>
    added.PATH === undefined ? {} : { PATH: [turn.env.PATH?.split(delimiter)[0], added.PATH].join(delimiter) };
  return { ...agent, run: (turn) => agent.run({ ...turn, env: { ...inherited(turn), ...added, ...ours(turn) } }) };
}
