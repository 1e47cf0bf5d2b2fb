import { plainText } from '../../../text/plain-text.ts';
import { diffLines } from '../../../views/diff-lines.ts';
import type { TaskReport } from '../../../views/report.ts';
import { looks } from '../../terminal/style.ts';

/** HTML that is ours. Anything else that enters a template is text. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.reduce((source, part, at) => source + render(values[at - 1]) + part));
}

function render(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === 'number') return String(Math.round(content * 100) / 100);
  if (typeof content !== 'string') return content ? content.map(render).join('') : '';
  return plainText(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** The id of a task's part of the page. */
export function anchorOf(task: string): string {
  return `task-${task.replace(/[^A-Za-z0-9.-]/g, (character) => `_${character.charCodeAt(0).toString(16)}_`)}`;
}

export function sign(state: TaskReport['state']): Content {
  return html`<span class="sign ${state}">${looks[state].sign}</span>`;
}

/** `bare` leaves out the lines that name the file. */
export function diffPart(diff: string, how: 'bare' | 'named'): Content {
  const lines = diffLines(diff).map(({ kind, text }): Content => {
    if (kind === 'file') return how === 'named' && html`<b>${text}</b>`;
    if (kind === 'note') return html`<i>${text}</i>`;
    if (kind === 'added') return html`<ins>${text}</ins>`;
    return kind === 'removed' ? html`<del>${text}</del>` : html`<span>${text || ' '}</span>`;
  });
  return html`<pre class="diff">${lines}</pre>`;
}
