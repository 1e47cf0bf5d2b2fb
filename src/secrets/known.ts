// The secrets that this process knows of. They belong to the process and not to a run: what one run of a library's user
// has learnt must not get out through another.

import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { filesNear, foldersUpTo, portablePath } from '../files/files.ts';
import { matches } from '../files/globs.ts';
import { cleanEnv, type Env } from '../process/environment.ts';
import { notifyAsWritten } from './addresses.ts';
import { patternOf, spellingsOf } from './hide.ts';
import scan from './secretlint.ts';
import { hasHint, keysIn, suspectsIn } from './shapes.ts';
import { envFilesIn, isEnvFile, secretsAmong, secretsInFile } from './values.ts';
import { type Withholding, withheldValues } from './withheld.ts';

/** Environment files are looked for this far down, which reaches the packages of a monorepo. */
const DEPTH = 2;
const MOST_FOLDERS = 200;
/** A copied folder may be large, and hold data in which much looks random. Only small files of settings are read. */
const SETTINGS_FILE = /^[^.]*$|^\.|\.(?:json|ya?ml|toml|ini|cfg|conf|properties|pem|key|txt|tfvars|xml|sh)$/;
const NOT_SEARCHED = /^(?:\..*|node_modules|vendor|venv|target|dist|build|__pycache__)$/;
/** Each question holds up the process. After so many, whatever new is shaped like a key counts as a secret. */
const MOST_QUESTIONS = 50;
const GREP_MS = 10_000;
const MOST_REMEMBERED = 10_000;

/** The user's own values, by each of their spellings. */
const values = new Map<string, string>();
let pattern: RegExp | undefined;
let hasLearnt = false;
let repository: { root: string; env: Env; commit: string; questions: number; holds: Map<string, boolean> } | undefined;
const scanned = new Map<string, string[]>();

export interface Source {
  root: string;
  /** By default, this process's. */
  env?: Env;
  goal?: Withholding & { copy?: readonly string[]; path?: string | null };
  /** The one whose files are no secret. By default, HEAD. */
  commit?: string;
}

/** Takes in the secrets of a project: those of the environment, of its environment and `copy` files, and its `notify` addresses. */
export function learnSecrets({ root, env = cleanEnv(process.env), goal, commit = 'HEAD' }: Source): void {
  learn([
    ...secretsAmong(Object.entries(env)),
    ...(goal ? withheldValues({ ...goal, notify: notifyAsWritten(goal, root) }, env) : []),
  ]);
  repository = { root, env, commit, questions: 0, holds: new Map() };
  const copy = goal?.copy ?? [];
  const globs = copy.filter((path) => /[*?[{]/.test(path));
  const files = filesUnder(root).filter(
    (file) => isEnvFile(file) || (globs.length > 0 && matches(portablePath(root, file), globs)),
  );
  learnFiles([...files, ...envFilesAbove(root), ...copy.map((path) => join(root, path))]);
}

/** A project in a subfolder shares those of its repository. */
function envFilesAbove(root: string): string[] {
  const folders = foldersUpTo(root);
  const top = folders.findIndex((folder) => existsSync(join(folder, '.git')));
  return folders.slice(1, top + 1).flatMap(envFilesIn);
}

/** Takes in the secrets of files that are the user's own, and of the settings in such folders. */
export function learnFiles(paths: readonly string[]): void {
  const inside = paths.flatMap(filesUnder).filter((file) => SETTINGS_FILE.test(basename(file)));
  learn([...paths, ...inside.slice(0, MOST_FOLDERS)].flatMap(secretsInFile));
}

function learn(secrets: readonly string[]): void {
  hasLearnt = true;
  for (const secret of secrets) {
    if (values.has(secret)) continue;
    for (const spelling of spellingsOf(secret)) values.set(spelling, secret);
    pattern = undefined;
  }
}

const filesUnder = (top: string) => filesNear([top], { deepest: DEPTH, mostFolders: MOST_FOLDERS, not: NOT_SEARCHED });

/** The user's own values, also those that the repository holds. */
export const ownValues = (): string[] => [...new Set(values.values())];

export interface Found {
  /** As it is spelt there. */
  text: string;
  /** It is a value of the user's own, and not only shaped like a key. */
  isOwn: boolean;
}

/** The secrets in `text`. Unless it finds something, it starts no process and loads no scanner. */
export function findSecrets(text: string): Found[] {
  if (!hasLearnt) learn(secretsAmong(Object.entries(process.env)));
  pattern ??= patternOf([...values.keys()]);
  const own = values.size > 0 ? (text.match(pattern) ?? []) : [];
  const keys = hasHint(text) ? knownShapesIn(text) : [];
  const found = [...new Set([...own, ...keys])];
  const held = heldAmong(found.map((one) => values.get(one) ?? one));
  return found.flatMap((one) => (held.has(values.get(one) ?? one) ? [] : { text: one, isOwn: values.has(one) }));
}

function knownShapesIn(text: string): string[] {
  const plain = new Set(keysIn(text));
  return [...plain, ...[...new Set(suspectsIn(text))].flatMap((word) => (plain.has(word) ? [] : scanOnce(word)))];
}

function scanOnce(word: string): string[] {
  if (scanned.size > MOST_REMEMBERED) scanned.clear();
  const keys = scanned.get(word) ?? scan(word);
  scanned.set(word, keys);
  return keys;
}

/** Those of `texts` that a committed file has. It blocks, since a stream's mask cannot wait, but asks once for each. */
export function heldAmong(texts: readonly string[]): Set<string> {
  if (!repository || texts.length === 0) return new Set();
  const { root, env, commit, holds } = repository;
  const asked = texts.filter((text) => !holds.has(text));
  if (asked.some((text) => values.has(text)) || (asked.length > 0 && repository.questions++ < MOST_QUESTIONS)) {
    const args = ['grep', '--no-color', '--no-textconv', '-IhoF', '-f', '-', commit, '--', ':/'];
    // On stdin, since anyone on this machine can read a command line.
    const { stdout } = spawnSync('git', args, {
      cwd: root,
      env,
      input: asked.join('\n'),
      encoding: 'utf8',
      timeout: GREP_MS,
      windowsHide: true,
    });
    for (const text of asked) holds.set(text, (stdout ?? '').includes(text));
  }
  return new Set(texts.filter((text) => holds.get(text)));
}
