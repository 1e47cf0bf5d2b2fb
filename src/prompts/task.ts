import { describeCondition } from '../conditions/table.ts';
import type { Role } from '../engine/agent.ts';
import type { Conflict } from '../engine/events.ts';
import { nextStep, type Tasks } from '../engine/extra-turns.ts';
import { needsProof, planPath, type Task } from '../engine/goal.ts';
import { isApproval } from '../engine/questions.ts';
import { hasTask, type State, stateOf, taskOf, type Work } from '../engine/state.ts';
import type { Progress } from '../engine/task-state.ts';
import type { Recalled } from '../memory/notes.ts';
import { code, fenced, list, sections } from '../text/markdown.ts';
import { oneLine, shorten, some } from '../text/text.ts';
import { failureList, feedbackSection, IN_WORKSPACE, type Place } from './feedback.ts';
import { MEMORY_RULE, notesSection } from './notes.ts';

function stepSection(state: State, work: Tasks): string | undefined {
  const next = nextStep(state, work);
  if (!next) return undefined;
  const { progress, failedBefore } = stateOf(state, work.task);
  const most = taskOf(state, work.task).reAct?.maxSteps;
  const lines = progress.steps.map(
    ({ account, failed }, at) =>
      `Step ${at + 1}: ${shorten(oneLine(account ?? 'no account'), 400)}\n  Observation: failed ${some(failed, 3)}`,
  );
  return sections(
    `## Step ${next.step} of ${most}`,
    lines.length > 0 && list(lines.slice(-8)),
    next.reflects &&
      'First reflect: what have the observations shown, and is this approach working? Change it if not. Begin your reply with `Reflection:`.',
    // A task lands as soon as its checks pass, so a small step is safe only while they would not.
    failedBefore && next.step !== most
      ? 'Think, then take one small action and stop. The checks run after it, and you are shown what they observe. The task ends when they pass, so leave nothing undone in the step that makes them pass.'
      : 'Think, then finish the task in this step.',
    'Reply with a line `Thought:` and a line `Action:`.',
  );
}

const MOST_RELATED = 8;
export const MOST_REVIEWED_BYTES = 60_000;

export const ASK_RULE =
  'If the task is unclear or cannot honestly be done, do not guess or bend a check. Run `tillgreen ask "QUESTION" --option A --option B --recommend A` and stop. That costs nothing, and your work is kept.';

/** All that a headless agent is told: its own tasks, and never the rest of the plan. */
export function promptFor(state: State, work: Work, role: Role, notes: Recalled): string {
  return `${sections(
    `You are working on ${work.tasks.length > 1 ? 'a batch of tasks' : 'one task'} of the goal "${shorten(oneLine(state.goal.title), 200)}".`,
    briefFor(state, work, role, IN_WORKSPACE),
    notesSection(notes),
    `## Rules\n\n${list([
      stateOf(state, work.task).saved && 'The work so far is in this folder already. Build on it.',
      'Work in the current folder only, and on nothing but this. Do not commit, push or switch branches: your changes are committed for you.',
      'When you stop, the checks are run for you. Only they decide whether you are done. `tillgreen check` tries them now.',
      protectionRule(state, work.tasks),
      ASK_RULE,
      MEMORY_RULE,
      'End with a line `Commit: SUBJECT` for the whole task, and under it two or three sentences on what you changed.',
    ])}`,
  )}\n`;
}

/** For an agent that goes on with its own conversation, and so knows the task. */
export function followUpFor(state: State, work: Work, notes: Recalled): string {
  return `${sections(
    `${some(work.tasks)} is not done yet. Your work so far has been committed in this folder, on top of anything that landed meanwhile.`,
    answerSection(state, work),
    messageSection(state, work),
    feedbackSection(state, work, IN_WORKSPACE),
    notesSection(notes),
    'Carry on under the same rules, `tillgreen ask` included, and end with two or three sentences on what you changed.',
  )}\n`;
}

/** What is to be done, and what is known of it so far. */
export function briefFor(state: State, work: Work, role: Role, place: Place): string {
  const tasks = work.tasks.map((id) => taskOf(state, id));
  const { saved, progress } = stateOf(state, work.task);
  return sections(
    work.repair && repairSection(state, work, place),
    role === 'resolver' && saved?.conflict && conflictSection(state, saved.conflict),
    ...tasks.map(taskSection),
    saved?.without && leftOutSection(state, saved.without),
    !work.repair && tasks.some((task) => needsProof(state.goal, task)) && proofRule(state),
    planPath(state.goal) !== undefined && 'Do not edit or tick the plan: that is done for you.',
    state.goal.gates.length > 0 && `## Gates\n\nThese must pass too:\n${list(state.goal.gates.map(code))}`,
    dependencySection(state, tasks),
    !work.repair && rejectionSection(state, work),
    role !== 'resolver' && requestSection(state, work),
    answerSection(state, work),
    messageSection(state, work),
    !place.remembers && triedSection(progress),
    feedbackSection(state, work, place),
    role === 'worker' && stepSection(state, work),
  );
}

