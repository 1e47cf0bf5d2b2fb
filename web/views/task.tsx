import type { GoalView, TaskView } from '../../src/views/dashboard.ts';
import type { TurnSummary } from '../../src/views/history.ts';
import type { TaskRow } from '../../src/views/overview.ts';
import type { Choice } from '../../src/views/review-queue.ts';
import { hasLanded, isUnderWay } from '../../src/views/status.ts';
import { evidenceLabels, evidenceMeanings, facts, taskFacts, turnName } from '../../src/views/wording.ts';
import { type Address, href } from '../address.ts';
import { pathOf, useFetched } from '../api.ts';
import { Question, Reject, Retry } from '../parts/actions.tsx';
import { Card, Empty, Fold, Loading } from '../parts/basics.tsx';
import { Checks } from '../parts/checks.tsx';
import { Icon, type IconName } from '../parts/icon.tsx';
import { lookOf, StateIcon, StateTag } from '../parts/state.tsx';
import { SteerTask, TaskPlaces } from '../parts/steering.tsx';
import { isAboutDiff } from '../review/asked.tsx';
import type { Decidable } from '../review/moves.ts';
import { Work } from '../review/work.tsx';
import { useSession } from '../session.ts';
import { Attempt } from './attempt.tsx';

const MOST_LINKS = 12;

export function Task({ goal, params: { id, turn } }: { goal: GoalView; params: Address['params'] }) {
  const task = goal.tasks.find((candidate) => candidate.id === id);
  if (task) return <Found goal={goal} task={task} turn={turn} />;
  return (
    <Empty icon="search" title={`${goal.goal} has no task ${id ?? ''}`}>
      <a href={href('tasks')}>See its tasks</a>
    </Empty>
  );
}

function Found({ goal, task, turn }: { goal: GoalView; task: TaskRow; turn: string | undefined }) {
  const { id, title, state, evidence, commit, work_branch, exhausted, reason } = task;
  const { data, error } = useFetched<TaskView>(pathOf('task', { goal: goal.goal, task: id, turn }), useSession().pulse);
  const questions = goal.questions.filter((asked) => asked.id === task.question || asked.id === task.review);
  const item = data && itemOf(goal, task, data);
  const isOnBranch = goal.branch !== null && evidence !== 'imported' && (hasLanded({ state }) || commit !== null);
  const isRejectable = isOnBranch && data?.is_taken === false && !item?.choices.includes('reject');
  return (
    <>
      <div className="task-head">
        <div className="grow stack">
          <h2>
            <span className="quiet">{id}</span> {title}
          </h2>
          <p className="spaced quiet">
            <StateTag look={lookOf(task)} />
            <span>
              {facts(
                taskFacts(task),
                commit && `commit ${commit.slice(0, 8)}`,
                work_branch,
                data?.is_taken && 'in your branch',
              )}
            </span>
            <TaskPlaces task={task} />
          </p>
        </div>
        <div className="buttons">
          {exhausted && <Retry task={id} />}
          <SteerTask goal={goal} task={task} />
          {isRejectable && <Reject goal={goal.goal} task={id} isHeld={isUnderWay(goal)} />}
        </div>
      </div>
      {evidence && (
        <div className={`banner ${evidence === 'proven' ? 'good' : 'warning'}`}>
          <Icon name={evidence === 'proven' ? 'shield' : 'warning'} />
          <p>
            <b className="sentence">{evidenceLabels[evidence]}:</b> {evidenceMeanings[evidence]}.
          </p>
        </div>
      )}
      {reason && task.question === null && (
        <div className={`banner ${state === 'blocked' ? 'bad' : 'warning'}`}>
          <Icon name={state === 'blocked' ? 'blocked' : 'undo'} />
          <p className="prose sentence">{reason}</p>
        </div>
      )}
      {questions
        .filter((question) => !isAboutDiff(question) || (item && item.question?.id !== question.id))
        .map((question) => (
          <div key={question.id} className="card">
            <Question goal={goal.goal} question={question} />
          </div>
        ))}
      {data && <Brief goal={goal} task={task} view={data} />}
      {data && item && (data.change || item.question) && (
        <Work
          goal={goal}
          item={item}
          change={data.change}
          isReadOnly={item.choices.length === 0 && !(isRejectable && isUnderWay(goal))}
        />
      )}
      {data ? <Story goal={goal} task={task} view={data} /> : <Loading error={error} />}
    </>
  );
}

/** What can be done about the task's change: what the queue offers, or else a word to its agent. */
function itemOf(goal: GoalView, { id, state, commit }: TaskRow, { items, is_taken }: TaskView): Decidable {
  const queued = items.find(({ kind, question }) => (question ? isAboutDiff(question) : kind !== 'blocked'));
  if (queued) return queued;
  const mayAmend = goal.branch !== null && !isUnderWay(goal) && !is_taken;
  // A task that the final check blocks has landed too.
  const choices: Choice[] =
    hasLanded({ state }) || commit !== null ? (mayAmend ? ['amend'] : []) : state === 'skipped' ? [] : ['tell'];
  return { task: id, question: null, choices };
}

