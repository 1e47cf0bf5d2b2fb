export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The JSON object that `text` is, after any byte order mark. Undefined for all else. Its shape is not checked. */
export function parseObject<Shape = Record<string, unknown>>(text: string): Shape | undefined {
  const json = text.trimStart();
  // Most of what is no object is told without the cost of an exception.
  if (!json.startsWith('{')) return undefined;
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** `value` with the indentation and line ends of the text `like`. */
export function printJson(value: object, like: string): string {
  const text = `${JSON.stringify(value, null, /^[ \t]+(?=")/m.exec(like)?.[0] ?? 2)}\n`;
  return like.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}

export function asObject(value: unknown): Record<string, unknown> | undefined {
  return isMapping(value) ? value : undefined;
}

/** The value under these keys, one inside the other. */
export function valueAt(value: unknown, ...keys: readonly string[]): unknown {
  return keys.reduce((inner, key) => asObject(inner)?.[key], value);
}
