// The `.git` that agents and checks find in a workspace: a repository of its own, which only borrows the user's objects.
// It is written as plain files, since a process for each would cost more than the checkout.

import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { makeWritable, readIfThere, stampOf, writeAnew } from '../files/files.ts';
import type { Repository, Setting } from './repository.ts';

/** These describe the user's own checkout, start programs in the background, or lead back to the user's files. */
const NOT_COPIED =
  /^(?:core\.(?:bare|worktree|hookspath|fsmonitor|sparsecheckout\w*|splitindex)|extensions\.(?:worktreeconfig|refstorage|relativeworktrees)|include(?:if)?\..*|maintenance\..*|lfs\.(?:storage|pushurl)|.*\.(?:pushurl|pushinsteadof|lfspushurl))$/;
/** Without the slashes, git would take it for a host, and start ssh. */
export const NOWHERE = 'tillgreen-workspaces-cannot-push://';
const FIXED: Setting[] = [
  ['core.bare', 'false'],
  ['commit.gpgsign', 'false'],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
  // A host has several addresses for one repository, and a push that fails by one invites another.
  ...['https://', 'ssh://', 'git@'].map((start): Setting => [`url.${NOWHERE}.pushinsteadof`, start]),
];

/** The files that are the same in every workspace, by their paths in `.git`. */
export type GitFiles = ReadonlyMap<string, string>;

const known = new WeakMap<Repository, Promise<GitFiles>>();

/** The user's settings, branches and tags as they were when this was first asked. Gates use them. */
export function gitFilesOf(repo: Repository): Promise<GitFiles> {
  const files = known.get(repo) ?? readGitFiles(repo);
  known.set(repo, files);
  return files;
}

async function readGitFiles(repo: Repository): Promise<GitFiles> {
  const format = '--format=%(objectname) %(refname) %(symref)';
  const lines = await repo.git(['for-each-ref', format, 'refs/heads', 'refs/tags', 'refs/remotes']);
  const refs = [...lines.matchAll(/^(\S+) (?!refs\/heads\/tillgreen(?:-work)?\/)(\S+) (\S*)$/gm)];
  const copied = ['shallow', 'info/attributes', 'info/exclude'].map(
    (name) => [name, readIfThere(join(repo.commonDir, name))] as const,
  );
  return new Map([
    ['config', configOf(repo.localSettings, repo.setting('user.name'), repo.setting('user.email'))],
    ['objects/info/alternates', `${join(repo.commonDir, 'objects')}\n`],
    ['packed-refs', refs.map(([, commit, name, target]) => (target ? '' : `${commit} ${name}\n`)).join('')],
    ...refs.flatMap(([, , name = '', target]) => (target ? [[name, `ref: ${target}\n`] as const] : [])),
    ...copied.filter(([, text]) => text),
  ]);
}

/** A remote can be read, as a partial clone must, but not pushed to: neither by its name nor by its address. */
function configOf(local: readonly Setting[], name = 'tillgreen', email = 'tillgreen@localhost'): string {
  const noPush = local.flatMap(([key, url]): Setting[] => {
    if (!/^remote\..*\.(?:push)?url$/.test(key)) return [];
    return [
      [key.replace(/\w+$/, 'pushurl'), NOWHERE],
      [`url.${NOWHERE}.pushinsteadof`, url],
    ];
  });
  const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const identity: Setting[] = [
    ['user.name', name],
    ['user.email', email],
  ];
  return [...local.filter(([key]) => !NOT_COPIED.test(key)), ...noPush, ...identity, ...FIXED]
    .map(([key, value]) => {
      const [, section, within, variable] = /^([^.]*)(?:\.(.*))?\.([^.]*)$/s.exec(key) ?? [];
      return `[${section}${within === undefined ? '' : ` ${quoted(within)}`}]\n\t${variable} = ${quoted(value)}\n`;
    })
    .join('');
}

/** A workspace's `.git`. */
export class OwnGit {
  readonly #gitDir: string;
  /** Every file and folder that was written there, and how they were left. */
  #written: string[] = [];
  #stamps: string | undefined;
  #excludes = '';

  constructor(gitDir: string) {
    this.#gitDir = gitDir;
  }

  /** Git replaces a file by renaming a new one, so anything that it does changes one of our files or folders. */
  get wasUsed(): boolean {
    return this.#stamp() !== this.#stamps;
  }

  /** Leaves it as new, with HEAD detached at `commit`. Whatever was done with git there is gone. */
  reset(
    files: GitFiles,
    { commit, index, excludes, commonDir }: Record<'commit' | 'index' | 'excludes' | 'commonDir', string>,
  ): void {
    if (this.wasUsed || excludes !== this.#excludes) this.#create(files, excludes, commonDir);
    writeAnew(join(this.#gitDir, 'HEAD'), `${commit}\n`);
    writeAnew(join(this.#gitDir, 'index'), readFileSync(index));
    // Git knows which files may have changed unseen by comparing their times with the index's own.
    const { atime, mtime } = statSync(index);
    utimesSync(join(this.#gitDir, 'index'), atime, mtime);
    this.#stamps = this.#stamp();
  }

  #create(files: GitFiles, excludes: string, commonDir: string): void {
    const gitDir = this.#gitDir;
    makeWritable(gitDir);
    rmSync(gitDir, { recursive: true, force: true });
    for (const folder of ['refs', 'hooks']) mkdirSync(join(gitDir, folder), { recursive: true });
    for (const [name, text] of new Map([
      ...files,
      ['info/exclude', `${files.get('info/exclude') ?? ''}\n${excludes}\n`],
    ])) {
      mkdirSync(dirname(join(gitDir, name)), { recursive: true });
      writeFileSync(join(gitDir, name), text);
    }
    copyKeys(commonDir, gitDir);
    this.#excludes = excludes;
    this.#written = ['', 'HEAD', 'index', ...readdirSync(gitDir, { recursive: true, encoding: 'utf8' })];
  }

  #stamp(): string {
    return stampOf(...this.#written.map((name) => join(this.#gitDir, name)));
  }
}

/** git-crypt looks for its keys in the git directory at hand. Without them, it could not encrypt what is added. */
export function copyKeys(commonDir: string, gitDir: string): void {
  const keys = join(commonDir, 'git-crypt');
  if (existsSync(keys)) cpSync(keys, join(gitDir, 'git-crypt'), { recursive: true });
}
