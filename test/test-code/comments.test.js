import { expect, test } from 'vitest';
import { changesOnlyComments } from '../../src/test-code/comments.ts';

const only = (path, before, after) => changesOnlyComments([{ path, before, after }]);

test.each([
  ['a.js', 'f();\n', '// done\nf();\n\n'],
  ['a.js', 'f(a);\n', 'f(/* the first */ a); // done\n'],
  ['a.ts', "g('src/**/*.ts');\nf();\n", "g('src/**/*.ts');\n/*\n done\n*/\nf();\n"],
  ['a.js', 'f();\n', '\uFEFF// done\r\nf();\r\n'],
  ['a.tsx', 'x = <p>\n  a\n</p>;\n', 'x = <p>\n  {/* done */}\n  a\n</p>;\n'],
  ['a.js', null, '// TODO\n'],
  ['a.js', 'f();\n', '\nf();  \n'],
  ['empty.js', null, ''],
  ['a.py', 'def f():\n    return 1\n', 'def f():\n    """Gives\n    one."""\n    return 1  # one\n'],
  [
    'a.py',
    'def f():\n    """Old.\n\n    >>> f()\n    1\n    """\n',
    'def f():\n    """New.\n\n    >>> f()\n    1\n    """\n',
  ],
  ['a.py', null, '"To do."\n'],
  ['a.go', 'package a\n', '// Package a is done.\npackage a\n'],
  ['a.rs', 'fn f() {}\n', '/// Does it.\nfn f() {\n  // soon\n}\n'],
  ['A.java', 'class A {}\n', '/** Done. */\nclass A {}\n'],
  ['a.c', 'int a;\n', '/* one\n two */\n// three\nint a;\n'],
  ['bin/run', '#!/bin/sh\nls\n', '#!/bin/sh\n# lists\nls\n'],
  ['a.yml', 'a: 1\n', '# one\na: 1\n'],
  ['a.css', 'a {}\n', '/* links */\na {}\n'],
  ['a.sql', 'select 1;\n', '-- one\nselect 1;\n'],
])('only comments: %s %j to %j', async (...change) => {
  expect(await only(...change)).toBe(true);
});

test.each([
  ['a.js', 'f();\n', '// f();\n'],
  ['a.js', 'f(1); // a\n', 'f(2); // b\n'],
  ['a.js', 'x = `\n// a\n`;\n', 'x = `\n// b\n`;\n'],
  ['a.js', 'x = `\na\n`;\n', 'x = `\n\na\n`;\n'],
  ['a.js', 'f( 1 );\n', 'f(1);\n'],
  ['a.js', 'f();\n', '#!/usr/bin/env node\nf();\n'],
  ['a.ts', 'f();\n', '// @ts-expect-error\nf();\n'],
  ['a.ts', '// @ts-expect-error\nf();\ng();\n', 'f();\n// @ts-expect-error\ng();\n'],
  ['a.js', '// gone\n', null],
  ['a.sh', 'ls\n', 'ls\n'],
  ['a.py', 'x = """a"""\n', 'x = """b"""\n'],
  ['a.py', 'if a:\n    b()\nc()\n', 'if a:\n    b()\n    c()  # too\n'],
  ['a.py', 'def f():\n    """One."""\n', 'def f():\n    """One.\n\n    >>> f()\n    """\n'],
  ['a.go', 'package a\n', '//go:build linux\n\npackage a\n'],
  [
    'a_test.go',
    'package a\nfunc Example() {\n// Output:\n// 1\n}\n',
    'package a\nfunc Example() {\n// Output:\n// 2\n}\n',
  ],
  ['a.rs', 'fn f() {}\n', '/// ```\n/// f();\n/// ```\nfn f() {}\n'],
  ['a.c', 'int a;\n', '#include <a.h>\nint a;\n'],
  ['a.c', 'int a;\n', '/* a */ int b; /* b */\nint a;\n'],
  ['a.sh', 'ls\n', '#!/bin/sh\nls\n'],
  ['a.sql', 'select 1;\n', '-- +goose Up\nselect 1;\n'],
  ['a.md', 'a\n', '# Title\na\n'],
  ['a.txt', 'a\n', 'a\n\n'],
])('more than comments: %s %j to %j', async (...change) => {
  expect(await only(...change)).toBe(false);
});

test('one real change among comments is a real change, and no change is none to comments', async () => {
  const comment = { path: 'a.js', before: '', after: '// a\n' };
  expect(await changesOnlyComments([comment, { path: 'b.js', before: '', after: 'b();\n' }])).toBe(false);
  expect(await changesOnlyComments([])).toBe(false);
});
