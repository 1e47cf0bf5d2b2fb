import { refuseAgent } from '../commands/person.ts';
import { loadChatGoal } from '../goals/carry-on.ts';
import type { Beginning } from '../journal/marks.ts';
import { Project } from '../journal/project.ts';
import { startInChat, stopByHand } from '../modes/chat/commands.ts';
import { refreshCanvas } from '../ui/canvas/refresh.ts';
import { goalArgument, type PlanFlags, planOverrides } from './goal-argument.ts';
import { exitCodes, print, say } from './terminal.ts';

export async function start(
  name: string | undefined,
  flags: PlanFlags & { id?: string; maxRounds?: string; protection?: string; allowRed?: boolean },
): Promise<void> {
  const { id, maxRounds, protection, allowRed } = flags;
  const { goal, root } = await goalArgument(name, { ...planOverrides(flags), id, maxRounds, protection }, loadChatGoal);
  await beginAndShow(new Project(root), { goal, how: 'start', allowRed });
}

/** Begins a goal in a chat or takes it up, and prints what the agent is to do now. */
export async function beginAndShow(project: Project, beginning: Beginning): Promise<void> {
  const { text, notes, isWorkLeft } = await startInChat(project, beginning);
  print(text);
  for (const note of notes) say(note);
  if (isWorkLeft) process.exitCode = exitCodes.workLeft;
  await refreshCanvas(project);
}

/** Prints what Cursor would be told at a stop. */
export async function hookStop(): Promise<void> {
  refuseAgent('hook-stop');
  const { goal, root } = await goalArgument(undefined, {});
  const project = new Project(root);
  print(JSON.stringify({ followup_message: await stopByHand(project, goal) }));
  await refreshCanvas(project);
}
