import { readTool, searchTool } from '../agents/builtin/tools.ts';
import { Notebook } from '../commands/for-agents/notebook.ts';
import { Refusal } from '../errors.ts';
import { realPath } from '../files/files.ts';
import { lessonsIn } from '../memory/lessons.ts';
import { cleanEnv } from '../process/environment.ts';
import { firstStopSignal } from '../process/signals.ts';
import { describeEvent } from '../reasoning/describe-event.ts';
import { HOW_TO_FIT, ModelError, requireEndpoint } from '../reasoning/endpoint.ts';
import { ReActOrchestrator } from '../reasoning/orchestrator.ts';
import type { ExecuteOptions, ReasoningEvent } from '../reasoning/types.ts';
import { learnSecrets } from '../secrets/known.ts';
import { mask } from '../secrets/mask.ts';
import { plainText } from '../text/plain-text.ts';
import { callerHere } from './for-agents.ts';
import { exitCodes, print, printJson, say, warn } from './terminal.ts';

interface ThinkFlags {
  mode: ExecuteOptions['mode'];
  model?: string;
  timeout?: string;
  json?: boolean;
}

export async function think(question: string, flags: ThinkFlags): Promise<void> {
  if (question.trim() === '')
    throw new Refusal('The question is empty.', 'Say: tillgreen think "What does this project do?"');
  const timeout = flags.timeout === undefined ? undefined : Number(flags.timeout);
  if (timeout !== undefined && !(timeout > 0))
    throw new Refusal(`--timeout takes seconds, and "${flags.timeout}" is not a number above 0.`);
  const env = cleanEnv(process.env);
  const { model, provider } = requireEndpoint({ env }, flags.model);
  if (!model) throw new Refusal('No model is named.', `Pass --model ID, or set ${provider.toUpperCase()}_MODEL.`);

  const cwd = realPath(process.cwd());
  learnSecrets({ root: cwd, env });
  const area = { cwd, boundary: cwd, env };
  const notebook = () => new Notebook(callerHere(), { shared: true });
  const orchestrator = new ReActOrchestrator({
    memory: lessonsIn({ notes: () => notebook().list(), write: ({ name, text }) => notebook().write(name, text) }),
    model,
    provider,
    env,
    temperature: null,
    instructions: 'The tools show the folder that the user is in. Use them if the request is about it.',
  }).registerTools([readTool(area), searchTool(area)]);

  const onEvent = (event: ReasoningEvent) => {
    const line = describeEvent(event);
    if (line) say(plainText(line));
  };
  const result = await orchestrator
    .execute(mask(question), { mode: flags.mode, timeout, signal: firstStopSignal(), onEvent })
    .catch((error) => {
      if (!(error instanceof ModelError)) throw error;
      if (error.isTooLong) throw new Refusal(error.message, HOW_TO_FIT);
      throw new Refusal(
        error.message,
        `Check ${provider.toUpperCase()}_BASE_URL, the key and the model's name, or try again later.`,
      );
    });

  if (flags.json) printJson({ schema: 1, ...result });
  else if (result.answer) print(plainText(result.answer));
  if (result.timedOut) warn('The time ran out before there was an answer. Give it more with --timeout SECONDS.');
  if (result.maxIterationsReached) warn('The steps ran out, so the answer may be incomplete.');
  if (result.gaveUp) warn(result.gaveUp);
  if (result.aborted) process.exitCode = exitCodes.interrupted;
  else if (result.timedOut || result.maxIterationsReached || result.gaveUp) process.exitCode = exitCodes.workLeft;
}
