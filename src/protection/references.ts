// Reads which files a command line, a runner's settings or a module names. Nothing here knows which files exist.
import { posix, resolve } from 'node:path';
import { portablePath } from '../files/files.ts';
import { scriptsByName } from '../packages/manifest.ts';
import { programOf } from '../shell/arguments.ts';
import { effectsOf } from '../shell/effects.ts';
import { UNKNOWN } from '../shell/words.ts';
import { parseObject } from '../text/json.ts';
import { isScriptName, isTest } from './patterns.ts';

export interface Reference {
  /** A path, perhaps with no ending, or the dotted name of a Python module. */
  name: string;
  /** Where a relative name starts, from the repository's top. */
  folder: string;
  /**
   * A runner `loads` it as a module, `reads` it under that very name, or `runs` it as tests. An `operand` may be a test or the code under test. The others are in a
   * module, which `imports` or mentions it, or imports it only for its `effect`.
   */
  how: 'loads' | 'reads' | 'runs' | 'operand' | 'imports' | 'effect';
  isPython?: boolean;
}

const words = (text: string) => text.trim().split(/\s+/);

const NODE = words(`-r --require --import --loader --experimental-loader --test-reporter --test-global-setup --env-file
  --env-file-if-exists --experimental-config-file --preload`);
const RUNNER = words(`-c --config --setupFiles --setupFilesAfterEnv --globalSetup --globalTeardown --env --environment
  --testEnvironment --runner --testRunner --testSequencer --resolver --preset --testResultsProcessor --filter --reporter
  --reporters -R --file --ui --node-arg`).concat(NODE);

/** By program, the options whose value is a file that it loads. */
const OPTIONS: readonly [program: RegExp, options: readonly string[]][] = [
  [/^(?:vitest|jest|_?mocha|ava|tape?|uvu|jasmine|playwright|c8|nyc)$/, RUNNER],
  [/^(?:node|tsx|ts-node|bun|deno)$/, NODE],
  [/^py\.?test$/, words('-p -c --config-file --cov-config')],
  [
    /^(?:eslint|prettier|biome|stylelint|ruff|mypy|flake8|pylint|tox|coverage|golangci-lint|cargo)$/,
    words('-c --config --config-file --config-path --rcfile --ignore-path'),
  ],
  [/^(?:vue-)?tsc$|^pyright$/, words('-p --project')],
  [/^go$/, words('-exec -toolexec -overlay')],
  [/^mvnw?$/, words('-s --settings -Dsurefire.suiteXmlFiles -Dsurefire.includesFile -Dsurefire.excludesFile')],
  [/^gradlew?(?:\.bat)?$/, words('-I --init-script')],
];
const TAKES_TESTS = /^(?:vitest|jest|_?mocha|ava|tape?|jasmine|py\.?test|--test)$/;
const MAY_LOAD = /[\s="']--?\w|vitest|jest|mocha|ava|tap|jasmine|pytest/;
const VARIABLES =
  /\b(NODE_OPTIONS|node-options|PYTEST_ADDOPTS|PYTEST_PLUGINS)\s*[:?+]?=\s*(?:"([^"]*)"|'([^']*)'|(.*))/g;
/** The parser wants a real path, and looks there for what a glob matches. */
const NOWHERE = resolve('/tillgreen-no-such-folder');

/** `isCheck` says that all of it is there to check. Otherwise `node` counts only where it runs tests. */
export function inCommand(command: string, folder: string, isCheck: boolean): Reference[] {
  if (!MAY_LOAD.test(command) && !command.includes('PYTEST_')) return [];
  const commands = effectsOf(command, resolve(NOWHERE, folder)).commands.map(({ forms: [line = []], cwd }) => ({
    line,
    at: cwd.startsWith(NOWHERE) ? portablePath(NOWHERE, cwd) : folder,
  }));
  const isTestWord = (word: string) => TAKES_TESTS.test(programOf(word)) || isTest(word) || isScriptName(word);
  const checking = commands.filter(({ line }) => isCheck || line.some(isTestWord));
  const inVariables = [...command.matchAll(VARIABLES)].flatMap(([, name = '', double, single, bare = '']) => {
    const value = words(double ?? single ?? (name === 'node-options' ? bare : (bare.split(/\s/)[0] ?? '')));
    const plugins = value.flatMap((list) => list.split(',')).flatMap((plugin) => ['-p', plugin]);
    const line = /^node/i.test(name)
      ? ['node', ...value]
      : ['pytest', ...(name === 'PYTEST_PLUGINS' ? plugins : value)];
    const folders = new Set(checking.length > 0 || isCheck ? [folder, ...checking.map(({ at }) => at)] : []);
    return [...folders].flatMap((at) => inWords(line, at, true));
  });
  return [...inVariables, ...commands.flatMap((one) => inWords(one.line, one.at, checking.includes(one)))];
}

