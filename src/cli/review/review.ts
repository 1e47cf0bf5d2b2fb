import { isTakenIn } from '../../branch/taken.ts';
import { accept } from '../../commands/accept/accept.ts';
import { sendBack } from '../../commands/reject/reject.ts';
import { approveWork } from '../../commands/review/approve.ts';
import { patchesToReview } from '../../commands/review/diff.ts';
import { answer } from '../../commands/steering/answer.ts';
import { retry, skip, tell } from '../../commands/steering/task.ts';
import type { Objection } from '../../engine/events.ts';
import { Refusal } from '../../errors.ts';
import { Journal } from '../../journal/journal.ts';
import { currentStatus } from '../../journal/liveness.ts';
import type { FoundRun } from '../../journal/project.ts';
import { itemCommands, itemLines, objectionCommand } from '../../ui/terminal/review-item.ts';
import { type Style, wrap } from '../../ui/terminal/style.ts';
import type { TaskPatch } from '../../views/diff-lines.ts';
import { mayAccept, nextCommands } from '../../views/next-commands.ts';
import { queueInWords, type ReviewItem, reviewQueue } from '../../views/review-queue.ts';
import { findRunAsPerson } from '../find-run.ts';
import { withProgress } from '../progress.ts';
import { exitCodes, fail, print, say, warn } from '../terminal.ts';
import { type Decision, decide } from './decide.ts';
import { Interrupted, readKey } from './keys.ts';
import { diffStyle } from './pager.ts';

const queueOf = async ({ project, state }: FoundRun) =>
  reviewQueue(state, currentStatus(state), await isTakenIn(project.root, state));
const latest = (found: FoundRun): FoundRun => ({ ...found, state: Journal.read(found.folder) });
const isLatest = ({ project, state }: FoundRun) => project.latest() === state.goal.id;
const columns = () => (process.stdout.isTTY && (process.stdout.columns || 80)) || undefined;
const inform = (text: string) => print(wrap(text, columns() ?? Infinity, '  '));

export async function review(name: string | undefined): Promise<void> {
  const found = await findRunAsPerson('review', name);
  const style = await diffStyle(found.project.root);
  const queue = await queueOf(found);
  const { id } = found.state.goal;
  inform(queue.length > 0 ? `${id} needs you for ${queueInWords(queue)}.` : `Nothing in ${id} needs you.`);
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    for (const [at, item] of queue.entries()) {
      const { lines } = await show(found, item, `${at + 1}/${queue.length}`, style);
      const commands = itemCommands(found.state, item, isLatest(found)).map((command) => style('cyan', command));
      print(['', ...lines, ...(commands.length > 0 ? ['', ...commands] : [])].join('\n'));
    }
    return printNext(await stepsAfter(found), style);
  }

  // Each rewrite of the branch costs a final check, so these wait for the end.
  const objections: Objection[] = [];
  try {
    await stepThrough(found, objections, style);
    if (objections.length > 0) {
      await withProgress(found.project, async (options) => {
        inform(`\n${await sendBack(options, latest(found).state, objections)}`);
        objections.length = 0;
      });
    }
    if (objections.length === 0) await finish(latest(found), style);
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
    process.exitCode = exitCodes.interrupted;
  } finally {
    const commands = objections.map((one) => `  ${objectionCommand(found.state, one, isLatest(found))}`);
    if (commands.length > 0) say(['These have not been carried out:', ...commands].join('\n'));
  }
}

async function show(found: FoundRun, item: ReviewItem, place: string, style: Style) {
  const { state } = found;
  const patches = await patchesOf(found, item);
  return {
    patches,
    lines: itemLines(state, currentStatus(state), item, { style, columns: columns(), place, patches }),
  };
}

async function patchesOf(found: FoundRun, { task, question }: ReviewItem): Promise<TaskPatch[]> {
  try {
    return await patchesToReview(found, task, question?.id);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    warn(error.message);
    return [];
  }
}

/** The queue is read anew for each item, since a live run or another terminal may have changed it. */
async function stepThrough(start: FoundRun, objections: Objection[], style: Style): Promise<void> {
  const past: ReviewItem[] = [];
  const isNew = ({ task, tasks, question }: ReviewItem) =>
    !objections.some((one) => tasks.includes(one.task)) &&
    !past.some((item) => (question ? item.question?.id === question.id : item.tasks.includes(task)));
  for (;;) {
    const found = latest(start);
    const left = (await queueOf(found)).filter(isNew);
    const [item] = left;
    if (!item) return;
    const shown = await show(found, item, `${past.length + 1}/${past.length + left.length}`, style);
    const decision = await decide(item, { ...shown, style, root: found.project.root });
    if (decision.choice === 'quit') return;
    past.push(item);
    try {
      // What to do next is said at the end.
      inform((await carryOut(found, item, decision, objections)).replace(/ Carry on with: .*/, ''));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      fail(error);
    }
  }
}

async function carryOut(
  found: FoundRun,
  { task, question }: ReviewItem,
  { choice, text }: Decision,
  objections: Objection[],
): Promise<string> {
  if (choice === 'reject' || choice === 'amend') {
    objections.push({ task, reason: text || null, ...(choice === 'amend' && { amend: true }) });
    return `${task} ${choice === 'amend' ? 'goes back for that change' : 'is taken out'} when this review ends.`;
  }
  if (choice === 'retry') return retry(found, task);
  if (choice === 'skip') return skip(found, task);
  if (choice === 'tell') return tell(found, task, text);
  if (choice === 'approve' && !question) return approveWork(found, task);
  if (choice === 'next' || !question) return `Left ${task} as it is.`;
  const outcome = await answer(found, question.id, choice === 'approve' ? 'approve' : text);
  return choice === 'approve' ? `Approved ${task}.` : outcome;
}

/** What is left to type, besides what this command does. */
async function stepsAfter(found: FoundRun): Promise<[command: string, why: string][]> {
  const { project, state } = found;
  const steps = nextCommands(state, currentStatus(state), isLatest(found), await isTakenIn(project.root, state));
  return steps.filter(([command]) => !/^(?:\/?tillgreen (?:answer|log|review)|git log)\b/.test(command));
}

function printNext(steps: readonly [string, string][], style: Style): void {
  const lines = steps.map(([command, why]) => `  ${style('cyan', command)}\n${style('dim', `    # ${why}`)}`);
  if (lines.length > 0) print(['', 'Next:', ...lines].join('\n'));
}

async function finish(found: FoundRun, style: Style): Promise<void> {
  const left = await queueOf(found);
  if (left.length > 0) inform(`\nLeft for later: ${queueInWords(left)}.`);
  const steps = await stepsAfter(found);
  const prompt = `\nAccept what has landed into your branch? ${style('bold', 'y')} yes  ${style('bold', 'n')} not now `;
  if (!mayAccept(steps) || (await readKey(prompt, ['y', 'n', 'q'])) !== 'y') return printNext(steps, style);
  await withProgress(found.project, async (options) => {
    const { text, warnings } = await accept(options, found.state, {});
    inform(text);
    for (const warning of warnings) warn(warning);
  });
}
