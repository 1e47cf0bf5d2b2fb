import { type CSSProperties, memo } from 'react';
import { duration } from '../../src/text/text.ts';
import type { GoalView } from '../../src/views/dashboard.ts';
import type { TaskRow } from '../../src/views/overview.ts';
import { evidenceLabels, money } from '../../src/views/wording.ts';
import { type Address, adjust, href } from '../address.ts';
import { Chip, Empty, figure, Search } from '../parts/basics.tsx';
import { ActionButton } from '../parts/controls.tsx';
import { matching } from '../parts/finder.tsx';
import { Icon } from '../parts/icon.tsx';
import { Rows } from '../parts/rows.tsx';
import { countLooks, lookLabels, lookOf, StateIcon } from '../parts/state.tsx';
import { AddTask } from '../parts/steering.tsx';

export function Tasks({ goal, params: { state, text } }: { goal: GoalView; params: Address['params'] }) {
  const shown = matching(goal.tasks, text).filter((task) => state === undefined || lookOf(task) === state);
  const longestId = goal.tasks.reduce((most, { id }) => Math.max(most, id.length), 0);
  return (
    <div className="card tall" style={{ '--id': `${longestId + 1}ch` } as CSSProperties}>
      <div className="toolbar">
        <Search label="Find a task" value={text} onChange={(next) => adjust({ text: next })} />
        <Chip isOn={state === undefined} onToggle={() => adjust({ state: undefined })}>
          All <b>{figure(goal.tasks.length)}</b>
        </Chip>
        {countLooks(goal.tasks).map(([look, amount]) => (
          <Chip key={look} isOn={state === look} onToggle={(isOn) => adjust({ state: isOn ? look : undefined })}>
            <span className={`ink ${look}`}>
              <Icon name={look} />
            </span>
            {lookLabels[look]} <b>{figure(amount)}</b>
          </Chip>
        ))}
        <div className="buttons end">
          {goal.has_file && <ActionButton icon="retry" label="Reload the goal" action={{ type: 'reload' }} />}
          <AddTask goal={goal.goal} />
        </div>
      </div>
      {shown.length === 0 ? (
        <Empty icon="search" title="No task matches">
          <a href={href('tasks')}>Show them all</a>
        </Empty>
      ) : (
        <>
          <div className="task-row head" aria-hidden>
            <span />
            <span>Task</span>
            <span />
            <span className="roomy">State</span>
            <span className="roomy number">Attempts</span>
            <span className="roomy number">Agent time</span>
            <span className="roomy number">Cost</span>
          </div>
          <Rows label="Tasks" count={shown.length} row={(at) => shown[at] && <Row task={shown[at]} />} />
        </>
      )}
    </div>
  );
}

const Row = memo(({ task }: { task: TaskRow }) => {
  const { id, title, evidence, attempts, ms, cost_usd } = task;
  const look = lookOf(task);
  return (
    <a className="task-row" tabIndex={-1} href={href('task', { id })}>
      <StateIcon look={look} />
      <span className="id cut">{id}</span>
      <span className="cut">{title}</span>
      <span className={`roomy cut ink ${evidence === 'unproven' || evidence === 'checked' ? 'warning' : look}`}>
        {lookLabels[look]}
        {evidence && `, ${evidenceLabels[evidence]}`}
      </span>
      <span className="roomy number quiet">{attempts || ''}</span>
      <span className="roomy number quiet">{ms > 0 && duration(ms)}</span>
      <span className="roomy number quiet">{cost_usd !== null && money(cost_usd)}</span>
    </a>
  );
});
