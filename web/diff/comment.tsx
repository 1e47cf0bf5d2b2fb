import type { KeyboardEvent } from 'react';
import { type LineComment, lineName } from '../../src/views/file-diff.ts';
import { Icon } from '../parts/icon.tsx';
import type { Comments } from '../review/drafts.ts';
import { isSend } from '../review/keys.ts';

interface CommentProps {
  comment: LineComment;
  comments: Comments;
  onLeave?(): void;
}

/** It is kept as it is typed, so there is nothing to save. */
export function Comment({ comment, comments, onLeave }: CommentProps) {
  const name = lineName(comment);
  const remove = () => {
    comments.remove(comment);
    onLeave?.();
  };
  const leave = (event: KeyboardEvent) => {
    if (event.key !== 'Escape' && !isSend(event)) return;
    if (comment.text.trim() === '') remove();
    else onLeave?.();
  };
  return (
    <div className="comment">
      <textarea
        rows={1}
        aria-label={`Your comment on ${name}`}
        placeholder="What should change here?"
        value={comment.text}
        onChange={(event) => comments.put({ ...comment, text: event.target.value })}
        onKeyDown={leave}
      />
      <button type="button" className="plain" aria-label={`Delete the comment on ${name}`} onClick={remove}>
        <Icon name="close" />
      </button>
    </div>
  );
}
