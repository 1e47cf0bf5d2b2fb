import { type ReactNode, useMemo, useState } from 'react';
import type { Phase } from '../../src/engine/state.ts';
import { count, duration, some } from '../../src/text/text.ts';
import { type GoalView, type News, needsOf } from '../../src/views/dashboard.ts';
import { isUnderWay } from '../../src/views/status.ts';
import {
  clock,
  concernLabels,
  costText,
  dayAndTime,
  evidenceGroups,
  facts,
  failingLines,
  money,
  placeOf,
  progress,
} from '../../src/views/wording.ts';
import { href } from '../address.ts';
import { useNow } from '../live.ts';
import { Question, Retry } from '../parts/actions.tsx';
import { Card, Command, figure, Output, Words } from '../parts/basics.tsx';
import { Icon, type IconName } from '../parts/icon.tsx';
import { countLooks, lookLabels, StateIcon, TaskLink } from '../parts/state.tsx';
import { useSession } from '../session.ts';

const MOST_SHOWN = 8;

export function Overview({ goal }: { goal: GoalView }) {
  const words = goal.waiting_until ? `The run waits for its agent until ${clock(goal.waiting_until)}.` : goal.detail;
  return (
    <>
      <Figures goal={goal} />
      {words && (
        <div className="banner warning">
          <Icon name="warning" />
          <p className="prose">
            <Words text={words} />
          </p>
        </div>
      )}
      <div className="columns">
        <div className="column">
          <Needs goal={goal} />
          {goal.commands.length > 0 && <Commands commands={goal.commands} />}
          <Evidence tasks={goal.tasks} />
          {goal.concerns.length > 0 && <Concerns concerns={goal.concerns} />}
        </div>
        <div className="column">
          {isUnderWay(goal) && <Workers goal={goal} />}
          <Latest news={goal.news} />
        </div>
      </div>
    </>
  );
}

function Figures({ goal }: { goal: GoalView }) {
  const { tasks, rounds, budget_usd: budget, spent } = goal;
  const looks = countLooks(tasks);
  const done = tasks.filter(({ state }) => state === 'done').length;
  const total = spent.cost_usd !== goal.cost_usd && costText(goal);
  return (
    <section className="figures" aria-label="Progress and limits">
      <div className="card figure wide">
        <h2>Progress</h2>
        <p className="amount">
          {figure(done)} <small>of {count(tasks.length, 'task')} done</small>
        </p>
        <div className="meter" role="img" aria-label={progress(goal)}>
          {looks.map(([look, amount]) => (
            <span key={look} className={look} style={{ flexGrow: amount }} />
          ))}
        </div>
        <p className="legend">
          {looks.map(([look, amount]) => (
            <a key={look} className={look} href={href('tasks', { state: look })}>
              <Icon name={look} />
              {figure(amount)} {look === 'question' ? 'asking' : lookLabels[look].toLowerCase()}
            </a>
          ))}
        </p>
      </div>
      <Figure
        title="Cost"
        amount={spent.cost_usd === null ? 'Unknown' : money(spent.cost_usd)}
        of={budget !== null && money(budget)}
        share={budget === null ? undefined : (spent.cost_usd ?? 0) / budget}
        note={facts(
          spent.cost_usd === null && 'no turn has reported one',
          spent.cost_basis === 'partial' && 'at least: some turns gave none',
          spent.cost_basis === 'estimated' && 'estimated from prices',
          budget === null ? 'no budget' : `${money(Math.max(0, budget - (spent.cost_usd ?? 0)))} left`,
          total && `${total} in all runs`,
        )}
      />
      <Figure
        title="Rounds"
        amount={figure(rounds.used)}
        of={figure(rounds.limit)}
        share={rounds.used / rounds.limit}
        note={`${figure(Math.max(0, rounds.limit - rounds.used))} left`}
      />
      <Time goal={goal} />
    </section>
  );
}