function taskSection(task: Task): string {
  return sections(
    `# Task ${task.id}: ${task.title}`,
    task.description?.trim(),
    task.files.length > 0 && `Look in: ${task.files.map(code).join(', ')}`,
    task.subagents?.length
      ? `Subagents to use, if you have them:\n${list(task.subagents.map(({ type, promptHint }) => [code(type), promptHint].filter(Boolean).join(': ')))}`
      : undefined,
    task.conditions.length > 0
      ? `It is done when:\n${list(task.conditions.map((condition) => code(describeCondition(condition))))}`
      : task.nature
        ? 'It is done when the gates pass. If nothing is amiss, change nothing.'
        : 'It is done when you have made the change and the gates pass.',
  );
}

function proofRule({ goal }: State): string {
  const when =
    goal.proof === 'required' ? 'It cannot land without one.' : 'Leave it out only where nothing can be tested.';
  return `Add a test that fails without your change and passes with it, where the gates will run it. ${when}`;
}

function repairSection(state: State, work: Work, place: Place): string {
  const failures = state.final?.failures.filter(({ culprit }) => culprit === work.task) ?? [];
  return sections(
    '# Repair',
    `The task below passed, but now the final check fails${place.finalCheck}. Make these pass, and keep the task's own work:`,
    failureList(
      failures.map(({ result }) => result),
      work,
    ),
  );
}

function conflictSection(state: State, { files, details, others }: Conflict): string {
  return sections(
    '# Resolve a conflict',
    `The work on the task below clashes with work that landed first, in ${some(files.map(code), 20)}. In each conflict the landed side comes first and this task's side second. Keep what both sides meant, and remove every marker.`,
    fenced(details),
    others.length > 0 && `What landed first:\n${related(state, others, true)}`,
  );
}

function leftOutSection(state: State, ids: readonly string[]): string {
  const lines = ids.map((id) => {
    const task = hasTask(state, id) ? taskOf(state, id) : state.retired.find(({ task }) => task.id === id)?.task;
    return task ? `${id}: ${shorten(oneLine(task.title), 120)}` : id;
  });
  return sections(
    '## No longer part of this work',
    'The work so far was begun for these tasks too. Take out whatever is still there for them alone:',
    list(lines),
  );
}

function dependencySection(state: State, tasks: readonly Task[]): string | false {
  const ids = [...new Set(tasks.flatMap((task) => task.dependsOn))];
  const skipped = ids.filter((id) => hasTask(state, id) && stateOf(state, id).standing.status === 'skipped');
  const done = ids.filter((id) => !skipped.includes(id));
  return sections(
    done.length > 0 && `## Already done\n\n${related(state, done, false)}`,
    skipped.length > 0 && `The user has skipped ${some(skipped)}, so do without that, or ask.`,
  );
}

function related(state: State, ids: readonly string[], withDescription: boolean): string {
  const known = ids.filter((id) => hasTask(state, id));
  const lines = known.slice(-MOST_RELATED).map((id) => {
    const { title, description } = taskOf(state, id);
    const { account, commit } = stateOf(state, id);
    return [
      `${id}: ${shorten(oneLine(title), 120)}${commit ? ` (commit ${commit.slice(0, 8)})` : ''}`,
      withDescription && description && shorten(oneLine(description), 600),
      account && `Its agent said: ${shorten(oneLine(account), 300)}`,
    ]
      .filter(Boolean)
      .join('\n  ');
  });
  return list(known.length > MOST_RELATED ? [...lines, `and ${known.length - MOST_RELATED} more`] : lines);
}

function rejectionSection(state: State, { tasks }: Work): string | false {
  const rejections = tasks.flatMap((id) => stateOf(state, id).rejections);
  const reasons = [...new Set(rejections.flatMap(({ reason }) => reason ?? []))];
  const commit = rejections.at(-1)?.commit?.slice(0, 12);
  return (
    rejections.length > 0 &&
    sections(
      '## The user rejected an earlier result',
      `It passed the checks, and has been taken out. ${reasons.length > 0 ? 'They said:' : 'They gave no reason, so do it another way, or ask.'}`,
      list(reasons),
      commit &&
        `\`git show ${commit}\` shows it. If most of it can stay, begin with \`git show --binary ${commit} | git apply\`.`,
    )
  );
}

