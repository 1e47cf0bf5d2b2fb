// Colours code away from the page, which so never waits for a slow grammar, and loads the grammars only for a diff.

import { common, createLowlight } from 'lowlight';

/** A piece of a line, with its class. */
export type Token = [text: string, className: string];

export interface HighlightRequest {
  id: number;
  path: string;
  /** Each is coloured by itself. */
  texts: string[];
}

export interface HighlightReply {
  id: number;
  /** For each text, its lines. Empty where the language is unknown. */
  texts: Token[][][];
}

type Piece = ReturnType<typeof lowlight.highlight>['children'][number];

const lowlight = createLowlight(common);
lowlight.registerAlias({ xml: ['vue', 'svelte', 'astro'], javascript: ['snap'], bash: ['bats'], java: ['gradle'] });

function linesOf(language: string, text: string): Token[][] {
  const lines: Token[][] = [[]];
  const walk = (piece: Piece, className: string) => {
    if (piece.type === 'element')
      for (const child of piece.children) walk(child, [piece.properties.className].flat().join(' '));
    if (piece.type !== 'text') return;
    for (const [at, part] of piece.value.split('\n').entries()) {
      if (at > 0) lines.push([]);
      if (part) lines.at(-1)?.push([part, className]);
    }
  };
  for (const piece of lowlight.highlight(language, text).children) walk(piece, '');
  return lines;
}

addEventListener('message', ({ data: { id, path, texts } }: MessageEvent<HighlightRequest>) => {
  const language = path.split(/[./]/).at(-1) ?? '';
  const coloured = lowlight.registered(language) ? texts.map((text) => linesOf(language, text)) : [];
  postMessage({ id, texts: coloured } satisfies HighlightReply);
});
