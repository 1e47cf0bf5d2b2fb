import { resolve } from 'node:path';
import { isMapping, parseObject } from '../text/json.ts';

/** A hook's input. Hosts change their payloads without notice, so no field is taken on trust. */
export type Payload = Readonly<Record<string, unknown>>;

const MOST_VALUES = 1_000_000;

export const text = (value: unknown): string => (typeof value === 'string' ? value : '');

/** An object, which some hosts send as a string of JSON. Anything else has no fields. */
export function fields(value: unknown): Payload {
  if (typeof value === 'string') return isCrowded(value) ? {} : (parseObject(value) ?? {});
  return isMapping(value) ? value : {};
}

/** Whether JSON has over a million values. Parsed, 32 MB of `{},` would take a gigabyte. */
export function isCrowded(json: string): boolean {
  if (json.length <= MOST_VALUES) return false;
  let [values, isQuoted] = [0, false];
  for (let at = 0; at < json.length && values <= MOST_VALUES; at++) {
    const character = json[at];
    if (character === '"') isQuoted = !isQuoted;
    else if (character === '\\') at++;
    else if (!isQuoted && (character === ',' || character === '[' || character === '{')) values++;
  }
  return values > MOST_VALUES;
}

/** On Windows, Cursor writes `/c:/Users`, as a URI would. */
export function nativePath(value: unknown): string {
  return text(value).replace(/^\/([a-z])(?::|%3a)(?=[\\/]|$)/i, '$1:');
}

/** The first of `values` that names a path, made absolute: a list of one, or of none. */
export function pathIn(base: string, ...values: unknown[]): string[] {
  const path = values.map(nativePath).find(Boolean);
  return path ? [resolve(base, path)] : [];
}

/** The pattern, path or address that a tool was given, for the chat's record. */
export function subjectOf(payload: Payload): string | undefined {
  const input = fields(payload.tool_input);
  const keys = ['pattern', 'file_path', 'path', 'dir_path', 'url', 'query', 'description'];
  return keys.map((key) => text(input[key])).find(Boolean);
}
