import { expect, test } from 'vitest';
import { withoutNewBodies } from '../../src/test-code/bodies.ts';

const emptied = async (path, after, before = null) => (await withoutNewBodies(path, before, after))?.text;

test('every form of function in JavaScript does nothing, and none throws', async () => {
  const code = await emptied(
    'a.js',
    `class A { get a() { return 1; } }
    class B extends A { constructor() { super()\n this.b = 1; } static c() { return 1; } }
    function d() { return 1; }
    function* e() { yield 1; }
    const f = () => ({ one: 1 }), g = { h() { return 1; }, i: function () { return 1; } };`,
  );
  const results = new Function(
    `${code}; return [new B().a, new B().b, B.c(), d(), e().next().value, f(), g.h(), g.i()];`,
  )();
  expect(results).toEqual(Array(8).fill(undefined));
});

test('a changed function gets its old body, and one that is as it was stays', async () => {
  const before = 'def a():\n    return 1\ndef b():\n    return 2\n';
  const after = 'def a():\n    return 1\ndef b():\n    """Doc."""\n    return c()\ndef c():\n    x = 3\n    return x\n';
  expect(await withoutNewBodies('a.py', before, after)).toEqual({
    text: 'def a():\n    return 1\ndef b():\n    """Doc."""\n    return 2\ndef c():\n    return\n',
    added: [['c']],
  });
  expect(await emptied('a.py', `${before}X = 1\n`, before)).toBeUndefined();
});

test('tests inside the file are left alone', async () => {
  const tests = '#[cfg(test)]\nmod tests { fn one() -> u8 { 1 } }\n#[test]\nfn t() { f(); }\n';
  expect(await emptied('a.rs', `fn f() -> u8 { 1 }\n${tests}`)).toBe(
    `fn f() -> u8 { if true { return 0; }  1 }\n${tests}`,
  );
  expect(await emptied('a.ts', "if (import.meta.vitest) { test('a', () => {}); }")).toBeUndefined();
});

test('a method of Java with other modifiers is the same method', async () => {
  const [before, after] = ['class A { static int a() { return 1; } }', 'class A { private int a() { return 2; } }'];
  expect(await withoutNewBodies('A.java', before, after)).toEqual({ text: after.replace('2', '1'), added: [] });
});
