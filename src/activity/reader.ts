import { closeSync, openSync, readSync, statSync } from 'node:fs';
import type { Goal } from '../engine/goal.ts';
import { describeCheck } from '../engine/results.ts';
import { quietly } from '../files/files.ts';
import { journalFile, readEvents } from '../journal/journal.ts';
import type { Project } from '../journal/project.ts';
import { oneLine, shorten } from '../text/text.ts';
import { type ActivityItem, type ActivitySource, byTime } from '../views/activity.ts';
import { type History, historyOf } from '../views/history.ts';
import { activityFile, chatsFolder, partsOf, recordedChats } from './archive.ts';
import { itemOf, reviewChat } from './chat-activity.ts';
import { parseEntry } from './chat-record.ts';
import { turnReader } from './turn-activity.ts';

const TITLE_LENGTH = 80;
const HEAD_BYTES = 2 ** 15;
const PREVIEW_TURNS = 16;

/** Reads what agents did in a project. Keep one while a run goes on: it does not read a finished turn again. */
export class ActivityReader {
  readonly #project: Project;
  /** Of the goal that was read last. */
  #turns: { folder: string; read: ReturnType<typeof turnReader> } | undefined;

  constructor(project: Project) {
    this.#project = project;
  }

  /** These goals and the latest chats, the one that was written to last first. */
  sources(given: readonly { folder: string; goal: Goal }[], mostChats: number): ActivitySource[] {
    const project = this.#project;
    const goals = given.map(({ folder, goal: { id, title } }): ActivitySource => {
      return { type: 'goal', id, title: title || id, at: changedAt(journalFile(folder)) };
    });
    const chats = recordedChats(chatsFolder(project))
      .slice(0, mostChats)
      .map((id): ActivitySource => {
        const file = activityFile(project, id);
        const parts = [...partsOf(file), file];
        const at = parts.map(changedAt).sort().at(-1) ?? '';
        return { type: 'chat', id, title: shorten(oneLine(firstPrompt(parts)) || id, TITLE_LENGTH), at };
      });
    return [...goals, ...chats].sort((a, b) => byTime(b, a));
  }

  /** Oldest first. Nothing, for a goal or chat that is unknown. */
  async read({ type, id }: Pick<ActivitySource, 'type' | 'id'>): Promise<ActivityItem[]> {
    if (type === 'chat') return this.#chat(id);
    if (!this.#project.hasGoal(id)) return [];
    const folder = this.#project.goalFolder(id);
    return this.goal(folder, historyOf(readEvents(folder)));
  }

  /** A goal's headless turns, what its chats did while they owned it, and the checks on each candidate. */
  async goal(folder: string, history: History): Promise<ActivityItem[]> {
    const inChats = history.owners.flatMap(({ chat, from, to }) =>
      this.#chat(chat).filter(({ at }) => at >= from && at <= (to ?? at)),
    );
    if (this.#turns?.folder !== folder) this.#turns = { folder, read: turnReader(this.#project.root, folder) };
    return (await this.#turns.read(headlessTurns(history))).concat(inChats, checksIn(history)).sort(byTime);
  }

  /** Only the last turns and the checks, to show while `goal` reads a long night. Empty for a short one, or a chat's. */
  async preview(folder: string, history: History): Promise<ActivityItem[]> {
    const turns = headlessTurns(history);
    if (history.owners.length > 0 || turns.length <= PREVIEW_TURNS) return [];
    // The shared reader would queue this behind the full reading.
    const items = await turnReader(this.#project.root, folder)(turns.slice(-PREVIEW_TURNS));
    return items.concat(checksIn(history)).sort(byTime);
  }

  #chat(id: string): ActivityItem[] {
    return reviewChat(this.#project, id).map(itemOf);
  }
}

const headlessTurns = ({ turns }: History) => turns.filter(({ inChat }) => !inChat);

function checksIn({ verdicts }: History): ActivityItem[] {
  return verdicts.flatMap(({ at, task, attempt, verdict }) =>
    verdict.results.map((result): ActivityItem => {
      const text = describeCheck(result, [task]);
      return { at, kind: 'check', text, failed: !result.ok, output: result.output, task, attempt };
    }),
  );
}

const changedAt = (file: string) => statSync(file, { throwIfNoEntry: false })?.mtime.toISOString() ?? '';

/** A hook that was held up may have given a later part an earlier name. */
function firstPrompt(parts: readonly string[]): string {
  return parts.flatMap((part) => promptsAtHead(part).slice(0, 1)).sort(byTime)[0]?.text ?? '';
}

function promptsAtHead(file: string): { at: string; text: string }[] {
  // It may have been archived this instant.
  const descriptor = quietly(() => openSync(file, 'r'));
  if (descriptor === undefined) return [];
  const head = Buffer.alloc(HEAD_BYTES);
  const lines = head.toString('utf8', 0, quietly(() => readSync(descriptor, head)) ?? 0).split('\n');
  closeSync(descriptor);
  return lines.flatMap(parseEntry).flatMap((entry) => (entry.kind === 'prompt' ? entry : []));
}
