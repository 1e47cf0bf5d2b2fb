import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../../../files/files.ts';
import type { CheckReport, TaskReport } from '../../../views/report.ts';
import { type Content, html, Markup } from './markup.ts';

/** For all of them, so that the report can still be mailed. */
const MOST_BYTES = 8 << 20;

/** The report is one file, so its images go inside it. Those of failures get the room first. */
export function embedScreenshots(tasks: readonly TaskReport[], goalFolder: string): Map<CheckReport, Content> {
  const parts = new Map<CheckReport, Content>();
  let room = MOST_BYTES;
  for (const check of [...tasks.flatMap(({ failures }) => failures), ...tasks.flatMap(({ checks }) => checks)]) {
    const file = check.screenshot && join(goalFolder, check.screenshot);
    if (!file || !isInside(file, goalFolder)) continue;
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) continue;
    if (stats.size > room) {
      parts.set(check, html`<div class="quiet">The screenshot is in <code>${file}</code>.</div>`);
      continue;
    }
    room -= stats.size;
    const data = new Markup(readFileSync(file, 'base64'));
    parts.set(
      check,
      html`<img class="screenshot" alt="Screenshot for ${check.name}" src="data:image/png;base64,${data}">`,
    );
  }
  return parts;
}
