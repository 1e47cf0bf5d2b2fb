import { useEffect, useState } from 'react';
import type { NumberedLine } from '../../src/views/file-diff.ts';
import type { HighlightReply, HighlightRequest, Token } from './highlight-worker.ts';

/** A longer line is minified or data, and stays plain. */
const LONGEST_COLOURED = 1000;

let worker: Worker | undefined;
let requests = 0;
const waiting = new Map<number, (texts: HighlightReply['texts']) => void>();

function highlight(path: string, texts: string[]): Promise<HighlightReply['texts']> {
  if (!worker) {
    worker = new Worker('/highlight.js', { type: 'module' });
    worker.addEventListener('message', ({ data }: MessageEvent<HighlightReply>) => {
      waiting.get(data.id)?.(data.texts);
      waiting.delete(data.id);
    });
  }
  const id = requests++;
  worker.postMessage({ id, path, texts } satisfies HighlightRequest);
  return new Promise((resolve) => waiting.set(id, resolve));
}

/** Each side of each hunk is coloured as one text, so that a string or a comment can span lines. */
function sidesOf(lines: readonly NumberedLine[]): NumberedLine[][] {
  const hunks: NumberedLine[][] = [[]];
  for (const line of lines) {
    if (line.kind === 'note') hunks.push([]);
    else if (line.text.length <= LONGEST_COLOURED) hunks.at(-1)?.push(line);
  }
  return hunks.flatMap((hunk) => ['added', 'removed'].map((other) => hunk.filter(({ kind }) => kind !== other)));
}

/** The lines' tokens, once they have come. */
export function useTokens(path: string, lines: readonly NumberedLine[]): Map<NumberedLine, Token[] | undefined> {
  const [tokens, setTokens] = useState(new Map<NumberedLine, Token[] | undefined>());
  useEffect(() => {
    const sides = sidesOf(lines);
    const texts = sides.map((side) => side.map(({ text }) => text).join('\n'));
    void highlight(path, texts).then((coloured) =>
      setTokens(new Map(sides.flatMap((side, at) => side.map((line, row) => [line, coloured[at]?.[row]] as const)))),
    );
  }, [path, lines]);
  return tokens;
}
