import { type ClientContext, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk';
import * as z from 'zod/mini';
import type { Turn, TurnResult, Usage } from '../../engine/agent.ts';
import { TROUBLES } from '../claude.ts';
import { count, maybe, number, text } from '../fields.ts';
import { failure, type Trouble, troubleOfStatus } from '../trouble.ts';
import type { Updates } from './updates.ts';

const AUTH_REQUIRED = -32000;
/** The Claude adapter, up to 0.49 at least, gives the cost of its process where the protocol asks for the session's. */
const COST_IS_PER_PROCESS = /\/claude-agent-acp 0\.[1-4]?\d\./;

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
const Stopped = z.object({ stopReason: text, usage: maybe(Tokens) });
const ErrorData = z.object({ errorKind: text, details: text, message: text });

/** Our side of the protocol, from `initialize` to the prompt's answer. */
export class Session {
  readonly #turn: Turn;
  readonly #updates: Updates;
  readonly #title: string;
  #greeting: z.infer<typeof Greeting> | undefined;
  #cancel: (() => void) | undefined;

  constructor(turn: Turn, updates: Updates, title: string) {
    this.#turn = turn;
    this.#updates = updates;
    this.#title = title;
  }

  get greeted(): boolean {
    return this.#greeting !== undefined;
  }

  /** Returns false if no prompt has been sent yet. */
  cancel(): boolean {
    this.#cancel?.();
    return this.#cancel !== undefined;
  }

  async run(agent: ClientContext): Promise<TurnResult> {
    try {
      return await this.#converse(agent);
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      const advice = this.#greeting?.authMethods[0]?.description;
      const who = { title: this.#title, login: advice ? `To log in: ${advice}` : 'Start it by hand, and log in.' };
      const usage = this.#usage(undefined, this.#turn.model);
      return { ...failure(who, troubleOf(error), describe(error)), ...(usage && { usage }) };
    }
  }

  async #converse(agent: ClientContext): Promise<TurnResult> {
    const { prompt, resume, signal } = this.#turn;
    // With no capabilities of ours on offer, the agent edits files and runs commands by itself.
    const hello = { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} };
    const greeting = Greeting.parse(Object(await agent.request('initialize', hello)));
    this.#greeting = greeting;
    if (greeting.protocolVersion !== PROTOCOL_VERSION) {
      const versions = `version ${greeting.protocolVersion} of the Agent Client Protocol, and tillgreen version ${PROTOCOL_VERSION}`;
      return { outcome: 'unusable', message: `${this.#title} speaks ${versions}.` };
    }

    const opened = await this.#open(agent).catch(async (error) => {
      // Cursor's agent takes up its saved login only when it is asked to. Other methods may open a browser.
      if (error?.code !== AUTH_REQUIRED || !greeting.authMethods.some(({ id }) => id === 'cursor_login')) throw error;
      await agent.request('authenticate', { methodId: 'cursor_login' });
      return this.#open(agent);
    });
    const sessionId = resume?.session ?? opened.sessionId;
    if (!sessionId) return { outcome: 'failed', message: `${this.#title} opened no session.` };
    const { model, refusal } = await this.#chooseModel(agent, sessionId, opened);
    if (refusal) return { outcome: 'unusable', message: `${this.#title} cannot use the model ${model}: ${refusal}` };

    signal.throwIfAborted();
    this.#updates.begin();
    this.#cancel = () => void agent.notify('session/cancel', { sessionId }).catch(() => {});
    const answer = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: prompt }] });
    const { stopReason, usage: tokens } = Stopped.parse(Object(answer));
    const usage = this.#usage(tokens, model);
    if (usage) this.#updates.emit({ type: 'usage', usage });
    const said = this.#updates.lastText.trim();
    if (stopReason !== 'end_turn')
      return { outcome: 'failed', message: `${said}\n${this.#title} stopped early: ${stopReason}.`.trim(), usage };
    return { outcome: 'finished', message: said, usage, ...(this.#resumeMethod && { session: sessionId }) };
  }

  /** `session/resume` spares us the replay of the whole conversation. */
  get #resumeMethod(): string | undefined {
    const { loadSession, sessionCapabilities } = this.#greeting?.agentCapabilities ?? {};
    return sessionCapabilities?.resume ? 'session/resume' : loadSession ? 'session/load' : undefined;
  }

  async #open(agent: ClientContext): Promise<z.infer<typeof Opened>> {
    const { cwd, resume } = this.#turn;
    const method: string = resume ? (this.#resumeMethod ?? 'session/load') : 'session/new';
    return Opened.parse(Object(await agent.request(method, { cwd, mcpServers: [], sessionId: resume?.session })));
  }

  async #chooseModel(
    agent: ClientContext,
    sessionId: string,
    { configOptions, models }: z.infer<typeof Opened>,
  ): Promise<{ model?: string; refusal?: string }> {
    const { model } = this.#turn;
    const option = configOptions.find(({ id, category }) => (category ?? id) === 'model');
    const current = option?.currentValue ?? models?.currentModelId;
    if (!model || model === current) return { model: current };
    try {
      if (option?.id)
        await agent.request('session/set_config_option', { sessionId, configId: option.id, value: model });
      else if (models) await agent.request('session/set_model', { sessionId, modelId: model });
      else return { model, refusal: 'it offers no choice of model. Name the model in its command instead.' };
      return { model };
    } catch (error) {
      if (!(error instanceof RequestError) || troubleOf(error)) throw error;
      return { model, refusal: describe(error) };
    }
  }

  #usage(tokens: z.infer<typeof Tokens> | undefined, model: string | undefined): Usage | undefined {
    const total = this.#updates.costUsd;
    const earlier = this.#turn.resume?.usage;
    const { name = '', version = '' } = this.#greeting?.agentInfo ?? {};
    const before = earlier?.estimated || COST_IS_PER_PROCESS.test(`${name} ${version}`) ? 0 : (earlier?.costUsd ?? 0);
    // The total covers the whole session, so earlier turns are taken off. If it has not grown, it restarted from zero.
    const costUsd = total !== undefined && total > before ? total - before : total;
    // opencode counts only the last request of a turn, and an estimate from that would be far too low.
    const counts = name === 'OpenCode' ? undefined : tokens;
    if (!counts && costUsd === undefined) return undefined;
    return { ...(counts && countsOf(counts)), ...(costUsd !== undefined && { costUsd }), ...(model && { model }) };
  }
}

/** Some agents count cached tokens in their input, and some beside it. The total tells which. */
function countsOf({
  inputTokens,
  outputTokens,
  cachedReadTokens,
  cachedWriteTokens,
  totalTokens,
}: z.infer<typeof Tokens>) {
  const areBeside = totalTokens >= inputTokens + outputTokens + cachedReadTokens + cachedWriteTokens;
  return {
    inputTokens: areBeside ? inputTokens + cachedWriteTokens : Math.max(0, inputTokens - cachedReadTokens),
    cachedTokens: cachedReadTokens,
    outputTokens,
  };
}

function troubleOf({ code, data }: RequestError): Trouble | undefined {
  if (code === AUTH_REQUIRED) return 'login';
  // Gemini CLI gives the HTTP status as the code, but 500 also for every error of its own.
  return TROUBLES.get(ErrorData.safeParse(data).data?.errorKind) ?? (code === 500 ? undefined : troubleOfStatus(code));
}

function describe({ message, data }: RequestError): string {
  const { details, message: more } = ErrorData.safeParse(data).data ?? {};
  return [message, details ?? more].filter(Boolean).join(': ');
}
