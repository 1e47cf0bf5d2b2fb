import { oneLine, shorten } from '../../src/text/text.ts';
import type { Action, GoalView } from '../../src/views/dashboard.ts';
import { isUnderWay } from '../../src/views/status.ts';
import { ActionButton, ActionForm, type Entries } from './controls.tsx';

/** What can be done to the run as a whole. */
export function RunControls({ goal }: { goal: GoalView }) {
  const isHeadless = goal.next_run !== null;
  if (!isUnderWay(goal)) {
    const hasWork = goal.state !== 'done' && goal.state !== 'review';
    const hasMoved = goal.commands.some(({ command }) => command.startsWith('tillgreen update'));
    return (
      <div className="buttons">
        {hasMoved && <ActionButton icon="retry" label="Update from your branch" action={{ type: 'update' }} />}
        {isHeadless && (hasWork || goal.tasks.some(({ state }) => state === 'pending')) && <Start goal={goal} />}
      </div>
    );
  }
  const isPaused = goal.state === 'paused';
  return (
    <div className="buttons">
      {isPaused && isHeadless && goal.workers.some(({ phase }) => phase === 'working') && (
        <ActionButton icon="stop" label="Stop running turns" action={{ type: 'pause', now: true }} />
      )}
      {goal.state !== 'running' && isHeadless && (
        <ActionButton icon="close" label="End the run" action={{ type: 'end' }} />
      )}
      <ActionButton
        icon={isPaused ? 'play' : 'pause'}
        label={isPaused ? 'Resume' : 'Pause'}
        isPrimary={isPaused}
        action={isPaused ? { type: 'resume' } : { type: 'pause', now: false }}
      />
    </div>
  );
}

/** Carries `goal` on, or begins the goal in `file`. */
export function Start({ goal, file }: { goal?: GoalView; file?: string }) {
  const { agents = [], wait, allow_red } = goal?.next_run ?? {};
  const label = !goal || goal.state === 'not-started' ? 'Start' : 'Carry on';
  const isStuck = goal && (goal.final_failures.length > 0 || goal.tasks.some(({ exhausted }) => exhausted));
  const actionOf = ({ text, isOn }: Entries): Action => ({
    type: 'start',
    budget: text('budget'),
    until: text('until'),
    maxRounds: text('rounds'),
    resume: isOn('resume'),
    wait: isOn('wait'),
    allowRed: isOn('red'),
  });
  return (
    <ActionForm
      icon="play"
      label={label}
      title={`${label === 'Start' ? 'Start' : 'Carry on with'} ${goal?.goal ?? file}`}
      submit="Run"
      // A limit that was typed for an earlier run is not offered for this one.
      draft={`run ${goal?.goal ?? file} ${goal?.started_at}`}
      isPrimary
      actionOf={actionOf}
    >
      <p className="quiet">
        The run goes on if you close this page or the dashboard. Its agent is chosen as for <code>tillgreen run</code>
        {agents.length > 0 && `, and was last ${shorten(oneLine(agents.join(', then ')), 120)}`}.
      </p>
      <div className="side-by-side">
        <label>
          Budget in US dollars
          <input name="budget" inputMode="decimal" placeholder="None" defaultValue={goal?.budget_usd ?? ''} />
        </label>
        <label>
          End by
          <input name="until" placeholder="07:30, or 8h" />
        </label>
        <label>
          Most rounds
          <input name="rounds" inputMode="numeric" placeholder="As the goal says" />
        </label>
      </div>
      {isStuck && (
        <label className="choice">
          <input type="checkbox" name="resume" defaultChecked /> Give what is stuck one more attempt
        </label>
      )}
      <label className="choice">
        <input type="checkbox" name="wait" defaultChecked={wait} /> Stay up for my answers
      </label>
      {(allow_red || goal?.reason === 'gate') && (
        <label className="choice">
          <input type="checkbox" name="red" defaultChecked={allow_red} /> Start though a gate fails
        </label>
      )}
    </ActionForm>
  );
}
