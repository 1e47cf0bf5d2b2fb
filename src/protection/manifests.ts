import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { stringify as stringifyToml } from 'smol-toml';
import { scriptsByName, workspacesOf } from '../packages/manifest.ts';
import { parseToml } from '../packages/toml.ts';
import { asObject, parseObject, printJson, valueAt } from '../text/json.ts';

/**
 * A manifest is protected only in the parts that decide how checks run, so that adding a dependency stalls nobody.
 * This gives the edited `text` with those parts put back, and the `edit` to them; or nothing if it leaves them alone.
 * Until the project has tests, such parts may be added freely.
 */
export type PutBack = (
  approved: string,
  edited: string,
  hasTests: boolean,
) => { text: string; edit: string } | undefined;

type Json = Record<string, unknown>;
/** The keys that lead to one protected value. */
type Part = readonly string[];

const words = (text: string) => text.trim().split(/\s+/);
const dotted = (text: string): Part[] => words(text).map((part) => part.split('.'));

const RUNNER_KEYS = dotted(`jest mocha ava tap vitest c8 nyc babel eslintConfig eslintIgnore prettier stylelint xo
  standard wireit nx config packageManager`);
const DEPENDENCY_KEYS = dotted('dependencies devDependencies optionalDependencies');
const OVERRIDE_KEYS = dotted('overrides resolutions pnpm.overrides');
const PYPROJECT_KEYS = dotted(`tool.pytest tool.coverage tool.ruff tool.mypy tool.pyright tool.basedpyright tool.ty
  tool.pylint tool.black tool.isort tool.tox tool.poe tool.taskipy tool.pdm.scripts tool.hatch.envs
  project.entry-points.pytest11`);
const CARGO_KEYS = dotted(`lints workspace.lints workspace.default-members workspace.exclude profile.test test
  patch replace package.autotests lib.test lib.doctest lib.harness`);

/** The package manager runs these unasked during `setup`. */
const INSTALL_SCRIPTS = /^(?:(?:pre|post)?(?:install|prepare)|prepublish|dependencies)$/;
const PLACEHOLDER = 'echo "Error: no test specified" && exit 1';
/** A version that stands for other code than the registry has under that name. */
const STAND_IN = /"(?:(?:file|link|portal|patch|npm|github|git\S*?|https?):|\.{0,2}\/)/;

