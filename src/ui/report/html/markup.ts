import { plainText } from '../../../process/plain-text.ts';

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
