import { chmodSync } from 'node:fs';
import { expect } from 'vitest';
import { findGates } from '../../src/goals/find-gates.ts';
import { test } from '../support/sandbox.js';

const scripts = (entries, more) => ({ 'package.json': { scripts: entries, ...more } });

const PYTHON_TOOLS = '[tool.ruff]\n[tool.mypy]\n[tool.pytest.ini_options]\n';

const projects = [
  [scripts({ test: 'vitest', lint: 'eslint .', typecheck: 'tsc' }), ['npm run lint', 'npm run typecheck', 'npm test']],
  [{ ...scripts({ test: 'jest', 'type-check': 'tsc' }), 'pnpm-lock.yaml': '' }, ['pnpm run type-check', 'pnpm test']],
  [scripts({ test: 'jest' }, { packageManager: 'yarn@4.1.0' }), ['yarn test']],
  [{ ...scripts({ test: 'vitest run' }), 'bun.lock': '' }, ['bun run test']],
  [scripts({ test: 'echo "Error: no test specified" && exit 1', lint: 'echo todo' }), []],
  [scripts({ test: 'echo testing && jest --watchAll=false' }), ['npm test']],
  [scripts({ test: 'jest --watch', 'test:ci': 'jest', typecheck: 'tsc -w' }), ['npm run test:ci']],
  [scripts({ test: 'npm run dev', dev: 'vitest watch', lint: 'eslint --fix .' }), []],
  [scripts({ build: 'tsc -b && vite build', lint: 'eslint .' }), ['npm run lint', 'npm run build']],
  [scripts({ build: 'tsc -b && vite build', typecheck: 'tsc -b' }), ['npm run typecheck']],
  [scripts({ build: 'vite build' }), []],
  [{ 'package.json': '{ broken' }, []],
  [{ 'pyproject.toml': PYTHON_TOOLS, 'uv.lock': '' }, ['uv run --frozen --with pytest pytest']],
  [
    { 'pytest.ini': '', '.gitmodules': '[submodule "a"]\r\n\tpath = suite\r\n[submodule "b"]\n  path=third/b\n' },
    ['pytest --ignore=suite --ignore=third/b'],
  ],
  [
    {
      'pyproject.toml': `${PYTHON_TOOLS}[dependency-groups]\ndev = ["ruff"]\ntypes = ["mypy>=1"]\n[project.optional-dependencies]\ntest = ["pytest"]\n`,
      'uv.lock': '',
    },
    ['uv run --frozen ruff check .', 'uv run --frozen --group types mypy .', 'uv run --frozen --extra test pytest'],
  ],
  [{ 'pyproject.toml': PYTHON_TOOLS }, ['pytest']],
  [
    { 'pyproject.toml': PYTHON_TOOLS, 'poetry.lock': 'name = "ruff"' },
    ['poetry run ruff check .', 'poetry run pytest'],
  ],
  [{ 'pyproject.toml': '[tool.mypy]\nfiles = ["src"]\n', '.venv/bin/mypy': '' }, ['mypy']],
  [{ 'mypy.ini': '[mypy]\r\nstrict = true\r\nfiles = src\r\n', 'requirements.txt': 'mypy' }, ['mypy']],
  [{ 'setup.cfg': '[mypy]\nstrict = true\n[options]\npackages = find:\n', 'requirements.txt': 'mypy' }, ['mypy .']],
  [{ 'requirements-dev.txt': '# mypy\npytest==8\n' }, ['pytest']],
  [{ 'go.mod': 'module x\n' }, ['go vet ./...', 'go test ./...']],
  [{ 'Cargo.toml': '[package]\n', 'clippy.toml': '' }, ['cargo clippy', 'cargo test']],
  [{ 'Cargo.toml': '[package]\r\n[workspace]\r\nmembers = ["a"]\r\n' }, ['cargo test --workspace --no-fail-fast']],
  [{ 'Cargo.toml': '[package]\nedition.workspace = true\n[lints]\nworkspace = true\n' }, ['cargo test']],
  [
    { 'Cargo.toml': '\uFEFF[workspace.lints.clippy]\n' },
    ['cargo clippy --workspace', 'cargo test --workspace --no-fail-fast'],
  ],
  [{ 'pom.xml': '' }, ['mvn -B verify']],
  [{ 'settings.gradle.kts': '' }, ['gradle check --no-daemon --console=plain']],
  [{ 'go.mod': '', Makefile: 'test: build\r\n\tgo test -race ./...\r\n' }, ['go vet ./...', 'make test']],
  [{ Makefile: 'test := 1\nlint:\n\t@echo none yet\n' }, []],
  [{ Makefile: 'check:\n\t./run-tests\n' }, ['make check']],
  [{ ...scripts({ test: 'jest' }), Makefile: 'test:\n\tnpm test\n' }, ['npm test']],
];

test("finds a project's checks, but none that never ends, does nothing or rewrites files", ({ box }) => {
  for (const [at, [files, gates]] of projects.entries()) {
    box.write(Object.fromEntries(Object.entries(files).map(([name, content]) => [`${at}/${name}`, content])));
    expect(findGates(box.path(String(at)), {}), JSON.stringify(files)).toEqual(gates);
  }
});

test.skipIf(process.platform === 'win32')("prefers a build tool's wrapper, also one that may not be run", ({ box }) => {
  box.write({ 'app/pom.xml': '', 'app/build.gradle': '', 'app/gradlew': '' });
  expect(findGates(box.path('app'))).toEqual(['sh ./gradlew check --no-daemon --console=plain']);
  box.write({ 'app/mvnw': '' });
  chmodSync(box.path('app/mvnw'), 0o755);
  expect(findGates(box.path('app'))).toEqual(['./mvnw -B verify']);
});
