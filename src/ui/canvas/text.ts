import { redacted } from '../../secrets/mask.ts';
import { oneLine, shorten } from '../../text/text.ts';

/** Someone else's text, fit for a page that may be published: short, on one line, and without what looks like a secret. */
export function shown(text: string, length: number): string {
  return shorten(oneLine(redacted(text, 2000).replace(/\p{Bidi_Control}/gu, '')), length);
}
