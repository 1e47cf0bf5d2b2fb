import { type ReactNode, type SyntheticEvent, useEffect, useRef, useState } from 'react';
import type { Action } from '../../src/views/dashboard.ts';
import { formDraft } from '../review/drafts.ts';
import { isSend } from '../review/keys.ts';
import { onFirstClick, useAction, useSession } from '../session.ts';
import { Dialog, Words } from './basics.tsx';
import { Icon, type IconName } from './icon.tsx';

const REST_MS = 700;

interface Looks {
  icon: IconName;
  label: string;
  isPrimary?: boolean;
}

/**
 * A press often turns such a button into its opposite, so it rests for a moment.
 * It is never `disabled`, which would cost it the focus.
 */
export function ActionButton({ icon, label, isPrimary, action }: Looks & { action: Action }) {
  const { act, isOff } = useAction();
  const [isResting, setIsResting] = useState(false);
  const press = onFirstClick(() => {
    if (isOff || isResting) return;
    setIsResting(true);
    void act(action).then(() => setTimeout(() => setIsResting(false), REST_MS));
  });
  return (
    <button type="button" className={isPrimary ? 'primary' : ''} aria-disabled={isOff || isResting} onClick={press}>
      <Icon name={icon} />
      {label}
    </button>
  );
}

/** What a form holds, by the names of its fields. */
export interface Entries {
  text(name: string): string | undefined;
  isOn(name: string): boolean;
}

interface FormProps {
  submit: string;
  /** Where what is typed is kept. */
  draft: string;
  actionOf(entries: Entries): Action;
  children: ReactNode;
}

/** A button that opens a form. What was typed stays in it until the action has been done. */
export function ActionForm({ icon, label, isPrimary, title, ...form }: Looks & FormProps & { title: string }) {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <button
        type="button"
        className={isPrimary ? 'primary' : ''}
        disabled={!useSession().isLive}
        onClick={() => setIsOpen(true)}
      >
        <Icon name={icon} />
        {label}…
      </button>
      {isOpen && (
        <Dialog title={title} onClose={() => setIsOpen(false)}>
          <Form {...form} />
        </Dialog>
      )}
    </>
  );
}

function Form({ submit, actionOf, draft, children }: FormProps) {
  const { act, isBusy, isOff } = useAction();
  const [refusal, setRefusal] = useState<string>();
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    const fields = [...(form.current?.querySelectorAll<HTMLInputElement>('[name]') ?? [])];
    const typed = new URLSearchParams(formDraft(draft).read());
    for (const field of typed.size > 0 ? fields : []) {
      if (field.type === 'checkbox') field.checked = typed.has(field.name);
      else field.value = typed.get(field.name) ?? '';
    }
    // The dialog opens after this effect, and would give the focus to its Close button.
    fields[0]?.setAttribute('autofocus', '');
  }, [draft]);

  const send = async (event: SyntheticEvent) => {
    event.preventDefault();
    if (isOff || !form.current) return;
    const data = new FormData(form.current);
    const text = (name: string) => `${data.get(name) ?? ''}`.trim() || undefined;
    setRefusal(undefined);
    if (!(await act(actionOf({ text, isOn: (name) => data.has(name) }), setRefusal))) return;
    formDraft(draft).write('');
    form.current?.closest('dialog')?.close();
  };
  return (
    <form
      ref={form}
      className="stack fields"
      onSubmit={send}
      onChange={({ currentTarget }) => {
        const entries = [...new FormData(currentTarget)].map(([name, value]) => [name, `${value}`]);
        formDraft(draft).write(`${new URLSearchParams(entries)}`);
      }}
      onKeyDown={(event) => isSend(event) && form.current?.requestSubmit()}
    >
      {children}
      {refusal && (
        <div className="banner bad" role="alert">
          <Icon name="blocked" />
          <p className="prose">
            <Words text={refusal} />
          </p>
        </div>
      )}
      <div className="buttons end">
        <button type="submit" className="primary" aria-disabled={isOff}>
          {isBusy ? 'One moment…' : submit}
        </button>
      </div>
    </form>
  );
}
