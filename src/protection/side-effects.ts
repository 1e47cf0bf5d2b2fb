import { posix } from 'node:path';
import { matches } from '../files/globs.ts';
import { CODE } from '../git/readable-patch.ts';
import { anyOf } from '../text/text.ts';

// Changes that touch no protected file, and yet decide what the checks see.

const MODULE_ENDING = /\.(?:[cm]?[jt]sx?|json)$/;
const STOPS_THE_OTHERS = anyOf(
  [
    /^[ \t]*(?:(?:describe|it|test|suite|context)(?:\.\w+)*\.only\b|f(?:describe|it)\()/,
    /^[ \t]*(?:os\._exit|pytest\.exit)\(|^pytest_plugins\b|^func TestMain\((?![\s\S]*\.Run\(\))/,
  ],
  'm',
);
const USES_A_RUNNER = /^[ \t]*(?:describe|it|test)\(/m;
const EXITS_GREEN = /^[ \t]*process\.exit\(0?\)/m;
const STARTS_PROGRAMS = /\b(?:child_process|execa|spawn(?:Sync)?|execFile(?:Sync)?|fork|Worker|subprocess)\b/;

export function isCode(path: string): boolean {
  return CODE.test(path);
}

/** Whether a test file can keep the other files of its run from being tried. */
export function silencesOthers(text: string): boolean {
  return STOPS_THE_OTHERS.test(text) || (USES_A_RUNNER.test(text) && EXITS_GREEN.test(text));
}

/** A `TestMain` decides how its package's tests end, unless it only ends with their result. */
export function wrapsGoTests(text: string): boolean {
  const exits = text.match(/\bExit\(.*/g) ?? [];
  return /^func TestMain\(/m.test(text) && !(exits.length === 1 && /^Exit\(\w+\.Run\(\)\)/.test(exits[0]));
}

/** Harmless in a program of its own. In a file that a runner loads, it passes every test. */
export function exitsGreen(text: string): boolean {
  return EXITS_GREEN.test(text);
}

/** Whether a shell command has `path` as one of its words. */
export function namesFile(command: string, path: string): boolean {
  return command.split(/[\s"';&|()]+/).some((word) => word === path || word === `./${path}`);
}

/** Whether the code seems to run the file at `path` as a program of its own. */
export function startsFile(code: string, path: string): boolean {
  return STARTS_PROGRAMS.test(code) && code.includes(posix.basename(path));
}

/** What an import may call a module: `test/helper.js` can take the place of `test/helper.ts` or `test/helper/index.ts`. */
export function importName(path: string): string | undefined {
  return MODULE_ENDING.test(path) ? path.replace(MODULE_ENDING, '').replace(/\/index$/, '') : undefined;
}

export function isIgnoreFile(path: string): boolean {
  return /^\.(?:git)?ignore$/.test(posix.basename(path));
}

/** The rules new to the ignore file at `path` that cover one of `files`. Linters pass over such a file, tracked or not. */
export function rulesThatHide(path: string, approved: string, edited: string, files: readonly string[]): string[] {
  const rulesOf = (text: string) => text.split('\n').map((line) => line.trim());
  const old = new Set(rulesOf(approved));
  const folder = path.slice(0, path.lastIndexOf('/') + 1);
  const within = files.flatMap((file) => (file.startsWith(folder) ? [file.slice(folder.length)] : []));
  const globOf = (rule: string) => (/\/./.test(rule) ? rule.replace(/^\//, '') : `**/${rule}`);
  const rules = rulesOf(edited);
  return rules.filter((rule, at) => {
    if (!/^[^#!]/.test(rule) || old.has(rule)) return false;
    const exceptions = rules.slice(at).flatMap((later) => (/^!./.test(later) ? [`!${globOf(later.slice(1))}`] : []));
    return within.some((file) => matches(file, [globOf(rule), ...exceptions]));
  });
}
