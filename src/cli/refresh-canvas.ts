import { findProject, Project } from '../journal/project.ts';
import { refreshCanvas } from '../ui/canvas/refresh.ts';

export async function refreshCanvasHere(): Promise<void> {
  try {
    await refreshCanvas(new Project(findProject(process.cwd())));
  } catch {
    // The command has done its work, which may have removed the current folder.
  }
}
