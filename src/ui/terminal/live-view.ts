import truncate from 'cli-truncate';
import { createLogUpdate } from 'log-update';
import type { Activity } from '../../engine/agent.ts';
import { waitingFor } from '../../engine/agent-choice.ts';
import { type State, taskOf, type Work } from '../../engine/state.ts';
import { plainText } from '../../text/plain-text.ts';
import { count, duration, oneLine } from '../../text/text.ts';
import { hasLanded, statusOf } from '../../views/status.ts';
import { clock, costText } from '../../views/wording.ts';
import type { Style } from './style.ts';

const FRAME_MS = 125;
const BAR_WIDTH = 24;
const SPINNER = [...'⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'];

/** The foot of a terminal during a run: a bar, and what each worker is doing. Lines scroll by above it. */
export class LiveView {
  readonly #stream: NodeJS.WriteStream;
  readonly #style: Style;
  readonly #update: ReturnType<typeof createLogUpdate>;
  readonly #timer = setInterval(() => this.#draw(), FRAME_MS).unref();
  readonly #actions = new Map<number, string>();
  #state: State | undefined;

  constructor(stream: NodeJS.WriteStream, style: Style) {
    this.#stream = stream;
    this.#style = style;
    // Hiding the cursor would install signal handlers, and leave it hidden after a kill.
    this.#update = createLogUpdate(stream, { showCursor: true });
  }

  show(state: State): void {
    this.#state = state;
    for (const { worker, phase } of state.active)
      if (phase.name === 'preparing' || phase.name === 'capturing') this.#actions.delete(worker);
  }

  note(activity: Activity): void {
    const action = actionOf(activity);
    if (action) this.#actions.set(activity.worker, action);
  }

  print(line: string): void {
    this.#update.clear();
    this.#stream.write(`${line}\n`);
    this.#draw();
  }

  close(): void {
    clearInterval(this.#timer);
    this.#update.clear();
  }

  #draw(): void {
    const state = this.#state;
    if (!state?.run.startedAt || state.run.ending) return;
    const style = this.#style;
    const status = statusOf(state, true);
    const done = status.tasks.filter(hasLanded).length;
    const blocked = status.tasks.filter((task) => task.state === 'blocked').length;
    const columns = this.#stream.columns || 80;
    // In a narrow terminal the bar gives way to the figures beside it.
    const width = Math.min(BAR_WIDTH, Math.max(4, columns - 56));
    const filled = Math.round((width * done) / Math.max(1, status.tasks.length));
    const bar = [
      `${style('green', '█'.repeat(filled))}${style('dim', '░'.repeat(width - filled))} ${done}/${status.tasks.length} done`,
      blocked > 0 && style('red', `${blocked} blocked`),
      count(status.rounds.used, 'round'),
      elapsed(state.run.startedAt),
      costText(status),
      status.state === 'paused' && style('yellow', 'paused'),
      status.questions.length > 0 &&
        style('yellow', `${count(status.questions.length, 'question')}: tillgreen questions`),
      status.waiting_until && style('yellow', `${waitingFor(state)}, waiting until ${clock(status.waiting_until)}`),
    ];
    const spinner = style('cyan', SPINNER[Math.floor(Date.now() / FRAME_MS) % SPINNER.length] ?? '');
    const workers = state.active
      .toSorted((a, b) => a.worker - b.worker)
      .map((work) => `${spinner} ${this.#describe(state, work, columns)}`);
    if (workers.length === 0 && status.state === 'running')
      workers.push(`${spinner} checking the branch  ${style('dim', this.#actions.get(1) ?? '')}`);
    const lines = ['', bar.filter(Boolean).join(' · '), ...workers].slice(
      0,
      Math.max(3, (this.#stream.rows || 24) - 2),
    );
    this.#update(lines.map((line) => truncate(line, columns - 1)).join('\n'));
  }

  #describe(state: State, { task, tasks, worker, phase, since }: Work, columns: number): string {
    const style = this.#style;
    const doing = {
      preparing: 'preparing',
      prepared: 'preparing',
      working: 'working',
      capturing: 'saving',
      queued: 'checking',
    }[phase.name];
    const title = truncate(oneLine(taskOf(state, task).title), Math.min(32, Math.max(8, columns - 32)));
    return `${style('bold', tasks.join())} ${title}  ${doing} ${elapsed(since)}  ${style('dim', this.#actions.get(worker) ?? '')}`;
  }
}

function actionOf(activity: Activity): string | undefined {
  switch (activity.type) {
    case 'command':
      return `$ ${oneLine(activity.command.slice(0, 300))}`;
    case 'tool-call':
      return oneLine(`${activity.name} ${activity.detail?.slice(0, 300) ?? ''}`);
    case 'text':
    case 'output': {
      const last = plainText(activity.text.slice(-1000)).trim().split('\n').at(-1) ?? '';
      // Raw JSON is an event that the agent's adapter did not know. It stays in the log.
      return activity.type === 'output' && /^\{|\}$/.test(last) ? undefined : oneLine(last);
    }
    default:
      return undefined;
  }
}

function elapsed(since: string): string {
  return duration(Math.max(1000, Date.now() - Date.parse(since)));
}
