import { questionNamed, answer as record } from '../commands/steer.ts';
import { isApproval, isGate } from '../engine/questions.ts';
import { isOpen } from '../engine/state.ts';
import { isLive } from '../journal/liveness.ts';
import { refreshReport } from '../ui/report/refresh.ts';
import { carryOn } from '../ui/terminal/summary.ts';
import { type FoundRun, findRunAsPerson } from './find-run.ts';
import { print } from './terminal.ts';

export async function answer(id: string, text: string, flags: { goal?: string }): Promise<void> {
  print(await answerIn(await findRunAsPerson('answer', flags.goal), id, text));
}

/** Gives what to tell the person. */
export async function answerIn({ project, folder }: FoundRun, id: string, text: string): Promise<string> {
  const state = record(folder, id, text);
  const given = isApproval(text) ? undefined : questionNamed(state.questions, id);
  const again =
    given &&
    isGate(given) &&
    state.questions.find(
      (question) => isOpen(question) && question.task === given.task && question.text === given.text,
    );
  const next = isLive(state) ? 'The run takes it from here.' : `Carry on with: ${carryOn(state)}`;
  await refreshReport(project, state.goal.id);
  if (again) return `Noted. Only "approve" passes a gate, so it stays closed, as ${again.question}.`;
  return given?.kind === 'protected-edit'
    ? `Answered. Only "approve" lets the edit land, so this goes back to the agent. ${next}`
    : `Answered. ${next}`;
}
