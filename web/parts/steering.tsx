import type { Action, GoalView } from '../../src/views/dashboard.ts';
import type { TaskRow } from '../../src/views/overview.ts';
import { hasLanded } from '../../src/views/status.ts';
import { href } from '../address.ts';
import { Retry } from './actions.tsx';
import { ActionButton, ActionForm, type Entries } from './controls.tsx';

export function AddTask({ goal }: { goal: string }) {
  const actionOf = ({ text }: Entries): Action => ({
    type: 'add',
    title: text('title') ?? '',
    id: text('task'),
    checks: text('checks')?.split(/\s*\n\s*/),
    dependsOn: text('after')?.match(/[^\s,]+/g) ?? undefined,
  });
  return (
    <ActionForm
      icon="plus"
      label="Add a task"
      title="Add a task"
      submit="Add"
      draft={`add ${goal}`}
      actionOf={actionOf}
    >
      <label>
        What is to be done
        <textarea name="title" rows={3} required />
      </label>
      <label>
        Commands that must pass, one a line
        <textarea name="checks" className="mono" rows={1} placeholder="npm test" spellCheck={false} />
      </label>
      <div className="side-by-side">
        <label>
          Tasks that must land first
          <input name="after" placeholder="T1, T2" autoCapitalize="off" />
        </label>
        <label>
          Its id
          <input name="task" placeholder="added-1, and so on" autoCapitalize="off" />
        </label>
      </div>
    </ActionForm>
  );
}

/** For a task that is not done. */
export function SteerTask({ goal, task }: { goal: GoalView; task: TaskRow }) {
  const { id, state } = task;
  const isSkipped = state === 'skipped';
  // It has landed, and the final check fails on it.
  if (state === 'blocked' && task.commit !== null && !task.exhausted && task.question === null)
    return <Retry task={id} />;
  if (hasLanded(task) || task.commit !== null || (isSkipped && !goal.skipped_by_hand.includes(id))) return null;
  const tell = ({ text }: Entries): Action => ({ type: 'tell', task: id, text: text('message') ?? '' });
  return (
    <>
      {!isSkipped && (
        <ActionForm
          icon="speech"
          label="Tell"
          title={`Tell the agent of ${id}`}
          submit="Send"
          draft={`tell ${goal.goal} ${id}`}
          actionOf={tell}
        >
          <label>
            Your message
            <textarea name="message" rows={3} required />
          </label>
          <p className="quiet">The task does not land before its agent has heard this. That costs no retry.</p>
        </ActionForm>
      )}
      <ActionButton
        icon={isSkipped ? 'undo' : 'skipped'}
        label={isSkipped ? 'Bring back' : 'Skip'}
        action={{ type: isSkipped ? 'retry' : 'skip', task: id }}
      />
    </>
  );
}

export function TaskPlaces({ task: { id, attempts } }: { task: TaskRow }) {
  return (
    <>
      <a href={href('graph', { task: id })}>In the graph</a>
      {attempts > 0 && <a href={href('timeline', { task: id })}>In the timeline</a>}
    </>
  );
}
