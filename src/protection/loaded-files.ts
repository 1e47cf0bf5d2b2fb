// The files that a runner loads because its command line or its settings name them, whatever they are called.
import { posix } from 'node:path';
import type { Goal } from '../engine/goal.ts';
import type { Tree } from '../git/tree.ts';
import { manifestType } from './manifests.ts';
import { commandsOf, isFixture, isScriptName, isTest, type Kind } from './patterns.ts';
import { entriesOf, importsIn, inCommand, inFile, isScriptOfCommands, type Reference } from './references.ts';
import { isCode } from './side-effects.ts';

const ENDINGS = ['js', 'cjs', 'mjs', 'jsx', 'ts', 'cts', 'mts', 'tsx', 'json'];
const NAMES_NOTHING =
  /(?:^|\/)(?:node_modules|\.yarn|__mocks__|wrapper)\/|(?:^|\/)(?:gradlew|mvnw)[^/]*$|\.gradle(?:\.kts)?$/;
export const SUPPORT_FOLDER =
  /(?:^|\/)(?:testing|test[_-]?(?:utils?|helpers?|support|setup|lib)|mocks?|stubs?|\.?(?:vitest|jest|mocha|pytest))\//i;
const SUPPORT_NAME =
  /(?:^|[._-])(?:test(?:s|ing|[_-]?(?:utils?|helpers?))?|mocks?|stubs?|fakes?|fixtures?|matchers?)[._-]/i;
