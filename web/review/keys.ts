import { type KeyboardEvent, useEffect } from 'react';

/**
 * While this is on the page, a letter presses the control that names it in `aria-keyshortcuts`. So a key can do
 * nothing that its button could not.
 */
export function useShortcuts(): void {
  useEffect(() => {
    const press = (event: globalThis.KeyboardEvent) => {
      const { key, target, repeat, ctrlKey, metaKey, altKey } = event;
      if (repeat || ctrlKey || metaKey || altKey || !/^[a-z]$/.test(key)) return;
      const isTyping = target instanceof Element && target.matches('input, textarea, select');
      if (isTyping || document.querySelector('dialog[open]')) return;
      const control = document.querySelector<HTMLElement>(`[aria-keyshortcuts="${key}"]`);
      if (!control) return;
      event.preventDefault();
      if (control.matches('textarea')) control.focus();
      else control.click();
    };
    addEventListener('keydown', press);
    return () => removeEventListener('keydown', press);
  }, []);
}

export const isSend = ({ key, ctrlKey, metaKey }: KeyboardEvent) => key === 'Enter' && (ctrlKey || metaKey);
