import { routed } from '../../agents/routing.ts';
import { admitConditions, describeCondition } from '../../conditions/table.ts';
import { goalLoaded } from '../../engine/corrections.ts';
import { type Goal, gatesOf, isSameGoal } from '../../engine/goal.ts';
import type { State } from '../../engine/state.ts';
import { Refusal } from '../../errors.ts';
import { Repository } from '../../git/repository.ts';
import { readAgain, revise } from '../../goals/revise.ts';
import { isHeld } from '../../journal/liveness.ts';
import type { FoundRun, Project } from '../../journal/project.ts';
import { cleanEnv } from '../../process/environment.ts';
import { refuseUnchecked } from '../../run/admit.ts';
import { admitAnnouncements } from '../../run/announcer.ts';
import { fixedNote } from '../../run/goal-watch.ts';
import { refuseUncommittedTests } from '../../run/uncommitted.ts';
import { mask } from '../../secrets/mask.ts';
import { oneLine, shorten, some } from '../../text/text.ts';
import { refuseAgent } from '../person.ts';
import { recordChange } from './change.ts';
import { whatFollows } from './what-next.ts';

/** A chat's agent can edit the goal's files, and only the chat mode can tell that from a person's edit. */
export type RefuseAgentsEdit = (project: Project, state: State) => Promise<void>;

/** Takes up the goal's file as it now stands. One that `run` would refuse changes nothing. */
export async function reload(found: FoundRun, refuseAgentsEdit: RefuseAgentsEdit): Promise<string> {
  const { project, state } = found;
  const { root } = project;
  const { id, path } = state.goal;
  refuseAgent('reload', state);
  if (path === null)
    throw new Refusal(`${id} has no goal file to read.`, 'Give it more with `tillgreen add` or `tell`.');
  const env = cleanEnv(process.env);
  const read = routed(readAgain(state, root));
  await refuseAgentsEdit(project, state);
  admitAnnouncements(root, read, env);
  await admitConditions(read, root, env);
  if (state.branch) await refuseUncommittedTests(await Repository.open(root, env), read);

  let fixed: string[] = [];
  const { before, after } = await recordChange(found, 'reload', (now) => {
    const revision = revise(now, read, !now.chat && isHeld(now));
    fixed = revision.fixed;
    refuseUnchecked(revision.goal);
    return isSameGoal(now.goal, revision.goal) ? undefined : { ...goalLoaded(now, revision.goal), reloaded: true };
  });
  const outcome =
    before.goal === after.goal
      ? `${path} has nothing ${fixed.length > 0 ? 'that the run can take up' : 'new'}.`
      : `Reloaded ${path}: ${differences(before.goal, after.goal)}. ${whatFollows(after)}`;
  return [outcome, ...changedChecks(before.goal, after.goal), ...(fixed.length > 0 ? [fixedNote(fixed)] : [])].join(
    '\n',
  );
}

/** With no sandbox an agent can edit the goal's files too, so a person must see what no longer holds. */
function changedChecks(before: Goal, after: Goal): string[] {
  const rulesOf = (goal: Goal) => [
    ...gatesOf(goal).map(({ run, inputs }) => `gate ${run}${inputs ? ` (only for ${inputs.join(' ')})` : ''}`),
    ...(goal.commitHooks === false ? [] : ['the commit hooks']),
    `proof ${goal.proof ?? 'try'}`,
    ...goal.acceptance.map((run) => `acceptance ${run}`),
    ...goal.protect.map((glob) => `protect ${glob}`),
    `protection ${goal.protection}`,
    ...(goal.humanGates ?? []).map(({ when, task }) => `human gate ${when} ${task}`),
    ...goal.tasks.flatMap(({ id, status, conditions, review }) =>
      status === 'skipped'
        ? []
        : [
            ...conditions.map((one) => `${id}: ${describeCondition(one)}${one.once ? ' (once)' : ''}`),
            ...(review ? [`${id}: a reviewer`] : []),
          ],
    ),
  ];
  const allowancesOf = (goal: Goal) => [
    ...goal.mayChange,
    ...goal.tasks.flatMap(({ id, mayChange }) => mayChange.map((glob) => `${glob} (${id})`)),
  ];
  const line = (label: string, all: string[], less: string[]) => {
    const known = new Set(less);
    const rest = all.filter((one) => !known.has(one)).map((one) => shorten(oneLine(mask(one)), 120));
    return rest.length > 0 ? [`${label}: ${some(rest, 20)}`] : [];
  };
  return [
    ...line('No longer required', rulesOf(before), rulesOf(after)),
    ...line('Now required', rulesOf(after), rulesOf(before)),
    ...line('May now be changed', allowancesOf(after), allowancesOf(before)),
  ];
}

function differences(before: Goal, after: Goal): string {
  const tasksOf = ({ tasks }: Goal) =>
    new Map(tasks.filter(({ removed }) => !removed).map((task) => [task.id, JSON.stringify(task)]));
  const [old, now] = [tasksOf(before), tasksOf(after)];
  const parts = Object.entries({
    added: [...now.keys()].filter((id) => !old.has(id)),
    changed: [...now.keys()].filter((id) => old.has(id) && old.get(id) !== now.get(id)),
    removed: [...old.keys()].filter((id) => !now.has(id)),
  }).flatMap(([what, ids]) => (ids.length > 0 ? `${what} ${some(ids)}` : []));
  if (!isSameGoal({ ...before, tasks: [] }, { ...after, tasks: [] })) parts.push('new settings');
  return parts.join('; ') || 'a new order';
}
