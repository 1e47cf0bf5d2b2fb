// Each runner and linter for real, on a project with a test that passes, one that fails and one that is skipped.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, test } from 'vitest';
import { findProgram } from '../../src/process/environment.ts';
import { wantedByIds } from '../../src/test-results/narrowing.ts';
import { packageRoot } from '../support/sandbox.js';
import { project } from '../test-results/project.js';
import { installPackage } from './support/install.js';

const real = (...parts) => path.join(packageRoot, '.real', ...parts);
const PYTHON = ['pytest==9.2.0', 'pytest-xdist==3.9.0', 'ruff==0.17.8', 'mypy==2.5.0'];
const venv = real(PYTHON.join('-').replaceAll('==', '-'));
const PATH = [path.join(venv, 'bin'), process.env.PATH, real('gradle', 'bin')].join(path.delimiter);
/** The toolchains keep their caches, and the settings that lead to their registries. */
const env = { ...process.env, PATH, HOME: os.homedir(), GRADLE_USER_HOME: real('gradle-home') };

function needing(program, context, files) {
  if (!findProgram(program, env)) context.skip(`${program} is not installed`);
  return project(context, files, env);
}

function withPackage(name, version, context, files) {
  const made = project(context, files);
  fs.symlinkSync(installPackage(name, version), path.join(made.cwd, 'node_modules'));
  return made;
}

function withPython(context, files) {
  const made = needing('python3', context, files);
  if (!fs.existsSync(path.join(venv, 'bin', 'mypy'))) {
    execFileSync('python3', ['-m', 'venv', venv]);
    execFileSync(path.join(venv, 'bin', 'pip'), ['install', '-q', ...PYTHON]);
  }
  return made;
}

/** Each of these exits with 0, and must be known to have run no test. */
async function expectNoTests({ expect }, run, commands) {
  for (const command of commands) expect(await run(command), command).toMatchObject({ ok: true, tests: { ran: 0 } });
}

const script = (command) => JSON.stringify({ name: 'shop', scripts: { test: command } });
const PRICE = `describe('price', () => {
  it('adds', () => {});
  it('rounds', () => { throw new Error('off by one'); });
  it.skip('later', () => {});
});`;
const priceIds = (file) => [`${file} > price > adds`, `${file} > price > rounds`];
const JAVA = {
  'src/test/java/shop/PriceTest.java': `package shop; import org.junit.*;
    public class PriceTest {
      @Test public void adds() {}
      @Test public void rounds() { Assert.assertEquals("off by one", 1, 2); }
      @Ignore @Test public void later() {}
    }`,
};
const POM = `<project><modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
  <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
  <build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin></plugins></build>
</project>`;
const JAVA_TESTS = ['adds', 'rounds'].map((name) => ({
  id: `shop.PriceTest > ${name}`,
  name,
  file: 'src/test/java/shop/PriceTest.java',
}));

