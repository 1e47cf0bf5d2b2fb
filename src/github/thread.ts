// An issue's text and comments, as far as they may reach an agent.

import type { Comment, Issue } from './issues.ts';
import type { StrangerIn } from './writers.ts';

/** Begins each comment of ours. A reply that quotes one does not begin with it. */
export const markOf = (key: string) => `<!-- tillgreen:${key} -->`;
const MARK = /^<!-- tillgreen:(\w+) -->/;

const CODE_OR_HIDDEN = /(^ *(`{3,}|~{3,})[^`\n]*\n.*?^ *\2|`[^`\n]+`)|<!--.*?-->/gms;
/** Tag characters spell words that a model reads and no browser shows. After U+1F3F4 they make a flag. */
const UNSEEN = /(\u{1f3f4}[\u{e0061}-\u{e007a}]{4,6}\u{e007f})|[\0\u{e0000}-\u{e007f}]/gu;

export const withoutUnseen = (text: string) => text.replace(UNSEEN, '$1');

/** What a reader of the page sees. An HTML comment is a template's advice, or text that was pasted unseen. */
export function visibleText(markdown: string): string {
  return withoutUnseen(markdown.replace(/\r\n?/g, '\n')).replace(CODE_OR_HIDDEN, '$1').trim();
}

export interface Thread {
  /** The comments before our first one, or between a closing and our next. They are part of the task. */
  remarks: string[];
  /** By the key of each comment of ours, the replies up to our next. */
  replies: Map<string, string[]>;
}

export function threadOf(
  { comments, lastClosed }: Pick<Issue, 'comments' | 'lastClosed'>,
  strangerIn: StrangerIn,
): Thread {
  const thread: Thread = { remarks: [], replies: new Map() };
  // Anyone can copy a mark. An Action writes as a bot, and only an admin can install one.
  const mayBeOurs = (one: Comment) => one.viewerDidAuthor || one.author?.__typename === 'Bot' || !strangerIn(one);
  let replies: string[] | undefined;
  const afterClosing = lastClosed && comments.find(({ createdAt }) => createdAt >= lastClosed);
  for (const comment of comments) {
    if (comment === afterClosing) replies = undefined;
    const key = mayBeOurs(comment) ? MARK.exec(comment.body)?.[1] : undefined;
    if (key) {
      replies = thread.replies.get(key) ?? [];
      thread.replies.set(key, replies);
    } else if (!strangerIn(comment) && !comment.isMinimized) {
      const text = visibleText(comment.body);
      const own = replies ? withoutQuotedQuestion(text) : text;
      if (own) (replies ?? thread.remarks).push(replies ? own : `Comment by ${comment.author?.login}:\n${own}`);
    }
  }
  return thread;
}

/** GitHub's "Quote reply" puts the question first, and a mail program puts it last. */
function withoutQuotedQuestion(reply: string): string {
  return reply
    .replace(/^(?:>.*(?:\n+|$))+/, '')
    .replace(/\n+On .*\n?.*wrote:\s*\n>[\s\S]*$/, '')
    .trim();
}
