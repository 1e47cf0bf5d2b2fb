import { randomUUID } from 'node:crypto';
import { copyFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Cause, Outcome } from '../engine/results.ts';
import { passed, unmet } from '../engine/results.ts';
import { isFile, makeFolders } from '../files/files.ts';
import { confinementAt } from '../process/confinement.ts';
import type { Env } from '../process/environment.ts';
import { Excerpt } from '../process/excerpt.ts';
import type { Keeper } from '../process/flood.ts';
import { supervised } from '../process/ledger.ts';
import { Output } from '../process/output.ts';
import { runProcess } from '../process/run-process.ts';
import { heldAmong } from '../secrets/known.ts';
import { MaskedStream, mask } from '../secrets/mask.ts';
import { adviceOnWithheld, type Withholding, withhold } from '../secrets/withheld.ts';
import { Collector } from '../test-results/collector.ts';
import { describeFailing, writeTestList } from '../test-results/list.ts';
import { answers } from '../test-results/narrowing.ts';
import type { Wanted } from '../test-results/source.ts';
import { parseObject } from '../text/json.ts';
import { duration } from '../text/text.ts';

/** A shell command, or a program of our own that is run as one is. */
export type CheckCommand = string | Program;

/** It prints its output on stdout. If it knows a better `Cause` than its exit code, it writes that to stderr as JSON. */
export interface Program {
  name: string;
  /** `screenshot` is where it may leave one. */
  argv(given: { shell?: string; screenshot?: string }): readonly [program: string, ...args: string[]];
}

export const nameOf = (command: CheckCommand): string => (typeof command === 'string' ? command : command.name);

export interface CommandSetting {
  cwd: string;
  env: Env;
  shell?: string;
  timeoutMs: number;
  signal?: AbortSignal;
  onStart?(pid: number): void;
  /** Where a run keeps account of it: the ledger of processes, the goal's state folder, and the log's name in that. */
  record?: { ledger: string; folder: string; log: string };
  /** Turns off collecting results by test. */
  results?: false;
  /** The tests to run, where its runner can leave out the others. The outcome is then `narrowed`. */
  only?: readonly Wanted[];
  /** The goal that says which variables of `env` it does not get. */
  goal?: Withholding;
}

/** Where a command's output goes, and the files that it may leave. */
interface Keeping extends Keeper {
  excerpt(): string;
  screenshot?: string;
  /** The state folder, for the list of its tests. */
  folder?: string;
}

/** Runs a command as every check is run. It rejects only when it is cancelled. */
export async function runCommand(command: CheckCommand, { goal, ...setting }: CommandSetting): Promise<Outcome> {
  if (!goal) return keepAccount(command, setting);
  const { env, withheld } = withhold(goal, setting.env);
  const outcome = await keepAccount(command, { ...setting, env });
  if (outcome.ok) return outcome;
  // Tests that fail have said why.
  const uses = outcome.failing ? undefined : heldAmong;
  const advice = adviceOnWithheld(goal, withheld, `${nameOf(command)}\n${outcome.output}`, uses);
  return { ...outcome, output: outcome.output + advice };
}

async function keepAccount(command: CheckCommand, { record, ...setting }: CommandSetting): Promise<Outcome> {
  setting.signal?.throwIfAborted();
  if (!record) {
    const excerpt = new Excerpt();
    return explained(command, setting, {
      write: (text) => excerpt.write(text),
      skip: (text) => excerpt.skip(text),
      excerpt: () => excerpt.text(),
    });
  }
  const { ledger, folder, log } = record;
  const screenshot = log.replace(/(?:\.log)?$/, '.png');
  // From a sandbox, the state folder cannot be written.
  const draft = join(tmpdir(), `tillgreen-${randomUUID()}.png`);
  const output = new Output(join(folder, log));
  let printed = false;
  const write = (text: string) => {
    printed = true;
    output.write(text);
  };
  const outcome = await supervised(ledger, (marks) =>
    explained(
      command,
      { ...setting, env: { ...setting.env, ...marks } },
      { write, skip: (text) => output.skip(text), excerpt: () => output.telling(), screenshot: draft, folder },
    ),
  ).finally(() => output.close());
  const hasScreenshot = typeof command !== 'string' && isFile(draft);
  if (hasScreenshot) {
    makeFolders(dirname(join(folder, screenshot)));
    copyFileSync(draft, join(folder, screenshot));
    rmSync(draft);
  }
  return { ...outcome, ...(printed ? { log } : {}), ...(hasScreenshot && { screenshot }) };
}

