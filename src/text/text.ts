/** They turn the direction of text round, so that a name or a diff reads as something else. */
export const BIDI_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;
const UNSEEN = /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Text on one line, without the control characters that could drive a terminal. */
export function oneLine(text: string): string {
  return text
    .replace(BIDI_CONTROLS, '')
    .replace(/[\p{Cc}\p{Zl}\p{Zp}\s]+/gu, ' ')
    .trim();
}

/** Spells out, as `\u202e`, the controls that JSON.stringify lets through. JSON keeps its meaning. */
export function spellUnseen(text: string): string {
  return text.replace(UNSEEN, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** The first few of `items`, and how many more there are. */
export function some(items: readonly string[], most = 5): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}

/** A length of time as people say it: 850ms, 12s, 3m 5s, 2h 10m. */
export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  const seconds = Math.round(ms / 1000);
  const [large, small, units] =
    seconds < 3600
      ? [Math.floor(seconds / 60), seconds % 60, 'ms']
      : [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, 'hm'];
  return [large > 0 && `${large}${units[0]}`, small > 0 && `${small}${units[1]}`].filter(Boolean).join(' ');
}

/** One pattern that matches whatever any of `patterns` does. Their own flags are dropped. */
export function anyOf(patterns: readonly RegExp[], flags = ''): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), flags);
}

/** The source of a pattern that matches exactly `text`. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

/** The first words of a text, in lower case and joined by hyphens. */
export function slug(text: string, length = 32): string {
  const words =
    text
      .slice(0, 400)
      .normalize()
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return [...words.join('-')].slice(0, length).join('').replace(/-$/, '');
}
