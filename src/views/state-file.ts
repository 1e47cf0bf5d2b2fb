import { type State, taskOf } from '../engine/state.ts';
import { cell, inline, list, sections } from '../text/markdown.ts';
import { count, shorten } from '../text/text.ts';
import type { Status, TaskStatus } from './status.ts';
import { optionsOf, stakeOf } from './wording.ts';

/** The first line of every view. A file without it is somebody's own, and is never overwritten. */
export const VIEW_MARK = '<!-- tillgreen keeps this view of a run, and overwrites any edit. -->';

const queueStates: Record<TaskStatus['state'], string> = {
  pending: 'pending',
  running: 'in_progress',
  checking: 'in_progress',
  review: 'in_progress',
  done: 'done',
  blocked: 'blocked',
  skipped: 'pending',
};

/** The run in the layout of `orchestration-state.md`. It holds no time, so it changes only when the run does. */
export function stateView(state: State, status: Status): string {
  const { goal } = state;
  const rows = status.tasks.map(({ id, title, state: now, commit, evidence, attempts, reason }) => {
    const notes = [
      commit?.slice(0, 8),
      evidence,
      attempts > 1 && count(attempts, 'attempt'),
      reason && shorten(reason, 200),
    ];
    const cells = [
      id,
      title,
      queueStates[now],
      taskOf(state, id).dependsOn.join(', '),
      notes.filter(Boolean).join('; '),
    ];
    return `| ${cells.map(cell).join(' | ')} |`;
  });
  const questions = status.questions.map(({ id, task, text, options, recommended, ...stake }) => {
    const choices = optionsOf({ options, recommended }, (option) => `\n  - ${inline(option)}`);
    return `**${inline(task)}**, ${id} (${stakeOf(stake)}): ${inline(text)}${choices.join('')}`;
  });
  const stuck = state.tasks.map(
    ({ id, standing }) => standing.status === 'blocked' && `**${inline(id)}**: ${inline(standing.reason)}`,
  );

  return `${sections(
    VIEW_MARK,
    `# ${inline(goal.title || goal.id)}`,
    '## Meta',
    list([
      `plan_path: ${inline(goal.path ?? 'none')}`,
      `status: ${status.state === 'running' ? 'in_progress' : status.state}`,
      `worker_model: ${inline(goal.model ?? ([goal.models?.fast, goal.models?.deep].filter(Boolean).join(', ') || 'inherit'))}`,
      status.branch && `branch: ${inline(status.branch)}`,
    ]),
    '## Queue (ordered)',
    ['| id | title | status | depends_on | notes |', '|----|-------|--------|------------|-------|', ...rows].join(
      '\n',
    ),
    '## Blocked awaiting PM',
    list([...questions, ...stuck]) || 'Nothing.',
    questions.length > 0 && `Answer with \`${state.chat ? '/' : ''}tillgreen answer ID "TEXT"\`.`,
  )}\n`;
}
