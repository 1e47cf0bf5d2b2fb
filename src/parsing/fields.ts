import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod/mini';
import { BIDI_CONTROLS } from '../text/text.ts';
import { quote } from './faults.ts';
import { convert, list } from './shapes.ts';
import { parseDuration } from './times.ts';

export const anyText = convert(z.union([z.string(), z.number(), z.boolean()]), (value, refuse) =>
  String(value).includes('\0') ? refuse('must not hold a NUL character') : String(value),
);
export const text = convert(anyText, (value, refuse) => value.trim() || refuse('must not be empty'));

/** It becomes a commit's subject and a line on the screen. */
export const title = convert(
  text,
  (value, refuse) =>
    stripVTControlCharacters(value)
      .replace(/\p{Cc}+/gu, ' ')
      .trim() || refuse('must not be empty'),
);

export const id = convert(anyText, (value, refuse) => {
  if (value === '') return refuse('must not be empty');
  if (value !== value.trim()) return refuse('must not begin or end with a blank');
  if (/[,\p{Cc}]/u.test(value) || value.search(BIDI_CONTROLS) >= 0)
    return refuse('must not hold commas or control characters; write several ids as [a, b]');
  return Buffer.byteLength(value) > 200 ? refuse('must be at most 200 bytes long') : value;
});

export const count = (least: number) =>
  convert(z.union([z.number(), z.string()]), (value, refuse) =>
    /^\d{1,15}(\.0+)?$/.test(String(value)) && Number(value) >= least
      ? Number(value)
      : refuse(`must be a whole number, ${least} or more`),
  );

export const dollars = convert(z.union([z.number(), z.string()]), (value, refuse) =>
  /^\$?(\d{1,9}\.?\d*|\.\d+)$/.test(String(value))
    ? Number(String(value).replace('$', ''))
    : refuse('must be an amount of US dollars, such as 3 or 0.25'),
);

export const yesOrNo = convert(z.union([z.boolean(), z.string()]), (value, refuse) => {
  if (/^(true|yes|on)$/i.test(String(value))) return true;
  return /^(false|no|off)$/i.test(String(value)) ? false : refuse('must be true or false');
});

export const duration = convert(
  z.union([z.string(), z.number()]),
  (value, refuse) =>
    parseDuration(value) ?? refuse('must be a duration such as 90s, 30m or 2h, above zero and at most 24 days'),
);

const MOST_STARS = 6;

const inProject = (isGlob: boolean) =>
  convert(text, (value, refuse) => {
    // In a glob that has forward slashes, a backslash before a bracket is an escape: app/\[id\]/**.
    const path = value.replace(isGlob && value.includes('/') ? /\\(?![[\](){}])/g : /\\/g, '/');
    if (/^!?(\/|~\/|[a-z]:\/)/i.test(path) || path.split(/[/{},!]/).includes('..')) {
      return refuse(`must stay inside the project: ${quote(value)} is absolute or has ".."`);
    }
    // The time to match a name grows as its length to the power of the stars.
    if (isGlob && path.split(/[/,|]/).some((name) => name.split(/\*+/).length > MOST_STARS + 1))
      return refuse(`has over ${MOST_STARS} stars in one name, which could take hours to match`);
    return posix.normalize(path).replace(/^\.\/$/, '.');
  });
export const path = inProject(false);
export const globs = list(inProject(true));
