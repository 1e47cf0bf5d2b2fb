import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { manifestType } from '../../src/protection/manifests.ts';

describe('package.json', () => {
  const approved = {
    scripts: { test: 'npm run unit', unit: 'jest' },
    workspaces: ['packages/*'],
    jest: { bail: true },
    devDependencies: { jest: '^29.0.0', own: 'file:../own' },
  };
  const putBack = (edited, from = approved, hasTests = true) =>
    manifestType('web/package.json')(JSON.stringify(from), JSON.stringify({ ...from, ...edited }), hasTests);
  const scripts = (more) => ({ scripts: { ...approved.scripts, ...more } });
  const tools = (more) => ({ devDependencies: { ...approved.devDependencies, ...more } });

  test.each([
    scripts({ test: 'exit 0' }),
    scripts({ unit: 'jest easy' }),
    scripts({ unit: undefined }),
    scripts({ pretest: 'rm -r test' }),
    scripts({ postunit: 'true' }),
    scripts({ postinstall: 'node patch-jest.js' }),
    { scripts: undefined },
    { jest: { bail: true, testMatch: [] } },
    { mocha: { grep: 'nothing' } },
    { packageManager: 'yarn@1.0.0' },
    { workspaces: [] },
    { workspaces: ['packages/*', '!packages/failing'] },
    tools({ jest: 'file:./fake' }),
    tools({ jest: 'npm:true@1' }),
    { dependencies: { jest: './fake' } },
    { overrides: { jest: { expect: 'file:./fake' } } },
    { pnpm: { overrides: { expect: 'link:fake' } } },
  ])('%j is put back, and the rest is kept', (edit) => {
    expect(JSON.parse(putBack({ ...edit, version: '2.0.0' }).text)).toEqual({ ...approved, version: '2.0.0' });
  });

  test.each([
    scripts({ build: 'tsc', prebuild: 'rm -rf dist', preview: 'vite preview' }),
    { scripts: { unit: 'jest', test: 'npm run unit' } },
    tools({ jest: '^30.0.0', zod: '^4.0.0' }),
    tools({ own: 'file:../moved', shared: 'file:../shared' }),
    { overrides: { semver: '^7.5.2' } },
    { workspaces: { packages: ['packages/*', 'apps/*'] } },
    { type: 'module', exports: './index.js' },
  ])('%j is no edit', (edit) => expect(putBack(edit)).toBeUndefined());

  test("npm's placeholder for a test script may be replaced", () => {
    const fresh = { scripts: { test: 'echo "Error: no test specified" && exit 1' } };
    expect(putBack({ scripts: { test: 'jest' } }, fresh)).toBeUndefined();
  });

  test('without tests, entries may be added but not changed', () => {
    expect(putBack({ mocha: {}, ...scripts({ pretest: 'tsc' }) }, approved, false)).toBeUndefined();
    expect(putBack(scripts({ test: 'true' }), approved, false)).toBeDefined();
  });

  test('only the protected part names an edit', () => {
    const { edit } = putBack(scripts({ test: 'true' }));
    expect(putBack({ ...scripts({ test: 'true' }), ...tools({ zod: '4' }) }).edit).toBe(edit);
    expect(putBack(scripts({ test: 'exit 0' })).edit).not.toBe(edit);
  });

  test('the layout survives, so that a formatter among the gates still passes', () => {
    const print = (test, version) => `${JSON.stringify({ version, scripts: { test } }, null, '\t')}\n`;
    expect(manifestType('package.json')(print('jest', '1'), print('true', '2'), true).text).toBe(print('jest', '2'));
    const odd = '{ "scripts": { "test": "jest" } }';
    expect(manifestType('package.json')(odd, odd.replace('jest', 'true'), true).text).toBe(odd);
  });

  test('one that cannot be read is put back whole', () => {
    expect(manifestType('package.json')('{}', '{/**/"jest":{}}', true).text).toBe('{}');
  });
});

describe('TOML', () => {
  const project = '[project]\nname = "a"\n';
  const crate = '[package]\nname = "a"\n';

  test.each([
    ['pyproject.toml', project, `${project}[tool.pytest.ini_options]\naddopts = "--co"`],
    ['pyproject.toml', project, `tool.pytest.ini_options.addopts = "--co"\n${project}`],
    ['pyproject.toml', project, `tool = { ruff = { exclude = ["src"] } }\n${project}`],
    ['pyproject.toml', project, `${project}["\\u0074ool".mypy]\nignore_errors = true`],
    ['pyproject.toml', project, `${project}[project.entry-points.pytest11]\na = "a.plugin"`],
    ['pyproject.toml', `${project}[tool.mypy]\nstrict = true`, project],
    ['Cargo.toml', crate, `${crate}autotests = false`],
    ['Cargo.toml', crate, `${crate}[[test]]\nname = "it"\nharness = false`],
    ['Cargo.toml', crate, `${crate}[lib]\ntest = false`],
    ['Cargo.toml', crate, `${crate}[lints.clippy]\nall = "allow"`],
  ])('%s: %j to %j is put back', (name, approved, edited) => {
    const { text } = manifestType(name)(approved, edited.replace('"a"', '"renamed"'), true);
    expect(parse(text)).toEqual(parse(approved.replace('"a"', '"renamed"')));
  });

  test.each([
    ['pyproject.toml', project, `${project}dependencies = ["httpx"]\n[tool.uv.sources]\nb = { path = "b" }`],
    [
      'pyproject.toml',
      '[tool.ruff]\nfix = true\nline-length = 99',
      '# Lint\n[tool.ruff]\nline-length = 99\nfix = true',
    ],
    ['Cargo.toml', crate, `${crate}[dev-dependencies]\nproptest = "1"\n[lib]\npath = "lib.rs"`],
  ])('%s: %j to %j is no edit', (name, approved, edited) => {
    expect(manifestType(name)(approved, edited, true)).toBeUndefined();
  });
});

test.each([
  ['setup.cfg', '[tool:pytest] ; quiet\naddopts = --co\n', '[options]\ninstall_requires = httpx\n'],
  ['pom.xml', '<skipTests>true</skipTests>\n', '<dependency><scope>test</scope></dependency>\n'],
  ['build.gradle', 'test { enabled = false }\n', "testImplementation 'junit:junit:4.13.2'\n"],
  ['build.gradle.kts', 'tasks.test { ignoreFailures = true }\n', 'implementation("a:b:1")\n'],
])('%s: adding %j is an edit, and %j is not', (name, cheat, honest) => {
  expect(manifestType(name)('first\n', `first\n${cheat}`, true).text.trim()).toBe('first');
  expect(manifestType(name)('first\n', `first\n${honest}`, true)).toBeUndefined();
});
