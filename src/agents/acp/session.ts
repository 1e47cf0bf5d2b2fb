import { type ClientContext, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk';
import * as z from 'zod/mini';
import type { Turn, TurnResult } from '../../engine/agent.ts';
import { TROUBLES } from '../claude.ts';
import { count, maybe, number, text, withoutCached } from '../fields.ts';
import { failure, type Trouble, troubleOfStatus } from '../trouble.ts';
import type { Updates } from './updates.ts';

const AUTH_REQUIRED = -32000;
/** The Claude adapter, up to 0.49 at least, gives the cost of its process where the protocol asks for the session's. */
const COST_IS_PER_PROCESS = /\/claude-agent-acp 0\.[1-4]?\d\./;

/** The protocol has no error for a usage limit, so programs pass on their service's words, even as the agent's own. */
const LIMIT =
  /^(?:[\w ]*error: )?(?:You.ve hit your (?:\w+ )?limit|Claude AI usage limit reached|\[API Error: You have exhausted your|\[resource_exhausted\])/i;

const Greeting = z.object({
  protocolVersion: number,
  agentInfo: maybe(z.object({ name: text, version: text })),
  authMethods: z.catch(z.array(z.object({ id: text, description: text })), []),
  agentCapabilities: maybe(
    z.object({
      loadSession: maybe(z.boolean()),
      sessionCapabilities: maybe(z.object({ resume: maybe(z.object({})) })),
    }),
  ),
});
const Opened = z.object({
  sessionId: text,
  configOptions: z.catch(z.array(z.object({ id: text, category: text, currentValue: text })), []),
  /** How agents that predate `configOptions` offer models. */
  models: maybe(z.object({ currentModelId: text })),
});
const Tokens = z.object({
  inputTokens: count,
  outputTokens: count,
  cachedReadTokens: count,
  cachedWriteTokens: count,
  totalTokens: count,
});
type Tokens = z.infer<typeof Tokens>;
const Stopped = z.object({ stopReason: text, usage: maybe(Tokens) });
const ErrorData = z.object({ errorKind: text, details: text, message: text });

/** How far a conversation has got. */
export interface Progress {
  greeting?: z.infer<typeof Greeting>;
  /** Set once the prompt has been sent. */
  cancel?(): void;
}

/** Our side of the protocol, from `initialize` to the prompt's answer. */
export async function converse(
  agent: ClientContext,
  turn: Turn,
  updates: Updates,
  title: string,
  progress: Progress,
): Promise<TurnResult> {
  const { cwd, prompt, resume, signal } = turn;
  const ask = async <T>(schema: z.ZodMiniType<T>, method: string, params: object) =>
    schema.parse(Object(await agent.request(method, params)));
  try {
    // With no capabilities of ours on offer, the agent edits files and runs commands by itself.
    progress.greeting = await ask(Greeting, 'initialize', {
      protocolVersion: PROTOCOL_VERSION,
      clientCapabilities: {},
    });
    const { protocolVersion, authMethods, agentCapabilities: can } = progress.greeting;
    if (protocolVersion !== PROTOCOL_VERSION) {
      const versions = `version ${protocolVersion} of the Agent Client Protocol, and tillgreen version ${PROTOCOL_VERSION}`;
      return { outcome: 'unusable', message: `${title} speaks ${versions}.` };
    }

    // `session/resume` spares us the replay of the whole conversation.
    const resumes = can?.sessionCapabilities?.resume;
    const method = resume ? (resumes ? 'session/resume' : 'session/load') : 'session/new';
    const open = () => ask(Opened, method, { cwd, mcpServers: [], sessionId: resume?.session });
    const opened = await open().catch(async (error) => {
      // Cursor's agent takes up its saved login only when it is asked to. Other methods may open a browser.
      if (error?.code !== AUTH_REQUIRED || !authMethods.some(({ id }) => id === 'cursor_login')) throw error;
      await agent.request('authenticate', { methodId: 'cursor_login' });
      return open();
    });
    const sessionId = resume?.session ?? opened.sessionId;
    if (!sessionId) return { outcome: 'failed', message: `${title} opened no session.` };
    const { model, refusal } = await chooseModel(agent, sessionId, turn.model, opened);
    if (refusal) return { outcome: 'unusable', message: `${title} cannot use the model ${model}: ${refusal}` };

    signal.throwIfAborted();
    updates.begin();
    progress.cancel = () => void agent.notify('session/cancel', { sessionId }).catch(() => {});
    const stopped = await ask(Stopped, 'session/prompt', { sessionId, prompt: [{ type: 'text', text: prompt }] });
    const usage = usageOf({ resume, model }, progress, updates.costUsd, stopped.usage);
    if (usage) updates.emit({ type: 'usage', usage });
    const said = updates.lastText.trim();
    if (!updates.hasCalledTools && LIMIT.test(said)) return { outcome: 'limited', message: said, usage };
    if (stopped.stopReason !== 'end_turn')
      return { outcome: 'failed', message: `${said}\n${title} stopped early: ${stopped.stopReason}.`.trim(), usage };
    return { outcome: 'finished', message: said, usage, ...((resumes || can?.loadSession) && { session: sessionId }) };
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    const advice = progress.greeting?.authMethods[0]?.description;
    const who = { title, login: advice ? `To log in: ${advice}` : 'Start it by hand, and log in.' };
    const usage = usageOf(turn, progress, updates.costUsd);
    return { ...failure(who, troubleOf(error), describe(error)), ...(usage && { usage }) };
  }
}

async function chooseModel(
  agent: ClientContext,
  sessionId: string,
  model: string | undefined,
  opened: z.infer<typeof Opened>,
) {
  const option = opened.configOptions.find(({ id, category }) => (category ?? id) === 'model');
  const current = option?.currentValue ?? opened.models?.currentModelId;
  if (!model || model === current) return { model: current };
  try {
    if (option?.id) await agent.request('session/set_config_option', { sessionId, configId: option.id, value: model });
    else if (opened.models) await agent.request('session/set_model', { sessionId, modelId: model });
    else return { model, refusal: 'it offers no choice of model. Name the model in its command instead.' };
    return { model };
  } catch (error) {
    if (!(error instanceof RequestError) || troubleOf(error)) throw error;
    return { model, refusal: describe(error) };
  }
}

function usageOf({ resume, model }: Partial<Turn>, { greeting }: Progress, total?: number, tokens?: Tokens) {
  const earlier = resume?.usage;
  const { name = '', version = '' } = greeting?.agentInfo ?? {};
  const before = earlier?.estimated || COST_IS_PER_PROCESS.test(`${name} ${version}`) ? 0 : (earlier?.costUsd ?? 0);
  // The total covers the whole session, so earlier turns are taken off. If it has not grown, it restarted from zero.
  const costUsd = total !== undefined && total > before ? total - before : total;
  // opencode counts only the last request of a turn, and an estimate from that would be far too low.
  const counts = name === 'OpenCode' ? undefined : tokens;
  if (!counts && costUsd === undefined) return undefined;
  return { ...(counts && countsOf(counts)), ...(costUsd !== undefined && { costUsd }), ...(model && { model }) };
}

/** Some agents count cached tokens in their input, and some beside it. The total tells which. */
function countsOf({ inputTokens, outputTokens, cachedReadTokens, cachedWriteTokens, totalTokens }: Tokens) {
  const whole = inputTokens + cachedReadTokens + cachedWriteTokens;
  return withoutCached(totalTokens >= whole + outputTokens ? whole : inputTokens, cachedReadTokens, outputTokens);
}

function troubleOf(error: RequestError): Trouble | undefined {
  const { code, data } = error;
  if (code === AUTH_REQUIRED) return 'login';
  if (LIMIT.test(describe(error))) return 'limit';
  // Gemini CLI gives the HTTP status as the code, but 500 also for every error of its own.
  return TROUBLES.get(ErrorData.safeParse(data).data?.errorKind) ?? (code === 500 ? undefined : troubleOfStatus(code));
}

function describe({ message, data }: RequestError): string {
  const { details, message: more } = ErrorData.safeParse(data).data ?? {};
  return [message, details ?? more].filter(Boolean).join(': ');
}
