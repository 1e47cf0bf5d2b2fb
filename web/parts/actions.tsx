import { useState } from 'react';
import { choicesOn } from '../../src/views/review-queue.ts';
import type { QuestionStatus } from '../../src/views/status.ts';
import { href } from '../address.ts';
import { Asked, isAboutDiff } from '../review/asked.tsx';
import { Confirm, Decision } from '../review/decision.tsx';
import { draftName, useDraft } from '../review/drafts.ts';
import { rejection } from '../review/moves.ts';
import { onFirstClick, useAction } from '../session.ts';
import { Dialog } from './basics.tsx';
import { Icon } from './icon.tsx';
import { StateIcon } from './state.tsx';

/** A question in a list. One about a diff leads to the queue, where that is whole. */
export function Question({ goal, question }: { goal: string; question: QuestionStatus }) {
  const { id, task } = question;
  return (
    <section className="need" aria-label={`Question ${id}`}>
      <StateIcon look="question" />
      <div className="stack">
        <Asked question={question} />
        {isAboutDiff(question) ? (
          <a href={href('review', { item: id })}>Review the change of {task}</a>
        ) : (
          <Decision goal={goal} item={{ task, question, choices: choicesOn(question, []) }} />
        )}
      </div>
    </section>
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
      onClick={onFirstClick(() => act({ type: 'retry', task }))}
    >
      <Icon name="retry" />
      {task === undefined ? 'Retry all' : 'Retry'}
    </button>
  );
}

export function Reject({ goal, task, isHeld }: { goal: string; task: string; isHeld: boolean }) {
  const { act, isBusy, isOff } = useAction();
  const [isAsking, setIsAsking] = useState(false);
  const draft = useDraft(draftName(goal, task));
  const move = rejection(task, draft.words);
  const close = () => setIsAsking(false);
  const confirm = async () => {
    if (await act(move.action)) draft.sent();
    close();
  };
  const title = `Reject ${task}`;
  return (
    <>
      <button type="button" disabled={isOff} onClick={() => setIsAsking(true)}>
        <Icon name="undo" />
        Reject…
      </button>
      {isAsking && isHeld && (
        <Dialog title={title} onClose={close}>
          <p>The run is still going, and builds on this task. It can be rejected once the run has ended.</p>
        </Dialog>
      )}
      {isAsking && !isHeld && (
        <Confirm title={title} move={move} draft={draft} isBusy={isBusy} onConfirm={confirm} onClose={close} />
      )}
    </>
  );
}
