// The variables that checks and set-up do not inherit: they run code that an agent wrote, and need neither.

import { agentListsOf, type Goal } from '../engine/goal.ts';
import type { Env } from '../process/environment.ts';
import { escapeRegExp } from '../text/text.ts';
import { captures } from './shapes.ts';
import { isTelling, secretsAmong } from './values.ts';

export type Withholding = Partial<Pick<Goal, 'agents' | 'tasks' | 'notify' | 'passEnv' | 'issues'>>;

const MODEL_KEY =
  /^(?:(?:ANTHROPIC|CLAUDE|OPENAI|AZURE_OPENAI|CODEX|CURSOR|GEMINI|GOOGLE_GENERATIVE_AI|COPILOT|OPENCODE|OPENROUTER|GROQ|MISTRAL|DEEPSEEK|XAI|TOGETHER|FIREWORKS|CEREBRAS|COHERE|PERPLEXITY|MOONSHOT|DASHSCOPE|OLLAMA|AI_GATEWAY)_(?:\w+_)?(?:KEY|TOKEN)(?:_\d+)?|GOOGLE_API_KEY|AWS_BEARER_TOKEN_BEDROCK)$/i;
/** A webhook's address may name these, and every program needs them. */
const EVERYDAY = /^(?:HOME|USER|LOGNAME|HOST|HOSTNAME|PATH|PORT|PWD|TILLGREEN_\w+)$/;

const variablesIn = (text: string) =>
  captures(text, /(?:\$\{?|%(?=\w+%))([A-Za-z_]\w*)/g).filter((name) => !EVERYDAY.test(name));

/** Where issues steer the agents, the token that read them is ours alone. Any other goal may need it for its packages. */
const gitHubTokens = ({ issues }: Withholding) =>
  issues ? ['GH_TOKEN', 'GITHUB_TOKEN', 'GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'] : [];

/** Agents need their model keys, so they go without only these. */
export function withheldFromAgents(goal: Withholding): string[] {
  return gitHubTokens(goal).filter((name) => !goal.passEnv?.includes(name));
}

/** The set variables that hold a model's key, a `notify` address or GitHub's token. */
function privateVariables(goal: Withholding, env: Env): string[] {
  const { agents = [], tasks = [], notify = [] } = goal;
  const isSecretAs = (name: string, source: string) => secretsAmong([[name, env[source]]]).length > 0;
  // `API_KEY: $SECOND_ACCOUNT` makes a key of a variable that is not named like one.
  const ofAgents = [...agents, ...agentListsOf({ tasks }).flat()]
    .flatMap((agent) => Object.entries(agent.env ?? {}))
    .flatMap(([name, value]) => variablesIn(value).filter((source) => isSecretAs(name, source)));
  const addresses = notify.flatMap((target) =>
    'webhook' in target
      ? variablesIn(target.webhook)
      : variablesIn(target.command).filter(
          (name) => /^https?:/.test(env[name] ?? '') || /TOPIC|HOOK/i.test(name) || isSecretAs(name, name),
        ),
  );
  const keys = Object.keys(env).filter((name) => MODEL_KEY.test(name));
  return [...new Set([...keys, ...ofAgents, ...addresses, ...gitHubTokens(goal)])].filter((name) => env[name]);
}

/** The keys and addresses themselves. `pass_env` makes them no less secret. */
export function withheldValues(goal: Withholding, env: Env): string[] {
  const written = (goal.notify ?? []).flatMap((target) =>
    'webhook' in target && !target.webhook.includes('$') ? target.webhook : [],
  );
  return [...privateVariables(goal, env).map((name) => env[name]?.trim() ?? ''), ...written].filter(isTelling);
}

/** `notify` with nothing in it but the names of its variables, for a machine that must withhold them and never notifies. */
export function withoutAddresses(notify: Goal['notify']): Goal['notify'] {
  const names = (text: string) =>
    variablesIn(text)
      .map((name) => `$${name}`)
      .join(' ');
  const named = notify?.map((target) =>
    'webhook' in target ? { webhook: names(target.webhook) } : { command: names(target.command) },
  );
  return named?.some((target) => Object.values(target).some(Boolean)) ? named : undefined;
}

/** What a check inherits of `env`, and the names of what it does not. */
export function withhold(goal: Withholding, env: Env): { env: Env; withheld: string[] } {
  const withheld = privateVariables(goal, env).filter((name) => !goal.passEnv?.includes(name));
  return { env: Object.fromEntries(Object.entries(env).filter(([name]) => !withheld.includes(name))), withheld };
}

const WANTS_A_KEY =
  /api[ _-]?key|auth(?:entication|orization)?[ _-]?(?:token|error|failed)|unauthori[sz]ed|credentials/i;

/**
 * What to add to a failure that may be for want of a withheld variable. `said` is its command and its output. If that
 * names none, the advice is for those that the project `uses`.
 */
export function adviceOnWithheld(
  { passEnv = [] }: Withholding,
  withheld: readonly string[],
  said: string,
  uses: (names: readonly string[]) => Iterable<string> = () => [],
): string {
  const keys = withheld.filter((name) => MODEL_KEY.test(name));
  const named = withheld.filter((name) => new RegExp(`\\b${escapeRegExp(name)}\\b`).test(said));
  const wanted = named.length > 0 ? named : WANTS_A_KEY.test(said) ? keys : [...uses(keys)];
  if (wanted.length === 0) return '';
  const line = `pass_env: [${[...passEnv, ...wanted].join(', ')}]`;
  return `\n[Checks and set-up do not get ${wanted.join(', ')}. If this one needs that, the user can add to the goal: ${line}]`;
}