export function manifestType(path: string): PutBack | undefined {
  // A build may apply any such script, and its conventions lie in others.
  if (/\.gradle(?:\.kts)?$/.test(path))
    return lines(
      /\b(?:ignoreFailures|onlyIf|enableAssertions|(?:isE|e)nabled\s*=?\s*false|(?:ex|in)clude(?:Tags|Test\w*))\b/,
    );
  switch (posix.basename(path)) {
    case 'package.json':
      return structured(parseObject, printJson, partsOfPackage);
    case 'pyproject.toml':
      return structured(parseToml, printToml, () => PYPROJECT_KEYS);
    case 'Cargo.toml':
      return structured(parseToml, printToml, () => CARGO_KEYS);
    case 'setup.cfg':
      return sections(/^\[\s*(?:tool:pytest|coverage:|flake8|mypy|pylint|isort|pycodestyle)/);
    case 'pom.xml':
      return lines(
        /<(?:skip\w*|maven\.test\.[\w.]+|testFailureIgnore|enableAssertions|test|excludedGroups|(?:ex|in)clude)>|[\s>]-(?:da|disableassertions)\b/,
      );
    case 'go.mod':
    case 'go.work':
      return replacements;
    default:
      return undefined;
  }
}

/** The commands of a package.json's scripts. */
export function scriptsOf(text: string): string[] {
  return Object.values(scriptsByName(text)).map(String);
}

/** The commands of those scripts that one of `commands` calls by name. */
export function scriptsCalled(text: string, commands: readonly string[]): string[] {
  const words = new Set(commands.flatMap((command) => command.split(/[\s"';&|()]+/)));
  const scripts = Object.entries(scriptsByName(text));
  return scripts.flatMap(([name, command]) => (words.has(name) ? [String(command)] : []));
}

function partsOfPackage(approved: Json, edited: Json): Part[] {
  const keysOf = (manifest: Json, part: Part) => Object.keys(asObject(valueAt(manifest, ...part)) ?? {});
  const oldScripts = keysOf(approved, ['scripts']);
  const scripts = [...new Set([...oldScripts, ...keysOf(edited, ['scripts'])])].filter(
    (name) =>
      INSTALL_SCRIPTS.test(name) ||
      (oldScripts.includes(name.replace(/^(?:pre|post)/, '')) && /^(?:pre|post)/.test(name)) ||
      (oldScripts.includes(name) && valueAt(approved, 'scripts', name) !== PLACEHOLDER),
  );

  // Upgrading a runner is ordinary work. Swapping it for something else under the same name is not.
  const isStandIn = (manifest: Json, part: Part) => STAND_IN.test(JSON.stringify(valueAt(manifest, ...part) ?? null));
  const known = new Set(DEPENDENCY_KEYS.flatMap((part) => keysOf(approved, part)));
  const swapped = [
    ...DEPENDENCY_KEYS.flatMap((part) =>
      keysOf(edited, part).flatMap((name) => (known.has(name) ? [[...part, name]] : [])),
    ),
    ...OVERRIDE_KEYS.flatMap((part) => keysOf(edited, part).map((name) => [...part, name])),
  ].filter((part) => isStandIn(edited, part) && !isStandIn(approved, part));

  // A package that leaves the workspace takes its tests out of `npm test --workspaces`. One that joins it is welcome.
  const [before, after] = [workspacesOf(approved), workspacesOf(edited)];
  const narrowed =
    before.some((glob) => !after.includes(glob)) ||
    after.some((glob) => glob.startsWith('!') && !before.includes(glob));

  return [
    ...scripts.map((name) => ['scripts', name]),
    ...RUNNER_KEYS,
    ...swapped,
    ...(narrowed ? [['workspaces']] : []),
  ];
}

/** For a manifest that can be parsed, so that no other spelling of a key gets past. */
function structured(
  parse: (text: string) => Json | undefined,
  print: (manifest: Json, like: string) => string,
  partsOf: (approved: Json, edited: Json) => readonly Part[],
): PutBack {
  return (approvedText, editedText, hasTests) => {
    const [approved, edited] = [parse(approvedText) ?? {}, parse(editedText)];
    // A manifest that we cannot parse counts as edited, since a more lenient tool may still read it.
    if (!edited) return approvedText === '' && !hasTests ? undefined : { text: approvedText, edit: editedText };

    const changed = partsOf(approved, edited).filter((part) => {
      const old = valueAt(approved, ...part);
      return (hasTests || old !== undefined) && !isDeepStrictEqual(old, valueAt(edited, ...part));
    });
    if (changed.length === 0) return undefined;
    const edit = JSON.stringify(changed.map((part) => [part, valueAt(edited, ...part)]));
    const restored = changed.reduce((manifest, part) => withValue(manifest, part, valueAt(approved, ...part)), edited);
    // A formatter among the gates must find no fault with a text that we made.
    const isAsApproved = approvedText !== '' && print(restored, '') === print(approved, '');
    return { text: isAsApproved ? approvedText : print(restored, editedText), edit };
  };
}

/** A copy with one value replaced, or removed together with the tables that this leaves empty. */
function withValue(table: Json, [key = '', ...rest]: Part, value: unknown): Json {
  const inner = rest.length > 0 ? withValue(asObject(table[key]) ?? {}, rest, value) : value;
  const isGone = inner === undefined || (rest.length > 0 && isDeepStrictEqual(inner, {}));
  const { [key]: _old, ...others } = table;
  return isGone ? others : { ...table, [key]: inner };
}

function printToml(manifest: Json): string {
  return stringifyToml(manifest);
}

/** For INI files, whose protected parts are whole sections. Everything else keeps its bytes. */
function sections(isProtected: RegExp): PutBack {
  const split = (text: string) => {
    const parts = text.split(/^(?=[ \t]*\[)/m);
    const guarded = parts.filter((part) => isProtected.test(part.trim()));
    return {
      guarded: guarded.map((part) => part.trim()).join('\n\n'),
      rest: parts.filter((part) => !guarded.includes(part)).join(''),
    };
  };
  return (approvedText, editedText, hasTests) => {
    const [approved, edited] = [split(approvedText), split(editedText)];
    if (approved.guarded === edited.guarded || (!hasTests && approved.guarded === '')) return undefined;
    return { text: `${edited.rest}\n${approved.guarded}\n`, edit: edited.guarded };
  };
}

/** Swapping a module for other code under the same name is an edit. A new dependency may come from anywhere. */
const replacements: PutBack = (approvedText, editedText, hasTests) => {
  const isKnown = (line: string) => {
    const [, module] = /^\s*(?:replace\s+)?(\S+).*=>/.exec(line) ?? [];
    // A go.work does not list what its modules require.
    const isWorkspace = !/^module\s/m.test(editedText);
    return module !== undefined && (isWorkspace || approvedText.split(/\s+/).includes(module));
  };
  return lines({ test: isKnown })(approvedText, editedText, hasTests);
};

/** For build files that are programs. A line that can switch tests off counts as an edit to the whole file. */
function lines(isProtected: Pick<RegExp, 'test'>): PutBack {
  const guarded = (text: string) =>
    text
      .split('\n')
      .flatMap((line) => (isProtected.test(line) ? [line.trim()] : []))
      .join('\n');
  return (approvedText, editedText, hasTests) => {
    const [approved, edit] = [guarded(approvedText), guarded(editedText)];
    return approved === edit || (!hasTests && approved === '') ? undefined : { text: approvedText, edit };
  };
}
