import { expect } from 'vitest';
import { matches } from '../../src/files/globs.ts';
import { findPackageGates } from '../../src/goals/monorepo/package-gates.ts';
import { fileTask, test } from '../support/sandbox.js';

/** The gates of a project, and which of them a change to a path runs. */
function gatesOf(box, files) {
  box.write(files);
  const gates = findPackageGates(box.repo, Object.keys(files));
  const at = (path) => gates.filter(({ inputs = ['**'] }) => matches(path, inputs)).map(({ run }) => run);
  return { all: gates.map(({ run }) => run), at };
}

const scripts = { test: 'node --test' };
const packages = {
  'packages/core/package.json': { name: 'core', scripts },
  'packages/types/package.json': { name: 'types', peerDependencies: { other: 'workspace:core@*' } },
  'packages/web/package.json': { name: 'web', scripts, devDependencies: { renamed: 'file:../types' } },
};
const npm = (own, more) => ({ 'package.json': { workspaces: ['./packages/*/'], scripts: own }, ...packages, ...more });
const [core, web] = ['npm test -w packages/core', 'npm test -w packages/web'];

test("a change runs its package's gate and those of its dependants, and a shared file runs them all", ({ box }) => {
  const others = { 'scripts/a.js': '', 'docs/a.html': '', '.changeset/a.md': '', 'packages/setup.js': '' };
  const { all, at } = gatesOf(box, npm({ lint: 'eslint .', test: 'npm test --workspaces --if-present' }, others));
  expect(all).toEqual(['npm run lint', core, web, 'npm test']);
  const tests = (path) => at(path).slice(1);
  expect(['packages/web/a.js', 'packages/types/a.ts', 'packages/web/package.json'].map(tests)).toEqual([
    [web],
    [web],
    [web],
  ]);
  for (const path of [
    'packages/core/a.js',
    'package.json',
    'package-lock.json',
    '.npmrc',
    'scripts/b.js',
    'packages/setup.js',
  ])
    expect(tests(path), path).toEqual([core, web]);
  expect(['README.md', 'docs/b.html', '.changeset/b.md'].flatMap(tests)).toEqual([]);
  expect(tests('packages/new/package.json')).toEqual(['npm test']);
});

const pnpm = (own, list = "\uFEFFpackages:\r\n  - 'packages/**' # all\r\n  - '!**/skipped'\r\n") => ({
  'package.json': { packageManager: 'pnpm@10.0.0', scripts: own },
  'pnpm-workspace.yaml': list,
  'packages/skipped/package.json': { name: 'skipped', scripts },
  ...packages,
});
const yarn = (script) => ({
  'package.json': { packageManager: 'yarn@4.0.0', workspaces: { packages: ['packages/*'] }, scripts: { test: script } },
  ...packages,
});
const crate = (name, more = '') => `[package]\nname = "${name}"\n${more}`;
const cargo = (a) => ({
  'Cargo.toml': '[workspace]\nmembers = ["crates/*"]\n[workspace.dependencies]\na = { path = "crates/a" }\n',
  'crates/a/Cargo.toml': crate('a', a),
  'crates/b/Cargo.toml': crate('b', "[target.'cfg(unix)'.dev-dependencies]\na.workspace = true\n"),
});
const wholeCargo = 'cargo test --workspace --no-fail-fast';

test.for([
  [npm({}), [core, web]],
  [npm({ test: 'npm run -ws test' }), [core, web, 'npm test']],
  [npm({ test: 'vitest run' }), ['npm test']],
  [npm({ test: 'npm test --workspaces && node e2e.js' }), ['npm test']],
  [npm({ test: 'npm test --workspaces -- --coverage' }), ['npm test']],
  [npm({ test: 'npm test -ws --include-workspace-root' }), ['npm test']],
  [
    npm(
      { test: 'npm test -ws' },
      { 'packages/core/package.json': { name: 'core', scripts: { ...scripts, pretest: 'tsc' } } },
    ),
    ['npm test'],
  ],
  [
    pnpm({ test: 'pnpm --color -r run test', pretest: 'pnpm build' }),
    [
      'pnpm run pretest && pnpm --dir packages/core test',
      'pnpm run pretest && pnpm --dir packages/web test',
      'pnpm test',
    ],
  ],
  [
    npm(
      { test: 'npm test -ws', pretest: 'make' },
      { 'packages/x/package.json': { scripts }, 'packages/y/package.json': { scripts } },
    ),
    ['npm test'],
  ],
  [pnpm({ test: 'pnpm -r --filter core test' }), ['pnpm test']],
  [pnpm({ test: 'pnpm -r test' }, 'packages: [broken'), ['pnpm test']],
  [yarn('yarn workspaces foreach -Ap run test'), ['yarn workspace core test', 'yarn workspace web test', 'yarn test']],
  [yarn('yarn workspaces foreach --since run test'), ['yarn test']],
  [cargo('[features]\nextra = []\n'), [wholeCargo]],
  [cargo('[dependencies]\nc = { path = "../../vendor/c" }\n'), [wholeCargo]],
])('a gate is split only where the parts do all that it did (%#)', ([files, wanted], { box }) => {
  expect(gatesOf(box, files).all).toEqual(wanted);
});

test('the crates of a Cargo workspace', ({ box }) => {
  const { at } = gatesOf(box, cargo());
  const [a, b] = ['a', 'b'].map((name) => `cargo test -p ${name} --no-fail-fast`);
  expect(['crates/a/src/lib.rs', 'crates/b/src/lib.rs', 'Cargo.lock'].map(at)).toEqual([[a, b], [b], [a, b]]);
});

test('the modules of go.work, which need not require each other', ({ box }) => {
  const { at } = gatesOf(box, {
    'go.work': 'go 1.22\r\n\r\nuse (\r\n\t./a // first\r\n)\r\nuse "./b"\r\n',
    'a/go.mod': 'module x.org/a\n',
    'a/a.go': 'package a\n',
    'b/go.mod': 'module x.org/b\n',
    'b/b.go': 'package b\nimport "x.org/a"\n',
  });
  expect(at('b/b.go')).toEqual(['go vet ./b/...', 'go test ./b/...']);
  expect(at('a/a.go')).toHaveLength(4);
});

test('a run goes by the gates that `init` wrote', ({ box }) => {
  box.commit(npm({ test: 'npm test -ws' }));
  box.cli(0, ['init', '--host', 'cursor']);
  box.goal({ tasks: [fileTask('A')] });
  expect(box.cli(0, ['validate', 'goal.yaml']).stdout).toMatch(
    /npm test -w packages\/core +\(inputs: .*packages\/core\/\*\*\)/,
  );
});
