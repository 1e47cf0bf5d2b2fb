import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { type Draft, draftGoal } from '../commands/plan.ts';
import { costOf } from '../engine/cost.ts';
import { Refusal } from '../errors.ts';
import { isFile } from '../files/files.ts';
import { oneTaskGoal } from '../goals/load-goal.ts';
import { findProject } from '../journal/project.ts';
import { readText } from '../parsing/read-text.ts';
import { onStopSignal } from '../process/signals.ts';
import { plainText } from '../text/plain-text.ts';
import { safeName } from '../text/safe-name.ts';
import { shellWord } from '../text/shell-words.ts';
import { count, oneLine, shorten } from '../text/text.ts';
import { quoted, styleFor } from '../ui/terminal/style.ts';
import { money } from '../views/wording.ts';
import { agentsOf, type RunFlags } from './run-flags.ts';
import { exitCodes, print, say } from './terminal.ts';

export async function plan(
  words: string,
  flags: Pick<RunFlags, 'agent' | 'agentCommand' | 'model'> & { out?: string },
): Promise<void> {
  const wish = wishOf(words);
  if (flags.out !== undefined && existsSync(flags.out))
    throw new Refusal(`${flags.out} exists already.`, 'Name another file with --out.');
  const root = findProject(process.cwd());
  const settings = oneTaskGoal(
    { text: 'plan', checks: [] },
    { root, overrides: { agents: agentsOf(flags), model: flags.model } },
  );
  const style = styleFor(process.stderr);

  const stop = new AbortController();
  const stopListening = onStopSignal(() => stop.abort());
  say('An agent is reading the repository, as it is committed.');
  try {
    const draft = await draftGoal({
      root,
      wish,
      settings,
      signal: stop.signal,
      onActivity: (activity) =>
        activity.type === 'tool-call' &&
        say(style('dim', `  ${shorten(oneLine(`${activity.name} ${activity.detail ?? ''}`), 100)}`)),
      onProblems: (problems) => say(`The draft goes back to the agent:\n${quoted(problems, '  ')}`),
    });
    deliver(draft, root, flags.out);
  } catch (error) {
    if (!stop.signal.aborted) throw error;
    process.exitCode = exitCodes.interrupted;
  } finally {
    stopListening();
  }
}

/** The words themselves, or the text of the file that they name. */
function wishOf(words: string): string {
  const isDocument = words.length < 1000 && isFile(words);
  if (!isDocument && /^\S+\.(?:md|txt|ya?ml|json)$/i.test(words))
    throw new Refusal(`There is no file ${words}.`, 'Name a document, or say what you want in a sentence.');
  const wish = isDocument ? readText(words) : words;
  if (wish.trim() === '') throw new Refusal('There is nothing to plan.', 'Say: tillgreen plan "Export orders as CSV"');
  return wish;
}

function deliver({ text, goal, problems, bill }: Draft, root: string, out: string | undefined): void {
  if (text.trim() === '')
    throw new Refusal('The agent wrote no goal.', 'Try again with more detail, or with another agent.');
  // What is saved is what is shown: an escape code must not hide a command from the person who reads it.
  const shown = plainText(text);
  const file = out ?? freeName(root, goal?.id ?? 'draft');
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, shown, { flag: 'wx' });
  const name = shellWord(relative('.', file));
  if (!goal)
    throw new Refusal(`The agent's draft is still not valid:\n${problems}`, `It is in ${name}, for you to mend.`);

  print(shown);
  const { cost_usd, cost_basis } = costOf(bill);
  say(
    `\nSaved ${count(goal.tasks.length, 'task')} to ${name}${cost_usd === null ? '' : `, for ${money(cost_usd, cost_basis)}`}. None of its commands has run. Read them, and then:`,
  );
  say(`  tillgreen preflight ${name}\n  tillgreen run ${name}`);
}

function freeName(root: string, id: string): string {
  for (let copy = 1; ; copy++) {
    const file = join(root, 'goals', `${safeName(id)}${copy > 1 ? `-${copy}` : ''}.yaml`);
    if (!existsSync(file)) return file;
  }
}
