// While the canvas is off, a refresh costs one look at a mark, and loads nothing.

import type { ActivityReader } from '../../activity/reader.ts';
import { canvasWorkspace } from '../../journal/marks.ts';
import type { Project } from '../../journal/project.ts';

/** Brings the canvas up to date, if it is on. It never fails: `tillgreen canvas` says what is wrong. */
export async function refreshCanvas(project: Project, reader?: ActivityReader): Promise<void> {
  try {
    if (canvasWorkspace(project) !== undefined) await (await import('./canvas.ts')).rewrite(project, reader);
  } catch {
    // A canvas that cannot be written must not fail the run or the hook.
  }
}
