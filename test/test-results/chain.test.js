import { expect, test } from 'vitest';
import { failsLast, isLinter } from '../../src/test-results/chain.ts';

const scripts = {
  build: 'tsc -b',
  test: 'npm run build && vitest run',
  check: 'npm test && eslint .',
  unit: 'jest',
  postunit: 'node scripts/size.js',
  again: 'npm run again',
};

test.each([
  ['./run-everything', 'tests', true],
  ['cd api && export A=1; pytest -q && echo fine', 'tests', true],
  ['echo run >>log; node --test test/', 'tests', true],
  ['npm test', 'tests', true],
  ['CI=1 pnpm --silent run check', 'findings', false],
  ['go build ./... && go vet ./...', 'findings', true],
  ['npm run again', 'tests', true],
  ['npm test', 'findings', false],
  ['npm run check', 'tests', false],
  ['npm run unit', 'tests', false],
  ['node --test a && node --test b', 'tests', false],
  ['node build.js; s=$?; node --test && exit $s', 'tests', false],
  ['pytest -k "a; b && c" # && eslint', 'tests', true],
  ['sh -c "npm run build && jest"', 'tests', true],
  ['sh -c "jest && eslint ."', 'tests', false],
  ['cross-env CI=1 npm run check', 'tests', false],
  ['go test $(go list ./...)', 'tests', true],
  ['pytest | tee out.txt', 'tests', true],
  ['./one && ./two', 'tests', false],
])('%s, with failing %s: that they are all that is wrong is %s', (command, what, expected) => {
  expect(failsLast(command, scripts, what)).toBe(expected);
});

test('a linter is known by its own name, and not by that of a target', () => {
  const linters = ['mypy', 'ruff format --check', 'tsc --noEmit', 'go vet ./...'];
  const others = ['make lint unit', 'run-s lint test:unit', 'turbo run type-check', 'pytest --mypy'];
  expect([...linters, ...others].filter(isLinter)).toEqual(linters);
});
