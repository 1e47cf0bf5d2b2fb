import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readIfThere } from '../files/files.ts';
import { foldersUp } from '../journal/project.ts';
import { readManifest } from '../packages/manifest.ts';
import { scriptRunner } from '../packages/package-managers.ts';
import type { Variables } from '../process/environment.ts';
import { pythonGates } from './python-gates.ts';

/** The usual names of scripts and make targets for linting, type checking and testing, quickest first. */
const NAMES = [
  ['lint', 'lint:check', 'lint:ci'],
  ['typecheck', 'type-check', 'check-types', 'check:types', 'test:types', 'types', 'tsc'],
  ['test', 'test:ci', 'test:run', 'test:unit'],
];

const NEVER_ENDS =
  /--watch(?:All)?(?![\w=-]|\s+false)|--watch(?:All)?=true|\b(?:tsc|mocha|vitest|ava)\b[^&|;]*\s-w\b|\bvitest\s+(?:watch|dev)\b|\bnodemon\b|\bcypress open\b|--ui\b/;
const PLACEHOLDER = /no tests? specified|^(?:\s*(?:echo\b[^&|;]*|exit\s+\d+|true|false|:)\s*(?:&&|;|\|\||$))*$/i;
const REWRITES = /--(?:fix|write)(?![\w-])/;

/** The project's own lint, type-check and test commands. It reads files, and starts nothing. */
export function findGates(root: string, env: Variables = process.env): string[] {
  const scripts = javascript(root);
  const targets = make(root);
  // A Makefile's targets usually wrap the language's own tools, with the flags that the project needs.
  const tools = [pythonGates(root, env), go(root), rust(root), java(root)];
  return NAMES.flatMap((_, kind) => {
    const own = tools.flatMap((commands) => commands[kind] ?? []);
    const target = own.length > 0 || !scripts[kind] ? targets[kind] : undefined;
    return [scripts[kind] ?? [], target ?? own].flat();
  });
}

/** One command, or none, for each row of `NAMES`. */
type ByKind = (string | undefined)[];

/** The row of `NAMES` for a gate that calls a script or a make target. */
export function kindOfGate(gate: string): number {
  return NAMES.findIndex((names) =>
    names.includes(
      gate
        .replace(/^make check$/, 'test')
        .split(' ')
        .at(-1) ?? '',
    ),
  );
}

function javascript(root: string): ByKind {
  const manager = scriptRunner(foldersUp(root));
  // `bun test` is Bun's own runner, not the script.
  return scriptNames(root).map(
    (name) => name && (name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`),
  );
}

/** The script of the package in `folder`, or none, for each row of `NAMES`. */
export function scriptNames(folder: string): ByKind {
  const { scripts } = readManifest(folder);
  const runsOnce = (name: string, seen: string[] = []): boolean => {
    const script = scripts?.[name];
    if (typeof script !== 'string' || [NEVER_ENDS, PLACEHOLDER].some((form) => form.test(script))) return false;
    const called = Array.from(script.matchAll(/\b(?:npm|pnpm|yarn|bun)\s+(?:run\s+)?([\w:-]+)/g), ([, other]) => other);
    const path = [name, ...seen];
    return called.every((other = '') => !scripts?.[other] || path.includes(other) || runsOnce(other, path));
  };
  // In Vite's templates, nothing else checks the types.
  const build = /\b(?:vue-)?tsc\b/.test(String(scripts?.build)) ? ['build'] : [];
  return NAMES.map((usual) => {
    const names = usual.includes('typecheck') ? [...usual, ...build] : usual;
    return names.find((candidate) => runsOnce(candidate) && !REWRITES.test(String(scripts?.[candidate])));
  });
}

function make(root: string): ByKind {
  const text = ['GNUmakefile', 'makefile', 'Makefile'].map((name) => readIfThere(join(root, name))).find(Boolean) ?? '';
  return NAMES.map((names) => {
    // `check` is the GNU name for the tests.
    const name = (names.includes('test') ? [...names, 'check'] : names).find((target) => {
      const rule = new RegExp(`^${target}[ \\t]*:(?!:?=)(.*)((?:\\r?\\n\\t.*)*)`, 'm').exec(text);
      const [, needs = '', recipe = ''] = rule ?? [];
      const commands = recipe
        .trim()
        .replace(/^\s*[@-]/gm, '')
        .replace(/\r?\n/g, ';');
      const doesWork = needs.replace(/#.*/, '').trim() !== '' || !PLACEHOLDER.test(commands);
      return doesWork && !target.includes(':') && !NEVER_ENDS.test(commands) && !REWRITES.test(commands);
    });
    return name && `make ${name}`;
  });
}

function go(root: string): ByKind {
  return existsSync(join(root, 'go.mod')) ? ['go vet ./...', undefined, 'go test ./...'] : [];
}

function rust(root: string): ByKind {
  const has = (name: string) => existsSync(join(root, name));
  if (!has('Cargo.toml')) return [];
  const manifest = readIfThere(join(root, 'Cargo.toml'));
  const usesClippy = has('clippy.toml') || has('.clippy.toml') || /lints\.clippy/.test(manifest);
  // By itself cargo takes only the root package, or the default members.
  const all = /^\s*(?:\[\s*workspace\s*[\].]|workspace\.\w+\s*=)/m.test(manifest) ? ' --workspace' : '';
  return [usesClippy ? `cargo clippy${all}` : undefined, undefined, `cargo test${all && `${all} --no-fail-fast`}`];
}

/** Maven's `test` would leave out integration tests, and a Gradle daemon would outlive the check. */
const JAVA_TOOLS = [
  { program: 'mvn', args: '-B verify', ending: 'cmd', manifests: ['pom.xml'] },
  {
    program: 'gradle',
    args: 'check --no-daemon --console=plain',
    ending: 'bat',
    manifests: ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'],
  },
];

function java(root: string): ByKind {
  const has = (name: string) => existsSync(join(root, name));
  const tools = JAVA_TOOLS.filter(({ manifests }) => manifests.some(has)).map(({ program, args, ending }) => {
    const file = process.platform === 'win32' ? `${program}w.${ending}` : `${program}w`;
    return { program, args, wrapper: has(file) ? commandFor(root, file) : undefined };
  });
  const tool = tools.find(({ wrapper }) => wrapper) ?? tools[0];
  return [undefined, undefined, tool && `${tool.wrapper ?? tool.program} ${tool.args}`];
}

/** A script that was committed on Windows often lacks the right to be run. */
function commandFor(root: string, script: string): string {
  if (process.platform === 'win32') return `.\\${script}`;
  return statSync(join(root, script)).mode & 0o100 ? `./${script}` : `sh ./${script}`;
}
