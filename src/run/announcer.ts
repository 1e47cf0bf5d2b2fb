import type { Recorded } from '../engine/events.ts';
import type { Goal } from '../engine/goal.ts';
import type { State } from '../engine/state.ts';
import { messageOf } from '../errors.ts';
import type { Journal } from '../journal/journal.ts';
import type { Project } from '../journal/project.ts';
import { endNotice, noticeOf } from '../notify/notices.ts';
import { Notifier, refuseBadWebhooks } from '../notify/notifier.ts';
import type { Env } from '../process/environment.ts';
import { statusOf } from '../views/status.ts';
import { costText } from '../views/wording.ts';
import { placeOfStateFile, writeStateFile } from './state-file.ts';

/** The state file is rewritten at most this often, or after one millisecond for each task if that is longer. */
const VIEW_MS = 200;

const loadReporting = () => import('../ui/report/report.ts');

export interface Announcing {
  /** Whether `notify` is told. */
  notifies: boolean;
  /** When the state file is written. A chat's snapshots would take a write during its checks for the agent's. */
  view: 'live' | 'at the end' | 'never';
}

/** Refuses a goal whose `notify` or `state_file` could not work. */
export function admitAnnouncements(root: string, goal: Goal, env: Env): void {
  refuseBadWebhooks(goal, root, env);
  placeOfStateFile(root, goal);
}

/** Tells the world outside about a run: the state file, `notify` and the saved report. Its failures are only warnings. */
export class Announcer {
  readonly #project: Project;
  readonly #journal: Journal;
  readonly #env: Env;
  readonly #how: Announcing;
  #notifier: Notifier | undefined;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;
  #hasEnded = false;

  constructor(project: Project, journal: Journal, env: Env, how: Announcing) {
    this.#project = project;
    this.#journal = journal;
    this.#env = env;
    this.#how = how;
  }

  /** The journal calls this while it reads, so nothing here may write to it at once. */
  note(event: Recorded, state: State): void {
    if (this.#closed) return;
    this.#hasEnded ||= event.type === 'run-ended';
    // Loaded early, since an upgrade in the night could replace our files. If it fails, saving the report says so.
    if (event.type === 'turn-ended' && this.#how.view === 'live') loadReporting().catch(() => {});
    const notice = state.goal.notify?.length ? noticeOf(event, state) : undefined;
    if (notice) this.#notifierOf(state)?.send(notice);
    if (state.goal.stateFile !== undefined && this.#how.view === 'live')
      this.#timer ??= setTimeout(() => this.#writeView(), Math.max(VIEW_MS, state.tasks.length));
  }

  /** Waits for every delivery. The end is told last, so that whoever hears of it finds the report written. */
  async finish(): Promise<void> {
    this.close();
    const { state } = this.#journal;
    if (this.#how.view !== 'never') this.#writeView();
    await this.#notifier?.settled();
    if (!this.#hasEnded) return;
    try {
      await (await loadReporting()).saveReport(this.#project, state.goal.id);
    } catch (error) {
      this.#warn(`The report was not saved: ${messageOf(error)}`);
    }
    const status = statusOf(state, false);
    this.#notifierOf(state)?.send(endNotice(status, costText(status)));
    await this.#notifier?.settled();
  }

  /** Takes no more events, and leaves no timer behind. */
  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
  }

  #notifierOf(state: State): Notifier | undefined {
    if (!this.#how.notifies) return undefined;
    const onFailure = (text: string) => this.#warn(text);
    this.#notifier ??= new Notifier({ project: this.#project, state, env: this.#env, onFailure });
    return this.#notifier;
  }

  #writeView(): void {
    this.#timer = undefined;
    try {
      writeStateFile(this.#project.root, this.#journal.state);
    } catch (error) {
      this.#warn(`The state file was not written: ${messageOf(error)}`);
    }
  }

  #warn(text: string): void {
    try {
      this.#journal.warn(text);
    } catch {
      // A journal that cannot be written is the run's own failure to report.
    }
  }
}
