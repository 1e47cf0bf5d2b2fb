import { readdirSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { portablePath } from '../../files/files.ts';
import { readRawText, typedName } from '../../parsing/read-text.ts';
import { unfenced } from '../../parsing/unfence.ts';
import type { PlanSource } from './plan.ts';

/** The file at an absolute path, or the Markdown files of a folder that has one for each task. */
export function sourceAt(file: string, root: string, tag?: string): PlanSource {
  const named = { path: portablePath(root, file), name: typedName(file), root, tag };
  const files = taskFilesIn(file);
  if (files.length === 0) return { ...named, text: unfenced(readRawText(file)) };
  return { ...named, text: '', files: files.map((name) => sourceAt(join(file, name), root)) };
}

/** Backlog.md names them like `task-12 - Some-title.md`. Empty for a file, and for any other folder. */
export function taskFilesIn(folder: string): string[] {
  return namesIn(folder).filter((name) => /^[a-z][\w-]*-[\d.]+( - .*)?\.md$/i.test(name));
}

/** `TASK-04.1` and `task-4.1 - Title.md` are both 4.1. */
export function numberOf(name: string): string {
  return /\d+(?:\.\d+)*(?= |$|\.md$)/.exec(name)?.[0].replace(/\b0+(?=\d)/g, '') ?? name;
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

/** The names in a folder, given from the plan's own. */
export function namesBeside({ root, path }: PlanSource, folder: string): string[] {
  return root === undefined ? [] : namesIn(join(root, posix.dirname(path), folder));
}

/** A file that the plan's tool keeps near it, given from the plan's folder. */
export function sourceBeside({ root, path }: PlanSource, name: string): PlanSource | undefined {
  if (root === undefined) return undefined;
  const file = join(root, posix.dirname(path), name);
  return statSync(file, { throwIfNoEntry: false })?.isFile() ? sourceAt(file, root) : undefined;
}
