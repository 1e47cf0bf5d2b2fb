import { lstatSync, readFileSync, statSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { isInside, realPath } from '../../files/files.ts';
import type { Env } from '../../process/environment.ts';

/** Where the tools work. Neither path has a link in it. */
export interface Workspace {
  /** What relative paths are taken from. */
  cwd: string;
  /** No file tool reaches outside it. */
  boundary: string;
  env: Env;
}

const MOST_FILE_BYTES = 10_000_000;

/** The real path that `path` stands for. Tools use only that, so a link cannot lead them out. */
export function confine({ cwd, boundary }: Workspace, path: string): string {
  const real = realPath(resolve(cwd, path));
  if (!isInside(real, boundary)) throw new Error(`${path} is outside the project.`);
  // Only a link to nothing is left unresolved, and a write would follow it.
  if (lstatSync(real, { throwIfNoEntry: false })?.isSymbolicLink()) throw new Error(`${path} is a broken link.`);
  if (relative(boundary, real).toLowerCase().split(sep).includes('.git')) throw new Error(`${path} belongs to git.`);
  return real;
}

/** The text of the file at `real`, which the model knows as `path`. */
export function readText(real: string, path: string): string {
  const stats = statSync(real, { throwIfNoEntry: false });
  if (!stats) throw new Error(`${path} does not exist.`);
  if (!stats.isFile()) throw new Error(`${path} is not a file.`);
  if (stats.size > MOST_FILE_BYTES) throw new Error(`${path} is over 10 MB. Search it instead.`);
  const bytes = readFileSync(real);
  const text = bytes.toString();
  // An edit must not damage bytes that it could not decode.
  if (bytes.includes(0) || !bytes.equals(Buffer.from(text))) throw new Error(`${path} is not UTF-8 text.`);
  return text;
}

/** The JSON Schema of a tool's arguments. */
export function schema(required: Record<string, object>, optional: Record<string, object> = {}) {
  const properties = { ...required, ...optional };
  return { type: 'object', properties, required: Object.keys(required), additionalProperties: false };
}

export const text = (description: string) => ({ type: 'string', description });
