import type { Turn } from '../engine/agent.ts';
import { hasTask, type State, stateOf } from '../engine/state.ts';
import { midTurnMessage } from '../prompts/task.ts';
import type { Context } from '../workspace/context.ts';

/**
 * Passes on what `tasks` are told from now until `signal` aborts, to an agent that listens. A message that it does not
 * confirm stays unheard, and so gets a turn of its own.
 */
export function messagesFor(
  { state, follow, record }: Context,
  tasks: readonly string[],
  signal: AbortSignal,
): Turn['onMessage'] {
  if (!follow || !record) return undefined;
  const given = new Map(tasks.map((task) => [task, stateOf(state, task).messages.length]));
  return (deliver) => {
    // In order, since `heard` is a count.
    let delivered = Promise.resolve();
    const pass = (now: State) => {
      for (const [task, from] of given) {
        const messages = hasTask(now, task) ? stateOf(now, task).messages : [];
        if (messages.length <= from) continue;
        given.set(task, messages.length);
        const text = messages.slice(from).map((message) => midTurnMessage(task, message));
        delivered = delivered
          .then(() => deliver(text.join('\n\n')))
          .then(() => {
            if (!signal.aborted) record({ type: 'task-heard', task, messages: messages.length });
          });
        delivered.catch(() => {});
      }
    };
    if (!signal.aborted) signal.addEventListener('abort', follow(pass));
  };
}
