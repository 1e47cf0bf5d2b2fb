import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { CheckCommand, Outcome } from '../conditions/condition.ts';
import type { Goal } from '../engine/goal.ts';
import type { Env } from '../process/environment.ts';
import { Excerpt } from '../process/excerpt.ts';
import { supervised } from '../process/ledger.ts';
import { Output } from '../process/output.ts';
import { type ProcessEnd, runProcess } from '../process/run-process.ts';
import { duration } from '../text/text.ts';

export interface CommandOptions {
  command: CheckCommand;
  cwd: string;
  env: Env;
  goal: Pick<Goal, 'shell' | 'checkTimeoutMs'>;
  timeoutMs?: number;
  signal: AbortSignal;
  ledger: string;
  /** The goal's state folder, and the file in it that gets the output. */
  folder: string;
  log: string;
}

/** Runs a command as every check is run. It rejects only when it is cancelled. */
export async function runCommand({
  command,
  cwd,
  env,
  goal,
  timeoutMs = goal.checkTimeoutMs,
  signal,
  ledger,
  folder,
  log,
}: CommandOptions): Promise<Outcome> {
  signal.throwIfAborted();
  const output = new Output(join(folder, log));
  let printed = false;
  const onOutput = (text: string) => {
    printed = true;
    output.write(text);
  };
  const screenshot = log.replace(/(?:\.log)?$/, '.png');
  const { shell } = goal;
  const argv = typeof command === 'string' ? command : command.argv({ shell, screenshot: join(folder, screenshot) });
  const end = await supervised(ledger, (marks) =>
    runProcess({ command: argv, shell, cwd, env: { ...env, CI: 'true', ...marks }, signal, timeoutMs, onOutput }),
  ).finally(() => output.close());
  signal.throwIfAborted();

  const kept = {
    ...(printed ? { log } : {}),
    ...(argv !== command && existsSync(join(folder, screenshot)) && { screenshot }),
  };
  return { ...outcomeOf(end, timeoutMs, () => output.telling()), ...kept };
}

/** The same, with no log and no entry in a ledger. */
export async function runUnrecorded(options: Omit<CommandOptions, 'ledger' | 'folder' | 'log'>): Promise<Outcome> {
  const { command, cwd, env, goal, timeoutMs = goal.checkTimeoutMs, signal } = options;
  const telling = new Excerpt();
  const onOutput = (text: string) => telling.write(text);
  const end = await runProcess({
    command: typeof command === 'string' ? command : command.argv({ shell: goal.shell }),
    shell: goal.shell,
    cwd,
    env: { ...env, CI: 'true' },
    signal,
    timeoutMs,
    onOutput,
  });
  signal.throwIfAborted();
  return outcomeOf(end, timeoutMs, () => telling.text());
}

function outcomeOf(end: ProcessEnd, timeoutMs: number, telling: () => string): Outcome {
  if (end.how === 'exited' && end.code === 0) return { ok: true };
  const how =
    end.how === 'exited'
      ? `exit ${end.code}`
      : end.how === 'missing'
        ? end.message
        : `timed out after ${duration(timeoutMs)}`;
  return { ok: false, output: `${telling().trimEnd()}\n[${how}]`.trimStart() };
}
