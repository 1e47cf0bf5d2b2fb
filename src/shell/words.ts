// Expands a word as the shell would, as far as that can be known without running anything.

import { readdirSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import picomatch from 'picomatch';
import type { Word, WordPart } from 'unbash';
import { quietly, realPath } from '../files/files.ts';
import { foldersUp } from '../journal/project.ts';

/** Stands for text that only running the command would tell. A word that holds it matches no rule. */
export const UNKNOWN = '\ufffc';

/** What a shell remembers between commands. */
export interface Shell {
  cwd: string;
  variables: Map<string, string>;
}

const MOST_WORDS = 1000;
const LONGEST_VALUE = 100_000;

/** While a word is put together, a backslash marks each character that quotes have made plain. */
const quote = (text: string) => text.replace(/[\\*?[\]{},~()!+@|\s]/g, '\\$&');
const unquote = (text: string) => text.replace(/\\(.)/gs, '$1');

/** The absolute path that a word names, if that is known. */
export function pathOf(word: string, cwd: string): string | undefined {
  const path = isAbsolute(word) ? word : `${cwd}/${word}`;
  return word === '' || path.includes(UNKNOWN) ? undefined : resolve(path);
}

/** A word as one text, as in an assignment. */
export function textOf(parts: readonly WordPart[] | undefined, plain: string, shell: Shell): string {
  const text = parts ? unquote(parts.map((part) => spell(part, shell, true)).join('')) : plain;
  return text.length > LONGEST_VALUE ? UNKNOWN : text;
}

/** The arguments that a word becomes. */
export function expand(word: Word, shell: Shell): string[] {
  const spelled = word.parts?.map((part) => spell(part, shell, false)).join('') ?? quote(word.value);
  const home = /^~(?:\/|$)/.test(word.text) ? quote(variable('HOME', shell)) : undefined;
  const whole = home === undefined ? spelled : home + spelled.replace(/^\\?~/, '');
  if (whole.length > LONGEST_VALUE) return [unquote(whole)];
  return (whole.match(/(?:\\.|\S)+/gs) ?? [''])
    .flatMap(expandBraces)
    .flatMap((pattern) => expandGlob(pattern, shell.cwd));
}

function spell(part: WordPart, shell: Shell, quoted: boolean): string {
  const expanded = (value: string) => (quoted ? quote(value) : value.replaceAll('\\', '\\\\'));
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return quote(part.value);
    case 'DoubleQuoted':
    case 'LocaleString':
      return part.parts.map((inner) => spell(inner, shell, true)).join('');
    case 'Glob':
    case 'BraceExpansion':
      return part.text;
    case 'SimpleExpansion':
      return expanded(variable(part.text.slice(1), shell));
    case 'ParameterExpansion': {
      // `${DIR:?}` and `${DIR:-default}` give the value too, where there is one.
      const { operation, prefix, parameter } = part;
      const plain = !operation || (operation.type === 'Default' && !operation.operator.endsWith('+'));
      return plain && !prefix ? expanded(variable(parameter, shell)) : UNKNOWN;
    }
    case 'CommandExpansion':
      return quote(outputOf(part.text.replace(/^\$\(|^`|[)`]$/g, '').trim(), shell));
    default:
      return UNKNOWN;
  }
}

function variable(name: string, { cwd, variables }: Shell): string {
  if (name === 'PWD') return cwd;
  return variables.get(name) ?? (/^HOME$|_PROJECT_DIR$/.test(name) ? process.env[name] : undefined) ?? UNKNOWN;
}

/** What a command substitution prints, for the usual commands that give a folder or a program. */
function outputOf(command: string, { cwd }: Shell): string {
  if (command === 'pwd') return cwd;
  const [, program] = /^(?:which|command -v) ([\w.-]+)$/.exec(command) ?? [];
  const [, wanted] = /^git rev-parse --(show-toplevel|git-dir|git-common-dir)$/.exec(command) ?? [];
  if (!wanted) return program ?? UNKNOWN;
  const top = quietly(() => foldersUp(realPath(cwd)).at(-1));
  return top === undefined ? UNKNOWN : `${top}${wanted === 'show-toplevel' ? '' : '/.git'}`;
}

function expandBraces(pattern: string): string[] {
  const words = [pattern];
  for (let at = 0; at < words.length && words.length < MOST_WORDS; ) {
    const word = words[at] ?? '';
    const group = [...word.matchAll(/\\.|\{((?:\\.|[^\\{}])*)\}/gs)].find(([, body]) => /(?<!\\),/.test(body ?? ''));
    if (!group) at += 1;
    else {
      const [before, after] = [word.slice(0, group.index), word.slice(group.index + group[0].length)];
      const choices = (group[1] ?? '').split(/(?<!\\),/, MOST_WORDS);
      words.splice(at, 1, ...choices.map((choice) => before + choice + after));
    }
  }
  return words;
}

const isGlob = (pattern: string) => /[*?[]/.test(pattern.replace(/\\./gs, ''));

/** A pattern that matches nothing stays as it is, as in the shell. */
function expandGlob(pattern: string, cwd: string): string[] {
  if (!isGlob(pattern) || pattern.length > 1000) return [unquote(pattern)];
  let found = [''];
  for (const segment of pattern.split('/')) {
    const fits = isGlob(segment) ? nameMatcher(segment, false) : undefined;
    found = found.slice(0, MOST_WORDS).flatMap((folder) => {
      const names = fits ? namesIn(pathOf(folder || '.', cwd)).filter(fits) : [unquote(segment)];
      return names.map((name) => `${folder}${name}/`);
    });
  }
  return found.length > 0 ? found.map((path) => path.slice(0, -1)) : [unquote(pattern)];
}

/** Tests a file's name against a pattern. `dot` lets a wildcard match a leading dot. */
export function nameMatcher(pattern: string, dot: boolean): (name: string) => boolean {
  // Each further star multiplies the time that a match can take.
  const simple = pattern.replace(/\*+/g, '*');
  if (simple === '' || simple.length > 1000 || simple.split('*').length > 6) return () => false;
  const matches = picomatch(simple, { dot, nobrace: true, noextglob: true, nonegate: true, posix: true });
  return (name) => matches(name);
}

const namesIn = (folder = '') => quietly(() => readdirSync(folder)) ?? [];