describe.concurrent('results by test', () => {
  test('Gradle, also when its task is up to date', async (context) => {
    const { run } = needing('gradle', context, {
      ...JAVA,
      'settings.gradle': "rootProject.name = 'shop'",
      'build.gradle': `plugins { id 'java' }
        repositories { mavenCentral() }
        dependencies { testImplementation 'junit:junit:4.13.2' }
        test { ignoreFailures = true }`,
    });
    const { expect } = context;
    expect(await run('gradle --no-daemon test')).toMatchObject({ ok: true, list: JAVA_TESTS });
    expect(await run('gradle --no-daemon test')).toMatchObject({ ok: true, list: JAVA_TESTS });
    expect((await run('true')).tests).toBeUndefined();
    await expectNoTests(context, run, ['rm -r src/test build; gradle --no-daemon -q test']);
  });

  test('Maven, whose old reports do not count', async (context) => {
    const { run } = needing('mvn', context, {
      ...JAVA,
      'pom.xml': POM,
    });
    const { expect } = context;
    const outcome = await run('mvn -q test');
    expect(outcome).toMatchObject({ list: JAVA_TESTS, failed: ['shop.PriceTest > rounds'] });
    expect(outcome.output).toMatch(/off by one expected:<1> but was:<2>\n\s+at shop.PriceTest.rounds\S+\n\[exit 1\]$/);
    expect((await run('true')).tests).toBeUndefined();
    await expectNoTests(context, run, [
      'mvn -q test -Dtest=Nothing -Dsurefire.failIfNoSpecifiedTests=false',
      'mvn -B test -DskipTests',
    ]);
  });

  test('Go through make, from its cache too, and go vet', async (context) => {
    const { run, folder } = needing('go', context, {
      'go.mod': 'module shop\ngo 1.20\n',
      Makefile: 'test:\n\tgo test ./...\n',
      'good/a_test.go': 'package good\nimport "testing"\nfunc TestGood(t *testing.T) {}\n',
      'broken/a_test.go': 'package broken\nvar x = missing\n',
      'price/a.go': 'package price\nfunc F(x int) {\n\tx = x\n}\n',
      'price/a_test.go': `package price\nimport "testing"
        func TestLater(t *testing.T) { t.Skip() }
        func TestPrice(t *testing.T) { t.Run("rounds", func(t *testing.T) { t.Error("off by one") }) }`,
    });
    const { expect } = context;
    const outcome = await run('make test');
    expect(outcome.ids).toEqual(['shop/good > TestGood', 'shop/price > TestPrice', 'shop/price > TestPrice/rounds']);
    expect(outcome.failed).toEqual(['shop/broken', 'shop/price > TestPrice/rounds']);
    expect(outcome.output).toMatch(/undefined: missing.*off by one/s);
    const cached = await run('go test ./good');
    expect(fs.readFileSync(path.join(folder, cached.log), 'utf8')).toContain('(cached)');
    expect(cached.tests.ran).toBe(1);
    await expectNoTests(context, run, [
      'cd good && go test -run Nothing',
      'go test -run TestPrice/nothing ./price',
      'go test -run TestLater ./price',
    ]);
    expect(await run('go build ./price')).not.toHaveProperty('log');
    expect((await run('go build $GOFLAGS ./price')).ok).toBe(true);
    expect((await run('go vet ./price')).failed).toEqual([
      expect.stringMatching(/^price\/a.go > self-assignment of x/),
    ]);
  });

  test('cargo and clippy', async (context) => {
    const { run } = needing('cargo', context, {
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': `/// \`\`\`\n/// shop::one();\n/// \`\`\`\npub fn one() -> u8 { return 1; }
        #[cfg(test)] mod tests { #[test] fn adds() {} #[test] #[ignore] fn later() {} }`,
      'tests/price.rs': '#[test] fn rounds() { assert_eq!(shop::one(), 2, "off by one"); }',
    });
    const { expect } = context;
    const outcome = await run('cargo test --no-fail-fast');
    expect(outcome.list).toEqual([
      { id: 'price > tests/price.rs > rounds', name: 'rounds', file: 'tests/price.rs' },
      { id: 'shop > src/lib.rs > one', name: 'one', file: 'src/lib.rs' },
      { id: 'shop > src/lib.rs > tests::adds', name: 'adds' },
    ]);
    expect(outcome.failing).toEqual([{ id: outcome.ids[0], message: expect.stringContaining('off by one') }]);
    await expectNoTests(context, run, ['cargo test nothing', 'cargo test -q later']);
    if (spawnSync('cargo', ['clippy', '-V']).status !== 0) context.skip('clippy is not installed');
    expect((await run('cargo clippy -- -D warnings')).failed).toEqual([
      'src/lib.rs > needless_return: unneeded `return` statement',
    ]);
  });

  test("Vitest in a package of a monorepo, whose own reporter's file is still written", async (context) => {
    const { run, cwd } = withPackage('vitest', '4.1.12', context, {
      'packages/shop/package.json': script('vitest run'),
      'packages/shop/vitest.config.mjs':
        "export default { cacheDir: 'cache', test: { globals: true, reporters: [['junit', { outputFile: 'out.xml' }]] } };",
      'packages/shop/price.test.js': PRICE,
      'packages/shop/broken.test.js': "import './nothing.js';",
    });
    const { expect } = context;
    const outcome = await run('cd packages/shop && npm test');
    expect(outcome.ids).toEqual(priceIds('packages/shop/price.test.js'));
    expect(outcome.failed).toEqual(['packages/shop/broken.test.js', outcome.ids[1]]);
    expect(outcome.failing[1].message).toMatch(/^Error: off by one\n +at packages\/shop\/price.test.js:3:\d+$/);
    expect(fs.readFileSync(path.join(cwd, 'packages/shop/out.xml'), 'utf8')).toContain('rounds');
    await expectNoTests(context, run, [
      'cd packages/shop && npm test -- price -t nothing',
      'cd packages/shop && NODE_OPTIONS= npm test -- nothing --passWithNoTests --reporter=default',
    ]);
  });

  test('Jest, with a --json file of its own', async (context) => {
    const { run, cwd } = withPackage('jest', '30.5.2', context, {
      'package.json': script('jest --json --outputFile=out.json'),
      'price.test.js': PRICE,
      'broken.test.js': "require('./nothing.js');",
    });
    const { expect } = context;
    const outcome = await run('npm test');
    expect(outcome.ids).toEqual(priceIds('price.test.js'));
    expect(outcome.failed).toEqual(['broken.test.js', outcome.ids[1]]);
    expect(outcome.output).toMatch(/Cannot find module.*off by one/s);
    expect(fs.existsSync(path.join(cwd, 'out.json'))).toBe(true);
    await expectNoTests(context, run, [
      'npm test -- nothing --passWithNoTests',
      'NODE_OPTIONS= npm test -- price -t later',
    ]);
  });

  test('Mocha through pnpm, in parallel, and started anew for an option of Node', async (context) => {
    const { run } = withPackage('mocha', '12.0.3', context, {
      'package.json': script('mocha'),
      'test/price.js': PRICE,
    });
    const pnpm = path.join(installPackage('pnpm', '10.34.11'), '.bin', 'pnpm');
    const ids = priceIds('test/price.js');
    for (const command of [`"${pnpm}" test`, 'npm test -- --parallel --jobs 2', 'npm test -- --expose-gc'])
      context.expect(await run(command), command).toMatchObject({ ids, failed: [ids[1]] });
    await expectNoTests(context, run, ['npm test -- --dry-run', 'NODE_OPTIONS= npm test -- -g nothing']);
  });

  test('pytest, with xdist too, and nothing after a reset of PYTHONPATH', async (context) => {
    const { run } = withPython(context, {
      'test_price.py': `import pytest
class TestPrice:
    @pytest.mark.parametrize("n", ["a::b"])
    def test_adds(self, n): pass
def test_rounds(): assert 1 == 2, "off by one"
@pytest.mark.skip
def test_later(): pass
`,
      'test_broken.py': 'import nothing',
    });
    const { expect } = context;
    for (const command of ['pytest --continue-on-collection-errors', 'python -m pytest -n 2']) {
      const outcome = await run(command);
      expect(outcome.ids).toEqual(['test_price.py > TestPrice > test_adds[a::b]', 'test_price.py > test_rounds']);
      expect(outcome.failed).toEqual(['test_broken.py', outcome.ids[1]]);
      expect(outcome.output).toMatch(/No module named 'nothing'.*off by one.*at test_price.py:5/s);
    }
    expect(await run('PYTHONPATH=. pytest test_price.py -k adds')).toMatchObject({ ok: true, list: undefined });
    await expectNoTests(context, run, [
      'pytest test_price.py -k later',
      'PYTHONPATH=. pytest -q test_price.py -k later',
    ]);
  });

  test('unittest, beside another sitecustomize', async (context) => {
    const { run, cwd } = withPython(context, {
      'site/sitecustomize.py': 'MARK = 1',
      'test_price.py': `import sys, unittest
class Price(unittest.TestCase):
    def test_adds(self): self.assertEqual(sys.modules["sitecustomize"].MARK, 1)
    def test_rounds(self):
        with self.subTest(n=1): self.fail("off by one")
    @unittest.skip("later")
    def test_later(self): pass
`,
      'test_broken.py': 'import nothing',
    });
    const { expect } = context;
    const outcome = await run('python -m unittest', { env: { PYTHONPATH: path.join(cwd, 'site') } });
    expect(outcome.ids).toEqual(['test_price.py > Price > test_adds', 'test_price.py > Price > test_rounds']);
    expect(outcome.failed).toEqual(['test_broken', outcome.ids[1]]);
    await expectNoTests(context, run, [
      'python -m unittest test_price -k later',
      'PYTHONPATH=. python -m unittest test_price -k later',
    ]);
    const paths = (results) =>
      run('PYTHONPATH=src:$PYTHONPATH python -c "import sys; sys.exit(str(sys.path))"', { results });
    expect((await paths(undefined)).output).toBe((await paths(false)).output);
    expect(outcome.output).toMatch(/No module named 'nothing'.*off by one/s);
  });

  test('ruff and mypy', async (context) => {
    const { run } = withPython(context, { 'a.py': 'import os\n\nx: int = "1"\n' });
    const unused = 'a.py > F401: `os` imported but unused';
    context.expect((await run('ruff check --select F --output-format concise')).failed).toEqual([unused]);
    context
      .expect((await run('ruff check --select F; mypy a.py')).failed)
      .toEqual([unused, context.expect.stringMatching(/^a.py > assignment: Incompatible types/)]);
  });

  test('ESLint and tsc, in colour', async (context) => {
    const { run } = withPackage('eslint', '9.39.5', context, {
      'eslint.config.mjs': "export default [{ rules: { 'no-var': 'error', eqeqeq: 'warn' } }];",
      'a.js': 'var a = 1 == 2;',
      'b.ts': "export const b: number = '';",
    });
    const tsc = path.join(packageRoot, 'node_modules', '.bin', 'tsc');
    const { failed } = await run(`node_modules/.bin/eslint --color a.js; "${tsc}" --pretty --noEmit --lib es5 b.ts`);
    context
      .expect(failed)
      .toEqual([
        'a.js > no-var: Unexpected var, use let or const instead',
        "b.ts > TS2322: Type 'string' is not assignable to type 'number'.",
      ]);
  });
});