function Time({ goal }: { goal: GoalView }) {
  const { started_at, ended_at, deadline, ms_left } = goal;
  const now = useNow(useSession().isLive && isUnderWay(goal));
  const start = Date.parse(started_at);
  if (ended_at)
    return (
      <Figure title="Took" amount={duration(Date.parse(ended_at) - start)} note={`ended ${dayAndTime(ended_at)}`} />
    );
  if (!isUnderWay(goal)) return <Figure title="Time" amount="–" note={started_at && `started ${dayAndTime(start)}`} />;
  const toDeadline = deadline === null ? Number.POSITIVE_INFINITY : Math.max(0, deadline - now);
  const isGuess = ms_left !== null && ms_left < toDeadline;
  return (
    <Figure
      title="Time left"
      amount={isGuess ? (ms_left > 0 ? `~${roughly(ms_left)}` : '–') : deadline ? roughly(toDeadline) : 'Unknown'}
      share={deadline === null ? undefined : (now - start) / (deadline - start)}
      note={facts(`${roughly(now - start)} so far`, deadline !== null && `stops by ${clock(deadline).slice(0, 5)}`)}
    />
  );
}

function roughly(ms: number): string {
  const step = ms < 120_000 ? 1000 : 60_000;
  return duration(Math.max(1, Math.round(ms / step)) * step);
}

function Figure(props: { title: string; amount: string; of?: string | false; share?: number; note: string }) {
  const { title, amount, of, share, note } = props;
  return (
    <div className="card figure">
      <h2>{title}</h2>
      <p className="amount">
        {amount} {of && <small>of {of}</small>}
      </p>
      {share !== undefined && (
        <div className="meter track">
          <span className={share > 0.85 ? 'warning' : 'used'} style={{ width: `${Math.min(100, 100 * share)}%` }} />
        </div>
      )}
      <p className="quiet">{note}</p>
    </div>
  );
}

/** The first few, and a button for the rest. */
function Some({ children }: { children: ReactNode[] }) {
  const [most, setMost] = useState(MOST_SHOWN);
  return (
    <>
      {children.slice(0, most)}
      {children.length > most && (
        <button type="button" className="more" onClick={() => setMost(most + 50)}>
          Show more ({figure(children.length - most)})
        </button>
      )}
    </>
  );
}

function Needs({ goal }: { goal: GoalView }) {
  const stuck = goal.tasks.filter(({ exhausted }) => exhausted);
  const total = needsOf(goal);
  const isWell = goal.state === 'done' || goal.state === 'running';
  return (
    <Card
      title={<>Needs you {total > 0 && <span className="badge">{total}</span>}</>}
      aside={stuck.length > 1 && <Retry />}
    >
      {goal.final_failures.length > 0 && (
        <p className="line bad">
          <Icon name="blocked" />
          <span className="grow">The run's branch does not pass the final check: {some(goal.final_failures)}</span>
        </p>
      )}
      {total === 0 && (
        <p className={`line quiet ${isWell ? 'good' : ''}`}>
          <Icon name={isWell ? 'done' : 'dot'} />
          No question is open, and no task is blocked.
        </p>
      )}
      <Some>
        {goal.questions.map((question) => (
          <Question key={question.id} goal={goal.goal} question={question} />
        ))}
      </Some>
      <Some>
        {stuck.map(({ id, title, reason, failing }) => (
          <div key={id} className="need">
            <StateIcon look="blocked" />
            <div className="stack">
              <p className="quiet">
                <TaskLink id={id} /> · Out of retries
              </p>
              <p className="asked">{title}</p>
              <p className="prose quiet sentence">{reason}</p>
              {failing.length > 0 && <Output>{failingLines({ failing }).join('\n')}</Output>}
            </div>
            <Retry task={id} />
          </div>
        ))}
      </Some>
    </Card>
  );
}

