import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { exportsSymbol } from '../../src/conditions/exports-symbol.ts';
import { test as boxTest } from '../support/sandbox.js';
import { tree } from '../support/tree.js';

/** Asks the first of `files` for a symbol. */
const ask = (files, symbol, folder = tree(files)) =>
  exportsSymbol.check({ path: Object.keys(files)[0], symbol }, { folder });

describe('what a file exports', () => {
  test.each([
    [
      'declarations',
      'A Z a b c d e f g',
      {
        'i.js':
          'export const a = 1, { b, x: c, y: [d = 1, ...e], ...f } = o; export async function* g() {} export class A {} export let Z',
      },
    ],
    ['lists', 'a-b default renamed', { 'i.mjs': 'const a = 1; export { a as renamed, a as default, a as "a-b" }' }],
    ['a default, by that name alone', 'default', { 'i.jsx': 'export default function Button() { return <b /> }' }],
    [
      'no comment, string or inner name',
      '',
      {
        'i.ts':
          '// export const a = 1\nconst s = `export const b = 1`; /* exports.c = 1 */ namespace N { export const d = 1 }',
      },
    ],
    [
      'types',
      'A E I N T U f',
      {
        'i.ts':
          'export type T = 1; export interface I {} export enum E {} export namespace N.M {} export declare function f(): void; export abstract class A {} type U = 2; export type { U }; const c = <number>x',
      },
    ],
    ['TSX', 'List', { 'i.tsx': 'export const List = <T,>({ a }: { a: T }) => <ul>export const b = 1</ul>' }],
    [
      'decorators of both kinds',
      'A B',
      {
        'i.ts': '@d export class A { constructor(@p x) {} } export * from "./b"',
        'b.ts': 'export @d class B { accessor x }',
      },
    ],
    ['Flow', 'T f', { 'i.js': 'export type T = {| a: 1 |}; export function f(a: ?number) {}' }],
    ['a declaration file', 'a f', { 'i.d.ts': 'export const a: 1; export function f(): void' }],
    [
      'UTF-16 and a shebang',
      'é',
      { 'i.js': Buffer.from('\ufeff#!/usr/bin/env node\r\nexport const é = 1', 'utf16le') },
    ],
    [
      'chains, less their defaults',
      'T b c ns',
      {
        'i.ts': 'export * from "./a"; export * as ns from "./b"; export type * from "./t"',
        'a/index.tsx': 'export { default as c, b } from "../b.js"; export default 1',
        'b.ts': 'export const b = 1; export default 2',
        't.d.ts': 'export type T = 1',
      },
    ],
    [
      'cycles',
      'a b',
      {
        'i.mts': 'export * from "./b.mjs"; export const a = 1; export { loop } from "./b.mjs"',
        'b.mts': 'export * from "./i.mjs"; export const b = 1; export { loop } from "./i.mjs"',
      },
    ],
    [
      'an import only if it exists',
      'a',
      {
        'i.ts': 'import { a, b } from "./a"; import c from "./a"; export { a, b }; export default c',
        'a.ts': 'export const a = 1',
      },
    ],
    [
      'one binding by two ways, but not two bindings',
      'same',
      {
        'i.js': 'export * from "./a"; export * from "./b"',
        'a.js': 'export const same = 1, clash = 1',
        'b.js': 'export { same } from "./a"; export const clash = 2',
      },
    ],
    [
      'tsconfig paths',
      'a b c',
      {
        'i.ts': 'export * from "@/a"; export * from "@/deep/b"; export * from "src/c"',
        'tsconfig.json': '{ "references": [{ "path": "./tsconfig.app.json" }], }',
        'tsconfig.app.json': '// app\n{ "extends": "./config/base" }',
        'config/base.json': {
          compilerOptions: { baseUrl: '..', paths: { '@/*': ['none/*', 'src/*'], '@/deep/*': ['lib/*'] } },
        },
        'src/a.ts': 'export const a = 1',
        'lib/b.ts': 'export const b = 1',
        'src/c.ts': 'export const c = 1',
      },
    ],
    ...['./.generated/tsconfig.json', './tsconfig.json'].map((base) => [
      `its own paths, where it cannot extend ${base}`,
      'a',
      {
        'i.ts': 'export * from "@/a"',
        'tsconfig.json': `\ufeff${JSON.stringify({ extends: base, compilerOptions: { paths: { '@/*': ['./src/*'] } } })}`,
        'src/a.ts': 'export const a = 1',
      },
    ]),
    [
      'a jsconfig.json, and folders with # or ? in their names',
      'a b',
      {
        'c#/why?/i.js': 'export * from "./a"; export * from "~/b"',
        'c#/why?/a.js': 'export const a = 1',
        'c#/why?/jsconfig.json': { compilerOptions: { paths: { '~/*': ['./#lib/*'] } } },
        'c#/why?/#lib/b.js': 'export const b = 1',
      },
    ],
    [
      'what is beside a broken package.json or tsconfig.json',
      'a',
      {
        'i.ts': 'export * from "./a"; export * from "b"',
        'a.ts': 'export const a = 1',
        'package.json': '{ "name": ',
        'tsconfig.json': { references: [null, 1], compilerOptions: { paths: { '**': 1 } } },
      },
    ],
    [
      'a package whose types were not built',
      'a b',
      {
        'i.ts': 'export * from "p"; export * from "#b"',
        'package.json': '\ufeff{ "imports": { "#b": "./b.js" } }',
        'b.ts': 'export const b = 1',
        'node_modules/p/package.json': { exports: { types: './dist/a.d.ts', import: './src/a.js' } },
        'node_modules/p/src/a.ts': 'export const a = 1',
      },
    ],
    [
      'packages and assets',
      'Logo a join p used',
      {
        'i.js':
          'export * from "#a"; export * from "@s/p/x"; export { used } from "listed"; export { no } from "unknown"; export { join } from "node:path"; export { default as Logo } from "./l.svg?react"',
        'package.json': { imports: { '#*': './src/*.js' }, dependencies: { listed: '1' } },
        'src/a.js': 'export const a = 1',
        'l.svg': '',
        'node_modules/@s/p/package.json': { exports: { './x': { import: './x.mjs' } } },
        'node_modules/@s/p/x.mjs': 'export const p = 1',
      },
    ],
    [
      'assignments to exports',
      'a b c d e f',
      {
        'i.cjs':
          'exports.a = exports.b = 1; module.exports["c"] = 1; Object.defineProperty(exports, "d", {}); Object.defineProperty(exports, "__esModule", {}); Object.assign(module.exports, { e }); (function () { exports.f = 1 })(); function never() { exports.g = 1 }; exports[h] = 1; other.exports.i = 1',
      },
    ],
    [
      'module.exports as it ends up',
      'a b c d default e',
      {
        'i.js':
          'exports.early = 1; const api = { a, b() {}, "c": 1, [x]: 1, ...require("./d") }; module.exports = api; api.e = 1; exports.late = 1',
        'd.js': 'exports.d = 1',
      },
    ],
    ['a function with keys', 'a default', { 'i.js': 'function f() {} exports = module.exports = f; exports.a = 1' }],
    [
      'what CommonJS passes on',
      'a b c d',
      {
        'i.js':
          '__exportStar(require("./a"), exports); const m = require("./m"), { d, e } = m; exports.b = m.b; exports.c = require("./m").c; exports.no = m.no; exports.d = d; exports.e = e',
        'a.js': 'module.exports = require("./b")',
        'b.js': 'exports.a = 1',
        'm.js': 'module.exports = { b, c, d }',
      },
    ],
    [
      'CommonJS from a module',
      'a whole',
      { 'i.mjs': 'export { a, default as whole } from "./a.cjs"; exports.no = 1', 'a.cjs': 'exports.a = 1' },
    ],
    [
      'export =',
      'Options a default',
      {
        'i.ts':
          'function f() {} namespace f { export interface Options {} export const a = 1; const hidden = 1 } export = f',
      },
    ],
  ])('%s', async (_, names, files) => {
    const folder = tree(files);
    const symbols = names.split(' ').filter(Boolean);
    const listed = symbols.length > 0 ? `It exports: ${symbols.join(', ')}.` : 'It exports nothing.';
    expect((await ask(files, 'absent', folder)).output.split('\n')[0]).toBe(
      `${Object.keys(files)[0]} does not export absent. ${listed}`,
    );
    for (const symbol of symbols) expect(await ask(files, symbol, folder), symbol).toEqual({ ok: true });
  });
});

