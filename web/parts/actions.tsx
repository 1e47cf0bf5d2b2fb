import { type SyntheticEvent, useState } from 'react';
import type { GoalView } from '../../src/views/dashboard.ts';
import { questionParts, stakeOf } from '../../src/views/wording.ts';
import { useAction } from '../session.ts';
import { Dialog, Diff, Output } from './basics.tsx';
import { Icon } from './icon.tsx';
import { StateIcon, TaskLink } from './state.tsx';

type Asked = GoalView['questions'][number];

const kinds: Record<Asked['kind'], string> = {
  agent: 'The agent asks',
  'protected-edit': 'An edit to a protected file',
  review: 'A change to what the tests expect',
  environment: 'A failure that no agent can mend',
  before: 'A gate before the task',
  after: 'A gate after the task',
  manual: 'A step for you',
};

export function Question({ question }: { question: Asked }) {
  const { id, task, kind, options, recommended, diff } = question;
  const [lead, tests, rest] = questionParts(question);
  const { act, isOff } = useAction();
  const [own, setOwn] = useState('');
  const answer = (words: string) => act({ type: 'answer', question: id, text: words });
  const submit = (event: SyntheticEvent) => {
    event.preventDefault();
    if (own.trim() && !isOff) void answer(own);
  };
  return (
    <form className="need" aria-label={`Question ${id}`} onSubmit={submit}>
      <StateIcon look="question" />
      <div className="stack">
        <p className="quiet">
          <TaskLink id={task} /> · {kinds[kind]} · {id} {kind !== 'review' && stakeOf(question)}
        </p>
        <p className="prose asked">{lead}</p>
        {tests && <Output>{tests}</Output>}
        {rest && <p className="prose quiet">{rest}</p>}
        {diff && <Diff diff={diff} isNamed />}
        {options.length > 0 && (
          <div className="buttons">
            {[...new Set(options)].map((option) => (
              <button
                key={option}
                type="button"
                className={option === recommended ? 'primary' : ''}
                disabled={isOff}
                onClick={() => answer(option)}
              >
                {option === 'approve' ? 'Approve' : option}
                {option === recommended && <small>recommended</small>}
              </button>
            ))}
          </div>
        )}
        <div className="own-words">
          <textarea
            rows={1}
            aria-label={`Your answer to ${id}`}
            placeholder={
              kind === 'review'
                ? 'Or reject it, with your reason…'
                : options.length > 0
                  ? 'Or in your own words…'
                  : 'Your answer…'
            }
            value={own}
            onChange={(event) => setOwn(event.target.value)}
            onKeyDown={(event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && submit(event)}
          />
          <button type="submit" disabled={isOff || own.trim() === ''}>
            {kind === 'review' ? 'Reject' : 'Answer'}
          </button>
        </div>
      </div>
    </form>
  );
}

/** Without a task, it retries all that are blocked. */
export function Retry({ task }: { task?: string }) {
  const { act, isOff } = useAction();
  return (
    <button
      type="button"
      disabled={isOff}
      aria-label={task && `Retry ${task}`}
      onClick={() => act({ type: 'retry', task })}
    >
      <Icon name="retry" />
      {task === undefined ? 'Retry all' : 'Retry'}
    </button>
  );
}

export function Reject({ task, isHeld }: { task: string; isHeld: boolean }) {
  const { act, isBusy, isOff } = useAction();
  const [isAsking, setIsAsking] = useState(false);
  const [reason, setReason] = useState('');
  const submit = async (event: SyntheticEvent) => {
    event.preventDefault();
    await act({ type: 'reject', task, reason });
    setIsAsking(false);
  };
  return (
    <>
      <button type="button" disabled={isOff} onClick={() => setIsAsking(true)}>
        <Icon name="undo" />
        Reject…
      </button>
      {isAsking && (
        <Dialog title={`Reject ${task}`} onClose={() => setIsAsking(false)}>
          {isHeld ? (
            <p>
              The run is still going, and builds on this task. It can be rejected once the run has ended, or you have
              stopped that with Ctrl-C.
            </p>
          ) : (
            <form className="stack" onSubmit={submit}>
              <p>
                This takes {task}, and whatever is built on it, off the run's branch, to be done again. Its commit is
                kept on a work branch.
              </p>
              <label className="stack">
                What should the next attempt be told?
                <textarea rows={3} value={reason} onChange={(event) => setReason(event.target.value)} />
              </label>
              <div className="buttons end">
                <button type="submit" className="danger" disabled={isOff}>
                  {isBusy ? 'Checking what is left…' : `Reject ${task}`}
                </button>
              </div>
            </form>
          )}
        </Dialog>
      )}
    </>
  );
}
