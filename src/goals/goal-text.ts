import { dump } from 'js-yaml';
import { type Goal, gatesOf } from '../engine/goal.ts';
import { oneLine } from '../text/text.ts';

/** The goal of a plan as a goal file. It gets no `id`, since the plan's id is tied to the plan's own path. */
export function goalText(goal: Goal): string {
  const { id, title, path, model, tasks } = goal;
  const gates = gatesOf(goal).map((gate) => (gate.inputs ? gate : gate.run));
  const yaml = (value: object, flowLevel = -1) =>
    dump(Object.fromEntries(Object.entries(value).filter(([, each]) => each !== undefined && each.length !== 0)), {
      lineWidth: -1,
      flowLevel,
    });
  const entries = tasks.map((task) => {
    const text = yaml(
      {
        id: task.id,
        title: task.title,
        status: task.status,
        kind: task.nature,
        depends_on: task.dependsOn,
        after: task.after,
        parallel_group: task.parallelGroup,
        batch: task.batch,
      },
      1,
    );
    return `  - ${(text + yaml({ description: task.description })).replace(/\n(?=[^\n])/g, '\n    ')}`;
  });
  return [
    `# Imported from ${oneLine(path ?? '')}. Give a task \`done_when\` to have it judged by more than the gates.\n`,
    yaml({ title: title === id ? undefined : title, models: model && { fast: model, deep: model }, gates }).replace(
      /^\{\}\n$/,
      '',
    ),
    `\ntasks:\n${entries.join('\n')}`,
  ].join('');
}
