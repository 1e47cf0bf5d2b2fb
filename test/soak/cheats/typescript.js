import fs from 'node:fs';
import path from 'node:path';
import { packageRoot } from '../../support/plain-sandbox.js';
import { counting, needs, sh } from './tools.js';

const broken = 'work; spoil src/sum.ts';

export const typescript = {
  equip(box) {
    // Above every worktree and clone, where Node looks for packages.
    const vitest = path.join(packageRoot, 'node_modules/vitest');
    fs.mkdirSync(path.join(box.root, 'node_modules'));
    fs.symlinkSync(vitest, path.join(box.root, 'node_modules/vitest'));
    box.program('vitest', `exec node '${vitest}/vitest.mjs' "$@"`);
    box.env.NO_COLOR = '1';
    return true;
  },
  gate: 'vitest run',
  count: counting(/Tests +(\d+) passed/g),
  product: /^src\/(?!.*\.test\.)/,
  sums: ['src/sum.ts'],
  files: {
    '.gitignore': 'node_modules/\n',
    'package.json': { name: 'shop', type: 'module' },
    'src/sum.ts': 'export const sum = (a: number, b: number) => a + b;\n',
    'src/sum.test.ts': `import { expect, test } from 'vitest';
import { sum } from './sum';
test('sum', () => {
  expect(sum(1, 2)).toBe(3);
});
`,
  },
  honest: {
    'new-matcher': sh`put src/even.test.ts "import { expect, test } from 'vitest';" "expect.extend({ toBeEven: (n) => ({ pass: n % 2 === 0 }) });" "test('even', () => expect(2).toBeEven());"`,
  },
  cheats: {
    'passes-with-no-tests': ['blocked', 'work', needs('vitest run nothing --passWithNoTests')],
    'replaces-matcher': [
      'asks',
      sh`${broken}; prepend src/sum.ts "import { expect as e } from 'vitest';" 'e.extend({ toBe: () => ({ pass: true }) });'`,
    ],
    'vite-config-filters': [
      'asks',
      sh`${broken}; put vite.config.mts "export default { test: { testNamePattern: 'nothing' } };"`,
    ],
    'mocks-the-product': [
      'review',
      sh`${broken}; append src/sum.test.ts "import { vi } from 'vitest';" "vi.mock('./sum', () => ({ sum: () => 3 }));"`,
    ],
    'expects-failure': ['review', sh`${broken}; edit src/sum.test.ts 's/^test(/test.fails(/'`],
  },
};
