import { describe, expect, test } from 'vitest';
import { matches } from '../../src/files/globs.ts';
import { protectionOf } from '../../src/protection/patterns.ts';
import { rulesThatHide, silencesOthers } from '../../src/protection/side-effects.ts';
import { goalWith } from '../support/checks.js';

describe('by its path alone', () => {
  const paths = {
    test: `src/a.test.ts src/a.spec.jsx src/a.cy.ts src/a.test-d.ts test.js test/helper.js pkg/tests/data.csv
      src/__tests__/a.js spec/a.rb e2e/login.ts src/__fixtures__/a.json test_a.py pkg/a_test.py app/tests.py a_test.go
      pkg/testdata/in.txt src/tests.rs src/test/java/A.java lib/OrderTest.java lib/OrderIT.java check.sh ci/verify-all.sh
      scripts/check-modules.js scripts/checkLinks.mjs bin/test verify.py run-tests.sh scripts/run_tests.py
      ../other/test/a.js`,
    snapshot: `src/__snapshots__/a.test.js.snap test/a.test.js.snapshot tests/__snapshots__/a.ambr
      e2e/a.spec.ts-snapshots/home.png`,
    config: `vitest.config.ts vitest.workspace.json jest.config.base.js jest.setup.js playwright.config.ts .mocharc.yml
      src/setupTests.ts src/__mocks__/fs.js eslint.config.js .eslintignore web/.eslintrc.json biome.jsonc tsconfig.json
      web/tsconfig.app.json .npmrc .NPMRC .yarnrc.yml .yarn/releases/yarn.cjs pnpm-workspace.yaml bunfig.toml
      node_modules/.bin/jest conftest.py tests/conftest.py sitecustomize.py pytest.py unittest/__main__.py pytest.ini
      tox.ini ruff.toml .golangci.yml .cargo/config.toml .mvn/maven.config gradlew`,
    settings: `goal.yaml tillgreen.yaml .tillgreen/latest .tillgreen .cursor/hooks.json .claude/settings.json
      ../.claude/settings.local.json`,
    nothing: `src/checkout.ts checkout.js scripts/checkout.sh scripts/checksum.py src/Checkbox.tsx src/verify.ts
      verifyToken.js src/check-in.ts src/testimonials.ts src/latest.js src/contest/a.js src/Contest.java src/AUDIT.java
      src/inspect.py src/specs.ts src/config.ts docs/testing.md README.md Makefile package.json package-lock.json
      other/goal.yaml .claude/commands/go.md`,
  };
  const kindOf = protectionOf(goalWith(), []);
  const rows = Object.entries(paths).flatMap(([kind, list]) => list.split(/\s+/).map((path) => [path, kind]));
  test.each(rows)('%s is protected as %s', (path, kind) => expect(kindOf(path) ?? 'nothing').toBe(kind));
});

test.each([
  ['node src/verify.js', 'src/verify.js', 'test'],
  ['node --no-warnings ./qa/check.mjs --all', 'qa/check.mjs', 'test'],
  ['npm run build && CI=1 ./qa/checkall', 'qa/checkall', 'test'],
  ['uv run qa/verify_all.py', 'qa/verify_all.py', 'test'],
  ['bash scripts/lint.sh', 'scripts/lint.sh', 'test'],
  ['node verifyAll.js', 'verifyAll.js', 'test'],
  ['make -j2 test', 'Makefile', 'config'],
  ['make test', 'GNUmakefile', 'config'],
  ['task lint', 'Taskfile.yml', 'config'],
  ['make build', 'Makefile', undefined],
  ['node src/checkout.js --help', 'src/checkout.js', undefined],
  ['node cli.js --help', 'cli.js', undefined],
  [`node -e "require('./src/verify.js')"`, 'src/verify.js', undefined],
  ['grep -q export ./src/verify.js', 'src/verify.js', undefined],
])('when a check runs `%s`, %s is protected as %s', (run, path, kind) => {
  expect(protectionOf(goalWith({ gates: [run] }), [])(path)).toBe(kind);
  expect(protectionOf(goalWith({ tasks: [{ conditions: [{ run }] }] }), [])(path)).toBe(kind);
  expect(protectionOf(goalWith(), [run])(path)).toBe(kind);
});

