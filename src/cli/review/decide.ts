// Shows one item a screen at a time, under a line of keys, until the person has decided.

import { count } from '../../text/text.ts';
import { type Style, widthOf } from '../../ui/terminal/style.ts';
import type { TaskPatch } from '../../views/diff-lines.ts';
import type { Choice, ReviewItem } from '../../views/review-queue.ts';
import { print } from '../terminal.ts';
import { showPatches } from './diff.ts';
import { readKey, readLine } from './keys.ts';

export interface Decision {
  choice: Choice | 'next' | 'quit';
  /** The answer, the reason or the request. */
  text: string;
}

interface Shown {
  /** Each fits the terminal's width. */
  lines: readonly string[];
  patches: readonly TaskPatch[];
  style: Style;
  root: string;
}

/** `asks` is the prompt for a choice that needs words. */
const KEYS: Record<Decision['choice'], { key: string; label: string; asks?: string }> = {
  approve: { key: 'a', label: 'approve' },
  answer: { key: 'w', label: 'write an answer', asks: 'Your answer: ' },
  retry: { key: 't', label: 'try again' },
  tell: { key: 'w', label: 'write to its agent', asks: 'Your message: ' },
  skip: { key: 's', label: 'skip' },
  reject: { key: 'r', label: 'reject', asks: 'Why? Its agent is told (Ctrl-C goes back): ' },
  amend: { key: 'c', label: 'change', asks: 'What should change? ' },
  next: { key: 'n', label: 'next' },
  quit: { key: 'q', label: 'quit' },
};

/** The rows of a screen that the keys and the last item's outcome need. */
const ROWS_KEPT = 5;

export async function decide(
  { choices, question }: ReviewItem,
  { lines, patches, style, root }: Shown,
): Promise<Decision> {
  const offered = [...choices, 'next', 'quit'] as const;
  const options = choices.includes('approve') ? [] : (question?.options.slice(0, 9) ?? []);
  let at = 0;
  const showMore = (amount = Math.max(1, (process.stdout.rows || 24) - ROWS_KEPT)) => {
    print(`${lines.slice(at, at + amount).join('\n')}\n`);
    at += amount;
  };
  print('');
  showMore();

  for (;;) {
    const left = lines.length - at;
    const keys = [
      ...(options.length > 0 ? [{ key: options.length > 1 ? `1-${options.length}` : '1', label: 'choose' }] : []),
      ...offered.map((choice) => KEYS[choice]),
      ...(patches.length > 0 ? [{ key: 'd', label: 'pager' }] : []),
    ];
    const more = left > 0 ? style('yellow', `${count(left, 'more line')}: space`) : '';
    const wanted = [...keys.map(({ key }) => key), ...options.map((_, place) => `${place + 1}`)];
    const key = await readKey(`${more}\n${keyBar(keys, style)}`, [
      ...wanted,
      ...(left > 0 ? ['space', 'enter', 'down', 'j'] : []),
    ]);

    const option = options[Number(key) - 1];
    const choice = offered.find((one) => KEYS[one].key === key);
    if (option !== undefined) return { choice: 'answer', text: option };
    if (key === 'd') await showPatches(root, patches);
    else if (!choice) showMore(key === 'space' ? undefined : 1);
    else {
      const { asks } = KEYS[choice];
      const text = asks ? await readLine(asks) : '';
      if (text !== undefined && (text !== '' || !asks || choice === 'reject')) return { choice, text };
    }
  }
}

/** Folded here, since it can be rubbed out only if its rows are known. */
function keyBar(keys: readonly { key: string; label: string }[], style: Style): string {
  const rows = [''];
  for (const { key, label } of keys) {
    const entry = `${style('bold', style('cyan', key))} ${label}  `;
    if (widthOf(rows.at(-1) + entry) >= (process.stdout.columns || 80)) rows.push(entry);
    else rows.push(rows.pop() + entry);
  }
  return rows.join('\n');
}
