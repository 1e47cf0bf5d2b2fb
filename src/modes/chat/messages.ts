// A goal may be started at any point of a turn, so the working tree is noted at every message of the user's.

import { lstatSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readActivity } from '../../activity/chat-record.ts';
import { listIfThere, readIfThere, removeFolder, replaceFile, statsOf } from '../../files/files.ts';
import type { Project } from '../../journal/project.ts';
import { refuseTrackedState } from '../../journal/tracked-state.ts';
import { isTest } from '../../protection/patterns.ts';
import { parseObject } from '../../text/json.ts';
import { safeName } from '../../text/safe-name.ts';
import { Snapshots, USUALLY_IGNORED } from '../../workspace/snapshots.ts';

/** The working tree at the user's latest message in a chat. */
export interface Message {
  chat: string;
  at: number;
  snapshot: string;
}

const KEPT_MS = 24 * 60 * 60_000;
const MOST_NEW_FILES = 500;

/** Most messages start no goal, so none may wait for a large file, or a heap of data, to be copied. */
export const AT_A_MESSAGE = {
  mostBytes: 2 ** 20,
  chooseNew(paths: string[]): string[] {
    if (paths.length <= MOST_NEW_FILES) return paths;
    const own = paths.filter((path) => !path.split('/').some((name) => USUALLY_IGNORED.includes(name)));
    // What may be a setting or a plan, and then the tests.
    const settings = own.filter((path) => !path.includes('/') || /\.(?:ya?ml|md)$/.test(path));
    return [settings, own.filter(isTest)].flatMap((group) => group.slice(0, MOST_NEW_FILES));
  },
};

export const folderOfMessages = ({ folder }: Project) => join(folder, 'messages');
const fileOf = (project: Project, chat: string) => join(folderOfMessages(project), `${safeName(chat)}.json`);

export async function noteMessage(project: Project, chat: string): Promise<void> {
  await refuseTrackedState(project.root);
  project.create();
  const folder = folderOfMessages(project);
  const begun = join(folder, 'begun');
  const isFresh =
    lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() && Date.now() - changedAt(begun) < KEPT_MS;
  if (!isFresh) {
    await removeFolder(folder);
    replaceFile(begun, '', { makeFolder: true });
  }
  // The file system's clock lags behind ours, and it is the one that dates the agent's edits.
  const file = fileOf(project, chat);
  replaceFile(file, '');
  const at = statSync(file).mtimeMs;
  const snapshot = await (await Snapshots.open(project.root, folder)).take(AT_A_MESSAGE);
  replaceFile(file, JSON.stringify({ chat, at, snapshot } satisfies Message));
}

/**
 * The message that began the turn in which this command runs, unless a person runs it. `chat` is the one whose hook
 * saw the command. None sees it inside a script, so then any turn that is under way counts.
 */
export function messageOfTurn(project: Project, chat: string | undefined): Message | undefined {
  const read = (file: string) => parseObject<Message>(readIfThere(file));
  if (chat !== undefined) return read(fileOf(project, chat));
  if (process.stdin.isTTY) return undefined;
  const isUnderWay = ({ chat: id }: Message) =>
    readActivity(project, id).findLast(({ kind }) => /^(?:prompt|stop|session-end)$/.test(kind))?.kind === 'prompt';
  return listIfThere(folderOfMessages(project))
    .flatMap((file) => (file.endsWith('.json') && read(file)) || [])
    .sort((a, b) => b.at - a.at)
    .find(isUnderWay);
}

/** The snapshot `now`, less all that has been written or deleted since the message, but for the project's files `kept`. */
export async function asAtMessage(
  project: Project,
  snapshots: Snapshots,
  { at, snapshot }: Message,
  now: string,
  kept: readonly string[] = [],
): Promise<string> {
  const { repo } = snapshots;
  snapshots.borrow(folderOfMessages(project));
  // The message's snapshot lacks some files, and the goal's has its state file as it first was.
  const since = (await repo.changes(now, snapshot)).filter(
    ({ path }) =>
      ![...snapshots.ownFiles, ...kept].includes(repo.inProject(path)) && (changedAt(join(repo.top, path)) || at) >= at,
  );
  return snapshots.amend(now, since);
}

/** 0 for a file that is not there. */
export const changedAt = (path: string) => statsOf(path)?.ctimeMs ?? 0;