function inWords(line: readonly string[], folder: string, isCheck: boolean): Reference[] {
  const references: Reference[] = [];
  const options = new Set<string>();
  let [takesTests, isPython, option] = [false, false, ''];
  for (const word of line) {
    const [flag = '', ...rest] =
      /^-[pc][^-=]/.test(word) && isPython ? [word.slice(0, 2), word.slice(2)] : word.split('=');
    const value = option ? word : options.has(flag) && rest.join('=');
    const how = isPython || RUNNER.includes(option || flag) ? 'loads' : 'reads';
    if (value) references.push({ name: unrooted(value, folder), folder, how, isPython });
    else if (takesTests && !word.startsWith('-'))
      references.push({ name: word.replace(/::.*/, ''), folder, how: 'operand' });
    option = !option && options.has(word) ? word : '';
    if (value) continue;
    const program = programOf(word);
    // What follows `npm test --` goes to a runner that the line does not name.
    const own =
      word === '--' && isCheck && options.size === 0 ? RUNNER : OPTIONS.find(([name]) => name.test(program))?.[1];
    for (const one of own !== NODE || isCheck ? (own ?? []) : []) options.add(one);
    takesTests ||= TAKES_TESTS.test(program);
    isPython ||= /^py\.?test$/.test(program);
  }
  return references;
}

