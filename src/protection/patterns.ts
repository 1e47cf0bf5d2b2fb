import { posix } from 'node:path';
import { type Goal, isAt } from '../engine/goal.ts';
import type { ProtectedEdit } from '../engine/results.ts';
import { matches } from '../files/globs.ts';
import { HOST_SETTINGS } from '../hosts/table.ts';
import { anyOf, escapeRegExp } from '../text/text.ts';

const SNAPSHOT =
  /\.snap(?:shot)?$|\.ambr$|(?:^|\/)(?:__(?:image_|file_)?snapshots__|__screenshots__|[^/]+\.(?:spec|test)\.\w+-snapshots)\//;
const FIXTURE_FOLDER = /(?:^|\/)(?:testdata|fixtures|__fixtures__)\//;
const TEST_FOLDER = anyOf([/(?:^|\/)(?:[Tt]ests?|__tests__|spec|e2e|cypress)\//, FIXTURE_FOLDER]);
const TEST_NAME = anyOf([
  /[._-](?:test|spec|test-d|cy|e2e)\.[cm]?[jt]sx?$|^tests?(?:[._-].*)?\.[cm]?[jt]sx?$/,
  /^test_.*\.py$|_test\.py$|^tests?\.py$/,
  /_test\.go$|^tests?\.rs$|_tests?\.rs$|_(?:spec|test)\.rb$|\.bats$/,
  /^Test[A-Z].*\.(?:java|kt)$|(?:Tests?|[a-z\d]IT|TestCase)\.(?:java|kt|cs)$/,
]);

// On macOS and Windows a tool finds its settings whatever their case, so these patterns ignore it.

/** Files that a runner loads unasked, wherever they lie, and those that Python would take for the runner itself. */
const LOADED_UNASKED = anyOf(
  [
    /(?:^|\/)(?:conftest\.py|(?:site|user)customize(?:\/__init__)?\.py|site-packages\/[^/]+\.pth|__mocks__\/.*|node_modules\/\.bin\/.*)$/,
    /(?:^|\/)(?:META-INF\/services\/org\.(?:junit|testng)\.[\w.]+|[^/]+\.(?:dist|egg)-info\/entry_points\.txt)$/,
    /^(?:src\/)?(?:_?pytest|unittest|doctest|pluggy|hypothesis|mypy|ruff)(?:\.py|\/.*\.py)$/,
  ],
  'i',
);
const CONFIG_NAME = anyOf(
  [
    /^(?:vitest|vite|jest|playwright|cypress|karma|ava|wdio|babel|web-test-runner)(?:\.[\w-]+)*[.-](?:config|conf|workspace|projects|setup)(?:\.[\w-]+)+$/,
    /^(?:setupTests|setup-tests|test-setup)\.\w+$|^\.(?:mocha|babel|swc|nyc|c8|tap|coverage)rc(?:\.\w+)?$|^node\.config\.json$/,
    /^(?:eslint|prettier|stylelint|oxlint)\.config\.\w+$|^\.(?:eslint|prettier|stylelint|oxlint)(?:rc(?:\.\w+)?|ignore)$/,
    /^\.?(?:biome|deno)\.jsonc?$|^[jt]sconfig(?:\..+)?\.json$|^(?:turbo|nx|lerna|eslint-suppressions)\.json$/,
    /^\.(?:npm|yarn)rc(?:\.yml)?$|^\.pnpmfile\.[cm]js$|^pnpm-workspace\.yaml$|^(?:bunfig|uv)\.toml$/,
    /^\.?(?:pytest|tox|mypy)\.(?:ini|toml)$|^\.?ruff\.toml$|^\.flake8$|^\.?pylintrc$|^pyrightconfig\.json$|^noxfile\.py$/,
    /^\.golangci\.\w+$|^\.?(?:clippy|rustfmt|nextest)\.toml$|^junit-platform\.properties$|^testng\.xml$|^(?:gradlew|mvnw)(?:\.\w+)?$/,
    /^\.rspec$|^\.rubocop\.yml$|^\.shellcheckrc$|^phpunit\.xml(?:\.dist)?$/,
  ],
  'i',
);
const CONFIG_PATH =
  /(?:^|\/)(?:\.cargo\/config(?:\.toml)?|\.mvn\/(?:\w+\.config|extensions\.xml|wrapper\/.*)|gradle\/wrapper\/.*|\.yarn\/(?:releases|plugins)\/.*)$/i;
const SETTINGS = anyOf(
  [
    /(?:^|\/)(?:tillgreen\.yaml|\.tillgreen(?:\/.*)?)$/,
    ...HOST_SETTINGS.map((file) => new RegExp(`(?:^|/)${escapeRegExp(file)}$`)),
  ],
  'i',
);

const SCRIPT_NAME = /^(?:run[_-]?)?(?:test|check|verify)/;
/** Everyday words that only begin like a script's name. */
const PRODUCT_NAME = /^(?:check[_-]?(?:out|box|list|sum|point|mark|in\b)|testimon)/i;
const SHELL_SCRIPT = /\.(?:sh|bash|zsh|ps1|cmd|bat)$/;
const WHOLE_WORD_SCRIPT =
  /^(?:run[_-]?)?(?:tests?|checks?|verify)(?:(?:[._-].*)?\.(?:[cm]?[jt]s|py|rb|pl)|[_-][\w-]*)?$/;
const SCRIPT_FOLDER = /(?:^|\/)(?:scripts?|bin|tools|\.?ci)$/;
/** Other names that a script must be run by a check to be protected under. */
const CHECKING_WORD = /(?:^|[._-])(?:tests?|checks?|verify|lint|typecheck|ci|e2e|smoke)(?:[._-]|$)/;
/** A file that a command runs: after an interpreter and its flags, or as the command itself. */
const RUNS_FILE =
  /(?:\b(?:node|tsx|ts-node|bun|deno|python3?|ruby|perl|pwsh|(?:ba|z)?sh|uv)(?:\s+(?:run|-[\w=./-]+))*\s+|(?:^|[;&|])\s*(?:\w+=\S*\s+)*(?=[\w.-]+\/))["']?(?:\.\/)?([\w./-]+)/gm;
const RUNS_RECIPE = /\b(?:make|just|task)\b[^;&|\n]*\b(?:test|check|lint|verify|ci)/;
const RECIPES = /^(?:(?:GNU)?makefile|\.?justfile|Taskfile\.ya?ml)$/i;

export type Kind = ProtectedEdit['kind'];

export function isTest(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_NAME.test(posix.basename(path));
}

export function isFixture(path: string): boolean {
  return FIXTURE_FOLDER.test(path);
}

export function isData(path: string): boolean {
  return /\.(?:jsonc?|ya?ml|toml|txt|csv|tsv|xml|md|html)$/.test(path);
}

export function isScriptName(path: string): boolean {
  const name = posix.basename(path);
  return SCRIPT_NAME.test(name) || CHECKING_WORD.test(name);
}

export function isLoadedUnasked(path: string): boolean {
  return LOADED_UNASKED.test(path);
}

/**
 * Says how a path, relative to the project's root, is protected as a whole. `scripts` are the commands of the
 * project's package.json, which name scripts as the goal's own commands do.
 */
export function protectionOf(goal: Goal, scripts: readonly string[]): (path: string) => Kind | undefined {
  const commands = [...commandsOf(goal), ...scripts].join('\n');
  const filesRun = new Set([...commands.matchAll(RUNS_FILE)].map(([, file]) => file));
  const namedTests = new Set(goal.tasks.flatMap(({ conditions }) => conditions.flatMap((entry) => entry.test ?? [])));
  const runsRecipes = RUNS_RECIPE.test(commands);

  // `src/verify.ts` is product code, unless a check runs it. `checkout.ts` is even then.
  const isScript = (path: string, name: string) => {
    if (PRODUCT_NAME.test(name)) return false;
    if (filesRun.has(path)) return SCRIPT_NAME.test(name) || CHECKING_WORD.test(name);
    if (!SCRIPT_NAME.test(name)) return false;
    if (SHELL_SCRIPT.test(name) || (path === name && WHOLE_WORD_SCRIPT.test(name))) return true;
    return SCRIPT_FOLDER.test(posix.dirname(path)) && WHOLE_WORD_SCRIPT.test(name.replace(/[A-Z]/g, '-$&'));
  };

  return (path) => {
    const name = posix.basename(path);
    if (isAt(path, goal.path) || (SETTINGS.test(path) && !isFixture(path))) return 'settings';
    if (matches(path, goal.protect) || namedTests.has(path)) return 'test';
    if (LOADED_UNASKED.test(path) || CONFIG_NAME.test(name) || CONFIG_PATH.test(path)) return 'config';
    if (runsRecipes && RECIPES.test(name)) return 'config';
    if (SNAPSHOT.test(path)) return 'snapshot';
    return isTest(path) || isScript(path, name) ? 'test' : undefined;
  };
}

export function commandsOf({ gates, acceptance, tasks }: Goal): Set<string> {
  const conditions = tasks.flatMap((task) => task.conditions);
  return new Set([...gates, ...acceptance, ...conditions.flatMap((entry) => entry.run ?? [])]);
}