function Commands({ commands }: Pick<GoalView, 'commands'>) {
  return (
    <Card title="Next, in a terminal">
      {commands.map(({ command, why }) => (
        <p key={command} className="line wraps">
          <span className="grow sentence">
            <Words text={why} />
          </span>
          <Command text={command} />
        </p>
      ))}
    </Card>
  );
}

function TaskLinks({ ids }: { ids: readonly string[] }) {
  return (
    <>
      {ids.slice(0, MOST_SHOWN).map((id) => (
        <TaskLink key={id} id={id} />
      ))}
      {ids.length > MOST_SHOWN && <span>and {ids.length - MOST_SHOWN} more</span>}
    </>
  );
}

function Evidence({ tasks }: Pick<GoalView, 'tasks'>) {
  const groups = evidenceGroups(tasks);
  if (groups.length === 0) return null;
  return (
    <Card title="What the checks show">
      {groups.map(({ evidence, label, ids, meaning }) => (
        <p key={evidence} className={`line ${evidence === 'proven' ? 'done' : 'warning'}`}>
          <Icon name={evidence === 'proven' ? 'shield' : 'warning'} />
          <span className="grow spaced">
            <b>{label}</b>
            <TaskLinks ids={ids} />
            <span className="quiet">{meaning}</span>
          </span>
        </p>
      ))}
    </Card>
  );
}

function Concerns({ concerns }: Pick<GoalView, 'concerns'>) {
  return (
    <Card title="Worth a careful look">
      <Some>
        {concerns.map((concern, at) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: two concerns can be alike.
          <p key={at} className="line warning">
            <Icon name="warning" />
            <span className="grow spaced">
              <b>{concernLabels[concern.kind]}</b>
              <TaskLinks ids={concern.tasks} />
              {concern.path && <code>{placeOf(concern)}</code>}
              <span className="quiet">{concern.text}</span>
            </span>
          </p>
        ))}
      </Some>
    </Card>
  );
}

const doings: Record<Phase['name'], string> = {
  preparing: 'preparing',
  prepared: 'ready for its agent',
  working: 'agent at work',
  capturing: 'saving its work',
  queued: 'checking',
};

function Workers({ goal }: { goal: GoalView }) {
  const now = useNow(useSession().isLive);
  const titles = useMemo(() => new Map(goal.tasks.map(({ id, title }) => [id, title])), [goal.tasks]);
  return (
    <Card title="Right now">
      {goal.workers.length === 0 && <p className="line quiet">No agent is at work.</p>}
      {goal.workers.map(({ worker, task, phase, since }) => (
        <a key={task} className="line" href={href('task', { id: task })}>
          <StateIcon look={phase === 'queued' ? 'checking' : 'running'} />
          <span className="grow">
            <span className="cut">
              <span className="id">{task}</span> {titles.get(task)}
            </span>
            <span className="quiet small">{facts(goal.branch ? `Worker ${worker}` : 'The chat', doings[phase])}</span>
          </span>
          <span className="quiet small number">{roughly(now - Date.parse(since))}</span>
        </a>
      ))}
    </Card>
  );
}

const toneIcons: Record<News['tone'], IconName> = { good: 'done', bad: 'blocked', warning: 'warning', plain: 'dot' };

function Latest({ news }: Pick<GoalView, 'news'>) {
  return (
    <Card title="Latest" className="news">
      {news.length === 0 && <p className="line quiet">Nothing has happened yet.</p>}
      <Some>
        {news.map(({ seq, at, task, text, tone }) => (
          <p key={seq} className={`line ${tone === 'plain' ? 'pending' : tone}`}>
            <Icon name={toneIcons[tone]} />
            <span className="grow clamp">
              {task && <TaskLink id={task} />} <Words text={text} />
            </span>
            <time className="quiet small number" dateTime={at} title={dayAndTime(at)}>
              {clock(at).slice(0, 5)}
            </time>
          </p>
        ))}
      </Some>
    </Card>
  );
}