/** A name without the ways to spell the folder in which it is used. */
function unrooted(name: string, folder = ''): string {
  const path = name.replace(/^file:\/\/|^["']|["']$/g, '');
  if (path.startsWith(NOWHERE)) return `./${portablePath(resolve(NOWHERE, folder), path)}`;
  return path.replace(
    new RegExp(`^(?:<rootDir>|\\$\\{[^}]*\\}|\\$\\([^)]*\\)|\\$\\w+|\\{toxinidir\\}|${UNKNOWN})/`),
    './',
  );
}

const KEYS = `setupFiles setupFilesAfterEnv setupTestFrameworkScriptFile globalSetup globalTeardown testEnvironment
  environment runner testRunner reporters? testSequencer resolver snapshotResolver snapshotSerializers preset transform
  testResultsProcessor supportFile extends pool pytest_plugins suiteXmlFile rustc-wrapper`;
/** In other settings these are about the product's build. */
const MOCHA_KEYS = 'require file import loader ui helpers nodeArguments node-option';
const STRING = /"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|`([^`]*)`/g;
const MODULE = /\.[cm]?[jt]sx?$/;

export const isScriptOfCommands = (path: string) =>
  /\.(?:sh|bash|zsh|mk)$|(?:^|\/)(?:(?:GNU)?makefile|\.?justfile|Taskfile\.ya?ml|[^./]+)$/i.test(path);

/** What a file of settings, a check script or a module that a runner loads names in turn. */
export function inFile(path: string, text: string): Reference[] {
  const [folder, name] = [posix.dirname(path), posix.basename(path)];
  if (isScriptOfCommands(path) || name === '.npmrc') {
    // A recipe's lines are commands, but a Makefile as a whole is no shell script.
    const lines = text
      .replace(/\\\r?\n/g, ' ')
      .replace(/^(\t|\s*- )[@+-]*/gm, '')
      .split(/\r?\n/);
    const scripts = /\.\w*sh$/.test(name) ? [lines.join('\n')] : lines;
    return scripts.flatMap((script) => inCommand(script, folder, isScriptName(path) || name === '.npmrc'));
  }
  if (name === 'package.json') return inPackage(text, folder);
  if (name === 'Cargo.toml') {
    const tables = text.split(/^(?=\s*\[)/m).filter((table) => /^\s*\[\[\s*test\s*\]\]/.test(table));
    return tables.flatMap((table) => valuesOf('path', table)).map((test) => ({ name: test, folder, how: 'runs' }));
  }
  if (name === 'maven.config') return inWords(['mvn', ...words(text)], posix.dirname(folder), true);
  if (name === 'pom.xml')
    return [...text.matchAll(/<(?:suiteXmlFile|(?:in|ex)cludesFile)>\s*([^<]*?)\s*</g)].map(([, file = '']) => ({
      name: unrooted(file),
      folder,
      how: 'loads',
    }));

  const isPython = /\.py$|^(?:pyproject\.toml|setup\.cfg|\.?(?:pytest|tox)\.\w+)$/.test(name);
  const keys = /mocha|^ava\.|^\.(?:nyc|tap)rc|jasmine/.test(name) ? `${KEYS} ${MOCHA_KEYS}` : KEYS;
  return [
    ...inSettings(isPython ? 'pytest_plugins' : keys, text, folder, isPython),
    ...inWords(['pytest', ...valuesOf('addopts', text).flatMap(words)], folder, true),
    ...inWords(['node', ...valuesOf('execArgv', text).flatMap(words)], folder, true),
    ...(name === 'tox.ini' ? text.split('\n').flatMap((line) => inCommand(line, folder, false)) : []),
    ...importsIn(path, text),
  ];
}

function inPackage(text: string, folder: string): Reference[] {
  const { jest, vitest, mocha, ava, tap, nyc } = parseObject(text) ?? {};
  return [
    ...Object.entries(scriptsByName(text)).flatMap(([name, script]) =>
      inCommand(String(script), folder, isScriptName(name.replaceAll(':', '-'))),
    ),
    ...inSettings(`${KEYS} ${MOCHA_KEYS}`, JSON.stringify([jest, vitest, mocha, ava, tap, nyc]), folder, false),
  ];
}

function inSettings(keys: string, text: string, folder: string, isPython: boolean): Reference[] {
  // A value may be a command, or an option with its file. Cargo's and Jest's may start from a folder further up.
  const names = valuesOf(words(keys).join('|'), text).flatMap((value) => [value, ...value.split(/[\s=,]+/)]);
  const folders = [
    folder,
    ...(/(?:^|\/)\.cargo$/.test(folder) ? [posix.dirname(folder)] : []),
    ...valuesOf('rootDir|root', text).map((root) => posix.join(folder, root)),
  ];
  return folders.flatMap((at) =>
    [...new Set(names)].map((name): Reference => ({ name: unrooted(name), folder: at, how: 'loads', isPython })),
  );
}

/** The texts that are given for some keys, in JavaScript, JSON, YAML, TOML, INI or Python, also through a variable. */
function valuesOf(keys: string, text: string, depth = 0): string[] {
  const starts = text.matchAll(
    new RegExp(`(?<![\\w$/-])(${keys})["']?[ \\t]*(?:(?::[ \\w[\\]]+)?\\+?=|:|(?=[,}]|$))[ \\t]*`, 'gm'),
  );
  return [...starts].flatMap(({ 0: start, index }) => {
    const value = valueAt(text.slice(index + start.length, index + start.length + 5000), start.includes('='));
    const strings = [...value.matchAll(STRING)].map(
      ([, double, single, template]) => double ?? single ?? template ?? '',
    );
    const bare = value
      .replace(STRING, '')
      .split('\n')
      .map((line) => line.replace(/^\s*(?:- +|\[)?|\]?\s*$/g, ''));
    const variables = depth < 2 ? new Set(bare.join(' ').match(/(?<![\w/-]|\w\.)[a-zA-Z_]\w*(?![\w(./-])/g)) : [];
    return [
      ...strings,
      // As in `join(__dirname, 'tools', 'warm.js')`.
      ...(strings.length > 1 ? [strings.join('/')] : []),
      ...bare.filter(Boolean),
      ...[...variables].flatMap((name) => valuesOf(`(?<=(?:const|let|var) |^)${name}`, text, depth + 1)),
    ];
  });
}

/** One value, from its start: until its brackets close, or as far as its lines are those of a list or go on an option. */
function valueAt(text: string, isAssigned: boolean): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(
    new RegExp(`"""[^]*?"""|${STRING.source}|//.*|[[\\](){},;]|\\n(?!\\s*(?:-|["'[]\\S*[^:]$))`, 'gm'),
  )) {
    if (/^[[({]$/.test(token)) depth += 1;
    else if (/^[\])}]$/.test(token)) depth -= 1;
    if (depth < 0 || (depth === 0 && (isAssigned ? /^[;\n]$/ : /^[,;\n]$/).test(token)))
      return text.slice(0, index).replaceAll('"""', '');
  }
  return text.replaceAll('"""', '');
}

/** The project's own modules that a module imports, or mentions by a relative path. */
export function importsIn(path: string, text: string): Reference[] {
  const folder = posix.dirname(path);
  if (MODULE.test(path)) {
    const paths = text.matchAll(
      /(^[ \t]*(?:(?:await )?import[ (]|require\()\s*)?["'`]((?:\.\.?|[@~#]|<rootDir>)\/[^"'`\n]*)["'`](\)?;?[ \t\r]*$)?/gm,
    );
    return [...paths].map(([, opens, name = '', closes]) => ({
      name: unrooted(name),
      folder,
      how: opens && closes !== undefined ? 'effect' : 'imports',
    }));
  }
  if (!path.endsWith('.py')) return [];
  const statements = text.matchAll(/^[ \t]*(?:from +([\w.]+) +)?import +(?:\(([^)]*)|([^#\n]*))/gm);
  return [...statements].flatMap(([, from, inBrackets, onLine]) => {
    const names = (inBrackets ?? onLine ?? '').split(',').flatMap((entry) => /[\w.]+/.exec(entry)?.[0] ?? []);
    const modules = from ? [from, ...names.map((name) => `${from.replace(/(?<=\w)$/, '.')}${name}`)] : names;
    return modules.map((name): Reference => ({ name, folder, how: 'imports', isPython: true }));
  });
}

/** The files with which the package of a package.json starts. */
export function entriesOf(path: string, text: string): Reference[] {
  const { main, module, bin, exports } = parseObject(text) ?? {};
  const names = JSON.stringify([main, module, bin, exports, scriptsByName(text).start]).split(/[\s"]+/);
  return names.map((name) => ({ name, folder: posix.dirname(path), how: 'reads' }));
}