const TOOL_FOLDER = /(?:^|\/)(?:tools?|tooling|scripts?|support|setup|qa|\.?ci)\//;
const SOURCE_FOLDER = /(?:^|\/)(?:src|source|lib|app|server|client)\//;
const USES_A_RUNNER =
  /(?:from|import|require\()\s*["'](?:node:test|vitest|@jest\/globals|chai|sinon|mocha|ava|tape?|@testing-library\/[\w-]+)["'/]|^(?:import|from) (?:_?pytest|unittest)\b|\b(?:expect\.extend|jest\.mock)\(/m;
const DECLARES_TESTS = /^(?:(?:describe|it|test|suite)[.(]|(?:async )?def test|class Test)/m;

/** The name by which a module is imported. */
const stemOf = (path: string) => posix.basename(path.replace(/\/(?:index|__init__)\.\w+$/, '.x')).replace(/\.\w+$/, '');

export class LoadedFiles {
  readonly #tree: Tree;
  readonly #prefix: string;
  readonly #byName: (path: string) => Kind | undefined;
  readonly #found = new Map<string, Kind>();
  #pythonFiles: string[] | undefined;

  /** `byName` says which files are protected anyway. Paths are from the repository's top, where the project is at `prefix`. */
  static async in(
    tree: Tree,
    goal: Goal,
    prefix: string,
    byName: (path: string) => Kind | undefined,
  ): Promise<LoadedFiles> {
    const loaded = new LoadedFiles(tree, prefix, byName);
    await loaded.#follow(
      [...commandsOf(goal)].flatMap((command) => inCommand(command, prefix, goal.gates.includes(command))),
    );
    return loaded;
  }

  private constructor(tree: Tree, prefix: string, byName: (path: string) => Kind | undefined) {
    this.#tree = tree;
    this.#prefix = prefix;
    this.#byName = byName;
  }

  /** How a file is protected that its name does not protect. One that is not there yet would be found in place of another. */
  async kindOf(path: string): Promise<Kind | undefined> {
    const kind = this.#found.get(path);
    return kind === 'config' && (await this.#isProduct(path)) ? undefined : kind;
  }

  async all(): Promise<string[]> {
    const paths: string[] = [];
    for (const path of this.#found.keys()) if (this.#tree.has(path) && (await this.kindOf(path))) paths.push(path);
    return paths;
  }

  async #follow(inCommands: readonly Reference[]): Promise<void> {
    const namesFiles = (path: string) => {
      const kind = this.#byName(path);
      const isScript = kind === 'test' && isScriptOfCommands(path) && isScriptName(path);
      return (kind === 'config' || isScript || manifestType(path)) && !NAMES_NOTHING.test(path) && !isFixture(path);
    };
    let files = this.#tree.files.filter(namesFiles);
    const seen = new Set(files);
    for (let references = inCommands; references.length + files.length > 0; references = []) {
      const texts = await this.#tree.read(files);
      const named = [...references, ...files.flatMap((path, at) => inFile(path, texts[at] ?? ''))]
        .map((reference) => ({ reference, paths: this.#pathsOf(reference).filter((path) => !manifestType(path)) }))
        .flatMap(({ reference, paths }) =>
          paths.flatMap((path) => (this.#tree.has(path) && !seen.has(path) ? { reference, path, paths } : [])),
        );
      const contents = await this.#tree.read(named.map(({ path }) => (isCode(path) ? path : '')));
      files = [];
      for (const [at, { reference, path, paths }] of named.entries()) {
        const kind = this.#kindBy(reference, path, contents[at] ?? '');
        if (!kind || seen.has(path)) continue;
        for (const one of paths) this.#found.set(one, kind);
        seen.add(path);
        if (kind === 'config') files.push(path);
      }
    }
  }

  /** Set-up imports the product too, so what it imports must show some sign of being there for the tests. */
  #kindBy({ how, folder, isPython }: Reference, path: string, text: string): Kind | undefined {
    if (how === 'loads' || how === 'reads') return 'config';
    if (how === 'runs') return 'test';
    const isTestCode = USES_A_RUNNER.test(text) && !text.includes('import.meta.vitest');
    if (how === 'operand') return isTestCode || DECLARES_TESTS.test(text) ? 'test' : undefined;
    const inProject = posix.relative(`/${this.#prefix}`, `/${path}`);
    if (isTestCode || isTest(inProject) || SUPPORT_FOLDER.test(inProject) || SUPPORT_NAME.test(posix.basename(path)))
      return 'config';
    const isPackage = isPython || this.#tree.has(posix.join(folder, 'package.json'));
    const isBeside = posix.dirname(path) === folder && !isPackage && inProject.includes('/') && isCode(path);
    return !SOURCE_FOLDER.test(inProject) && (how === 'effect' || isBeside || TOOL_FOLDER.test(inProject))
      ? 'config'
      : undefined;
  }

  /** A file that the product imports or starts with, or that has a test of its own, is ordinary code. */
  async #isProduct(path: string): Promise<boolean> {
    if (!this.#tree.has(path) || !isCode(path)) return false;
    const stem = stemOf(path);
    const users = (await this.#tree.holding([stem])).filter((other) => {
      const kind = this.#found.get(other) ?? this.#byName(other);
      if (!isCode(other)) return posix.basename(other) === 'package.json';
      if (kind) return kind === 'test' && stemOf(other).replace(/^test_|[._-](?:test|spec)$/, '') === stem;
      return !TOOL_FOLDER.test(other) || SOURCE_FOLDER.test(other);
    });
    const texts = await this.#tree.read(users);
    return users.some((user, at) =>
      (isCode(user) ? importsIn : entriesOf)(user, texts[at] ?? '').some((one) => this.#pathsOf(one).includes(path)),
    );
  }

  /** The files that a name may stand for, whether they exist or not. */
  #pathsOf({ name, folder, how, isPython }: Reference): string[] {
    const isImport = how === 'imports' || how === 'effect';
    if (isPython && /^[\w.]+$/.test(name) && !this.#tree.has(posix.join(folder, name)))
      return this.#modulesOf(name, folder);
    if (name === '' || posix.isAbsolute(name)) return [];
    // A runner's paths start from its settings or from where it was started. `@/` is the usual alias of the sources.
    const bases = /^[@~#]\//.test(name)
      ? foldersAbove(folder).flatMap((above) => [
          posix.join(above, 'src', name.slice(2)),
          posix.join(above, name.slice(2)),
        ])
      : (isImport ? [folder] : [folder, this.#prefix]).map((start) => posix.join(start, name));
    const spellings = bases.map((base) => {
      if (how === 'operand' || how === 'reads' || this.#tree.has(base)) return [base];
      // Most such words name a package, but Mocha takes `setup` for setup.js.
      if (!/[./]/.test(name)) return [`${base}.js`];
      const stem = base.replace(/\.[cm]?jsx?$|\/$/, '');
      return [base, ...ENDINGS.flatMap((ending) => [`${stem}.${ending}`, `${stem}/index.${ending}`])];
    });
    return spellings.find((paths) => paths.some((path) => this.#tree.has(path))) ?? [];
  }

  /** Python's path may be set in many places, so a module is looked for in every folder that is no package. */
  #modulesOf(name: string, folder: string): string[] {
    const dots = name.length - name.replace(/^\.+/, '').length;
    const stem = name.slice(dots).replaceAll('.', '/');
    const spellings = (start: string) => [`${posix.join(start, stem)}.py`, posix.join(start, stem, '__init__.py')];
    if (dots > 0) return spellings(posix.join(folder, '../'.repeat(dots - 1)));
    this.#pythonFiles ??= this.#tree.files.filter((path) => path.endsWith('.py'));
    const endings = spellings('').map((ending) => [ending, `/${ending}`] as const);
    return this.#pythonFiles.flatMap((path) => {
      const [ending] = endings.find(([whole, part]) => path === whole || path.endsWith(part)) ?? [];
      const start = ending && path.slice(0, -ending.length);
      return start === undefined || this.#tree.has(`${start}__init__.py`) ? [] : spellings(start);
    });
  }
}

function foldersAbove(folder: string): string[] {
  return folder === '.' || folder === '' ? ['.'] : [folder, ...foldersAbove(posix.dirname(folder))];
}
