// The message that an agent wrote, as far as it can be used.

import { mask } from '../../secrets/mask.ts';
import { closingNothing, withoutTrailers } from '../../text/git-words.ts';
import { plainText } from '../../text/plain-text.ts';
import { oneLine, shorten } from '../../text/text.ts';
import { partsOf } from './subject.ts';

const MOST_BODY = 800;
const MARKER = /^[\s>*_`#-]*Commit(?: message| subject)?[*_`]*:[*_`]*\s*(?:```\w*\s*)?/gim;
const UNFINISHED =
  /^(?:wip|fixup|squash|merge branch|checkpoint|auto-?commit|work in progress|address (?:review|feedback))\b/i;
const FILLER =
  /^(?:more|some|my|minor|small|the|initial|first|agents?|tasks?|work|updates?|fix(?:es)?|changes?|stuff|things?|files?|code|commit|done|tests?|lint|typos?|subject|te?mp|it|[a-z]*\d+)?$/i;
/** A line of git's own, a trailer, or a tool's advertisement. */
const NOT_PROSE = /^\s*(?:#|---|```|diff --git |\w+(?:-\w+)+\s*:|\W*Generated (?:with|by) )/i;

/** The message at the end of an agent's reply, under `Commit:`. */
export function messageInReply(reply: string): string | undefined {
  const last = [...reply.matchAll(MARKER)].at(-1);
  return last && usable(reply.slice(last.index + last[0].length));
}

/** For commits that become one. Several have no subject for the whole, so theirs are its body. */
export function messageOfCommits(messages: readonly string[]): string | undefined {
  const good = messages.flatMap((message) => usable(message) ?? []);
  if (good.length < 2) return good[0];
  return `\n\n${shorten(good.map((message) => `- ${message.split('\n', 1)[0]}`).join('\n'), MOST_BODY)}`;
}

function usable(message: string): string | undefined {
  const [first = '', ...rest] = harmless(message).trim().split('\n');
  const subject = oneLine(first).replace(/^([`"*]+)([^`"*]+)[`"*]+$|^([^`*]+)(?:`|\*\*)$/, '$2$3');
  const { text } = partsOf(subject);
  const isFiller = text.split(/[\s\p{P}]+/u).every((word) => FILLER.test(word));
  if (isFiller || !/\S\s+\S|[^\p{ASCII}]{4}/u.test(text) || [subject, text].some((one) => UNFINISHED.test(one)))
    return undefined;
  const body = rest.map(oneLine);
  return `${shorten(subject, 200)}\n\n${shorten(body.join('\n').trim(), MOST_BODY)}`.trim();
}

/** A trailer's line goes whole, but one in the middle of a line might come to begin another. */
function harmless(message: string): string {
  const lines = mask(plainText(message)).split('\n');
  const kept = lines.filter((line, at) => at === 0 || !NOT_PROSE.test(line));
  return withoutTrailers(closingNothing(kept.join('\n')));
}
