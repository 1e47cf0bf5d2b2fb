import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { chatsFolder } from '../../activity/archive.ts';
import { ActivityReader } from '../../activity/reader.ts';
import { logsOf } from '../../activity/turn-activity.ts';
import { isTakenIn } from '../../branch/taken.ts';
import { agentName, type Goal } from '../../engine/goal.ts';
import { describeCheck } from '../../engine/results.ts';
import { describeRefusal, messageOf, Refusal } from '../../errors.ts';
import { listIfThere } from '../../files/files.ts';
import { Journal, readEvents } from '../../journal/journal.ts';
import { currentStatus, isLive } from '../../journal/liveness.ts';
import type { Project } from '../../journal/project.ts';
import type { ActivityItem, ActivitySource } from '../../views/activity.ts';
import type { GoalView, View } from '../../views/dashboard.ts';
import { graphViewOf } from '../../views/graph.ts';
import type { GraphLayout } from '../../views/graph-layout.ts';
import { nextCommands } from '../../views/next-commands.ts';
import { overviewOf } from '../../views/overview.ts';
import { isUnderWay } from '../../views/status.ts';
import { layOut } from '../report/lay-out.ts';
import { GoalReader } from './goal-reader.ts';

const MOST_CHATS = 50;
/** Commands that the page has controls for, and so does not suggest. */
const OWN_COMMANDS = /^\/?tillgreen (?:answer|log|retry)\b/;

/** What the dashboard knows of a project. Every page shares it. */
export class ProjectReader {
  readonly project: Project;
  /** The time spent on reading activity so far. A stream slows down by it, since each pulse makes its page fetch again. */
  readingMs = 0;
  readonly #defaultGoal: string | undefined;
  readonly #file: string | null;
  readonly #readers = new Map<string, GoalReader>();
  readonly #names = new Map<string, View['goals']>();
  readonly #layouts = new WeakMap<Goal, Promise<GraphLayout>>();
  readonly #activity: ActivityReader;
  #lastRead: { stamp: string; items: Promise<ActivityItem[]> } | undefined;

  constructor(project: Project, defaultGoal: string | undefined, file?: string) {
    this.project = project;
    this.#defaultGoal = defaultGoal;
    this.#file = file ?? null;
    this.#activity = new ActivityReader(project);
  }

  /** The goal as it stands now, if it has a journal. */
  goal(given: string | undefined): GoalReader | undefined {
    const id = given ?? this.#defaultGoal ?? this.project.latest() ?? '';
    if (!this.project.hasGoal(id)) return undefined;
    const known = this.#readers.get(id);
    const reader = known?.isCurrent() ? known : new GoalReader(this.project.goalFolder(id));
    this.#readers.set(id, reader);
    reader.refresh();
    return reader.state.seq > 0 ? reader : undefined;
  }

  /** Strings that are cheap to compute. `view` changes whenever the view may have, and `logs` whenever an agent has done something. */
  stamps(id: string | undefined): { view: string; logs: string } {
    try {
      const goal = this.goal(id);
      const chats = listIfThere(chatsFolder(this.project)).filter((file) => file.endsWith('.jsonl'));
      const logs = goal?.state.active.flatMap(({ task }) => logsOf(goal.folder, task, 'agent.jsonl')) ?? [];
      // A runner that is killed, and a chat that falls silent, leave nothing in the journal.
      const run = goal && [goal.folder, goal.events[0]?.at, goal.state.seq, isLive(goal.state)];
      return {
        view: JSON.stringify([run, this.project.goalFolders()]),
        logs: [...chats, ...logs].map((file) => statSync(file, { throwIfNoEntry: false })?.size).join(),
      };
    } catch (error) {
      return { view: explain(error), logs: '' };
    }
  }

  goals(): View['goals'] {
    return this.project.goalFolders().flatMap((folder) => this.#nameOf(folder));
  }

  async view(id: string | undefined): Promise<View> {
    const around = { project: basename(this.project.root), goals: this.goals(), file: id ? null : this.#file };
    try {
      const goal = this.goal(id);
      return { ...around, goal: goal ? await this.#goalView(goal) : null, problem: null };
    } catch (error) {
      return { ...around, goal: null, problem: explain(error) };
    }
  }

  /** Cached until the goal is edited. The task states in it go stale, so the page takes only the positions. */
  layout({ state, history }: GoalReader): Promise<GraphLayout> {
    const layout =
      this.#layouts.get(state.goal) ?? layOut(graphViewOf(overviewOf(state, currentStatus(state), history).tasks));
    this.#layouts.set(state.goal, layout);
    return layout;
  }

  sources(): ActivitySource[] {
    const known = (folder: string) =>
      [...this.#readers.values()].find((each) => each.folder === folder && each.isCurrent());
    const goals = this.project
      .goalFolders()
      .map((folder) => ({ folder, goal: (known(folder)?.state ?? Journal.read(folder)).goal }));
    // A journal that was only just made has no goal yet.
    return this.#activity.sources(
      goals.filter(({ goal }) => goal.id !== ''),
      MOST_CHATS,
    );
  }

  /** Of a goal, or of the chat with that id. */
  activity(source: GoalReader | string): Promise<ActivityItem[]> {
    const isChat = typeof source === 'string';
    const stamp = JSON.stringify([isChat && source, this.stamps(isChat ? undefined : source.state.goal.id)]);
    if (this.#lastRead?.stamp === stamp) return this.#lastRead.items;
    const began = performance.now();
    const reading = isChat
      ? this.#activity.read({ type: 'chat', id: source })
      : this.#activity.goal(source.folder, source.history);
    const items = reading.finally(() => {
      this.readingMs += performance.now() - began;
    });
    this.#lastRead = { stamp, items };
    items.catch(() => {
      this.#lastRead = undefined;
    });
    return items;
  }

  preview({ folder, history }: GoalReader): Promise<ActivityItem[]> {
    return this.#activity.preview(folder, history);
  }

  async #goalView({ state, history, news }: GoalReader): Promise<GoalView> {
    const status = currentStatus(state);
    const isTaken = isUnderWay(status) ? undefined : await isTakenIn(this.project.root, state);
    const commands = nextCommands(state, status, this.project.latest() === state.goal.id, isTaken)
      .filter(([command]) => status.state !== 'paused' && !OWN_COMMANDS.test(command))
      .map(([command, why]) => ({ command, why }));
    const { goal, run } = state;
    const failures = (!isUnderWay(status) && state.final?.failures) || [];
    const allow_red = run.allowRed && state.redGates.length > 0;
    return {
      ...overviewOf(state, status, history),
      commands,
      news,
      next_run: state.chat ? null : { agents: goal.agents.map(agentName), wait: run.wait === true, allow_red },
      has_file: goal.path !== null,
      skipped_by_hand: goal.tasks.flatMap(({ id, skippedByHand }) => (skippedByHand ? id : [])),
      final_failures: failures.map(({ result }) => describeCheck(result)),
    };
  }

  #nameOf(folder: string): View['goals'] {
    try {
      const [first] = this.#names.has(folder) ? [] : readEvents(folder);
      if (first?.type === 'goal-loaded') this.#names.set(folder, [{ id: first.goal.id, title: first.goal.title }]);
    } catch {
      // One journal that cannot be read must not hide the others.
    }
    return this.#names.get(folder) ?? [];
  }
}

export function explain(error: unknown): string {
  if (error instanceof Refusal) return describeRefusal(error, ' ');
  return messageOf(error);
}
