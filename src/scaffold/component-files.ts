import { posix } from 'node:path';
import { kebab } from './names.ts';
import { fill, inScript } from './templates.ts';

/** How a project writes its components and their tests. */
export interface Conventions {
  /** Where components lie. */
  folder: string;
  /** `Button.tsx`, `Button/Button.tsx` or `Button/index.tsx`. */
  layout: 'file' | 'folder' | 'index';
  kebabCase: boolean;
  extension: 'tsx' | 'jsx' | 'js';
  /** Whether JSX needs `React` in scope. */
  importsReact: boolean;
  /** What a relative import ends in. */
  importEnding: '' | '.js';
  tests: { place: 'beside' | '__tests__' | { folder: string }; suffix: 'test' | 'spec' };
  runner: 'vitest' | 'jest';
  /** Where `describe` comes from, unless it is a global. */
  globalsFrom?: string;
  /** The DOM that is installed for tests. */
  dom?: string;
  testingLibrary: boolean;
}

/** A stub that compiles, and a test that it fails. */
export function componentFiles(name: string, conventions: Conventions) {
  const { folder, layout, extension, importsReact, tests, runner, globalsFrom, dom, testingLibrary } = conventions;
  const base = conventions.kebabCase ? kebab(name) : name;
  const home = layout === 'file' ? folder : posix.join(folder, base);
  const module = posix.join(home, layout === 'index' ? 'index' : base);
  const testFolder =
    typeof tests.place === 'object'
      ? tests.place.folder
      : posix.join(home, tests.place === 'beside' ? '' : tests.place);
  const [file, test] = [`${module}.${extension}`, posix.join(testFolder, `${base}.${tests.suffix}.${extension}`)];

  const lines = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join('\n');
  const react = importsReact && "import React from 'react';";
  const isTyped = extension === 'tsx';
  const stub = fill(`component/stub.${isTyped ? 'tsx' : 'jsx'}`, {
    name,
    imports: lines(isTyped && "import type { ReactNode } from 'react';", react),
  });

  const inDom = testingLibrary && dom !== undefined;
  // React's renderer for strings needs globals that Jest's DOM hides.
  const environment = inDom ? dom : runner === 'jest' && dom && 'node';
  const globals = `${inDom ? 'afterEach, ' : ''}describe, expect, test`;
  const testText = fill(`component/${inDom ? 'dom' : 'markup'}-test`, {
    name,
    environment: environment ? `/** @${runner}-environment ${environment} */` : '',
    imports: lines(react, globalsFrom && `import { ${globals} } from '${globalsFrom}';`),
    from: inScript(importPath(test, module + conventions.importEnding)),
  });

  return { file, test, texts: new Map(Object.entries({ [file]: stub, [test]: testText })) };
}

export function importPath(from: string, to: string): string {
  const path = posix.relative(posix.dirname(from), to);
  return path.startsWith('../') ? path : `./${path}`;
}
