import { hasMarkdownName, mayBeMarkdown, readBoxes } from './markdown/box-plan.ts';
import { boxesOf } from './markdown/outline.ts';
import type { PlanReader } from './plan.ts';

/** Any Markdown with boxes, OpenSpec's included. It also takes Markdown without any, which is a plan with no tasks. */
export const checklist: PlanReader = {
  format: 'checklist',
  recognises: (source) => hasMarkdownName(source) || (mayBeMarkdown(source) && boxesOf(source).length > 0),
  read: readBoxes,
};
