import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Turn, TurnResult, Usage } from '../../engine/agent.ts';
import { describeRefusal, Refusal } from '../../errors.ts';
import { realPath } from '../../files/files.ts';
import { topOf } from '../../journal/project.ts';
import type { Mode } from '../../reasoning/complexity.ts';
import { describeEvent } from '../../reasoning/describe-event.ts';
import { findEndpoint, HOW_TO_FIT, ModelError } from '../../reasoning/endpoint.ts';
import { ReActOrchestrator } from '../../reasoning/orchestrator.ts';
import type { ReasoningEvent, TokenUsage } from '../../reasoning/types.ts';
import { sections } from '../../text/markdown.ts';
import type { AgentOptions } from '../named-agent.ts';
import { failure, troubleOfStatus } from '../trouble.ts';
import { editTool, readTool, searchTool, shellTool, type ToolArea, writeTool } from './tools.ts';

/** The engine times the turn, so the loop has no time-outs. The step limits only stop a model that goes in circles. */
const LIMITS = {
  system1Timeout: Infinity,
  system2Timeout: Infinity,
  maxIterationsSystem1: 25,
  maxIterationsSystem2: 150,
  reflectEvery: 8,
};

const INSTRUCTIONS =
  'You are a software engineer who works unattended in a project. Read code before you change it, keep to its style, ' +
  'and run the checks that the task names before you finish. End with a short account of what you did.';

/** While a reply streams in, an empty event this often keeps the turn from being stopped as idle. */
const ALIVE_MS = 2000;

/** `endpoint` records, across the turns of a run, whether the model's server has ever answered. */
export async function takeTurn(
  turn: Turn,
  settings: AgentOptions & { model?: string; contextTokens?: number; maxOutputTokens?: number; mode: Mode | 'auto' },
  endpoint: { hasAnswered: boolean },
): Promise<TurnResult> {
  const { env, signal } = turn;
  const { model, provider } = findEndpoint({ env }, settings.model) ?? {};

  const cwd = realPath(turn.cwd);
  const area: ToolArea = { cwd, env, boundary: topOf(cwd) ?? cwd };
  const scope = { ...settings.guard, root: cwd };
  const shell = shellTool(area, scope, settings.shell, turn.emit);
  const notes = ['AGENTS.md', 'CLAUDE.md'].find((name) => existsSync(join(cwd, name)));
  const orchestrator = new ReActOrchestrator({
    ...LIMITS,
    memory: turn.lessons,
    model,
    provider,
    env,
    // Many reasoning models refuse any temperature but their default.
    temperature: null,
    contextTokens: settings.contextTokens,
    maxOutputTokens: settings.maxOutputTokens,
    instructions: sections(INSTRUCTIONS, notes && `First read ${notes}, which holds the project's own rules.`),
  }).registerTools([readTool(area), searchTool(area), editTool(area, scope), writeTool(area, scope), shell]);

  const report = reporter(turn, model);
  const onEvent = (event: ReasoningEvent) => {
    if (event.type === 'delta' || event.type === 'action') endpoint.hasAnswered = true;
    report(event);
  };
  const waiting: { text: string; taken(): void }[] = [];
  turn.onMessage?.((text) => new Promise((taken) => waiting.push({ text, taken })));
  const takeMessages = () =>
    waiting.splice(0).map(({ text, taken }) => {
      taken();
      return text;
    });
  // An attempt that failed shows that the task is not easy, whatever its wording.
  const mode = settings.mode === 'auto' && turn.attempt > 1 ? 'system2' : settings.mode;
  // The rules that end every prompt would make any task look hard.
  const [routeBy] = turn.prompt.split('\n## Rules\n');
  try {
    const result = await orchestrator.execute(turn.prompt, { mode, routeBy, signal, onEvent, takeMessages });
    const usage = usageOf(result.usage, model);
    if (result.aborted) return { outcome: 'failed', message: 'The built-in agent was stopped.', usage };
    if (result.gaveUp) return { outcome: 'failed', message: result.gaveUp, usage };
    if (!result.maxIterationsReached) return { outcome: 'finished', message: result.answer, usage };
    return { outcome: 'failed', message: `It ran out of steps after ${result.iterations}. ${result.answer}`, usage };
  } catch (error) {
    if (error instanceof Refusal) return { outcome: 'unusable', message: describeRefusal(error, ' ') };
    if (!(error instanceof ModelError)) throw error;
    const result = resultOfError(error, `${provider?.toUpperCase()}`, endpoint.hasAnswered);
    return { ...result, usage: usageOf(error.usage, model) };
  } finally {
    await shell.settled();
  }
}

/** `prefix` begins the endpoint's variables: OPENAI or ANTHROPIC. */
function resultOfError(error: ModelError, prefix: string, hasAnswered: boolean): TurnResult {
  const { status, message, retryAfter } = error;
  if (error.isTooLong) return { outcome: 'failed', message: `${message}\n${HOW_TO_FIT}` };
  // An endpoint that has never answered is more likely mistyped, or not started, than down for a while.
  const isUnreachable = status === undefined && !hasAnswered && /ECONNREFUSED|ENOTFOUND|bad port/.test(message);
  if (isUnreachable || status === 403 || status === 404)
    return { outcome: 'unusable', message: `${message}. Check ${prefix}_BASE_URL, the key and the model's name.` };
  // llama.cpp gives this the status of an outage, which no waiting would end.
  if (/jinja|does not support tools|enable-auto-tool-choice/i.test(message))
    return { outcome: 'unusable', message: `${message}\nServe a model whose chat template takes tools.` };
  const isUnpaid = /exceeded your current quota|credit balance is too low/i.test(message);
  const trouble = isUnpaid ? 'credit' : status === undefined ? 'outage' : troubleOfStatus(status);
  const agent = { title: 'The built-in agent', login: `Set ${prefix}_API_KEY to a valid key.` };
  return failure(agent, trouble, message, retryAfter && Date.now() + retryAfter * 1000);
}

function reporter({ emit, role }: Turn, model: string | undefined): (event: ReasoningEvent) => void {
  let aliveAt = performance.now();
  // All that a planner says may be read as its draft.
  const remark = (type: 'text' | 'output', text: string) => emit({ type, text: role === 'planner' ? '' : text });
  return (event) => {
    switch (event.type) {
      case 'delta':
        if (performance.now() - aliveAt < ALIVE_MS) return;
        aliveAt = performance.now();
        return emit({ type: 'output', text: '' });
      case 'action': {
        const { command, pattern, path } = Object(event.params);
        const detail = String(command ?? pattern ?? path ?? '');
        return emit({ type: 'tool-call', id: event.id, name: event.tool, detail });
      }
      case 'observation':
        return emit({ type: 'tool-result', id: event.id, ok: event.ok, output: event.text });
      case 'usage':
        return emit({ type: 'usage', usage: usageOf(event.usage, model) ?? {} });
      case 'mode':
        return remark('output', `${describeEvent(event)}\n`);
      case 'answer':
        return emit({ type: 'text', text: event.text });
      default:
        return remark('text', describeEvent(event) ?? '');
    }
  };
}

function usageOf(usage: TokenUsage | undefined, model: string | undefined): Usage | undefined {
  return usage && { ...usage, inputTokens: usage.inputTokens - usage.cachedTokens, model };
}
