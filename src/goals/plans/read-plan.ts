import type { Goal, Task } from '../../engine/goal.ts';
import { Refusal } from '../../errors.ts';
import { title as titleField } from '../../parsing/fields.ts';
import { mask } from '../../secrets/mask.ts';
import { isMapping } from '../../text/json.ts';
import { shellWord } from '../../text/shell-words.ts';
import { type GoalFile, goalOnlyKeys, settingKeys } from '../schema.ts';
import { looksLikeJson } from './json-plan.ts';
import type { Plan, PlanReader, PlanSource } from './plan.ts';
import { planId } from './plan-id.ts';
import { type TaskOptions, tasksOf } from './plan-tasks.ts';

/** A goal file as it was read, or a plan converted to the same shape. */
export interface GoalContents extends GoalFile {
  id: string;
  format?: string;
  tag?: string;
  model?: string;
  tasks: (GoalFile['tasks'][number] & Pick<Task, 'reopened'>)[];
}

const formats =
  'docs/plans.md lists the plans that tillgreen reads; `tillgreen plan FILE` drafts a goal from any text.';

export function readPlan(
  reader: PlanReader,
  source: PlanSource,
  { id, earlier, ...options }: TaskOptions & { id?: string; earlier?: Goal },
): GoalContents {
  const plan = reader.read(source);
  if (plan.items.length === 0) throw noTasks(source, plan);
  if (plan.guessed) options.note(admitGuess(source, plan.guessed, earlier?.format === reader.format));
  const gates = plan.gates?.map((gate) => ({ ...gate, question: mask(gate.question) }));
  for (const text of plan.notes?.slice(0, 10) ?? []) options.note(text);
  return {
    tasks: tasksOf(plan, source, options),
    id: id ?? planId({ plan, reader, path: source.path, root: options.root }, earlier, options.note),
    title: titleField.safeParse(plan.title).data,
    human_gates: gates,
    format: reader.format,
    tag: plan.tag,
    model: plan.model,
  };
}

/** Up to here it is only a list's introduction. */
const shortText = 300;

/** Says how a file in no known format was read. A goal that has begun carries on, whatever was added to its file. */
function admitGuess(
  { name }: PlanSource,
  { characters, inNoTask }: Required<Plan>['guessed'],
  hasBegun: boolean,
): string {
  const share = `${Math.round((100 * inNoTask) / characters)}% of its text is in no task`;
  if (inNoTask * 2 <= characters || inNoTask <= shortText || hasBegun)
    return `${name} is read as a plain checklist, each innermost box a task; ${share}.`;
  throw new Refusal(
    `${name} is in no known format. Read as a plain checklist, ${share}, so most of it would not be done.`,
    `Have an agent draft a goal from all of it: tillgreen plan ${shellWord(name)}\nIf the boxes are all the work, move them to a file of their own.`,
  );
}

function noTasks({ name }: PlanSource, { tag, whyEmpty }: Plan): Refusal {
  return tag === undefined
    ? new Refusal(`No tasks were found in ${name}.`, whyEmpty ?? `In Markdown a task is a box, "- [ ] …". ${formats}`)
    : new Refusal(`No tasks were found under the tag "${tag}" of ${name}.`, 'Add some, or choose another with --tag.');
}

/** Refuses data that shows no sign of being meant as a goal, for which a list of unknown keys would be no help. */
export function refuseOtherSchema(value: unknown, source: PlanSource): void {
  const isJson = looksLikeJson(source.text) || /\.jsonc?$/i.test(source.path);
  const mapping = isMapping(value) ? value : {};
  const keys = Object.keys(mapping).filter((key) => !goalOnlyKeys.includes(key) && key !== '$schema');
  if (keys.some((key) => settingKeys.includes(key))) return;
  if ([mapping.tasks].flat().some((task) => isMapping(task) && 'title' in task)) return;
  const isOther = isJson ? keys.length > 0 || Array.isArray(value) : keys.length > 1 && !('tasks' in mapping);
  if (!isOther) return;
  throw new Refusal(
    `No tasks were found in ${source.name}: it has the schema of neither a goal file nor a plan that tillgreen knows.`,
    `A goal has "tasks", each with an "id" and a "title"; a Ralph plan has "userStories", each with "passes". ${formats}`,
  );
}
