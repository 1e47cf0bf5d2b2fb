import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { quietly } from '../../files/files.ts';
import { SCRIPT } from '../../files/globs.ts';
import { fields, tryGit } from '../../git/git.ts';
import type { Env } from '../../process/environment.ts';
import { some } from '../../text/text.ts';

/** Beside a package.json, these hold what was built, or another runner's tests. */
const NOT_SOURCE = new Set(['dist', 'build', 'out', 'coverage', 'e2e', 'cypress']);

/**
 * For each name of a component, or path of a test file, the tests in `root` that it may mean. No spelling is preferred
 * to another, or a new file could take the place of a protected test. With `env`, git is asked which of several
 * it ignores.
 */
export async function findTests(root: string, names: readonly string[], env?: Env): Promise<Map<string, string[]>> {
  const scripts = names.every((name) => SCRIPT.test(name)) ? [] : scriptsIn(root);
  const subjects = scripts.flatMap((file) => {
    const subject = subjectOf(file);
    return subject === undefined ? [] : [{ file, subject: `/${plain(subject)}` }];
  });
  const found = new Map<string, string[]>();
  for (const name of names) {
    if (SCRIPT.test(name)) {
      found.set(name, statSync(join(root, name), { throwIfNoEntry: false })?.isFile() ? [name] : []);
    } else {
      const ending = `/${plain(name)}`;
      const files = subjects.flatMap(({ file, subject }) => (subject.endsWith(ending) ? [file] : []));
      found.set(name, files.length > 1 && env ? await withoutIgnored(root, files, env) : files);
    }
  }
  return found;
}

/** Whether adding or removing `path` changes which tests `name` may mean. */
export function mayMean(name: string, path: string): boolean {
  return name === path || `/${plain(subjectOf(path) ?? '')}`.endsWith(`/${plain(name)}`);
}

export function describeAbsence(name: string): string {
  if (SCRIPT.test(name)) return `${name} does not exist.`;
  const file = name.split('/').at(-1);
  return `No test of ${name} was found. It would be named like ${file}.test.tsx, ${file}.spec.jsx, __tests__/${file}.tsx or ${file}/index.test.tsx.`;
}

export function describeAmbiguity(name: string, files: readonly string[]): string {
  return `${name} could mean any of ${files.length} tests: ${some(files, 10)}.`;
}

/** The JavaScript and TypeScript files in `root`, relative to it. */
export function scriptsIn(root: string, under = ''): string[] {
  const entries = quietly(() => readdirSync(join(root, under), { withFileTypes: true })) ?? [];
  const isPackage = entries.some(({ name }) => name === 'package.json');
  return entries
    .flatMap((entry) => {
      const { name } = entry;
      if (entry.isFile()) return SCRIPT.test(name) ? [under + name] : [];
      const isSkipped = name === 'node_modules' || name.startsWith('.') || (isPackage && NOT_SOURCE.has(name));
      return entry.isDirectory() && !isSkipped ? scriptsIn(root, `${under}${name}/`) : [];
    })
    .sort();
}

/** What a file tests, by its name: src/ui/Card for src/ui/Card/__tests__/index.test.tsx. */
function subjectOf(file: string): string | undefined {
  const stem = file.replace(SCRIPT, '');
  const bare = stem.replace(/[._-](?:test|spec)$|\/test$/, '');
  if (stem === file || (bare === stem && !/(?:^|\/)__tests__\//.test(stem))) return undefined;
  return bare.replace(/(?<=^|\/)__tests__\//g, '').replace(/\/index$/, '');
}

/** ExportButton, export-button and export_button are one name. */
function plain(name: string): string {
  return name.normalize().toLowerCase().replace(/[-_]/g, '');
}

/** The user's checkout may hold compiled copies. Where git cannot tell, nothing is left out. */
async function withoutIgnored(cwd: string, files: string[], env: Env): Promise<string[]> {
  const listed = await tryGit(['check-ignore', '-z', '--stdin'], { cwd, env, input: files.join('\0') }).catch(
    () => undefined,
  );
  const ignored = new Set(fields(listed?.stdout ?? ''));
  return files.filter((file) => !ignored.has(file));
}
