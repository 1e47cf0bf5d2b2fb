import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix, resolve } from 'node:path';
import { Refusal } from '../errors.ts';
import { fromHome, homeOf } from '../files/home.ts';
import type { Env } from '../process/environment.ts';
import { CommitWriter } from './commit-writer.ts';
import { outwaitGc } from './gc.ts';
import { fields, type GitOptions, type GitResult, git, gitSession, tryGit, withSettings } from './git.ts';
import { type MergedTree, mergeTree } from './merge-tree.ts';
import type { Session } from './session.ts';

export interface Blob {
  mode: string;
  blob: string;
}

/** Paths are relative to the repository's top. */
export interface Change {
  path: string;
  before: Blob | null;
  after: Blob | null;
}

export type Setting = readonly [key: string, value: string];

export interface Merge {
  /** It holds conflict markers where `conflicts` says so. */
  tree: string;
  conflicts: string[];
  details: string;
}

/** `merge-tree --write-tree` arrived in this version. */
const OLDEST_GIT = [2, 38] as const;
const MOST_REMEMBERED = 2000;
/** In characters, for all together. */
const MOST_DIFFS = 1 << 24;
const MOST_READ_BYTES = 1 << 25;
const MOST_DIFF_BYTES = 1 << 28;
/** It is random, so that no file holds it. */
const END_OF_DIFF = `the end ${Math.random()} ${Math.random()}\n`;
/** Who commits, where the user has not told git who they are. */
const [NAME, EMAIL] = ['tillgreen', 'tillgreen@localhost'];
const US = { GIT_AUTHOR_NAME: NAME, GIT_AUTHOR_EMAIL: EMAIL, GIT_COMMITTER_NAME: NAME, GIT_COMMITTER_EMAIL: EMAIL };

export class NoRepository extends Refusal {}

/** The objects of a repository. Nothing here touches a checkout, an index or the config. */
export class Repository {
  /** The user's checkout. */
  readonly top: string;
  /** The project's folder within it: empty, or ending in a slash. */
  readonly prefix: string;
  readonly commonDir: string;
  env: Env;
  /** Those of the repository's own config, with what that includes. */
  readonly localSettings: readonly Setting[];
  readonly #settings: ReadonlyMap<string, string>;
  readonly #trees = new Map<string, string>();
  readonly #commits = new Map<string, string>();
  /** The parent of each commit that was made or listed here with exactly one. */
  readonly #parents = new Map<string, string>();
  /** The answers of diff-tree. Stacking a candidate and judging it ask the same, and each verdict asks of earlier landings. */
  readonly #diffs = new Map<string, string>();
  #diffsLength = 0;
  readonly #sessions = new Map<string, Session>();
  readonly #writer = new CommitWriter(this);

  private constructor(top: string, prefix: string, commonDir: string, env: Env, config: string) {
    this.top = top;
    this.prefix = prefix;
    this.commonDir = commonDir;
    const settings = [...config.matchAll(/(\w+)\0([^\n\0]*)(?:\n([^\0]*))?\0/g)].map(
      ([, scope, key = '', value = 'true']) => ({ scope, setting: [key, value] as const }),
    );
    this.localSettings = settings.flatMap(({ scope, setting }) => (scope === 'local' ? [setting] : []));
    this.#settings = new Map(settings.flatMap(({ scope, setting }) => (scope === 'command' ? [] : [setting])));
    this.env = withoutHooks(env, this.hookNames());
  }

  static async open(root: string, env: Env): Promise<Repository> {
    const ask = (...args: string[]) => tryGit(args, { cwd: root, env });
    const upgrade = `Install git ${OLDEST_GIT.join('.')} or later.`;
    const [version, where, identity, config] = await Promise.all([
      ask('version'),
      ask('rev-parse', '--show-toplevel', '--git-common-dir', '--show-prefix'),
      ask('-c', 'user.useConfigOnly=true', 'var', 'GIT_COMMITTER_IDENT'),
      ask('config', '--list', '--show-scope', '-z'),
    ]).catch(() => {
      throw new Refusal('git was not found on the PATH.', upgrade);
    });
    const [major = 0, minor = 0] = version.stdout.match(/\d+/g)?.map(Number) ?? [];
    if (major < OLDEST_GIT[0] || (major === OLDEST_GIT[0] && minor < OLDEST_GIT[1])) {
      throw new Refusal(`${version.stdout.trim()} is too old.`, upgrade);
    }
    if (where.code !== 0) {
      throw new NoRepository(
        `${root} is not in a git repository that can be used.\n${where.stderr.trim()}`,
        'A run lands commits: `git init`, and commit the project first.',
      );
    }
    const [top = '', commonDir = '', prefix = ''] = where.stdout.split('\n');
    return new Repository(
      resolve(top),
      prefix,
      resolve(root, commonDir),
      identity.code === 0 ? env : { ...env, ...US },
      config.stdout,
    );
  }

