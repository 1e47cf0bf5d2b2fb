// `after_edit` and `after_stop`: the commands of the repository's that the hook runs outside the loop.

import { lstatSync } from 'node:fs';
import { type ChatEntry, projectPaths } from '../../../activity/chat-record.ts';
import { isInside, realPath } from '../../../files/files.ts';
import type { HookEvent } from '../../../hosts/hook-event.ts';
import { writeMark } from '../../../journal/marks.ts';
import type { Project } from '../../../journal/project.ts';
import { refuseTrackedState } from '../../../journal/tracked-state.ts';
import { cleanEnv } from '../../../process/environment.ts';
import { Excerpt } from '../../../process/excerpt.ts';
import { runProcess } from '../../../process/run-process.ts';
import { goalOfChat } from '../owner.ts';

/** For all the files of one edit. */
const EDIT_MS = 25_000;
const STOP_MS = 15 * 60_000;

/** The shell expands a variable after it has parsed the command, so no file's name can become code. */
const FILE_ARGUMENT = process.platform === 'win32' ? '"%TILLGREEN_FILE%"' : '"$TILLGREEN_FILE"';

/** Runs `command` on each edited file that is in the project and still there. Only failures are worth recording. */
export async function afterEdit(
  project: Project,
  event: HookEvent,
  command: string,
  edits: readonly string[],
): Promise<ChatEntry[]> {
  const isFile = (path: string) => lstatSync(path, { throwIfNoEntry: false })?.isFile();
  const files = edits.map((path) => realPath(path)).filter((path) => isInside(path, project.root) && isFile(path));
  if (files.length > 0) await refuseTrackedState(project.root);
  const deadline = Date.now() + EDIT_MS;
  // Files changed after the agent's last tool call count as the user's edits, so the mark says until when the command
  // may write. It is set beforehand too, in case this hook is killed.
  const markWritingUntil = (time: number) => goalOfChat(project, event) && writeMark(project, 'after-edit', time);
  markWritingUntil(deadline);
  const failures: ChatEntry[] = [];
  for (const file of files) {
    const left = deadline - Date.now();
    if (left <= 0) break;
    const result = await run(project, `${command.trim()} ${FILE_ARGUMENT}`, left, { TILLGREEN_FILE: file });
    if (!result.ok)
      failures.push({ kind: 'after-edit', command, files: projectPaths(project.root, [file]), ...result });
  }
  markWritingUntil(Date.now());
  return failures;
}

export async function afterStop(project: Project, command: string): Promise<ChatEntry[]> {
  await refuseTrackedState(project.root);
  return [{ kind: 'after-stop', command, ...(await run(project, command, STOP_MS, { CI: 'true' })) }];
}

async function run({ root }: Project, command: string, timeoutMs: number, variables: Record<string, string>) {
  const output = new Excerpt();
  const env = { ...cleanEnv(process.env), ...variables };
  const end = await runProcess({ command, cwd: root, env, timeoutMs, onOutput: (text) => output.write(text) });
  if (end.how === 'missing') output.write(end.message);
  if (end.how === 'timeout') output.write('\nIt ran out of time, and was ended.');
  return { ok: end.how === 'exited' && end.code === 0, output: output.text() };
}
