// Finding in a program's output what the sandbox refused it, and saying how to allow that.

import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isFolder, isInside, realPath } from '../files/files.ts';
import type { RefusalReader } from '../process/confinement.ts';
import { isWritable, type Rule } from './rules.ts';

/** How far from the system's words a program may name the path. Rust's tools put it some lines above. */
const NEAR = 600;
const MOST_PASSAGES = 20;
/** Programs that gain rights as they start, which no sandbox allows. */
const NEEDS_RIGHTS =
  /"no new privileges" flag is set|sudo: .*must be (?:owned by uid 0|setuid)|snap-confine (?:has|is) /;
const PATH =
  /(['"`‘])(\/[^\n'"`’]+)['"`’]|(?<![\w.:/~-])(\/[^\s:'"`’,;()\\]+(?: [^\s:'"`’,;()\\]*\/[^\s:'"`’,;()\\]+)*)/g;

export interface Surroundings {
  /** How the system words a refusal, or undefined with no sandbox. */
  refusal(): RegExp | undefined;
  rules(): Rule[];
  home: string;
  checkout: string;
  /** `folder` is the one to allow. */
  warn(text: string, folder: string): void;
}

export function readRefusals(around: Surroundings): RefusalReader {
  const passages: string[] = [];
  let recent = '';
  let needsRights = false;
  const refused = () => {
    const rules = passages.length > 0 ? around.rules() : [];
    return passages.map((passage) => pathIn(passage, rules, around.refusal())).findLast(Boolean);
  };
  return {
    write(text) {
      const refusal = around.refusal();
      if (!refusal) return;
      recent += text;
      needsRights ||= NEEDS_RIGHTS.test(recent);
      const at = recent.search(refusal);
      if (at >= 0 && passages.push(recent.slice(Math.max(0, at - NEAR), at + NEAR)) > MOST_PASSAGES) passages.shift();
      recent = recent.slice(-NEAR);
    },
    explain() {
      const path = refused();
      if (path) return explainRefusal(path, around);
      if (needsRights)
        return 'No `sudo` or snap can start in the sandbox. To do without the sandbox, set `sandbox: off`.';
      if (passages.some((passage) => /read-only file ?system/i.test(passage) && !/(?:^|[\s'"])\//.test(passage)))
        return 'The sandbox may have refused a write. To allow it, add its folder to the goal: `writable: [FOLDER]`';
      return undefined;
    },
    warn() {
      const path = refused();
      if (path) around.warn(explainRefusal(path, around), folderToAllow(path, around.home));
    },
  };
}

/** The path that is named nearest to the refusal, unless it is writable. A shell or a script may name itself first. */
function pathIn(passage: string, rules: readonly Rule[], refusal: RegExp | undefined): string | undefined {
  const lines = passage.split('\n');
  const at = lines.findIndex((line) => refusal?.test(line));
  const pathsOf = (line: string) =>
    [...line.replace(/^\S+: (?:line )?\d+: /, '').matchAll(PATH)].map(([, , quoted, bare]) => quoted ?? bare ?? '');
  const nearest = lines
    .slice(Math.max(0, at - 4), at + 1)
    .map(pathsOf)
    .findLast((paths) => paths.length > 0);
  return nearest?.map((path) => realPath(path)).findLast((path) => !isWritable(rules, path));
}

function explainRefusal(path: string, { home, checkout }: Surroundings): string {
  const short = (full: string) => (isInside(full, home) ? join('~', relative(home, full)) : full);
  const folder = short(folderToAllow(path, home));
  const line = `\`writable: [${/^[\w~/.@+-]+$/.test(folder) ? folder : JSON.stringify(folder)}]\``;
  const where = isInside(path, checkout) ? ', in your checkout. Work belongs in the workspace' : '';
  return `The sandbox refused a write to ${short(path)}${where}. To allow it, add to the goal or tillgreen.yaml: ${line}`;
}

/** The folder that holds it, or the first that is missing on the way there, but none that all programs share. */
function folderToAllow(path: string, home: string): string {
  const parent = dirname(path);
  const isShared =
    dirname(parent) === parent ||
    ['', '.config', '.local', '.local/share', '.local/state'].includes(relative(home, parent));
  if (isShared || isFolder(path)) return path;
  return existsSync(parent) ? parent : existsSync(dirname(parent)) ? parent : folderToAllow(parent, home);
}
