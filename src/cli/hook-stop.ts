import { Journal } from '../journal/journal.ts';
import { Project } from '../journal/project.ts';
import { beginInChat } from '../modes/chat/begin.ts';
import { replyToStop } from '../modes/chat/reply.ts';
import { onStop } from '../modes/chat/stop.ts';
import { refuseAgent } from './find-run.ts';
import { goalArgument } from './goal-argument.ts';
import { print } from './terminal.ts';

/** A stop by hand, for chats in which the host fires none. It prints what Cursor would be told. */
export async function hookStop(): Promise<void> {
  refuseAgent('hook-stop');
  const { goal, root } = await goalArgument(undefined, {});
  const project = new Project(root);
  const before = project.hasGoal(goal.id) ? Journal.read(project.goalFolder(goal.id)) : undefined;
  const state = before?.chat
    ? await onStop(project, goal.id, {
        type: 'stop',
        status: 'completed',
        host: 'cursor',
        chat: before.chat.owner?.id ?? '',
      })
    : await beginInChat(project, { goal, how: 'start' });
  const { followUp, notice } = state ? replyToStop(project, state) : {};
  print(JSON.stringify({ followup_message: followUp ?? notice }));
}
