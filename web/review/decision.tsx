import { type KeyboardEvent, useState } from 'react';
import { count } from '../../src/text/text.ts';
import { lineName } from '../../src/views/file-diff.ts';
import { Comment } from '../diff/comment.tsx';
import { Dialog, Fold } from '../parts/basics.tsx';
import { onFirstClick, useAction, useSession } from '../session.ts';
import { type Draft, draftName, useDraft } from './drafts.ts';
import { isSend } from './keys.ts';
import { type Decidable, type Move, movesOn } from './moves.ts';

interface DecisionProps {
  goal: string;
  item: Decidable;
  /** What it is about is not on the page yet, so it cannot be approved. */
  isUnseen?: boolean;
  /** A run holds the branch, so that nothing can be taken off it. */
  isHeld?: boolean;
  /** In the queue, where the buttons have keys. */
  onDone?(): void;
}

/** A person's words, and the buttons that send them. */
export function Decision({ goal, item, isUnseen, isHeld, onDone }: DecisionProps) {
  const { task, question, choices } = item;
  const draft = useDraft(draftName(goal, task), question?.id);
  const { act, isBusy, isOff } = useAction();
  const { isLive } = useSession();
  const [isDeclining, setIsDeclining] = useState(false);
  const moves = movesOn(item, draft);
  const declining = isDeclining && moves.find(({ warning }) => warning);
  const held = moves.filter(({ dropsWords }) => dropsWords).map(({ label }) => label);
  const isAsked = choices.includes('answer') && !choices.includes('approve');

  const isBarred = ({ key, needsWords, dropsWords }: Move) =>
    isOff || dropsWords || (needsWords && !draft.words) || (isUnseen && key !== undefined);
  const make = async ({ action }: Move) => {
    const isDone = await act(action);
    setIsDeclining(false);
    if (!isDone) return;
    draft.sent();
    onDone?.();
  };
  const note = () => {
    // The page's own warning is out of sight in a long diff.
    if (!isLive) return 'The dashboard does not answer. What you write is kept.';
    if (isBusy) return 'Working on it…';
    if (isHeld && moves.every(({ key }) => key === 'a'))
      return 'You can decline it or request changes once the run has ended. What you write is kept until then.';
    return held.length > 0 && `${held.join(' and ')} would drop what you wrote. Send it, or clear it.`;
  };
  const onKeyDown = (event: KeyboardEvent<HTMLElement>) => {
    const sends = moves.find(({ needsWords }) => needsWords);
    if (isSend(event) && sends && !isBarred(sends)) void make(sends);
    if (event.key === 'Escape') event.currentTarget.parentElement?.focus({ preventScroll: true });
  };

  return (
    <div className="decision stack" tabIndex={-1}>
      {draft.written.length > 0 && (
        <Fold summary={<b className="grow">{count(draft.written.length, 'comment')} on lines, not sent yet</b>}>
          {draft.comments.all.map((comment) => (
            <div key={`${lineName(comment)} ${comment.code}`}>
              <code className="quiet">{lineName(comment)}</code>
              <Comment comment={comment} comments={draft.comments} />
            </div>
          ))}
        </Fold>
      )}
      <textarea
        rows={1}
        aria-label={question ? `Your answer to ${question.id}` : `Your remark on ${task}`}
        aria-keyshortcuts={onDone && 'w'}
        placeholder={isAsked ? 'Your answer, or a remark to go with an option…' : 'Your remark…'}
        value={draft.remark}
        onChange={(event) => draft.setRemark(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="buttons">
        {moves.map((move) => (
          <button
            key={`${move.label} ${move.needsWords}`}
            type="button"
            className={move.isPrimary ? 'primary' : ''}
            disabled={isBarred(move)}
            aria-keyshortcuts={onDone && move.key}
            onClick={onFirstClick(() => (move.warning ? setIsDeclining(true) : make(move)))}
          >
            {move.label}
            {move.isRecommended && <small>recommended</small>}
          </button>
        ))}
        <span className="quiet small" aria-live="polite">
          {note()}
        </span>
      </div>
      {declining && (
        <Confirm
          title={`Decline ${task}`}
          move={declining}
          draft={draft}
          isBusy={isBusy}
          onConfirm={() => make(declining)}
          onClose={() => setIsDeclining(false)}
        />
      )}
    </div>
  );
}

interface ConfirmProps {
  title: string;
  move: Move;
  draft: Draft;
  isBusy: boolean;
  onConfirm(): void;
  onClose(): void;
}

/** Asks for the reason, which is the remark that has been typed so far. */
export function Confirm({ title, move, draft, isBusy, onConfirm, onClose }: ConfirmProps) {
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="stack">
        <p>{move.warning}</p>
        <label className="stack">
          What should the next attempt be told?
          <textarea
            // React's `autoFocus` acts before the dialog has opened.
            ref={(field) => field?.setAttribute('autofocus', '')}
            rows={3}
            value={draft.remark}
            onChange={(event) => draft.setRemark(event.target.value)}
            onKeyDown={(event) => isSend(event) && !isBusy && onConfirm()}
          />
        </label>
        {draft.written.length > 0 && (
          <p className="quiet">It also gets your {count(draft.written.length, 'comment')} on lines.</p>
        )}
        <div className="buttons end">
          <button type="button" className="danger" disabled={isBusy} onClick={onFirstClick(onConfirm)}>
            {isBusy ? 'Checking what is left…' : title}
          </button>
        </div>
      </div>
    </Dialog>
  );
}