describe.concurrent('narrowing', () => {
  /** Of the two tests that `command` runs, the one called `bad` fails. Each is run without the other. */
  async function expectNarrowing({ expect }, run, command) {
    const { ids, failed } = await run(command);
    expect([ids.length, failed.length]).toEqual([2, 1]);
    for (const id of ids) {
      const outcome = await run(command, { only: wantedByIds([id]) });
      expect(outcome).toMatchObject({ narrowed: true, ids: [id], ok: id !== failed[0] });
    }
  }
  const JS = { 'a/good.test.js': "it('good', () => {});", 'b/bad.test.js': "it('bad', () => { throw Error(); });" };

  test.for([
    ['vitest', '4.1.12', 'vitest run --globals --no-cache'],
    ['jest', '30.5.2', 'jest'],
    ['mocha', '12.0.3', 'mocha'],
  ])('%s, also where another of its runs has none of the files', async ([name, version, command], context) => {
    const each = script(`${command} a/good.test.js && ${command} b/bad.test.js`);
    const { run, write } = withPackage(name, version, context, { ...JS, 'package.json': each });
    await expectNarrowing(context, run, 'npm test');
    write({ 'package.json': script(`${command} */*.test.js`) });
    await expectNarrowing(context, run, 'npm test');
  });

  test.for(['pytest -q', 'pytest -n 2 -k "good or bad"', 'pytest -n 2', 'python -m unittest'])(
    '%s',
    async (command, context) => {
      const file = (name, body) => `import unittest\nclass T(unittest.TestCase):\n  def test_${name}(self): ${body}\n`;
      const { run } = withPython(context, { 'test_a.py': file('good', 'pass'), 'test_b.py': file('bad', 'assert 0') });
      await expectNarrowing(context, run, command);
    },
  );

  test('Go, where other commands ignore the flags', async (context) => {
    const { run } = needing('go', context, {
      'go.mod': 'module shop\ngo 1.20\n',
      'a/a_test.go': 'package a\nimport "testing"\nfunc TestGood(t *testing.T) {}\n',
      'b/b_test.go': 'package b\nimport "testing"\nfunc TestGoodOrBad(t *testing.T) { t.Fail() }\n',
    });
    await expectNarrowing(context, run, 'go vet ./... && go build ./... && go test ./...');
  });

  test('Go builds only the package of the tests, and gives no answer where that breaks the command', async (context) => {
    const file = (name, code) => `package ${name}\nimport "testing"\n${code}\n`;
    const { run } = needing('go', context, {
      'go.mod': 'module shop\ngo 1.20\n',
      'a/a_test.go': file('a', 'func TestA(t *testing.T) { help(t) }'),
      'a/help_test.go': file('a', 'func help(t *testing.T) { t.Log() }'),
      'b/b_test.go': file('b', 'func TestB(t *testing.T) { missing() }'),
    });
    const only = wantedByIds(['shop/a > TestA']);
    context.expect(await run('go test ./...', { only })).toMatchObject({ ok: true, ids: ['shop/a > TestA'] });
    context.expect(await run('go test ./a ./b', { only })).toMatchObject({ narrowed: true, cause: { type: 'unmet' } });
  });

  test("Go compiles no other test of a file's package, and keeps all that is around those", async (context) => {
    const { run } = needing('go', context, {
      'go.mod': 'module shop\ngo 1.20\n',
      'a_test.go': 'package a\nimport "testing"\nfunc TestA(t *testing.T) { if !ready { t.Fail() } }\n',
      'b_test.go': `package a\nimport ("fmt"; "testing")\nvar ready bool\nfunc init() { ready = true }
func TestB(t *testing.T) { fmt.Println() }\n`,
    });
    const only = [{ place: 'a_test.go', names: ['TestA'] }];
    const command = 'go test -list . >listed && ! grep TestB listed && go test ./...';
    context.expect(await run(command, { only })).toMatchObject({ ok: true, narrowed: true, ids: ['shop > TestA'] });
  });

  test('cargo, with and without arguments for the tests', async (context) => {
    const { run } = needing('cargo', context, {
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': 'mod tests { #[test] fn good() {} }',
      'tests/it.rs': '#[test] fn bad() { panic!() }',
    });
    await expectNarrowing(context, run, 'cargo test');
    await expectNarrowing(context, run, 'cargo build && cargo test -- --test-threads 1');
  });

  const javaTest = (name, body) =>
    `package shop; public class ${name} { @org.junit.Test public void it() { ${body} } }`;

  test('Maven', async (context) => {
    const { run } = needing('mvn', context, {
      'src/test/java/shop/GoodTest.java': javaTest('GoodTest', ''),
      'src/test/java/shop/BadTest.java': javaTest('BadTest', 'throw new Error();'),
      'pom.xml': POM,
    });
    await expectNarrowing(context, run, 'mvn -B -q test');
  });

  test('Gradle, where one of its projects has none of the tests', async (context) => {
    const { run, write } = needing('gradle', context, {
      'a/src/test/java/shop/GoodTest.java': javaTest('GoodTest', ''),
      'b/src/test/java/shop/BadTest.java': javaTest('BadTest', 'throw new Error();'),
      'settings.gradle': "include 'a', 'b'",
      'build.gradle': `subprojects { apply plugin: 'java'
        repositories { mavenCentral() }
        dependencies { testImplementation 'junit:junit:4.13.2' } }`,
    });
    await expectNarrowing(context, run, 'gradle check --continue --no-daemon --console=plain');
    const place = 'a/src/test/java/shop/GoodTest.java';
    const second = 'public static class Inner { @org.junit.Test public void it() {} }';
    write({ [place]: `${javaTest('GoodTest', '')}\nclass MoreTest { ${second} }` });
    const { ids } = await run('gradle --no-daemon test', { only: [{ place, names: ['it'] }] });
    context.expect(ids.toSorted()).toEqual(['shop.GoodTest > it', 'shop.MoreTest$Inner > it']);
  });
});
