// What a person has typed and not sent. The browser keeps it through a reload, and every tab sees the same.

import { useMemo, useSyncExternalStore } from 'react';
import { isSameLine, type LineComment, requestText } from '../../src/views/file-diff.ts';
import { keep, recall } from '../session.ts';

/** Also for a browser that refuses storage. */
const texts = new Map<string, string>();
const changes = new EventTarget();

addEventListener('storage', ({ key }) => {
  texts.delete(key ?? '');
  changes.dispatchEvent(new Event('change'));
});

function subscribe(changed: () => void): () => void {
  changes.addEventListener('change', changed);
  return () => changes.removeEventListener('change', changed);
}

const read = (key: string) => texts.get(key) ?? recall(key) ?? '';

function write(key: string, text: string): void {
  texts.set(key, text);
  keep(key, text);
  changes.dispatchEvent(new Event('change'));
}

const useText = (key: string) => useSyncExternalStore(subscribe, () => read(key));

/** What a form holds, as a query string. It is empty until something is typed. */
export const formDraft = (name: string) => ({
  read: () => read(`form ${name}`),
  write: (text: string) => write(`form ${name}`, text),
});

export const draftName = (goal: string, task: string) => `${goal} ${task}`;

export interface Comments {
  all: LineComment[];
  put(comment: LineComment): void;
  remove(comment: LineComment): void;
}

const commentsAt = (key: string): LineComment[] => JSON.parse(read(key) || '[]');

/** With `path`, `all` holds only those on that file. */
export function useComments(draft: string, path?: string): Comments {
  const key = `comments ${draft}`;
  const text = useSyncExternalStore(subscribe, () =>
    JSON.stringify(commentsAt(key).filter((one) => path === undefined || one.path === path)),
  );
  return useMemo(() => {
    const others = (comment: LineComment) => commentsAt(key).filter((one) => !isSameLine(one, comment));
    const byPlace = (a: LineComment, b: LineComment) => a.path.localeCompare(b.path) || a.line - b.line;
    return {
      all: JSON.parse(text),
      put: (comment) => write(key, JSON.stringify([...others(comment), comment].sort(byPlace))),
      remove: (comment) => write(key, JSON.stringify(others(comment))),
    };
  }, [key, text]);
}

export interface Draft {
  remark: string;
  setRemark(text: string): void;
  comments: Comments;
  /** The comments that are not empty. */
  written: LineComment[];
  /** The remark and the comments, for the agent. */
  words: string;
  /** Forgets what was in `words`, but nothing that has been typed since. */
  sent(): void;
}

/** A remark belongs to a question if there is one, and comments always to the task. */
export function useDraft(name: string, question = ''): Draft {
  const key = `remark ${name} ${question}`;
  const remark = useText(key);
  const comments = useComments(name);
  const written = comments.all.filter(({ text }) => text.trim());
  return {
    remark,
    setRemark: (text) => write(key, text),
    comments,
    written,
    words: requestText(remark, written),
    sent() {
      if (read(key) === remark) write(key, '');
      for (const one of commentsAt(`comments ${name}`))
        if (comments.all.some((old) => isSameLine(old, one) && old.text === one.text)) comments.remove(one);
    },
  };
}
