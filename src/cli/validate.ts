import { createAgent } from '../agents/table.ts';
import { describeCondition } from '../conditions/table.ts';
import { agentListsOf, type Goal, gatesOf } from '../engine/goal.ts';
import { addTo, graphOf } from '../engine/graph.ts';
import { idleKeysWarning } from '../goals/defaults.ts';
import { listProtected } from '../protection/edits.ts';
import { count, oneLine, shorten } from '../text/text.ts';
import { type Style, styleFor } from '../ui/terminal/style.ts';
import { type PlanFlags, planOverrides, warnOfSerialOrder, warnOfUnchecked } from './goal-argument.ts';
import { goalOrIssues, type IssueFlags } from './issues.ts';
import { print, printJson, warn } from './terminal.ts';

export async function validate(
  name: string | undefined,
  flags: PlanFlags & IssueFlags & { json?: boolean },
): Promise<void> {
  const { goal, root } = await goalOrIssues(name, flags, planOverrides(flags));
  for (const spec of [goal.agents, ...agentListsOf(goal)].flat()) createAgent(spec);
  warnOfUnchecked(goal);
  warnOfSerialOrder(goal);
  const idleKeys = idleKeysWarning(goal, root);
  if (idleKeys) warn(idleKeys);

  const files = await listProtected(goal, root);
  if (!flags.json) return print(describe(goal, files, styleFor(process.stdout)));
  printJson({
    schema: 1,
    goal: goal.id,
    format: goal.format,
    tag: goal.tag ?? null,
    tasks: goal.tasks.map(({ id, title, dependsOn, after, status, nature, batch, parallelGroup }) => ({
      id,
      title,
      done: status === 'done',
      skipped: status === 'skipped',
      depends_on: dependsOn,
      after,
      kind: nature ?? null,
      batch: batch ?? null,
      parallel_group: parallelGroup ?? null,
    })),
    gates: goal.gates,
    acceptance: goal.acceptance,
    protected: files,
  });
}

function describe(goal: Goal, files: readonly string[], style: Style): string {
  const list = (title: string, items: readonly string[]) =>
    items.length > 0 && [style('bold', title), ...items.map((item) => `  ${oneLine(item)}`)].join('\n');
  const tasks = graphOf(goal)
    .sorted.flatMap((at) => goal.tasks[at] ?? [])
    .map((task) => {
      if (task.status) return style('dim', `  ${task.id}  ${shorten(oneLine(task.title), 200)}  (${task.status})`);
      const order = [
        task.nature,
        task.dependsOn.length > 0 && `needs ${task.dependsOn.join(', ')}`,
        task.after.length > 0 && `after ${task.after.join(', ')}`,
        task.parallelGroup && `group ${task.parallelGroup}`,
        task.batch && `batch ${task.batch}`,
      ].filter(Boolean);
      return [
        `  ${style('bold', task.id)}  ${shorten(oneLine(task.title), 200)}${order.length > 0 ? style('cyan', `  ← ${oneLine(order.join('; '))}`) : ''}`,
        ...task.conditions.map((condition) => style('dim', `      ${oneLine(describeCondition(condition))}`)),
      ].join('\n');
    });
  const mayChange = [...new Set([...goal.mayChange, ...goal.tasks.flatMap((task) => task.mayChange)])];
  return [
    `${style('green', '✓')} ${style('bold', goal.id)} is valid: ${tally(goal)}`,
    tasks.join('\n'),
    list(
      'Gates',
      gatesOf(goal).map(({ run, inputs }) => (inputs ? `${run}  (inputs: ${inputs.join(', ')})` : run)),
    ),
    list('Acceptance', goal.acceptance),
    goal.protection === 'off'
      ? 'Protection is off.'
      : list(`Protected (${goal.protection})`, [...goal.protect, ...byFolder(files)]),
    list('May change', mayChange),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function tally({ tasks, format }: Goal): string {
  const settled = ['done', 'skipped'].flatMap((status) => {
    const { length } = tasks.filter((task) => task.status === status);
    return length > 0 ? `${length} ${status}` : [];
  });
  const parts = [count(tasks.length, 'task') + (format === 'goal' ? '' : ` (${format})`), ...settled];
  return parts.join(', ') + (tasks.every(({ status }) => status) ? '; nothing left to do' : '');
}

/** In a long list, the files of one top folder share a line. */
function byFolder(files: readonly string[]): string[] {
  if (files.length <= 30) return [...files];
  const folders = new Map<string, string[]>();
  for (const file of files) {
    const folder = /^[^/]*\//.exec(file)?.[0] ?? file;
    addTo(folders, folder, file);
  }
  return [...folders].flatMap(([folder, within]) =>
    within.length > 3 ? [`${count(within.length, 'file')} in ${folder}`] : within,
  );
}
