import { fields } from './git.ts';
import type { Blob, Repository } from './repository.ts';

const MOST_TEXTS = 5000;
/** More might not fit on a command line. */
const MOST_PATHS = 100;

/** By blob. Settings seldom change, so a run reads each once. */
const texts = new Map<string, string>();
const latest = new WeakMap<Repository, Tree>();

/** Empty for a file that is not there. */
export async function textOf(repo: Repository, file: Blob | null): Promise<string> {
  return (file && (await repo.read(file.blob))) ?? '';
}

/** The texts of `blobs`, with one process for all that have not been read before. */
export async function readBlobs(repo: Repository, blobs: readonly string[]): Promise<string[]> {
  const found = new Map(blobs.map((blob) => [blob, blob && texts.get(blob)]));
  const unread = [...found].flatMap(([blob, text]) => (text === undefined ? blob : []));
  if (unread.length > 0) {
    const input = `${unread.join('\n')}\n`;
    const bytes = Buffer.from(await repo.git(['cat-file', '--batch'], { input, encoding: 'latin1' }), 'latin1');
    if (texts.size > MOST_TEXTS) texts.clear();
    let at = 0;
    for (const blob of unread) {
      const start = bytes.indexOf('\n', at) + 1;
      // The commit of a submodule is "missing", and has no size.
      const size = Number(bytes.toString('latin1', at, start).split(' ')[2] ?? -1);
      const text = bytes.toString('utf8', start, start + size).replace(/^\uFEFF/, '');
      found.set(blob, text);
      texts.set(blob, text);
      at = start + size + 1;
    }
  }
  return blobs.map((blob) => found.get(blob) ?? '');
}

/** The files of one commit, read with as few processes as can be. Paths are from the repository's top. */
export class Tree {
  readonly files: string[];
  readonly #repo: Repository;
  readonly #id: string;
  readonly #blobs: Map<string, Blob>;

  /** `id` is that of a commit or a tree, and no name that could move. */
  static async of(repo: Repository, id: string): Promise<Tree> {
    const known = latest.get(repo);
    if (known && known.#id === id) return known;
    // The next tree is as a rule a candidate on the last, whose changes are known already.
    const changes = known && (await repo.changes(known.#id, id).catch(() => undefined));
    const blobs = known && changes ? new Map(known.#blobs) : await repo.filesAt(id);
    for (const { path, after } of changes ?? []) {
      if (after) blobs.set(path, after);
      else blobs.delete(path);
    }
    const tree = new Tree(repo, id, blobs);
    latest.set(repo, tree);
    return tree;
  }

  private constructor(repo: Repository, id: string, blobs: Map<string, Blob>) {
    this.#repo = repo;
    this.#id = id;
    this.#blobs = blobs;
    this.files = [...blobs.keys()];
  }

  has(path: string): boolean {
    return this.#blobs.has(path);
  }

  /** A file that is not there is empty. */
  read(paths: readonly string[]): Promise<string[]> {
    return readBlobs(
      this.#repo,
      paths.map((path) => this.#blobs.get(path)?.blob ?? ''),
    );
  }

  /** The files that hold one of `words`, of all files or `among` some. */
  async holding(words: readonly string[], among?: readonly string[]): Promise<string[]> {
    if (words.length === 0 || among?.length === 0) return [];
    const patterns = [...new Set(words)].flatMap((word) => ['-e', word]);
    const paths = among && among.length <= MOST_PATHS ? among : [];
    const args = ['--literal-pathspecs', 'grep', '-lzF', '--no-color', '--no-recurse-submodules', ...patterns];
    const { stdout } = await this.#repo.tryGit([...args, this.#id, '--', ...paths]);
    const wanted = among && new Set(among);
    return fields(stdout)
      .map((name) => name.slice(this.#id.length + 1))
      .filter((path) => wanted?.has(path) ?? true);
  }
}
