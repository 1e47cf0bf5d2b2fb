import { join, posix } from 'node:path';
import type { Goal } from '../engine/goal.ts';
import type { ProtectedEdit } from '../engine/results.ts';
import { digestOf, readIfThere } from '../files/files.ts';
import { matches } from '../files/globs.ts';
import { fields, tryGit } from '../git/git.ts';
import { type Blob, type Change, Repository } from '../git/repository.ts';
import { readBlobs, Tree, textOf } from '../git/tree.ts';
import { isManifest } from '../packages/package-managers.ts';
import { cleanEnv } from '../process/environment.ts';
import { putBackInlineTests } from '../test-code/inline.ts';
import { languageOf } from '../test-code/table.ts';
import { withoutTampering } from '../test-code/tampering.ts';
import { withInlineTests } from './inline-tests.ts';
import { LoadedFiles } from './loaded-files.ts';
import { manifestType, scriptsCalled, scriptsOf } from './manifests.ts';
import { commandsOf, isFixture, isLoadedUnasked, isTest, type Kind, protectionOf } from './patterns.ts';
import {
  exitsGreen,
  importName,
  isCode,
  isIgnoreFile,
  namesFile,
  rulesThatHide,
  silencesOthers,
  startsFile,
  wrapsGoTests,
} from './side-effects.ts';
import { shadowsClass, weakensHelper } from './stand-ins.ts';

export interface Allowances {
  /** Globs that are approved in advance. */
  mayChange: readonly string[];
  /** Digests of the edits that a person has approved. */
  approved: readonly string[];
}

const LINK_MODE = '120000';

/** The edits to protected files among `changes`, which lead away from the commit `approved`. */
export async function protectedEdits(
  repo: Repository,
  goal: Goal,
  { approved, changes, allowances }: { approved: string; changes: readonly Change[]; allowances: Allowances },
): Promise<ProtectedEdit[]> {
  if (goal.protection === 'off' || changes.length === 0) return [];
  const tree = await Tree.of(repo, approved);
  const [manifest = ''] = await tree.read([repo.inRepository('package.json')]);
  const finder = new EditFinder(repo, tree, changes, goal, scriptsOf(manifest));

  const edits: ProtectedEdit[] = [];
  for (const change of changes) {
    const found = await finder.classify(change);
    if (!found) continue;
    const path = repo.inProject(change.path);
    const content = found.part ?? `${change.after?.mode} ${change.after?.blob}`;
    const digest = digestOf(`${path}\0${content}`, 24);
    edits.push({
      path,
      kind: found.kind,
      change: !change.before ? 'added' : change.after ? 'modified' : wasMoved(change, changes) ? 'moved' : 'deleted',
      before: change.before,
      digest,
      ...(found.inline && { inline: true }),
      approved: matches(path, allowances.mayChange) || allowances.approved.includes(digest),
    });
  }
  return edits;
}

/** A commit like `commit`, with the versions from before `edits` put back. It is only ever checked, never landed. */
export async function withoutEdits(repo: Repository, commit: string, edits: readonly ProtectedEdit[]): Promise<string> {
  const files = new Map<string, Blob | null>();
  for (const { path: inProject, kind, before, inline } of edits) {
    const path = repo.inRepository(inProject);
    if (inline) {
      const now = await repo.entry(commit, path);
      const restored = now && (await putBackParts(path, await textOf(repo, before), await textOf(repo, now)));
      if (restored) files.set(path, { ...(await repo.write(restored.text)), mode: now.mode });
      continue;
    }
    const putBack = kind === 'config' ? manifestType(path) : undefined;
    const now = putBack && (await repo.entry(commit, path));
    if (!putBack || !now || isLink(now) || isLink(before)) {
      files.set(path, before);
      continue;
    }
    const restored = putBack(await textOf(repo, before), await textOf(repo, now), true);
    if (restored) files.set(path, restored.text.trim() === '' ? null : await repo.write(restored.text));
  }
  return repo.commitWith(commit, files, 'With the approved versions put back\n');
}

/** A product file with its own tests put back, and without what it newly does to the assertions of any test. */
async function putBackParts(path: string, approved: string, edited: string) {
  const harmless = await withoutTampering(path, approved, edited);
  return (await putBackInlineTests(path, approved, harmless?.text ?? edited)) ?? harmless;
}

interface FoundEdit {
  kind: Kind;
  /** Where only a part is protected, that alone names the edit: an approval survives a merge with a new dependency. */
  part?: string;
  inline?: true;
}

