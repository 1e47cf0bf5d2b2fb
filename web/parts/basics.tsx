import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { Icon, type IconName } from './icon.tsx';

interface CardProps {
  title: ReactNode;
  /** Beside the title. */
  aside?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Card({ title, aside, className = '', children }: CardProps) {
  const id = useId();
  return (
    <section className={`card ${className}`} aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** What stands in for data that has not come. */
export function Loading({ error }: { error?: string }) {
  if (error === undefined) return <p className="loading">Loading…</p>;
  return (
    <Empty icon="warning" title="This could not be loaded">
      <p>
        <Words text={error} />
      </p>
    </Empty>
  );
}

/** A message that was written for a terminal, with its commands set as code. */
export function Words({ text }: { text: string }) {
  const parts = text.split(/`([^`\n]+)`|(?<=: )(\/?tillgreen .*)$/m);
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts of a text have only their place.
  return parts.map((part, at) => (at % 3 === 0 || !part ? part : <code key={at}>{part}</code>));
}

export function Command({ text }: { text: string }) {
  const [isCopied, setIsCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(text).then(() => setIsCopied(true), Boolean);
  return (
    <span className="command">
      <code>{text}</code>
      <button
        type="button"
        className="plain"
        aria-label={isCopied ? 'Copied' : `Copy ${text}`}
        onClick={copy}
        onBlur={() => setIsCopied(false)}
      >
        <Icon name={isCopied ? 'check' : 'copy'} />
      </button>
    </span>
  );
}

/** Someone else's text, as it is. The keyboard can scroll it. */
export function Output({ children, className = '' }: { children: ReactNode; className?: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the focus.
    <pre className={className} tabIndex={0}>
      {children}
    </pre>
  );
}

interface FoldProps {
  summary: ReactNode;
  startsOpen?: boolean;
  /** Drawn only once it is open. Without any, there is nothing to open. */
  children?: ReactNode;
}

export function Fold({ summary, startsOpen = false, children }: FoldProps) {
  const [isOpen, setIsOpen] = useState(startsOpen);
  if (!children) return <div className="fold line">{summary}</div>;
  return (
    <details className="fold" open={isOpen} onToggle={(event) => setIsOpen(event.currentTarget.open)}>
      <summary className="line">{summary}</summary>
      {isOpen && <div className="folded">{children}</div>}
    </details>
  );
}

export function Dialog({ title, onClose, children }: { title: string; onClose(): void; children: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <header>
        <h2 id={id}>{title}</h2>
        <button type="button" className="plain" aria-label="Close" onClick={() => dialog.current?.close()}>
          <Icon name="close" />
        </button>
      </header>
      {children}
    </dialog>
  );
}

export function Search({
  label,
  value = '',
  onChange,
  onKeyDown,
}: {
  label: string;
  value?: string;
  onChange(text?: string): void;
  onKeyDown?(event: KeyboardEvent): void;
}) {
  return (
    <label className="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onChange={(event) => onChange(event.target.value || undefined)}
        onKeyDown={onKeyDown}
      />
    </label>
  );
}

export function Chip({
  isOn,
  onToggle,
  children,
}: {
  isOn: boolean;
  onToggle(isOn: boolean): void;
  children: ReactNode;
}) {
  return (
    <button type="button" className="chip" aria-pressed={isOn} onClick={() => onToggle(!isOn)}>
      {children}
    </button>
  );
}

export const figure = (amount: number) => amount.toLocaleString('en');
