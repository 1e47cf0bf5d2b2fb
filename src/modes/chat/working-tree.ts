import { constants, cpSync, existsSync, lstatSync, mkdirSync, mkdtempSync, realpathSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { baseInCheckout, baseOf, changedSince, changeVariables } from '../../checks/changed.ts';
import { type RunOptions, runVariables, type Site, type Told, toldOn } from '../../checks/site.ts';
import type { CheckCommand } from '../../conditions/command.ts';
import { runCommand } from '../../conditions/command.ts';
import type { Outcome } from '../../engine/results.ts';
import type { Work } from '../../engine/state.ts';
import { removeFolder } from '../../files/files.ts';
import { fields } from '../../git/git.ts';
import type { Repository } from '../../git/repository.ts';
import { promptFileOf, STATE_FOLDER } from '../../journal/project.ts';
import { cleanEnv } from '../../process/environment.ts';
import { freePort } from '../../process/free-port.ts';
import { safeName } from '../../text/safe-name.ts';
import type { Visit } from './visit.ts';

let commandsRun = 0;

/**
 * Where a chat's checks run: the user's own working tree for the snapshot that stands for it, and a scratch copy for
 * any other. We never change the user's files, so there is nothing to restore.
 */
export class WorkingTree implements Site {
  folder: string;
  readonly root: string;
  readonly showsCopies = true;
  readonly #visit: Visit;
  readonly #snapshot: string;
  readonly #work: Work | undefined;
  #shown: string;
  #scratch: string | undefined;
  /** The snapshot's tree with what checks have since changed in its files. */
  #rewritten: string | undefined;

  private constructor(visit: Visit, snapshot: string, work: Work | undefined) {
    this.#visit = visit;
    this.#snapshot = snapshot;
    this.#shown = snapshot;
    this.#work = work;
    this.root = visit.project.root;
    this.folder = this.root;
  }

  get stateFolder(): string {
    return this.#visit.journal.folder;
  }

  static async use<T>(
    visit: Visit,
    { snapshot, work }: { snapshot: string; work?: Work },
    action: (site: Site) => Promise<T>,
  ): Promise<T> {
    const site = new WorkingTree(visit, snapshot, work);
    try {
      return await action(site);
    } finally {
      await site.show(snapshot);
    }
  }

  async show(commit: string): Promise<undefined> {
    if (this.#scratch) await removeFolder(this.#scratch);
    [this.#scratch, this.folder] = [undefined, this.#visit.project.root];
    this.#shown = commit;
    if (commit === this.#snapshot) return;
    const { repo } = this.#visit.snapshots;
    if (this.#rewritten && this.#rewritten === (await repo.treeOf(commit))) return;
    this.#scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'tillgreen-')));
    this.folder = join(await copyInto(this.#scratch, repo, commit), repo.prefix);
  }

  async restore(): Promise<void> {}

  async renew(): Promise<void> {}

  async hasExtraFiles(): Promise<boolean> {
    return false;
  }

  told(task?: string): Told {
    return toldOn(this.#shown, this.#visit.journal.state, this.#work, task);
  }

  async run(command: CheckCommand, { timeoutMs, task, only }: RunOptions): Promise<Outcome> {
    const { project, journal, signal, ledger } = this.#visit;
    const { goal, seq } = journal.state;
    const work = this.#work;
    const env = {
      ...cleanEnv(process.env),
      PWD: this.folder,
      PORT: String(await freePort()),
      ...runVariables(journal.state, work, task),
      ...(await this.#changeVariables()),
      TILLGREEN_PROMPT_FILE: promptFileOf(project),
    };
    const log = `logs/${work ? `${safeName(work.task)}/` : ''}${seq}-${++commandsRun}.log`;
    const record = { ledger, folder: journal.folder, log };
    const outcome = await runCommand(command, {
      cwd: this.folder,
      env,
      goal,
      shell: goal.shell,
      timeoutMs: timeoutMs ?? goal.checkTimeoutMs,
      signal,
      record,
      only,
    });
    // A formatter that fails as it fixes would seem to be a race. The final check sees the fixes of one that passes.
    if (this.#scratch || work?.phase.name !== 'queued') return outcome;
    if (outcome.ok) return this.#rewritten ? { ...outcome, rewrote: this.#rewritten } : outcome;
    return { ...outcome, rewrote: await this.#noteRewrites() };
  }

  /** The user's git does not know our snapshots, so the base is a commit of theirs. */
  async #changeVariables() {
    const { snapshots, journal } = this.#visit;
    const since = baseOf(journal.state, this.#work, this.#shown);
    const [base, paths] = await Promise.all([
      baseInCheckout({ cwd: this.root, env: snapshots.repo.env }, journal.state, since === undefined),
      changedSince(snapshots.repo, since, this.#shown),
    ]);
    return changeVariables(base, paths, join(journal.folder, 'changed'));
  }

  async #noteRewrites(): Promise<string | undefined> {
    const { snapshots } = this.#visit;
    const changes = await snapshots.repo.changes(this.#snapshot, await snapshots.take());
    const rewrites = changes.filter(({ before, after }) => before && after);
    if (rewrites.length === 0) return undefined;
    this.#rewritten = await snapshots.repo.treeOf(await snapshots.amend(this.#snapshot, rewrites));
    return this.#rewritten;
  }
}

/** Too large to copy, and checks only read them. */
const INSTALLED = new Set(['node_modules', '.venv', 'venv', 'vendor', '.yarn', '.tox']);
const MOST_COPIED_BYTES = 200 << 20;
const MOST_COPIED_FILES = 20_000;

/** Gives a folder in `scratch` with the files of `commit`, and the ignored files that the user's checks may need. */
async function copyInto(scratch: string, repo: Repository, commit: string): Promise<string> {
  const top = join(scratch, basename(repo.top) || 'project');
  const env = { ...repo.env, GIT_INDEX_FILE: join(scratch, '.index') };
  await repo.git(['read-tree', commit], { env });
  await repo.git(['checkout-index', '--all', `--prefix=${top}/`], { env });
  mkdirSync(join(top, repo.prefix), { recursive: true });

  const ignored = fields(
    await repo.git(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'], { env }),
  );
  const submodules = [
    ...(await repo.git(['ls-files', '-z', '--stage'], { env })).matchAll(/(?:^|\0)160000 [^\t]*\t([^\0]*)/g),
  ].map(([, path = '']) => path);
  let [bytes, files] = [0, 0];
  const filter = (source: string, target: string) => {
    const stats = lstatSync(source);
    if (basename(source) === STATE_FOLDER || basename(source) === '.git') return false;
    if (stats.isDirectory() && INSTALLED.has(basename(source))) {
      if (!existsSync(target)) symlinkSync(source, target, 'junction');
      return false;
    }
    bytes += stats.size;
    return (
      (stats.isDirectory() || stats.isFile() || stats.isSymbolicLink()) &&
      bytes < MOST_COPIED_BYTES &&
      ++files < MOST_COPIED_FILES
    );
  };
  // Installed folders come first, and then single files, so that build output cannot use up their allowance.
  const rank = (path: string) => (INSTALLED.has(basename(path)) ? 0 : path.endsWith('/') ? 2 : 1);
  for (const entry of [...ignored.sort((a, b) => rank(a) - rank(b)), ...submodules]) {
    const path = entry.replace(/\/$/, '');
    if (!lstatSync(join(repo.top, path), { throwIfNoEntry: false })) continue;
    mkdirSync(dirname(join(top, path)), { recursive: true });
    cpSync(join(repo.top, path), join(top, path), {
      recursive: true,
      force: false,
      filter,
      verbatimSymlinks: true,
      mode: constants.COPYFILE_FICLONE,
    });
  }
  return top;
}
