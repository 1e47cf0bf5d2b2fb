import { answer as answerQuestion } from '../commands/steering/answer.ts';
import { styleFor } from '../ui/terminal/style.ts';
import { describeQuestion } from '../ui/terminal/summary.ts';
import { answerCommand } from '../views/next-commands.ts';
import { questionsOf } from '../views/status.ts';
import { findRun, findRunAsPerson } from './find-run.ts';
import { withProgress } from './progress.ts';
import { print, printJson } from './terminal.ts';

export async function questions(name: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const { state, project } = await findRun(name);
  const open = questionsOf(state);
  if (json) return printJson({ schema: 1, goal: state.goal.id, questions: open });
  const style = styleFor(process.stdout);
  const isLatest = project.latest() === state.goal.id;
  const described = open.map(
    (question) =>
      `${describeQuestion(question, style, process.stdout.columns || undefined)}\n  ${style('cyan', answerCommand(state, question, isLatest))}`,
  );
  print(described.join('\n\n') || `No question of ${state.goal.id} is open.`);
}

export async function answer(id: string, text: string, flags: { goal?: string }): Promise<void> {
  const found = await findRunAsPerson('answer', flags.goal);
  await withProgress(found.project, async (options) => print(await answerQuestion(found, id, text, options)));
}
