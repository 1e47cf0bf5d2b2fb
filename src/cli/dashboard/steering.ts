import { add } from '../../commands/steering/add.ts';
import { reload } from '../../commands/steering/reload.ts';
import { grantRetries, retry, skip, tell } from '../../commands/steering/task.ts';
import { whatNext } from '../../commands/steering/what-next.ts';
import { type FoundRun, readState } from '../../journal/project.ts';
import { refuseEditedSettings } from '../../modes/chat/commands.ts';
import type { Steering } from '../../views/dashboard.ts';
import { end, start, update } from './runs.ts';

/** The page's actions that change what is worked on. */
export async function steer(found: FoundRun, action: Steering, signal: AbortSignal): Promise<string> {
  const { project, state } = found;
  switch (action.type) {
    case 'add':
      return add(found, action);
    case 'reload':
      return reload(found, refuseEditedSettings);
    case 'tell':
      return tell(found, action.task, action.text, { signal });
    case 'skip':
      return skip(found, action.task);
    case 'retry':
      if (action.task !== undefined) return retry(found, action.task);
      return `${await grantRetries(found)} ${whatNext(readState(project, state.goal.id))}`;
    case 'start':
      return start(project, state, action, signal);
    case 'update':
      return update(found, signal);
    case 'end':
      return end(found);
  }
}
