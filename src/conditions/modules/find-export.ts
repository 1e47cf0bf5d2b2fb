import { isInside, portablePath, realPath } from '../../files/files.ts';
import { topOf } from '../../journal/project.ts';
import { some } from '../../text/text.ts';
import { declaredExports } from './declared-exports.ts';
import { type Resolved, Resolver } from './resolver.ts';
import { type Declared, parseFile, SCRIPT } from './syntax.ts';

const MOST_NAMES = 60;
const MOST_FAULTS = 5;

/** Why the real path `file`, in the project at `folder`, does not export `symbol`. Undefined if it does. No code is run. */
export function whyNotExported(folder: string, file: string, symbol: string): string | undefined {
  const search = new Search(realPath(folder));
  if (!search.read(file)) return [...search.faults].join('\n');
  if (search.find(file, symbol)) return undefined;
  const faults = [...search.faults].slice(0, MOST_FAULTS);
  // Names far past those that are shown only add to a count, so they are not verified.
  const names = [...search.namesOf(file)].sort().filter((name, at) => at > 2 * MOST_NAMES || search.find(file, name));
  const others = names.length > 0 ? `It exports: ${some(names, MOST_NAMES)}.` : 'It exports nothing.';
  return [`${search.shown(file)} does not export ${symbol}. ${others}`, ...faults].join('\n');
}

/** Follows exports through one tree, as ResolveExport in the ECMAScript specification does. */
class Search {
  /** What cut a search short. */
  readonly faults = new Set<string>();
  readonly #folder: string;
  readonly #top: string | undefined;
  readonly #resolver = new Resolver();
  readonly #files = new Map<string, Declared | undefined>();
  readonly #targets = new Map<string, Resolved | undefined>();

  constructor(folder: string) {
    this.#folder = folder;
    this.#top = topOf(folder);
  }

  shown(file: string): string {
    return portablePath(this.#folder, file);
  }

  read(file: string): Declared | undefined {
    if (!this.#files.has(file)) {
      const program = parseFile(file);
      if (typeof program === 'string') this.faults.add(`${this.shown(file)} ${program}.`);
      this.#files.set(file, typeof program === 'string' ? undefined : declaredExports(program));
    }
    return this.#files.get(file);
  }

  /** Names the binding behind an export. `seen` ends cycles. */
  find(file: string, name: string, seen = new Set<string>()): string | undefined {
    const asked = `${file}\0${name}`;
    const declared = !seen.has(asked) && this.read(file);
    if (!declared) return undefined;
    seen.add(asked);

    const origin = declared.named.get(name);
    if (origin && 'local' in origin) return `${file}\0${origin.local}`;
    if (origin) {
      const target = this.#follow(origin.from, file);
      if (!target) return undefined;
      // A package, a stylesheet or an image is taken at its word: a bundler or a build decides what it exports.
      if (target.isPackage || !SCRIPT.test(target.file)) return `${target.file ?? origin.from}\0${origin.name}`;
      const other = this.read(target.file);
      if (!other) return undefined;
      if (origin.name === '*' || (origin.name === 'default' && other.isCommonJs)) return `${target.file}\0*`;
      const binding = this.find(target.file, origin.name, seen);
      if (!binding)
        this.faults.add(`${this.shown(file)} takes ${origin.name} from ${origin.from}, which does not export it.`);
      return binding;
    }

    if (name === 'default') return undefined;
    const bindings = new Set(this.#starsOf(file).flatMap((target) => this.find(target, name, seen) ?? []));
    if (bindings.size <= 1 || declared.isCommonJs) return [...bindings][0];
    const rivals = [...bindings].map((binding) => this.shown(binding.split('\0')[0] ?? ''));
    this.faults.add(`\`export *\` leaves out a name that several files give: ${name} is in ${some(rivals)}.`);
    return undefined;
  }

  /** Every name that `file` may export. */
  namesOf(file: string): Set<string> {
    const files = new Set([file]);
    for (const each of files) for (const target of this.#starsOf(each)) files.add(target);
    return new Set([...files].flatMap((each) => [...(this.read(each)?.named.keys() ?? [])]));
  }

  #starsOf(file: string): string[] {
    return (this.read(file)?.stars ?? []).flatMap((specifier) => {
      const target = this.#follow(specifier, file);
      if (target && !target.file) this.faults.add(`What ${specifier} exports could not be read.`);
      return target?.file ?? [];
    });
  }

  #follow(specifier: string, file: string): Resolved | undefined {
    const key = `${file}\0${specifier}`;
    if (!this.#targets.has(key)) {
      const found = this.#resolver.resolve(specifier, file);
      // What lies outside the repository is in no commit.
      const target = found && (found.isPackage || !this.#top || isInside(found.file, this.#top)) ? found : undefined;
      if (!target)
        this.faults.add(`${this.shown(file)} exports from ${specifier}, which was not found in the repository.`);
      this.#targets.set(key, target);
    }
    return this.#targets.get(key);
  }
}
