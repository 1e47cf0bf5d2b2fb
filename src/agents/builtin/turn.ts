import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Turn, TurnResult, Usage } from '../../engine/agent.ts';
import { describeRefusal, Refusal } from '../../errors.ts';
import { realPath } from '../../files/files.ts';
import { topOf } from '../../journal/project.ts';
import { describeEvent } from '../../reasoning/describe-event.ts';
import { findEndpoint } from '../../reasoning/endpoint.ts';
import { ModelError } from '../../reasoning/model-error.ts';
import { ReActOrchestrator } from '../../reasoning/orchestrator.ts';
import type { ReasoningEvent, TokenUsage } from '../../reasoning/types.ts';
import { sections } from '../../text/markdown.ts';
import { type BuiltinSettings, builtinMissing } from '../builtin.ts';
import { failure, troubleOfStatus } from '../trouble.ts';
import { readTool, searchTool } from './reading-tools.ts';
import { shellTool } from './shell-tool.ts';
import type { Workspace } from './workspace.ts';
import { editTool, writeTool } from './writing-tools.ts';

/** The engine's time-outs rule. The step limits only end a model that goes round in circles. */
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

/** How often a reply that is still arriving counts as a sign of life. */
const ALIVE_MS = 2000;

/** `service` is shared by the turns of a run. */
export async function takeTurn(
  turn: Turn,
  settings: BuiltinSettings,
  service: { hasAnswered: boolean },
): Promise<TurnResult> {
  const { env, signal } = turn;
  const asked = turn.model ?? settings.model;
  const missing = builtinMissing([], env, asked);
  if (missing) return { outcome: 'unusable', message: missing };
  const { model, provider } = findEndpoint({ env }, asked) ?? {};

  const cwd = realPath(turn.cwd);
  const workspace: Workspace = { cwd, env, boundary: topOf(cwd) ?? cwd };
  const scope = { ...settings.guard, root: cwd };
  const shell = shellTool(workspace, scope, {
    shell: settings.shell,
    onOutput: (text) => turn.emit({ type: 'output', text }),
  });
  const notes = ['AGENTS.md', 'CLAUDE.md'].find((name) => existsSync(join(cwd, name)));
  const orchestrator = new ReActOrchestrator({
    ...LIMITS,
    memory: turn.lessons,
    model,
    provider,
    env,
    // Many reasoning models refuse any other than their own.
    temperature: null,
    contextTokens: settings.contextTokens,
    instructions: sections(INSTRUCTIONS, notes && `First read ${notes}, which holds the project's own rules.`),
  }).registerTools([
    readTool(workspace),
    searchTool(workspace),
    editTool(workspace, scope),
    writeTool(workspace, scope),
    shell,
  ]);

  const report = reporter(turn, model);
  const onEvent = (event: ReasoningEvent) => {
    if (event.type === 'delta' || event.type === 'action') service.hasAnswered = true;
    report(event);
  };
  try {
    const result = await orchestrator.execute(turn.prompt, { mode: settings.mode, signal, onEvent });
    const usage = usageOf(result.usage, model);
    if (result.aborted) return { outcome: 'failed', message: 'The built-in agent was stopped.', usage };
    if (!result.maxIterationsReached) return { outcome: 'finished', message: result.answer, usage };
    return { outcome: 'failed', message: `It ran out of steps after ${result.iterations}. ${result.answer}`, usage };
  } catch (error) {
    if (error instanceof Refusal) return { outcome: 'unusable', message: describeRefusal(error, ' ') };
    if (!(error instanceof ModelError)) throw error;
    return { ...endOf(error, `${provider?.toUpperCase()}`, service.hasAnswered), usage: usageOf(error.usage, model) };
  } finally {
    await shell.settled();
  }
}

/** `prefix` is that of the endpoint's variables. */
function endOf({ status, message, retryAfter }: ModelError, prefix: string, hasAnswered: boolean): TurnResult {
  // An endpoint that has never answered is more likely mistyped, or not started, than down for a while.
  const isUnreachable = status === undefined && !hasAnswered && /ECONNREFUSED|ENOTFOUND|bad port/.test(message);
  if (isUnreachable || status === 403 || status === 404)
    return { outcome: 'unusable', message: `${message}. Check ${prefix}_BASE_URL, the key and the model's name.` };
  const isUnpaid = /exceeded your current quota|credit balance is too low/i.test(message);
  const trouble = isUnpaid ? 'credit' : status === undefined ? 'outage' : troubleOfStatus(status);
  const agent = { title: 'The built-in agent', login: `Set ${prefix}_API_KEY to a valid key.` };
  return failure(agent, trouble, message, retryAfter && Date.now() + retryAfter * 1000);
}

function reporter({ emit }: Turn, model: string | undefined): (event: ReasoningEvent) => void {
  let aliveAt = performance.now();
  return (event) => {
    switch (event.type) {
      case 'delta':
        if (performance.now() - aliveAt < ALIVE_MS) return;
        aliveAt = performance.now();
        return emit({ type: 'output', text: '' });
      case 'action': {
        const { command, pattern, path } = Object(event.params);
        return emit({
          type: 'tool-call',
          id: event.id,
          name: event.tool,
          detail: String(command ?? pattern ?? path ?? ''),
        });
      }
      case 'observation':
        return emit({ type: 'tool-result', id: event.id, ok: event.ok, output: event.text });
      case 'usage':
        return emit({ type: 'usage', usage: usageOf(event.usage, model) ?? {} });
      case 'mode':
        return emit({ type: 'output', text: `${describeEvent(event)}\n` });
      default:
        return emit({ type: 'text', text: event.type === 'answer' ? event.text : (describeEvent(event) ?? '') });
    }
  };
}

function usageOf(usage: TokenUsage | undefined, model: string | undefined): Usage | undefined {
  return usage && { ...usage, inputTokens: usage.inputTokens - usage.cachedTokens, model };
}