function Story({ goal, task, view }: { goal: GoalView; task: TaskRow; view: TaskView }) {
  const { turns, turn, checks } = view;
  const isBusy = task.state === 'running' || task.state === 'checking';
  // The final check, or a landing with no new turn, has results that belong to no attempt.
  const isOfTurn = checks.every(({ number }) => turn?.results?.some((result) => result.number === number));
  const isLatest = turn === null || turn.number === turns.length;
  return (
    <>
      {!isOfTurn && isLatest && !isBusy && (
        <Card title={hasLanded(task) ? 'The checks on which it landed' : 'What failed last'}>
          <Checks goal={goal.goal} checks={checks} />
        </Card>
      )}
      {turn ? (
        <>
          <nav className="turns" aria-label="Attempts">
            {turns.map((each, at) => {
              const [tone, icon] = lookOfTurn(each, isBusy && at === turns.length - 1);
              return (
                <a
                  key={each.started_at}
                  className={`chip ${tone}`}
                  href={href('task', { id: task.id, turn: at + 1 })}
                  aria-current={at + 1 === turn.number || undefined}
                >
                  <Icon name={icon} />
                  {turnName(turns, at)}
                </a>
              );
            })}
            {goal.branch !== null && (
              <a className="link" href={href('activity', { task: task.id })}>
                All its activity
              </a>
            )}
          </nav>
          <Attempt
            key={turn.number}
            goal={goal.goal}
            task={task.id}
            turn={turn}
            name={turnName(turns, turn.number - 1)}
            isBusy={isBusy && isLatest}
          />
        </>
      ) : (
        <Empty icon="pending" title="No agent has worked on it">
          <p>Each attempt's prompt, steps, checks and diff appear here.</p>
        </Empty>
      )}
    </>
  );
}

function lookOfTurn({ result }: TurnSummary, isBusy: boolean): [tone: string, IconName] {
  if (result === 'landed' || result === 'passed') return ['good', 'done'];
  if (result === 'asked' || result === 'needs-approval') return ['warning', 'question'];
  if (result === null) return isBusy ? ['running', 'running'] : ['pending', 'skipped'];
  return ['bad', 'blocked'];
}

function Brief({
  goal,
  task,
  view: { description, conditions, answers, rejections, turn },
}: {
  goal: GoalView;
  task: TaskRow;
  view: TaskView;
}) {
  const earlier = new Set([...task.depends_on, ...task.after]);
  const links = {
    'Waits for': goal.tasks.filter(({ id }) => earlier.has(id)),
    'Comes before': goal.tasks.filter(
      ({ depends_on, after }) => depends_on.includes(task.id) || after.includes(task.id),
    ),
  };
  return (
    <div className="card">
      <Fold
        startsOpen={turn === null || (rejections.length > 0 && task.state !== 'pending')}
        summary={
          <>
            <b>The task</b>
            <span className="grow cut quiet">{description ?? conditions.join(', ')}</span>
          </>
        }
      >
        <dl>
          {description && (
            <div>
              <dt>Description</dt>
              <dd className="prose">{description}</dd>
            </div>
          )}
          <div>
            <dt>Done when</dt>
            <dd className="stack">
              {conditions.length === 0 && 'It has changed something, and the gates pass.'}
              {[...new Set(conditions)].map((condition) => (
                <code key={condition}>{condition}</code>
              ))}
            </dd>
          </div>
          {Object.entries(links)
            .filter(([, tasks]) => tasks.length > 0)
            .map(([label, tasks]) => (
              <div key={label}>
                <dt>{label}</dt>
                <dd className="buttons">
                  {tasks.slice(0, MOST_LINKS).map((other) => (
                    <a key={other.id} className="chip" href={href('task', { id: other.id })} title={other.title}>
                      <StateIcon look={lookOf(other)} />
                      {other.id}
                    </a>
                  ))}
                  {tasks.length > MOST_LINKS && `and ${tasks.length - MOST_LINKS} more`}
                </dd>
              </div>
            ))}
          {rejections.length > 0 && (
            <div>
              <dt>You rejected it</dt>
              <dd className="prose">{rejections.map((reason) => reason ?? 'You gave no reason.').join('\n\n')}</dd>
            </div>
          )}
          {answers.map(({ id, text, answer }) => (
            <div key={id}>
              <dt>{id}</dt>
              <dd className="prose">
                {`${text}\n`}
                <b>You answered:</b> {answer}
              </dd>
            </div>
          ))}
        </dl>
      </Fold>
    </div>
  );
}
