// Reads a `find`: where it starts, and which files it picks there.

import { basename, join, relative, sep } from 'node:path';
import { listIfThere, statsOf } from '../files/files.ts';
import { nameMatcher } from './words.ts';

export interface Find {
  /** As they were written. */
  starts: string[];
  /** What comes before its action. */
  tests: string[];
  /** The command that it runs, with `{}` for each file. */
  command?: string[];
}

export function readFind(args: readonly string[]): Find {
  const words = args.slice(/^-[HLP]$/.test(args[0] ?? '') ? 1 : 0);
  const upTo = (list: string[], end: RegExp) => {
    const at = list.findIndex((word) => end.test(word));
    return at < 0 ? list : list.slice(0, at);
  };
  const starts = upTo(words, /^[-(!]/);
  const tests = upTo(words.slice(starts.length), /^-(?:delete|exec|execdir)$/);
  const [action, ...rest] = words.slice(starts.length + tests.length);
  const command = action === '-delete' ? ['rm', '{}'] : action ? upTo(rest, /^[;+]$/) : undefined;
  return { starts: starts.length > 0 ? starts : ['.'], tests, command };
}

/** A name that begins with this stands for whatever a `find` comes upon. The rest of it says which `find`. */
const FOUND = '\ufffd';
const MOST_TESTS = 200;

/** One word for all that is found under `start`, which can pass through pipes and variables as a path would. */
export function foundUnder(start: string, tests: readonly string[]): string {
  const words = [start, ...(tests.length > MOST_TESTS ? [] : tests)];
  return `${FOUND}${Buffer.from(words.join('\0')).toString('hex')}`;
}

/** A path as people can read it. */
export const withoutFound = (path: string) => path.replace(/\ufffd[\da-f]*/, '...');

/** For a path whose name is from `foundUnder`: whether a file is picked, or lies in a folder that is. */
export function pickedBy(path: string): ((file: string) => boolean) | undefined {
  if (!basename(path).startsWith(FOUND)) return undefined;
  const [start = '', ...tests] = Buffer.from(basename(path).slice(1), 'hex').toString().split('\0');
  const limit = (name: string) => Number(tests.find((_, at) => tests[at - 1] === name));
  const [top, least, most] = [join(path, '..'), limit('-mindepth'), limit('-maxdepth')];
  const expression = compile(tests);
  return (file) => {
    const names = relative(top, file).split(sep).filter(Boolean);
    for (let depth = least || 0; depth <= names.length && !(depth > most); depth++) {
      const way = names.slice(0, depth);
      const shown = [start.replace(/\/$/, ''), ...way].join('/');
      const visit = {
        file: join(top, ...way),
        shown,
        isFolder: depth < names.length,
        isPicked: false,
        isPruned: false,
      };
      expression(visit);
      if (visit.isPicked || visit.isPruned) return visit.isPicked;
    }
    return false;
  };
}

interface Visit {
  file: string;
  /** As `find` spells it. */
  shown: string;
  isFolder: boolean;
  isPicked: boolean;
  isPruned: boolean;
}

type Test = (visit: Visit) => boolean;

const TAKES_NO_VALUE = /^-(?:depth|xdev|mount|follow|daystart|true|print0?|readable|writable|executable|no\w+)$/;

/** A test that is not known here is taken to pick the file. */
function compile(tests: readonly string[]): Test {
  const PICK = '';
  const words = tests.map((word) => (/^-print0?$/.test(word) ? PICK : word));
  if (!words.includes(PICK)) words.push(PICK);
  const take = (pattern: RegExp) => pattern.test(words[0] ?? 'end') && words.shift() !== undefined;

  const either = (isNegated: boolean): Test => {
    const choices: Test[][] = [[]];
    while (words.length > 0 && !take(/^\)$/)) {
      if (take(/^-or?$/)) choices.push([]);
      else if (!take(/^-a(?:nd)?$/)) choices.at(-1)?.push(one(isNegated));
    }
    return (visit) => choices.some((all) => all.every((test) => test(visit)));
  };
  const one = (isNegated: boolean): Test => {
    if (take(/^\($/)) return either(isNegated);
    if (take(/^(?:!|-not)$/)) {
      const test = one(!isNegated);
      return (visit) => !test(visit);
    }
    const name = words.shift() ?? PICK;
    if (name === PICK || name === '-prune')
      return (visit) => !!Object.assign(visit, { [name === PICK ? 'isPicked' : 'isPruned']: true });
    if (name === '-empty')
      return ({ file, isFolder }) => (isFolder ? listIfThere(file).length : statsOf(file)?.size) === 0;
    const value = TAKES_NO_VALUE.test(name) ? '' : (words.shift() ?? '');
    const fold = (text: string) => (name.startsWith('-i') ? text.toLowerCase() : text);
    if (name === '-type') return ({ isFolder }) => value.includes(isFolder ? 'd' : 'f');
    if (/^-i?(?:name|path|wholename)$/.test(name)) {
      // In a path, a wildcard matches slashes too.
      const flat = (text: string) => fold(text).replaceAll('/', '\u2215');
      const fits = nameMatcher(flat(value), true);
      return ({ shown }) => fits(flat(/^-i?name$/.test(name) ? basename(shown) : shown));
    }
    return () => !isNegated;
  };
  return either(false);
}
