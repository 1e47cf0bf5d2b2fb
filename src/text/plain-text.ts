// biome-ignore-all lint/suspicious/noControlCharactersInRegex: these patterns exist to find control characters.
import { spellUnseen } from './text.ts';

const CONTROLS = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]/g;
const TO_FIRST_COLUMN = /\x1b\[[01]?G/g;
/** Colours and cursor moves; titles and links; the short forms. */
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])/g;

/** Terminal output without its escapes, and with only the last state of each line that was redrawn. */
export function plainText(text: string): string {
  const plain = spellUnseen(text.replace(TO_FIRST_COLUMN, '\r').replace(ESCAPES, '').replace(CONTROLS, ''));
  if (!plain.includes('\r')) return plain;
  const lastState = (line: string) => line.split('\r').findLast((state) => state.trim() !== '') ?? '';
  return plain.split('\n').map(lastState).join('\n');
}

/** The longest start of `text` that fits in `bytes` of UTF-8. */
export function firstBytes(text: string, bytes: number): string {
  const encoded = Buffer.from(text.slice(0, bytes + 1));
  let end = Math.min(bytes, encoded.length);
  while (isContinuation(encoded[end])) end--;
  return encoded.toString('utf8', 0, end);
}

/** The longest end of `text` that fits in `bytes` of UTF-8. */
export function lastBytes(text: string, bytes: number): string {
  const encoded = Buffer.from(text.slice(-bytes - 1));
  let start = Math.max(0, encoded.length - bytes);
  while (isContinuation(encoded[start])) start++;
  return encoded.toString('utf8', start);
}

const isContinuation = (byte = 0) => (byte & 0xc0) === 0x80;
