import { join } from 'node:path';
import type { Goal } from '../engine/goal.ts';
import type { State } from '../engine/state.ts';
import type { Project } from '../journal/project.ts';
import type { Env } from '../process/environment.ts';
import { endOrphans, supervised } from '../process/ledger.ts';
import { runProcess } from '../process/run-process.ts';
import { notifyAsWritten } from '../secrets/addresses.ts';
import { mask } from '../secrets/mask.ts';
import { plainText } from '../text/plain-text.ts';
import { shellWord } from '../text/shell-words.ts';
import { oneLine, shorten } from '../text/text.ts';
import { commandsFor } from '../views/next-commands.ts';
import { digest, type Notice } from './notices.ts';
import { callWebhook, webhookUrl } from './webhook.ts';

const TIMEOUT_MS = 15_000;
/** More than this many, waiting at once, go as one. */
const MOST_SEPARATE = 3;

type Target = NonNullable<Goal['notify']>[number];

export interface NotifierOptions {
  project: Project;
  state: State;
  env: Env;
  onFailure(text: string): void;
  timeoutMs?: number;
}

const nameOf = (target: Target, at: number) =>
  `The ${'webhook' in target ? 'webhook' : 'command'} of notify entry ${at + 1}`;

/** A variable that is missing should show at bedtime, not as silence in the night. */
export function refuseBadWebhooks(goal: Goal, root: string, env: Env): void {
  for (const [at, target] of notifyAsWritten(goal, root).entries())
    if ('webhook' in target) webhookUrl(target.webhook, env, nameOf(target, at));
}

/** Delivers notices beside the run. Each target gets them in order, and a slow one holds up no other. */
export class Notifier {
  readonly #options: NotifierOptions;
  readonly #queues: { target: Target; name: string; waiting: Notice[]; sent: Promise<void> }[];

  constructor(options: NotifierOptions) {
    this.#options = options;
    this.#queues = notifyAsWritten(options.state.goal, options.project.root).map((target, at) => ({
      target,
      name: nameOf(target, at),
      waiting: [],
      sent: Promise.resolve(),
    }));
  }

  send(notice: Notice): void {
    for (const queue of this.#queues) {
      queue.waiting.push(notice);
      queue.sent = queue.sent.then(async () => {
        const [first, ...rest] = queue.waiting.splice(0, queue.waiting.length > MOST_SEPARATE ? Infinity : 1);
        if (!first) return;
        const failure = await this.#deliver(queue, rest.length > 0 ? digest([first, ...rest]) : first).catch(
          (error: Error) => error.message.replace(/\.$/, ''),
        );
        if (failure) this.#options.onFailure(`${queue.name} failed: ${failure}.`);
      });
    }
  }

  /** Resolves when all that was sent has arrived or failed. */
  async settled(): Promise<void> {
    await Promise.all(this.#queues.map(({ sent }) => sent));
  }

  async #deliver({ target }: { target: Target }, notice: Notice): Promise<string | undefined> {
    const { project, state, env, timeoutMs = TIMEOUT_MS } = this.#options;
    const lines = [`tillgreen ${notice.goal}: ${notice.title}`, ...notice.details, this.#advice(notice)];
    const message = mask(plainText(lines.join('\n')));
    if ('webhook' in target) return callWebhook(webhookUrl(target.webhook, env, 'it'), notice, message, timeoutMs);

    const variables = {
      TILLGREEN_EVENT: notice.event,
      TILLGREEN_MESSAGE: message,
      TILLGREEN_GOAL: notice.goal,
      TILLGREEN_TASK: notice.tasks.join(),
      TILLGREEN_QUESTION: notice.questions.join(),
      TILLGREEN_STATE: notice.state ?? '',
      TILLGREEN_REPORT: notice.event === 'end' ? join(project.goalFolder(notice.goal), 'report.html') : '',
    };
    const ledger = join(project.folder, 'notifiers');
    await endOrphans(ledger);
    let output = '';
    const end = await supervised(ledger, (marks) =>
      runProcess({
        command: target.command,
        shell: state.goal.shell,
        cwd: project.root,
        env: { ...env, ...variables, ...marks },
        input: `${message}\n`,
        timeoutMs,
        onOutput: (text) => {
          output = (output + text).slice(-1000);
        },
      }),
    );
    if (end.how !== 'exited') return end.how === 'missing' ? end.message.replace(/\.$/, '') : 'it ran out of time';
    // A command such as curl may name its secret URL when it fails.
    const last =
      plainText(output)
        .trim()
        .split('\n')
        .at(-1)
        ?.replace(/https?:\/\/\S+/g, 'URL') ?? '';
    return end.code === 0
      ? undefined
      : `it exited with ${end.code}${last && ` (${shorten(oneLine(mask(last)), 200)})`}`;
  }

  #advice({ event, goal, questions, tasks }: Notice): string {
    const [question] = questions;
    if (event === 'end' || tasks.length > 1) return `Read on: tillgreen report ${shellWord(goal)}`;
    if (question === undefined) return `See why: tillgreen log ${shellWord(tasks[0] ?? '')} --goal ${shellWord(goal)}`;
    const { state } = this.#options;
    return `${commandsFor(state).answerHeading}: ${commandsFor(state).answer(question, 'TEXT', false)}`;
  }
}
