import { useEffect, useState } from 'react';
import { Words } from './basics.tsx';
import { Icon } from './icon.tsx';

export interface Notice {
  message: string;
  isDone: boolean;
}

const LEAST_MS = { done: 4000, refused: 10_000 };
const MS_A_CHARACTER = 30;

/** It leaves once it can have been read, but not from under the pointer or the focus. */
export function Toast({ notice, onClose }: { notice: Notice; onClose(): void }) {
  const { message, isDone } = notice;
  const [isHeld, setIsHeld] = useState(false);
  useEffect(() => {
    const ms = LEAST_MS[notice.isDone ? 'done' : 'refused'] + MS_A_CHARACTER * notice.message.length;
    const timer = isHeld ? undefined : setTimeout(onClose, ms);
    const onKey = ({ key }: KeyboardEvent) => key === 'Escape' && onClose();
    addEventListener('keydown', onKey);
    return () => {
      clearTimeout(timer);
      removeEventListener('keydown', onKey);
    };
  }, [notice, isHeld, onClose]);
  return (
    <div
      className={`toast ${isDone ? 'good' : 'bad'}`}
      onPointerMove={() => setIsHeld(true)}
      onPointerLeave={() => setIsHeld(false)}
    >
      <Icon name={isDone ? 'done' : 'blocked'} />
      <p>
        <Words text={message} />
      </p>
      <button
        type="button"
        className="plain"
        aria-label="Dismiss"
        onClick={onClose}
        onFocus={() => setIsHeld(true)}
        onBlur={() => setIsHeld(false)}
      >
        <Icon name="close" />
      </button>
    </div>
  );
}
