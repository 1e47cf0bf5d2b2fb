// What `--issues` names.

import { Refusal } from '../errors.ts';
import { digestOf } from '../files/files.ts';
import { slug } from '../text/text.ts';

export type Selection = { kind: 'label' | 'milestone'; name: string } | { kind: 'numbers'; numbers: number[] };

export function parseSelection(typed: string): Selection {
  const text = typed.trim().normalize();
  if (/^[\s,]*(?:#?\d{1,9}(?:[\s,]+|$))+$/.test(text)) {
    const numbers = [...new Set(text.match(/\d+/g)?.map(Number))];
    return { kind: 'numbers', numbers: numbers.sort((a, b) => a - b) };
  }
  const [, kind = 'label', name = ''] = /^(?:(label|milestone):\s*)?(.*)$/is.exec(text) ?? [];
  if (name === '' || /^https?:\/\//.test(name)) {
    throw new Refusal(
      `--issues "${typed}" names no issues.`,
      'Give a label, milestone:TITLE, or numbers such as 12,15. In a shell, # begins a comment.',
    );
  }
  return { kind: kind.toLowerCase() === 'label' ? 'label' : 'milestone', name };
}

export function describeSelection(selection: Selection): string {
  if (selection.kind === 'numbers') return `Issues ${selection.numbers.map((number) => `#${number}`).join(', ')}`;
  return `Issues ${selection.kind === 'label' ? 'labelled' : 'of the milestone'} ${selection.name}`;
}

/** The same selection is the same goal. GitHub ignores the case of labels. */
export function goalIdOf(selection: Selection): string {
  const words = selection.kind === 'numbers' ? selection.numbers.join('-') : selection.name.toLowerCase();
  const isPlain = slug(words) === words && (selection.kind !== 'label' || /\p{L}/u.test(words));
  const parts = [selection.kind === 'milestone' ? 'milestone' : 'issues', slug(words), !isPlain && digestOf(words, 4)];
  return parts.filter(Boolean).join('-');
}
