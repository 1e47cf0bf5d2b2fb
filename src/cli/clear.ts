import { forget } from '../commands/clear.ts';
import { findRunAsPerson } from './find-run.ts';
import { recall } from './recall.ts';
import { print, warn } from './terminal.ts';

export async function clear(name: string | undefined): Promise<void> {
  const { project, state } = await findRunAsPerson('clear', name);
  const { kept, warnings } = await forget(project, state.goal.id, recall);
  for (const warning of warnings) warn(warning);
  print(`Forgot the run of ${state.goal.id}.`);
  if (kept.length === 0) return;
  print(
    `These branches hold work that you have not taken, so they stay, and a new run would build on them:\n${kept.map((branch) => `  ${branch}`).join('\n')}`,
  );
  print('To start from nothing, delete them with `git branch -D`.');
}
