import { setTimeout as sleep } from 'node:timers/promises';
import { type AnyMessage, client, type PermissionOption, type Stream } from '@agentclientprotocol/sdk';
import * as z from 'zod/mini';
import type { Turn, TurnResult } from '../../engine/agent.ts';
import { Dialogue } from '../dialogue.ts';
import { Session } from './session.ts';
import { Updates } from './updates.ts';

/** For the answer to `session/cancel`, which may still carry the turn's usage. */
const CANCEL_MS = 2000;
/** For the program to save its conversation and leave. */
const LINGER_MS = 3000;
/** The shell's codes for a program that it cannot run or find. */
const NOT_STARTED = [126, 127];

const Id = z.union([z.string(), z.number()]);
const Message = z.object({
  jsonrpc: z.literal('2.0'),
  id: z.optional(Id),
  method: z.optional(z.string()),
  params: z.optional(z.unknown()),
});
const anything = z.unknown();

/** One turn: a process of its own, one session and one prompt. */
export async function acpTurn(program: { command: string; shell?: string }, turn: Turn): Promise<TurnResult> {
  const updates = new Updates((event) => dialogue.emit(event));
  const incoming = new TransformStream<AnyMessage, AnyMessage>();
  const toLibrary = incoming.writable.getWriter();
  const awaited = new Set<unknown>();

  // The library prints what it cannot place or parse, so it gets only requests, and answers to its own.
  const dialogue: Dialogue = new Dialogue(turn, {
    ...program,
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

  const session = new Session(turn, updates, program.command);
  let result: TurnResult | undefined;
  const answered = client({ name: 'tillgreen' })
    .onRequest('session/request_permission', ({ params }) => ({ outcome: choose(params.options, turn.signal) }))
    // Cursor's agent waits for these two, and nobody is here to answer.
    .onRequest('cursor/ask_question', anything, () => ({ outcome: { outcome: 'skipped' } }))
    .onRequest('cursor/create_plan', anything, () => ({ outcome: { outcome: 'accepted' } }))
    .connectWith(stream, (agent) => session.run(agent))
    .then((given) => {
      result = given;
    })
    // The connection closed first, and the program's own end says why.
    .catch(() => {});

  await dialogue.until(answered);
  if (turn.signal.aborted && session.cancel())
    await Promise.race([answered, dialogue.ended, sleep(CANCEL_MS, undefined, { ref: false })]);
  const end = await dialogue.close(turn.signal.aborted ? 0 : LINGER_MS);
  await toLibrary.close().catch(() => {});
  await answered;
  updates.flush();
  if (result) return result;

  const crash = dialogue.withoutResult(program.command, end);
  const isMissing = !session.greeted && end.how === 'exited' && NOT_STARTED.includes(end.code);
  return isMissing ? { ...crash, outcome: 'unusable' } : crash;
}

/** Ids differ between agents; kinds do not. "Always" may be saved in the user's settings, so it is the last resort. */
function choose(options: readonly PermissionOption[], signal: AbortSignal) {
  const option = ['allow_once', 'allow_always'].flatMap((wanted) => options.filter(({ kind }) => kind === wanted))[0];
  return option && !signal.aborted
    ? ({ outcome: 'selected', optionId: option.optionId } as const)
    : ({ outcome: 'cancelled' } as const);
}
