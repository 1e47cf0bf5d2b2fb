import { describeCondition } from '../../conditions/table.ts';
import { branchOf, isRepair, subjectOf, trailers } from '../../engine/git-names.ts';
import { gatesOf, type Task } from '../../engine/goal.ts';
import { wordingOf } from '../../engine/reduce/wording.ts';
import { topicsOf } from '../../engine/results.ts';
import { type State, stateOf, taskOf, type Work, workOf } from '../../engine/state.ts';
import type { Convention, Wording } from '../../engine/wording.ts';
import { mask } from '../../secrets/mask.ts';
import { closingNothing, withoutTrailers } from '../../text/git-words.ts';
import { code, list, sections } from '../../text/markdown.ts';
import { oneLine, shorten, some } from '../../text/text.ts';
import { differByTypos } from '../../text/typos.ts';
import { partsOf, subjectIn } from './subject.ts';

const COLUMNS = 72;
const MOST_DESCRIBED = 300;

export type Tasks = Pick<Work, 'task' | 'tasks' | 'repair'>;
export type Draft = NonNullable<Wording['taken']>;

/**
 * The commit message of some work. A task has one commit with its own trailer; any later one is a repair. It says only
 * what is known before the checks, and true once they pass, so that a candidate keeps its id.
 */
export function workMessage(state: State, work: Tasks, wording = wordingOf(state, work)): string {
  const { text, trailers: others } = wording.taken ?? draftOf(state, work, wording);
  const key = isRepair(state, work) ? trailers.repair : trailers.task;
  const ours = [
    `${trailers.goal}: ${state.goal.id}`,
    ...work.tasks.map((id) => `${key}: ${id}`),
    ...(isInDoubt(state, work.task) ? [`${trailers.review}: requested`] : []),
  ];
  return `${text}\n\n${[...ours, ...others].join('\n')}\n`;
}

export function draftOf(
  state: State,
  work: Tasks,
  wording: Wording,
  convention: Convention = state.run.convention ?? {},
): Draft {
  const tasks = work.tasks.map((id) => taskOf(state, id));
  const titles = tasks.map((task) => mask(subjectOf(task)));
  const repair = isRepair(state, work);
  const [said = '', ...rest] = (wording.written ?? '').split('\n');
  const more = titles.length > 1 ? ` (and ${titles.length - 1} more)` : '';
  const mending = repair ? (convention.form ? 'Repair ' : 'Repair: ') : '';
  const suggested = { ...wording, ...(repair && { type: 'fix' }) };
  const styled = subjectIn(convention, said || `${mending}${titles[0]}${more}`, suggested);
  const subject = said ? closingNothing(styled) : styled;
  const body = sections(
    // Where the journal is lost, its title tells a task from another that had the same id.
    more ? list(titles) : !tasks.every((task) => namesTask(subject, task)) && `Task: ${titles[0]}`,
    rest.join('\n').trim() || (!more && !repair && summaryOf(tasks[0])),
    mask(describeChecks(state, work, tasks)),
  );
  return {
    text: sections(subject, wrapped(withoutTrailers(body))),
    trailers: signOffIn(convention),
  };
}

/** For the commit that joins the run's branch to the user's. */
export function mergeDraft({ goal }: State, into: string, convention: Convention = {}): Draft {
  const said = `Merge branch '${branchOf(goal.id)}' into ${into}`;
  const subject = convention.form === 'conventional' ? subjectIn(convention, said, { type: 'chore' }) : said;
  return {
    text: sections(subject, wrapped(withoutTrailers(mask(oneLine(goal.title))))),
    trailers: signOffIn(convention),
  };
}

export const mergeMessage = ({ text, trailers: own }: Draft): string => `${sections(text, own.join('\n'))}\n`;

const signOffIn = ({ signOff }: Convention) => (signOff ? [`Signed-off-by: ${signOff}`] : []);

/** Whether a message has the task's title, give or take a typo. */
export function namesTask(message: string, task: Task): boolean {
  const [subject = ''] = message.split('\n', 1);
  const texts = [subject, partsOf(subject).text, ...message.split(/\n\n|\n(?=- )/).map(oneLine)];
  const title = subjectOf(task);
  const titles = new Set([title, mask(title), partsOf(title).text]);
  return texts
    .flatMap((text) => [text, text.replace(/^(?:- |Task: |Repair:? )/i, '')])
    .some((text) => [...titles].some((one) => differByTypos(text, one)));
}

/** The start of its description, if that is a short paragraph of prose. */
function summaryOf(task: Task | undefined): string | false {
  const first = oneLine(
    mask(task?.description ?? '')
      .trim()
      .split(/\n\s*\n|\n\s*[-*`#|]/, 1)[0] ?? '',
  );
  const isProse = first.length <= MOST_DESCRIBED && /^\p{L}.*[^:]$/u.test(first);
  return !!task && isProse && !differByTypos(first, oneLine(task.title)) && closingNothing(first);
}

function describeChecks(state: State, work: Tasks, tasks: readonly Task[]): string {
  const { goal, redGates } = state;
  const named = (names: readonly string[]) =>
    some(
      names.map((name) => code(shorten(oneLine(mask(name)), 120))),
      3,
    );
  const own = [
    ...new Set(tasks.flatMap(({ conditions }) => conditions.map((one) => one.run ?? describeCondition(one)))),
  ];
  // One with inputs may not run for this commit.
  const gates = gatesOf(goal).flatMap(({ run, inputs }) =>
    inputs || redGates.includes(run) || own.includes(run) ? [] : run,
  );
  const failedBefore = !isRepair(state, work) && work.tasks.some((id) => stateOf(state, id).failedBefore);
  const proof =
    own.length > 1
      ? `These pass now, and did not all pass before: ${named(own)}.`
      : `${named(own)} failed before, and passes now.`;
  const shared = (goal.batchGates ?? 1) > 1 ? ', on this commit or a later one' : '';
  return [
    own.length > 0 && (failedBefore ? proof : `Checked with ${named(own)}.`),
    gates.length > 0 && `${own.length > 0 ? 'Also checked' : 'Checked'} with ${named(gates)}${shared}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function wrapped(text: string): string {
  const line = new RegExp(`^(.{1,${COLUMNS}}|\\S+) +(.*)`);
  const wrap = (one: string): string => {
    const [, start, rest] = one.length > COLUMNS ? (line.exec(one) ?? []) : [];
    return start && rest ? `${start}\n${wrap(rest)}` : one;
  };
  return text
    .replace(/\n{3,}/g, '\n\n')
    .split('\n')
    .map(wrap)
    .join('\n');
}

/** Its reviewer has a doubt, or its agent was told of one and changed nothing. Another clone could not tell from the diff. */
function isInDoubt(state: State, task: string): boolean {
  const { doubt, feedback } = stateOf(state, task).progress;
  const phase = workOf(state, task)?.phase;
  const wasTold = feedback?.kind === 'told' && topicsOf(feedback.review).some((topic) => topic !== 'message');
  return doubt !== null || (wasTold && phase?.name === 'queued' && phase.unchanged === true);
}