/** Runs a command, and ends the output of a failure with what the sandbox refused it. */
async function explained(command: CheckCommand, setting: CommandSetting, keeping: Keeping): Promise<Outcome> {
  const refusals = confinementAt(setting.cwd)?.readRefusals(setting.cwd, setting.env);
  const write = (text: string) => {
    refusals?.write(text);
    keeping.write(text);
  };
  const outcome = await collect(command, setting, { ...keeping, write });
  const explanation = outcome.ok ? undefined : refusals?.explain();
  if (outcome.ok || !explanation) return outcome;
  refusals?.warn();
  keeping.write(`\n${explanation}\n`);
  return { ...outcome, output: `${outcome.output}\n${explanation}` };
}

const UNANSWERED: Outcome = { ...unmet('It did not report the tests that were asked for.'), narrowed: true };

/** Whether a narrowed run says nothing, as when a threshold of coverage is all that fails it. */
export const isUnanswered = ({ narrowed, cause }: Outcome): boolean => !!narrowed && cause?.type === 'unmet';

/** Runs a command, and adds its results by test to the outcome. */
async function collect(command: CheckCommand, setting: CommandSetting, keeping: Keeping): Promise<Outcome> {
  const collector = typeof command === 'string' && setting.results !== false && Collector.begin(command, setting);
  if (!collector) return execute(command, setting, keeping);
  try {
    if (collector.isNarrowed) keeping.write('[Only some of its tests are run.]\n');
    const ended = await execute(collector.command, { ...setting, env: collector.env }, keeping, collector);
    const outcome: Outcome = collector.isNarrowed ? { ...ended, narrowed: true } : ended;
    // A command that was cut off has not named all its failures, and the end of its output says more.
    const code = outcome.cause?.type === 'exit' ? outcome.cause.code : undefined;
    if (code !== undefined && collector.hasDisturbed()) {
      if (outcome.narrowed) return UNANSWERED;
      keeping.write('\n[Collecting results by test got in the way, so the command is run again without it.]\n');
      return await execute(command, setting, keeping);
    }
    const { ran, tallied, failing, mayHideMore } = collector.results(code !== undefined);
    const hasEnded = outcome.ok || code !== undefined;
    if (outcome.narrowed && hasEnded && !answers(setting.only ?? [], outcome.ok, { ran, failing })) return UNANSWERED;
    const list = ran && keeping.folder && writeTestList(keeping.folder, ran);
    const ignored = failing.slice(0, 10).map(({ id }) => id);
    const ignores = outcome.ok && failing.length > 0 && { ignoresFailure: true as const, ignored };
    const tests = ran ? { tests: { ran: ran.length, ...(list && { list }), ...ignores } } : tallied && { tallied };
    if (outcome.ok || code === undefined || failing.length === 0) return { ...outcome, ...tests };
    const rest = mayHideMore ? `\nIts output:\n${outcome.output}` : `[exit ${code}]`;
    const output = `${describeFailing(failing)}\n${rest}`;
    return { ...outcome, ...tests, failing, ...(mayHideMore && { mayHideMore }), output };
  } finally {
    collector.close();
  }
}

async function execute(
  command: CheckCommand,
  { env, only: _, ...setting }: CommandSetting,
  { write, skip, excerpt, screenshot }: Keeping,
  collector?: Collector,
): Promise<Outcome> {
  const isShell = typeof command === 'string';
  const masked = new MaskedStream({ write, skip });
  let stderr = '';
  const end = await runProcess({
    ...setting,
    command: isShell ? command : command.argv({ shell: setting.shell, screenshot }),
    env: { ...env, CI: 'true' },
    onOutput(text, stream) {
      collector?.write(text, stream);
      if (isShell || stream === 'stdout') masked.write(text, stream);
      else stderr += text;
    },
  });
  masked.flush();
  stderr = mask(stderr);
  setting.signal?.throwIfAborted();
  if (end.how === 'exited' && end.code === 0) return passed;
  const reported = parseObject<Cause>(stderr.trimEnd().split('\n').at(-1) ?? '');
  if (stderr && !reported) write(stderr);
  const [cause, how]: [Cause, string] =
    end.how === 'exited'
      ? [reported ?? { type: 'exit', code: end.code }, `exit ${end.code}`]
      : end.how === 'missing'
        ? [{ type: 'not-started' }, end.message]
        : [{ type: 'timeout' }, `timed out after ${duration(setting.timeoutMs)}`];
  return { ok: false, cause, output: `${excerpt().trimEnd()}\n[${how}]`.trimStart() };
}
