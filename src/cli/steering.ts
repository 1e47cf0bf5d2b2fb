import { add as addTask } from '../commands/steering/add.ts';
import { reload as reloadGoal } from '../commands/steering/reload.ts';
import * as steer from '../commands/steering/task.ts';
import { refuseEditedSettings } from '../modes/chat/commands.ts';
import { findRunAsPerson } from './find-run.ts';
import { withProgress } from './progress.ts';
import { print } from './terminal.ts';

interface Flags {
  goal?: string;
}

export async function add(
  title: string,
  { goal, id, check, dependsOn }: Flags & { id?: string; check?: string[]; dependsOn?: string[] },
): Promise<void> {
  const ids = dependsOn?.flatMap((list) => list.split(',').map((one) => one.trim()));
  print(await addTask(await findRunAsPerson('add', goal), { title, id, checks: check, dependsOn: ids }));
}

export async function reload(name: string | undefined): Promise<void> {
  print(await reloadGoal(await findRunAsPerson('reload', name), refuseEditedSettings));
}

export async function tell(task: string, text: string, { goal }: Flags): Promise<void> {
  const found = await findRunAsPerson('tell', goal);
  await withProgress(found.project, async (options) => print(await steer.tell(found, task, text, options)));
}

export async function retry(task: string, { goal }: Flags): Promise<void> {
  print(await steer.retry(await findRunAsPerson('retry', goal), task));
}

export async function skip(task: string, { goal }: Flags): Promise<void> {
  print(await steer.skip(await findRunAsPerson('skip', goal), task));
}