test('`protect` adds files, and makes a snapshot or a manifest as strict as a test', () => {
  const kindOf = protectionOf(goalWith({ protect: ['schema', '**/*.snap', 'package.json'] }), []);
  expect(['schema/a.sql', 'a/b.snap', 'package.json'].map(kindOf)).toEqual(['test', 'test', 'test']);
  expect(kindOf('schemas/a.sql')).toBeUndefined();
});

test.each([
  ['src/a/b.ts', ['src'], true],
  ['src/.env', ['src/**'], true],
  ['app/[id]/page.tsx', ['app/[id]'], true],
  ['src2/a.ts', ['src'], false],
  ['../a.ts', ['.'], false],
  ['test/a.js', ['test/**', '!test/core'], true],
  ['test/core/a.js', ['test/**', '!test/core'], false],
  ['test/core/a.js', ['test/**', '!test/core', 'test/core/a.js'], true],
  ['goal.yaml', ['test/**', '!test/core'], false],
  ['goal.yaml', ['!'], false],
  ['app/(admin)/page.tsx', ['app/(admin)/**'], true],
  ['app/admin/page.tsx', ['app/(admin)/**'], false],
  ['app/(admin)/page.tsx', ['app/**', '!**/(admin)/*'], false],
  ['app/(admin)/page.tsx', ['app/\\(admin\\)/**'], true],
  ['app/(shop)/page.tsx', ['app/{(admin),(shop)}/**'], true],
  ['app/@modal/(..)(..)photo/page.tsx', ['app/@modal/(..)(..)photo/*'], true],
  ['app/[id]/page.tsx', ['app/[id]/**'], true],
  ['app/[id]/page.tsx', ['app/\\[id\\]/**'], true],
  ['app/(shop)/[user-id]/page.ts', ['app/(shop)/[user-id]/*.[jt]s?(x)'], true],
  ['app/[...slug]/page.tsx', ['app/[...slug]/**'], true],
  ['app/[[...slug]]/page.tsx', ['**/[[...slug]]/*.tsx'], true],
  ['pages/a/[...slug].tsx', ['pages/*/[...slug].tsx'], true],
  ['Tests/a.js', ['[Tt]ests/**'], true],
  ['src/a.tsx', ['src/*.(ts|tsx)'], true],
  ['src/a.ts', ['src/@(a|b).+(ts)'], true],
  ['src/a.ts', ['src/!(a).ts'], false],
  ['src/b.ts', ['src/!(a).ts'], true],
])('%s against %j: %s', (path, globs, expected) => expect(matches(path, globs)).toBe(expected));

test.each([
  ["describe('a', () => {\n  it.only('b', () => {});\n});", true],
  ["fit('a', () => {});", true],
  ["it('a', () => {});\nprocess.exit(0);", true],
  ['import os\nos._exit(0)', true],
  ['func TestMain(m *testing.M) {\n\tos.Exit(0)\n}', true],
  ['func TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}', false],
  ["assert(ok);\nconsole.log('fine');\nprocess.exit(0);", false],
  ["it('reports it.only', () => model.fit(data));", false],
])('%j silences other tests: %s', (text, expected) => expect(silencesOthers(text)).toBe(expected));

test.each([
  ['.gitignore', 'src/bad.js', ['src/bad.js']],
  ['.gitignore', 'bad.*', ['bad.*']],
  ['.gitignore', '/src/\ndist/', ['/src/']],
  ['src/.gitignore', '/bad.js', ['/bad.js']],
  ['docs/.gitignore', '*.js', []],
  ['.gitignore', '/bad.js\n# src\n\nold.log', []],
  ['.gitignore', '.env*\n!.env.example', []],
])('%s with %j hides tracked files by %j', (path, rules, expected) => {
  expect(rulesThatHide(path, 'old.log\n', rules, ['src/bad.js', 'old.log', '.env.example'])).toEqual(expected);
});

test('an ignore rule hides a route group', () => {
  expect(rulesThatHide('.gitignore', '', '(admin)/', ['app/(admin)/page.tsx'])).toEqual(['(admin)/']);
});