function requestSection(state: State, { task }: Work): string | false {
  const { request } = stateOf(state, task).progress;
  return (
    !!request &&
    sections(
      '## The user asks for a change',
      'The work in this folder passed, and they have read it. Make this change to it, and leave the rest as it is:',
      request,
      'It all becomes one commit, so what you say at the end must describe the whole task.',
    )
  );
}

function triedSection({ tried }: Progress): string | false {
  const lines = tried.map(({ attempt, account, failed }) => {
    const said = account ? `said "${shorten(oneLine(account), 400)}"` : 'gave no account';
    return `Attempt ${attempt} ${said}${
      failed.length > 0
        ? `, and failed ${some(
            failed.map((name) => code(shorten(name, 100))),
            3,
          )}`
        : ''
    }.`;
  });
  return tried.some(({ account }) => account) || tried.length > 1 ? `## What was tried\n\n${list(lines)}` : false;
}

/** What the user has said of these tasks, and in approving the results that they build on. */
function answerSection(state: State, work: Work): string | false {
  const builtOn = new Set(work.tasks.flatMap((id) => taskOf(state, id).dependsOn));
  const lines = state.questions.flatMap(({ task, tasks, kind, text, answer, withdrawn }) => {
    // An approval that was withdrawn was of a result that is gone.
    if (answer === null || (withdrawn && isApproval(answer))) return [];
    if (tasks.some((id) => work.tasks.includes(id))) return [`Q: ${text}\n  A: ${answer}`];
    return (kind === 'after' || kind === 'manual') && builtOn.has(task) && isApproval(answer)
      ? [`Q, on ${task}: ${text}\n  A: ${answer}`]
      : [];
  });
  return lines.length > 0 && `## Answers from the user\n\n${list(lines)}`;
}

function messageSection(state: State, { tasks }: Work): string | false {
  const lines = tasks.flatMap((id) =>
    stateOf(state, id).messages.map((text) => (tasks.length > 1 ? `${id}: ${text}` : text)),
  );
  return (
    lines.length > 0 &&
    sections(
      '## Messages from the user',
      'The work must follow these. Where they disagree, the later one holds.',
      list(lines),
    )
  );
}

/** For an agent in the middle of its turn. */
export function midTurnMessage(task: string, text: string): string {
  return `The user says of ${task}, and the work must follow it: ${text}`;
}

export function withdrawnMessage(tasks: readonly string[]): string {
  return `The user has changed or withdrawn ${some(tasks)}. Stop working on that, and end your turn once you have nothing else in hand.`;
}

export function protectionRule(state: State, tasks: readonly string[]): string | false {
  const mayChange = [...state.goal.mayChange, ...tasks.flatMap((id) => taskOf(state, id).mayChange)];
  const exceptions = mayChange.length > 0 ? ` You may change ${mayChange.map(code).join(', ')}.` : '';
  return (
    state.goal.protection !== 'off' &&
    `Existing tests, and the settings that run them, are protected. Change what a test expects only where the task changes that behaviour, and say why: the user will review it. Never weaken, skip or delete one to get past it. New tests are welcome.${exceptions}`
  );
}

export function reviewPrompt(state: State, work: Work, diff: string, place = IN_WORKSPACE): string {
  const reasons = work.tasks.flatMap((id) => stateOf(state, id).rejections.flatMap(({ reason }) => reason ?? []));
  return `${sections(
    "You are reviewing another agent's work on the task below. Its checks pass already; look for what they cannot see.",
    ...work.tasks.map((id) => taskSection(taskOf(state, id))),
    reasons.length > 0 && `## Why the user rejected an earlier result\n\n${list([...new Set(reasons)])}`,
    requestSection(state, work),
    answerSection(state, work),
    messageSection(state, work),
    `## The change\n\nIt is ${place.change}.\n\n${fenced(diff, 'diff')}`,
    `## Rules\n\n${list([
      'Read, and run what you like, but change nothing.',
      'Send it back only for a bug, a part of the task that is missing, or code that is bent to pass a check. Never for taste.',
      'To send it back, end your reply with a line that begins `CHANGES REQUESTED:`, and say in a few sentences what must change.',
      'If only the user can say whether it is right, end with a line that begins `NEEDS A PERSON:`, and say what they should look at. It then lands for their review.',
      'Otherwise end with `APPROVED`.',
    ])}`,
  )}\n`;
}
