import { styleFor } from '../ui/terminal/style.ts';
import { answerCommand, describeQuestion } from '../ui/terminal/summary.ts';
import { questionsOf } from '../views/status.ts';
import { findRun } from './find-run.ts';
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
