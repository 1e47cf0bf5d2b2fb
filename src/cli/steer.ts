import * as steer from '../commands/steer.ts';
import { Refusal } from '../errors.ts';
import { shellWord } from '../process/shell-words.ts';
import { answerCommand } from '../ui/terminal/next-commands.ts';
import { styleFor } from '../ui/terminal/style.ts';
import { describeQuestion } from '../ui/terminal/summary.ts';
import { questionsOf } from '../views/status.ts';
import { findRun, findRunAsPerson, withProgress } from './find-run.ts';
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
  await withProgress(found.project, async (options) => print(await steer.answer(found, id, text, options)));
}

export async function pause(name: string | undefined, { now = false }: { now?: boolean }): Promise<void> {
  const found = await findRunAsPerson('pause', name);
  const which = name === undefined ? '' : ` ${shellWord(found.state.goal.id)}`;
  print(steer.pause(found, now, ` Carry on with: tillgreen resume${which}`));
}

export async function resume(
  name: string | undefined,
  { force, task }: { force?: boolean; task?: string },
): Promise<void> {
  if (task !== undefined && !force)
    throw new Refusal('--task goes with --force.', 'Together they give one blocked task its retries back.');
  const found = await findRunAsPerson('resume', name);
  const { project, state } = found;
  if (force) print(steer.retry(found, task));
  if (!state.chat) return print(steer.resume(found));
  const [{ goalArgument }, { beginAndShow }] = await Promise.all([import('./goal-argument.ts'), import('./start.ts')]);
  const { goal } = await goalArgument(state.goal.id, {});
  return beginAndShow(project, { goal, how: 'resume', allowRed: state.run.allowRed });
}
