import { setTimeout as sleep } from 'node:timers/promises';
import { type AnyMessage, client, type PermissionOption, type Stream } from '@agentclientprotocol/sdk';
import * as z from 'zod/mini';
import type { Turn, TurnResult } from '../../engine/agent.ts';
import type { Needs } from '../../process/confinement.ts';
import { isNotStarted } from '../../process/not-found.ts';
import { Dialogue } from '../dialogue.ts';
import { converse, type Progress } from './session.ts';
import { Updates } from './updates.ts';

/** How long to wait for the answer to `session/cancel`, which may still carry the turn's usage. */
const CANCEL_MS = 2000;
/** How long the program may take to save its conversation and exit. */
const LINGER_MS = 3000;

const Id = z.union([z.string(), z.number()]);
const Message = z.object({
  jsonrpc: z.literal('2.0'),
  id: z.optional(Id),
  method: z.optional(z.string()),
  params: z.optional(z.unknown()),
});
const anything = z.unknown();

/** One turn: a process of its own, one session and one prompt. */
export async function acpTurn(
  command: string,
  shell: string | undefined,
  turn: Turn,
  needs?: Needs,
): Promise<TurnResult> {
  const updates = new Updates((event) => dialogue.emit(event));
  const incoming = new TransformStream<AnyMessage, AnyMessage>();
  const toLibrary = incoming.writable.getWriter();
  const awaited = new Set<unknown>();

  // The library prints any message that it does not expect, so it is given only the agent's requests and the answers
  // to its own. Everything else is read or logged here.
  const dialogue: Dialogue = new Dialogue(turn, {
    command,
    shell,
    needs,
    onMessage(json) {
      const { id, method, params } = Message.safeParse(json).data ?? {};
      if (id === undefined) return method === 'session/update' && updates.read(params);
      if (method === undefined && !awaited.delete(id)) return false;
      if (method === 'session/request_permission') updates.readPermission(params);
      toLibrary.write(json as AnyMessage).catch(() => {});
      return true;
    },
  });
  const stream: Stream = {
    readable: incoming.readable,
    writable: new WritableStream({
      write(message) {
        if ('method' in message && 'id' in message) awaited.add(message.id);
        dialogue.send(message);
      },
    }),
  };

  const progress: Progress = {};
  const answered = client({ name: 'tillgreen' })
    .onRequest('session/request_permission', ({ params }) => ({ outcome: choose(params.options, turn.signal) }))
    // Cursor's agent blocks until these two are answered, and no person is there to do it.
    .onRequest('cursor/ask_question', anything, () => ({ outcome: { outcome: 'skipped' } }))
    .onRequest('cursor/create_plan', anything, () => ({ outcome: { outcome: 'accepted' } }))
    .connectWith(stream, (agent) => converse(agent, turn, updates, command, progress))
    // The connection closed before the answer. How the program ended explains that below.
    .catch(() => undefined);

  await dialogue.until(answered);
  if (turn.signal.aborted && progress.cancel) {
    progress.cancel();
    await Promise.race([answered, dialogue.ended, sleep(CANCEL_MS, undefined, { ref: false })]);
  }
  const end = await dialogue.close(turn.signal.aborted ? 0 : LINGER_MS);
  await toLibrary.close().catch(() => {});
  const result = await answered;
  updates.flush();
  if (result) return result;

  const crash = dialogue.withoutResult(command, end);
  const isMissing = !progress.greeting && end.how === 'exited' && isNotStarted(end.code, crash.message);
  return isMissing ? { ...crash, outcome: 'unusable' } : crash;
}

/** Ids differ between agents; kinds do not. "Always" may be saved in the user's settings, so it is the last resort. */
function choose(options: readonly PermissionOption[], signal: AbortSignal) {
  const option = ['allow_once', 'allow_always'].flatMap((wanted) => options.filter(({ kind }) => kind === wanted))[0];
  return option && !signal.aborted
    ? ({ outcome: 'selected', optionId: option.optionId } as const)
    : ({ outcome: 'cancelled' } as const);
}
