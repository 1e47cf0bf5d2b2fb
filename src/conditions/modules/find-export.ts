import memoize from 'memoize';
import { isInside, portablePath, realPath } from '../../files/files.ts';
import { SCRIPT } from '../../files/globs.ts';
import { topOf } from '../../journal/project.ts';
import { some } from '../../text/text.ts';
import { declaredExports } from './declared-exports.ts';
import { createResolver } from './resolver.ts';
import { parseFile } from './syntax.ts';

const MOST_NAMES = 60;
const MOST_FAULTS = 5;

/**
 * Why the real path `entry`, in the project at `folder`, does not export `symbol`. Undefined if it does. No code is run:
 * exports are followed as ResolveExport in the ECMAScript specification does.
 */
export function whyNotExported(folder: string, entry: string, symbol: string): string | undefined {
  const root = realPath(folder);
  const top = topOf(root);
  const resolve = memoize(createResolver(), { cacheKey: (both) => both.join('\0') });
  const shown = (file: string) => portablePath(root, file);
  /** What cut a search short. */
  const faults = new Set<string>();

  const read = memoize((file: string) => {
    const program = parseFile(file);
    if (typeof program !== 'string') return declaredExports(program);
    faults.add(`${shown(file)} ${program}.`);
    return undefined;
  });

  function follow(specifier: string, file: string) {
    const found = resolve(specifier, file);
    // What lies outside the repository is in no commit.
    if (found && (found.isPackage || !top || isInside(found.file, top))) return found;
    faults.add(`${shown(file)} exports from ${specifier}, which was not found in the repository.`);
    return undefined;
  }

  function starsOf(file: string): string[] {
    return (read(file)?.stars ?? []).flatMap((specifier) => {
      const target = follow(specifier, file);
      if (target && !target.file) faults.add(`What ${specifier} exports could not be read.`);
      return target?.file ?? [];
    });
  }

  /** Names the binding behind an export. `seen` ends cycles. */
  function find(file: string, name: string, seen = new Set<string>()): string | undefined {
    const asked = `${file}\0${name}`;
    const declared = !seen.has(asked) && read(file);
    if (!declared) return undefined;
    seen.add(asked);

    const origin = declared.named.get(name);
    if (origin && 'local' in origin) return `${file}\0${origin.local}`;
    if (origin) {
      const target = follow(origin.from, file);
      if (!target) return undefined;
      // A package, a stylesheet or an image is taken at its word: a bundler or a build decides what it exports.
      if (target.isPackage || !SCRIPT.test(target.file)) return `${target.file ?? origin.from}\0${origin.name}`;
      const other = read(target.file);
      if (!other) return undefined;
      if (origin.name === '*' || (origin.name === 'default' && other.isCommonJs)) return `${target.file}\0*`;
      const binding = find(target.file, origin.name, seen);
      if (!binding) faults.add(`${shown(file)} takes ${origin.name} from ${origin.from}, which does not export it.`);
      return binding;
    }

    if (name === 'default') return undefined;
    const bindings = new Set(starsOf(file).flatMap((target) => find(target, name, seen) ?? []));
    if (bindings.size <= 1 || declared.isCommonJs) return [...bindings][0];
    const rivals = [...bindings].map((binding) => shown(binding.split('\0')[0] ?? ''));
    faults.add(`\`export *\` leaves out a name that several files give: ${name} is in ${some(rivals)}.`);
    return undefined;
  }

  if (!read(entry)) return [...faults].join('\n');
  if (find(entry, symbol)) return undefined;
  const reasons = [...faults].slice(0, MOST_FAULTS);
  const files = new Set([entry]);
  for (const file of files) for (const target of starsOf(file)) files.add(target);
  const candidates = new Set([...files].flatMap((file) => [...(read(file)?.named.keys() ?? [])]));
  // Names far past those that are shown only add to a count, so they are not verified.
  const names = [...candidates].sort().filter((name, at) => at > 2 * MOST_NAMES || find(entry, name));
  const others = names.length > 0 ? `It exports: ${some(names, MOST_NAMES)}.` : 'It exports nothing.';
  return [`${shown(entry)} does not export ${symbol}. ${others}`, ...reasons].join('\n');
}