  /** What the user's config, at any level, says. `key` is in lower case. */
  setting(key: string): string | undefined {
    return this.#settings.get(key);
  }

  /** A setting that is a path, or else `fallback`. */
  settingAsPath(key: string, fallback: string): string {
    return resolve(this.top, fromHome(this.setting(key) ?? fallback, homeOf(this.env)));
  }

  /** The hooks that are defined in config, as git 2.54 allows. */
  hookNames(): string[] {
    return [...this.#settings.keys()].flatMap((key) => /^hook\.(.+)\.event$/s.exec(key)?.[1] ?? []);
  }

  /** Drops what it remembers of objects, some of which `git gc` may have taken. */
  forget(): void {
    for (const cache of [this.#trees, this.#commits, this.#parents, this.#diffs]) cache.clear();
    // A running git does not write again an object that it believes to be there.
    for (const session of this.#sessions.values()) session.close();
  }

  /** Gives every git process from now on these variables too. */
  addToEnv(more: Env): void {
    this.env = { ...this.env, ...more };
  }

  git(args: readonly string[], options: Partial<GitOptions> = {}): Promise<string> {
    return git(args, { cwd: this.top, env: this.env, ...options });
  }

  tryGit(args: readonly string[], options: Partial<GitOptions> = {}): Promise<GitResult> {
    return tryGit(args, { cwd: this.top, env: this.env, ...options });
  }

  /** The process of a command that reads its requests from stdin. */
  session(args: readonly string[]): Session {
    const session = this.#sessions.get(args.join()) ?? gitSession(args, { cwd: this.top, env: this.env });
    this.#sessions.set(args.join(), session);
    return session;
  }

  /** A path from the repository's top, as the project sees it. */
  inProject(path: string): string {
    return this.prefix ? posix.relative(`/${this.prefix}`, `/${path}`) : path;
  }

  inRepository(path: string): string {
    return posix.join(this.prefix, path);
  }

  /** Pathspecs for the whole checkout, less one file of the project. */
  allBut(...paths: (string | undefined)[]): string[] {
    const left = paths.flatMap((path) =>
      path === undefined ? [] : `:(top,exclude,literal)${this.inRepository(path)}`,
    );
    return left.length === 0 ? [] : ['--', ':/', ...left];
  }

  async commitOf(revision: string): Promise<string | undefined> {
    const { code, stdout } = await this.tryGit(['rev-parse', '--verify', '--quiet', `${revision}^{commit}`]);
    return code === 0 ? stdout.trim() : undefined;
  }

  async treeOf(commit: string): Promise<string> {
    return (
      this.#trees.get(commit) ??
      remember(this.#trees, commit, (await this.git(['rev-parse', `${commit}^{tree}`])).trim())
    );
  }

  async mergeBase(a: string, b: string): Promise<string | undefined> {
    return a === b ? a : (await this.tryGit(['merge-base', a, b])).stdout.trim() || undefined;
  }

  async isAncestor(commit: string, of: string): Promise<boolean> {
    return (await this.mergeBase(commit, of)) === commit;
  }

  /** The same arguments give the same commit, though time has passed. So work that needs no merge keeps its id. */
  async commit(tree: string, parents: readonly string[], message: string): Promise<string> {
    const key = [tree, ...parents, message].join();
    const commit = this.#commits.get(key) ?? (await this.#writer.write(tree, parents, message));
    // A gc that has already listed the refs would prune it from under a new one. This fails if a part of it is gone.
    if (await outwaitGc(this.commonDir))
      await this.git(['rev-list', '--objects', '--quiet', commit, '--not', ...parents]);
    this.note(commit, tree, parents);
    return remember(this.#commits, key, commit);
  }

  /** What is known of a commit spares later calls of git. */
  note(commit: string, tree: string, parents: readonly string[]): void {
    remember(this.#trees, commit, tree);
    if (parents.length === 1) remember(this.#parents, commit, parents.join());
  }

  /** The change from `base` to `commit`, applied to `onto`. */
  async replay(commit: string, base: string, onto: string): Promise<Merge> {
    if (base === onto || base === commit)
      return { tree: await this.treeOf(base === onto ? commit : onto), conflicts: [], details: '' };
    if (this.#forkAt(base, commit, onto)) return this.mergeAndSettle(onto, commit);
    // Older versions of merge-tree cannot be told the merge base, so `onto` gets a stand-in whose parent is `base`.
    const standIn = await this.commit(await this.treeOf(onto), [base], 'Landed\n');
    return this.mergeAndSettle(standIn, commit);
  }

  /** Whether `base` is known to be the merge base of the two, without asking git. */
  #forkAt(base: string, commit: string, onto: string): boolean {
    let beneath: string | undefined = onto;
    while (beneath !== undefined && beneath !== base && beneath !== commit) beneath = this.#parents.get(beneath);
    return beneath === base && this.#parents.get(commit) === base;
  }

  /** As `git merge` would make it. */
  async merge(ours: string, theirs: string): Promise<Merge> {
    return this.#describe(await mergeTree({ cwd: this.top, env: this.env }, ours, theirs, 'merge'), ours, theirs);
  }

  /** A merge in which the conflicts that need no judgement are settled. */
  async mergeAndSettle(ours: string, theirs: string): Promise<Merge> {
    const place = { cwd: this.top, env: this.env };
    const merged = await mergeTree(place, ours, theirs, 'merge');
    const { conflicts, messages } = merged;
    if (!conflicts) return this.#describe(merged, ours, theirs);

    const { maySettle, settleFile } = await import('./settle/settle.ts');
    const isInText = (path: string) =>
      messages.every(({ paths, type }) => !paths.includes(path) || type === 'CONFLICT (contents)');
    const wanted = conflicts.filter((path) => maySettle(path) && isInText(path));
    const withBase = wanted.length > 0 ? (await mergeTree(place, ours, theirs, 'diff3')).tree : '';
    const settled = new Map<string, Blob>();
    for (const path of wanted) {
      const file = await this.entry(withBase, path);
      const text = file?.mode.startsWith('100') && (await settleFile(path, await this.readBytes(file.blob), this.env));
      if (file && text) settled.set(path, { ...(await this.write(text)), mode: file.mode });
    }
    const left = conflicts.filter((path) => !settled.has(path));
    const open = messages.filter(({ paths }) => !paths.some((path) => settled.has(path)));
    const isClean = settled.size > 0 && left.length + open.length === 0;
    const tree = await this.editTree(merged.tree, settled);
    return this.#describe({ tree, conflicts: isClean ? undefined : left, messages: open }, ours, theirs);
  }

  #describe({ tree, conflicts, messages }: MergedTree, ours: string, theirs: string): Merge {
    const details = messages.map(({ text }) => text).join('');
    return {
      tree,
      conflicts: conflicts?.length === 0 ? [this.prefix || '.'] : (conflicts ?? []),
      details: details.replaceAll(ours, 'the landed side').replaceAll(theirs, "this task's side").slice(0, 2000),
    };
  }

  async changes(from: string, to: string): Promise<Change[]> {
    if (from === to) return [];
    const flags = ['-r', '-z', '--no-renames', '--ignore-submodules=none'];
    const key = `${from} ${to}`;
    const diff = this.#diffs.get(key) ?? (await this.#diffTree(flags, from, to));
    // A name may stand for another commit later.
    if (/^[\da-f]{40,}~? [\da-f]{40,}$/.test(key) && !this.#diffs.has(key)) {
      if (this.#diffsLength > MOST_DIFFS) this.#diffs.clear();
      this.#diffsLength = (this.#diffs.size > 0 ? this.#diffsLength : 0) + key.length + diff.length;
      this.#diffs.set(key, diff);
    }
    const parts = fields(diff);
    const side = (mode = '', blob = '') => (Number(mode) === 0 ? null : { mode, blob });
    const changes: Change[] = [];
    for (let at = 0; at < parts.length; at += 2) {
      const [oldMode, newMode, oldBlob, newBlob] = parts[at]?.slice(1).split(' ') ?? [];
      changes.push({ path: parts[at + 1] ?? '', before: side(oldMode, oldBlob), after: side(newMode, newBlob) });
    }
    return changes;
  }

  /** A patch, cut at `maxBytes`. */
  patch(from: string, to: string, options: PatchOptions): Promise<string> {
    if (!options.paths?.length) return this.#diffTree(patchFlags(options), from, to, options.maxBytes);
    return patchIn({ cwd: this.top, env: this.env }, from, to, options);
  }

  async #diffTree(flags: readonly string[], from: string, to: string, maxBytes = MOST_DIFF_BYTES): Promise<string> {
    // It prints the commit first, unless it lacks that, and repeats a line that names no object.
    const kept = () => this.session(['diff-tree', '--stdin', '--always', ...flags]);
    const request = `${to} ${from}\n${END_OF_DIFF}`;
    const answer =
      this.#parents.get(to) === from ? await kept().ask(request, END_OF_DIFF, to.length + 1 + maxBytes) : '';
    if (answer?.startsWith(to)) return answer.slice(to.length + 1);
    return this.git(['diff-tree', ...flags, from, to, '--'], { maxBytes });
  }

  async files(commit: string): Promise<string[]> {
    return fields(await this.git(['ls-tree', '-r', '-z', '--name-only', commit]));
  }

  /** The files of a commit or a tree, by path: all of them, or those at `paths` or in the folders there. */
  async filesAt(tree: string, ...paths: string[]): Promise<Map<string, Blob>> {
    const listed = fields(await this.git(['--literal-pathspecs', 'ls-tree', '-r', '-z', tree, '--', ...paths]));
    return new Map(
      listed.map((entry) => {
        const [mode = '', , blob = ''] = entry.split(/\s/, 3);
        return [entry.slice(entry.indexOf('\t') + 1), { mode, blob }];
      }),
    );
  }

  async entry(commit: string, path: string): Promise<Blob | null> {
    const [mode, , blob] = (await this.git(['--literal-pathspecs', 'ls-tree', commit, '--', path])).split(/\s/);
    return mode && blob ? { mode, blob } : null;
  }

  /** The text of a blob, or of `COMMIT:PATH`. Undefined when there is none. */
  async read(object: string): Promise<string | undefined> {
    const { code, stdout } = await this.tryGit(['cat-file', 'blob', object], { maxBytes: MOST_READ_BYTES });
    return code === 0 ? stdout : undefined;
  }

  /** The bytes of a blob. Those of a `COMMIT:PATH` can be had with the line ends that a checkout would give them. */
  async readBytes(object: string, form: 'as stored' | 'as checked out' = 'as stored'): Promise<Buffer> {
    return Buffer.from(
      await this.git(['cat-file', form === 'as stored' ? 'blob' : '--filters', object], { encoding: 'latin1' }),
      'latin1',
    );
  }

  async write(text: string | Buffer): Promise<Blob> {
    return { mode: '100644', blob: (await this.git(['hash-object', '-w', '--stdin'], { input: text })).trim() };
  }

  async emptyTree(): Promise<string> {
    return this.#trees.get('') ?? remember(this.#trees, '', (await this.git(['mktree'], { input: '' })).trim());
  }

  /** A commit on top of `commit`, with some of its files replaced, or removed where the blob is null. */
  async commitWith(commit: string, files: Iterable<readonly [string, Blob | null]>, message: string): Promise<string> {
    return this.commit(await this.editTree(await this.treeOf(commit), new Map(files)), [commit], message);
  }

  /** `tree` with some of its files replaced, or removed where the blob is null. */
  async editTree(tree: string, files: ReadonlyMap<string, Blob | null>): Promise<string> {
    if (files.size === 0) return tree;
    const folder = mkdtempSync(join(tmpdir(), 'tillgreen-'));
    try {
      const env = { ...this.env, GIT_INDEX_FILE: join(folder, 'index') };
      const lines = [...files].map(
        ([path, file]) => `${file?.mode ?? 0} ${file?.blob ?? '0'.repeat(tree.length)}\t${path}\0`,
      );
      await this.git(['read-tree', tree], { env });
      await this.git(['update-index', '--replace', '-z', '--index-info'], { env, input: lines.join('') });
      return (await this.git(['write-tree'], { env })).trim();
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
}

type PatchOptions = { paths?: readonly string[]; context?: number; asText?: boolean; maxBytes: number };

function patchFlags({ context = 3, asText }: PatchOptions): string[] {
  return ['-r', '-M', `-U${context}`, '--no-ext-diff', '--no-textconv', ...(asText ? ['--text'] : [])];
}

/** Also for objects that are in no repository, as a chat's snapshots may be. */
export function patchIn(store: GitOptions, from: string, to: string, options: PatchOptions): Promise<string> {
  const { paths = [], maxBytes } = options;
  const args = ['--literal-pathspecs', 'diff-tree', ...patchFlags(options), from, to, '--', ...paths];
  return git(args, { ...store, maxBytes });
}

/** `core.hooksPath` does not stop the hooks that are defined in config. */
function withoutHooks(env: Env, names: readonly string[]): Env {
  return withSettings(env, Object.fromEntries(names.map((name) => [`hook.${name}.enabled`, 'false'])));
}

function remember(cache: Map<string, string>, key: string, value: string): string {
  if (cache.size >= MOST_REMEMBERED) cache.clear();
  cache.set(key, value);
  return value;
}