test.each([
  [{ 'i.ts': 'export const a = 1;\nconst = 2' }, 'i.ts has a syntax error: Unexpected token, in line 2.'],
  [{ 'i.js': 'export { a }' }, "Export 'a' is not defined"],
  [{ 'i.ts': 'export { a }' }, "Export 'a' is not defined"],
  [{ 'i.ts': 'export * from "./b"', 'b.ts': 'export const a = (' }, 'b.ts has a syntax error'],
  [{ 'i.ts': 'export { a } from "./b"' }, 'i.ts exports from ./b, which was not found'],
  [{ 'i.ts': 'export { a } from "./b"', 'b.ts': 'const a = 1' }, 'i.ts takes a from ./b, which does not export it'],
  [
    { 'i.js': 'export * from "./b"; export * from "./c"', 'b.js': 'export let a', 'c.js': 'export let a' },
    'a is in b.js, c.js',
  ],

  [{ 'i.js': `x = ${'['.repeat(50_000)}` }, 'i.js has a syntax error'],
])('a failure gives its cause: %#', async (files, cause) => {
  expect(await ask(files, 'a')).toMatchObject({ ok: false, output: expect.stringContaining(cause) });
});

test('a chain may not leave the repository', async () => {
  const files = { 'i.js': 'export * from "./link.js"' };
  const folder = tree(files);
  fs.symlinkSync(`${tree({ 'a.js': 'export let a' })}/a.js`, `${folder}/link.js`);
  expect((await ask(files, 'a', folder)).output).toContain('not found in the repository');
});

boxTest('a later task cannot cut the chain', ({ box }) => {
  box.goal({
    tasks: [
      { id: 'a', done_when: [{ exports_symbol: { file: 'index.ts', symbol: 'rows' } }] },
      { id: 'b', done_when: [{ file_exists: 'b' }] },
    ],
  });
  box.agent(`case $T-$N in
    a-1) echo 'export * from "./rows.js"' >index.ts; echo 'export let rows' >rows.ts ;;
    b-1) touch b; echo 'export let lines' >rows.ts ;;
    b-2) echo 'export let rows' >>rows.ts ;;
  esac`);
  box.run(0);
  expect(box.prompt('b', 2)).toMatch(/exports_symbol: rows from index.ts \(of task a\)[\s\S]*It exports: lines\./);
  expect(box.trailers('Tillgreen-Repair')).toEqual([]);
});
