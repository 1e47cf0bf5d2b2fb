import { dump } from 'js-yaml';
import { type Goal, gatesOf, issueUrlOf } from '../engine/goal.ts';
import { oneLine } from '../text/text.ts';
import type { Proposals } from './plans/proposals.ts';

/**
 * The goal of a plan as a goal file. It gets no `id`, since the plan's id is tied to the plan's own path. The plan's
 * own commands are comments, unless they are taken.
 */
export function goalText(goal: Goal, proposals?: Proposals, isTaken = false): string {
  const { id, title, path, model, tasks } = goal;
  const gates = gatesOf(goal).map((gate) => (gate.inputs ? gate : gate.run));
  const yaml = (value: object, flowLevel = -1) =>
    dump(Object.fromEntries(Object.entries(value).filter(([, each]) => each !== undefined && each.length !== 0)), {
      lineWidth: -1,
      flowLevel,
    }).replace(/^\{\}\n$/, '');
  const proposed = (text: string) => (isTaken ? text : text.replace(/^(?=.)/gm, '# '));
  const entries = tasks.map((task) => {
    const text = yaml(
      {
        id: task.id,
        title: task.title,
        issue: issueUrlOf(goal, task),
        status: task.status,
        kind: task.nature,
        depends_on: task.dependsOn,
        after: task.after,
        parallel_group: task.parallelGroup,
        batch: task.batch,
      },
      1,
    );
    const done_when = proposals?.conditions.get(task.id)?.map((command) => ({ command_passes: command }));
    return `  - ${(text + proposed(yaml({ done_when })) + yaml({ description: task.description })).replace(/\n(?=[^\n])/g, '\n    ')}`;
  });
  return [
    `# Imported from ${oneLine(path ?? goal.issues?.repository ?? '')}. Give a task \`done_when\` to have it judged by more than the gates.\n`,
    yaml({ title: title === id ? undefined : title, models: model && { fast: model, deep: model }, gates }),
    // They carry on the list above, if there is one.
    proposed(yaml({ gates: proposals?.gates }).slice(gates.length > 0 ? 'gates:\n'.length : 0)),
    proposed(yaml({ acceptance: proposals?.acceptance.map((command) => ({ command })) })),
    yaml({ human_gates: goal.humanGates?.map(({ task, when, question }) => ({ [when]: task, question })) }),
    `\ntasks:\n${entries.join('\n')}`,
  ].join('');
}