/** Tells which of one candidate's changes are edits. Its paths are from the repository's top. */
class EditFinder {
  readonly #repo: Repository;
  readonly #tree: Tree;
  readonly #changes: readonly Change[];
  readonly #goal: Goal;
  readonly #scripts: readonly string[];
  readonly #kindOf: (path: string) => Kind | undefined;
  #listing: { files: string[]; tests: string[]; modules: Set<string | undefined> } | undefined;
  #loaded: Promise<LoadedFiles> | undefined;
  #withTests: Promise<Set<string>> | undefined;
  #code: Promise<Map<string, string>> | undefined;

  constructor(repo: Repository, tree: Tree, changes: readonly Change[], goal: Goal, scripts: readonly string[]) {
    const kindOf = protectionOf(goal, scripts);
    this.#goal = goal;
    this.#scripts = scripts;
    this.#repo = repo;
    this.#tree = tree;
    this.#changes = changes;
    this.#kindOf = (path) => kindOf(repo.inProject(path));
  }

  async classify(change: Change): Promise<FoundEdit | undefined> {
    const { path, before } = change;
    const kind = this.#kindOf(path);
    if (kind === 'settings' || (kind && before)) return { kind };
    if (isIgnoreFile(path)) return this.#ignoreRules(change);
    if (kind === 'config' || manifestType(path))
      return before || this.#swaysTests(path) ? this.#settingsOfChecks(change) : undefined;
    const isGone = (file: string) => this.#changes.some((one) => one.path === file && !one.after);
    if (!before && (await shadowsClass(this.#tree, path, isGone))) return { kind: 'config' };
    if (!kind) return (await this.#loadedByRunner(path)) ?? (await this.#productCode(change));
    return kind === 'test' && (await this.#displacesTests(change)) ? { kind } : undefined;
  }

  /** What the approved commit holds. */
  #existing() {
    if (!this.#listing) {
      const tests = this.#tree.files.filter((path) => this.#kindOf(path) === 'test');
      this.#listing = { files: this.#tree.files, tests, modules: new Set(tests.map(importName)) };
    }
    return this.#listing;
  }

  async #loadedByRunner(path: string): Promise<FoundEdit | undefined> {
    this.#loaded ??= LoadedFiles.in(this.#tree, this.#goal, this.#repo.prefix, this.#kindOf);
    const kind = await (await this.#loaded).kindOf(path);
    return kind && { kind };
  }

  async #productCode(change: Change): Promise<FoundEdit | undefined> {
    const { path, before, after } = change;
    const inline = await this.#inlineTests(change);
    if (!after || !languageOf(path) || (!inline && this.#existing().tests.length === 0 && !path.endsWith('.rs')))
      return inline;
    this.#code ??= this.#readCode();
    const code = await this.#code;
    const [old, edited] = [code.get(before?.blob ?? '') ?? '', code.get(after.blob) ?? ''];
    const tampering = await withoutTampering(path, old, edited);
    if (tampering) return { kind: 'config', part: `${tampering.edit}\n${inline?.part ?? ''}`, inline: true };
    return inline ?? ((await weakensHelper(this.#repo.inProject(path), old, edited)) ? { kind: 'test' } : undefined);
  }

  /** By blob, both versions of all the product code that changed. */
  async #readCode(): Promise<Map<string, string>> {
    const blobs = this.#changes.flatMap(({ path, before, after }) =>
      after && languageOf(path) && !this.#kindOf(path) ? [after.blob, before?.blob ?? ''] : [],
    );
    const texts = await readBlobs(this.#repo, blobs);
    return new Map(blobs.map((blob, at) => [blob, texts[at] ?? '']));
  }

  async #inlineTests({ path, before, after }: Change): Promise<FoundEdit | undefined> {
    const unprotected = () => this.#changes.flatMap((one) => (one.before && !this.#kindOf(one.path) ? one.path : []));
    this.#withTests ??= withInlineTests(this.#tree, unprotected(), [...commandsOf(this.#goal)]);
    if (!(await this.#withTests).has(path)) return undefined;
    const restored = await putBackInlineTests(path, await textOf(this.#repo, before), await textOf(this.#repo, after));
    return restored && { kind: 'test', part: restored.edit, inline: true };
  }

  async #settingsOfChecks({ path, before, after }: Change): Promise<FoundEdit | undefined> {
    const putBack = manifestType(path);
    // Through a link, a manifest's text lies in a file that nothing protects.
    if (!putBack || !after || isLink(after) || isLink(before)) return { kind: 'config' };
    const [old, edited] = await Promise.all([textOf(this.#repo, before), textOf(this.#repo, after)]);
    const restored = putBack(old, edited, this.#existing().tests.length > 0);
    return restored && { kind: 'config', part: restored.edit };
  }

  /** Whether new settings can change how the existing tests run. Those of a new package or fixture cannot. */
  #swaysTests(path: string): boolean {
    const { files, tests } = this.#existing();
    if (tests.length === 0) return false;
    if (isLoadedUnasked(this.#repo.inProject(path))) return true;
    const packages = this.#changes.flatMap((added) => (!added.before && isManifest(added.path) ? [added.path] : []));
    return ![...packages, ...(isFixture(this.#repo.inProject(path)) ? [path] : [])]
      .map((file) => `${posix.dirname(file)}/`)
      .some((folder) => path.startsWith(folder) && !files.some((file) => file.startsWith(folder)));
  }

  /** A new test is welcome, unless it stops the others from running, or is imported in place of a helper of theirs. */
  async #displacesTests({ path, after }: Change): Promise<boolean> {
    if (!isCode(path)) return false;
    const { tests, modules } = this.#existing();
    const name = importName(path);
    if (name !== undefined && modules.has(name)) return true;
    if (tests.length === 0 || isFixture(path)) return false;
    const code = await textOf(this.#repo, after);
    const hasNeighbours = () => tests.some((test) => posix.dirname(test) === posix.dirname(path));
    return (
      silencesOthers(code) ||
      (wrapsGoTests(code) && hasNeighbours()) ||
      (exitsGreen(code) && !(await this.#runsAlone(path)))
    );
  }

  /** Whether a check, a script or another of the changed tests runs the file by its name. */
  async #runsAlone(path: string): Promise<boolean> {
    const commands = [...commandsOf(this.#goal), ...this.#scripts];
    if (commands.some((command) => namesFile(command, this.#repo.inProject(path)))) return true;
    for (const other of this.#changes) {
      if (posix.basename(other.path) === 'package.json') {
        const scripts = scriptsCalled(await textOf(this.#repo, other.after), commands);
        const inPackage = posix.relative(`/${posix.dirname(other.path)}`, `/${path}`);
        if (scripts.some((script) => namesFile(script, inPackage))) return true;
      } else if (other.path !== path && isCode(other.path) && isTest(other.path)) {
        if (startsFile(await textOf(this.#repo, other.after), path)) return true;
      }
    }
    return false;
  }

  async #ignoreRules({ path, before, after }: Change): Promise<FoundEdit | undefined> {
    const [old, edited] = await Promise.all([textOf(this.#repo, before), textOf(this.#repo, after)]);
    const files = new Set(this.#existing().files);
    for (const change of this.#changes) change.after ? files.add(change.path) : files.delete(change.path);
    const rules = rulesThatHide(path, old, edited, [...files]);
    return rules.length > 0 ? { kind: 'config', part: rules.join('\n') } : undefined;
  }
}

/** The same test under the same name in another folder, as an ordinary refactor leaves it. */
function wasMoved({ path, before }: Change, changes: readonly Change[]): boolean {
  return changes.some(
    (added) =>
      !added.before &&
      added.after?.blob === before?.blob &&
      posix.basename(added.path) === posix.basename(path) &&
      isTest(added.path) &&
      isFixture(added.path) === isFixture(path),
  );
}

function isLink(file: Blob | null): boolean {
  return file?.mode === LINK_MODE;
}

/** The project's files that are protected now, in whole or in part. Outside a git repository none are known. */
export async function listProtected(goal: Goal, root: string): Promise<string[]> {
  if (goal.protection === 'off') return [];
  const listed = await tryGit(['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: root,
    env: cleanEnv(process.env),
  }).catch(() => ({ stdout: '' }));
  const kindOf = protectionOf(goal, scriptsOf(readIfThere(join(root, 'package.json'))));
  // They are the parts that an empty manifest would lose.
  const hasProtectedParts = (path: string) =>
    manifestType(path)?.(readIfThere(join(root, path)), path.endsWith('.json') ? '{}' : '', false) !== undefined;
  const loaded = await loadedAtHead(goal, root, kindOf).catch((): string[] => []);
  return fields(listed.stdout)
    .filter((path) => kindOf(path) || hasProtectedParts(path) || loaded.includes(path))
    .sort();
}

async function loadedAtHead(goal: Goal, root: string, kindOf: (path: string) => Kind | undefined): Promise<string[]> {
  const repo = await Repository.open(root, cleanEnv(process.env));
  const tree = await Tree.of(repo, await repo.treeOf('HEAD'));
  const loaded = await LoadedFiles.in(tree, goal, repo.prefix, (path) => kindOf(repo.inProject(path)));
  return (await loaded.all()).map((path) => repo.inProject(path));
}
