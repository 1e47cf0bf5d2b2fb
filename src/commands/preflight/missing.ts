import { posix } from 'node:path';
import type { Task } from '../../engine/goal.ts';
import type { Outcome } from '../../engine/results.ts';
import { matches } from '../../files/globs.ts';
import { readManifest } from '../../packages/manifest.ts';
import { isNotFound } from '../../process/not-found.ts';
import { escapeRegExp } from '../../text/text.ts';

/** What a command needs, and does not find. */
export interface Missing {
  kind: 'program' | 'script';
  name: string;
}

/** How dash, bash, zsh and cmd.exe name it. */
const NAMED = /not found: (\S+)|([^\s:]+): (?:(?:command )?not found|No such file)|'([^']+)' is not recognized/;
const SCRIPT =
  /(?:^|[\s;&|(])p?npm\s+(?:-\S+\s+)*(?:run(?:-script)?\s+(?:-\S+\s+)*([\w@][\w:./@-]*)|(test)(?![\w:-]))/g;
/** With these, another package.json is meant, or a missing script is no error. */
const ELSEWHERE =
  /(?:^|[\s;&|(])(?:cd|pushd|--prefix|--dir|-C|--workspaces?|-ws?|--filter|-F|-r|--recursive|--if-present)[\s=]/;

/** What a command that failed in `folder` lacks, if that is why it failed. */
export function whatIsMissing(command: string, { cause, output = '' }: Outcome, folder: string): Missing | undefined {
  if (!ELSEWHERE.test(`${command} `)) {
    const scripts = new Set(Object.keys(readManifest(folder).scripts ?? {}));
    const name = [...command.matchAll(SCRIPT)]
      .map(([, run, test]) => run ?? test ?? '')
      .find((one) => !scripts.has(one));
    if (name) return { kind: 'script', name };
  }
  if (cause?.type !== 'exit' || !isNotFound(cause.code, output)) return undefined;
  const named = NAMED.exec(output)?.slice(1).find(Boolean);
  return { kind: 'program', name: named ?? programOf(command) };
}

/** The first word of a command, past any variables that it sets. */
export function programOf(command: string): string {
  return command.split(/\s+/).find((word) => word !== '' && !/^\w+=/.test(word)) ?? command;
}

/** Whether the goal gives reason to think that `task` will create it: by its words, its files or its conditions. */
export function mayCreate(task: Task, { kind, name }: Missing): boolean {
  const path = posix.normalize(name.replaceAll('\\', '/'));
  const texts = task.conditions.flatMap((condition) =>
    'text' in condition && typeof condition.text === 'string' ? condition.text : [],
  );
  const word = escapeRegExp(posix.basename(path));
  if (new RegExp(`(?<![\\w-])${word}(?![\\w-])`, 'i').test([task.title, task.description, ...texts].join('\n')))
    return true;
  if (kind === 'program' && !/[\\/]/.test(name)) return false;
  const places = task.conditions.flatMap((condition) => condition.path ?? []);
  return matches(kind === 'script' ? 'package.json' : path, [...task.files, ...task.mayChange, ...places]);
}
