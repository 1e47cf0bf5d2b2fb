import fs from 'node:fs';
import fc from 'fast-check';
import { expect } from 'vitest';
import { Excerpt } from '../../src/process/excerpt.ts';
import { Flood } from '../../src/process/flood.ts';
import { Output } from '../../src/process/output.ts';
import { test } from '../support/sandbox.js';

function telling(...chunks) {
  const kept = new Excerpt();
  for (const chunk of chunks) kept.write(chunk);
  return kept.text();
}

const passes = (from, count) =>
  Array.from({ length: count }, (_, n) => `ok ${from + n} - reports an error politely\n`).join('');

test('the one-character forms of escapes are dropped too', () => {
  expect(telling('a\x9b2Jb\x9d0;title\x9c\n')).toBe('a2Jb0;title\n');
});

test('the file appears at the first write, and holds the raw text', ({ box }) => {
  const output = new Output(box.path('logs/a.log'));
  output.write('');
  expect(box.exists('logs')).toBe(false);
  output.write('\x1b[31mred\x1b[0m\n');
  expect(box.read('logs/a.log')).toBe('\x1b[31mred\x1b[0m\n');
  output.close();
  output.close();
  expect(output.telling()).toBe('red\n');
});

test.for([7_999_999, 9_000_000, 10_000_000, 10_000_001, 25_000_003])('a file of %i bytes', (size, { box }) => {
  const text = Buffer.alloc(size, 'abcdefghijklmnopqrstuvwxyz01234567\n\n\n').toString();
  const output = new Output(box.path('a.log'));
  for (let at = 0; at < size; at += 3_000_001) output.write(text.slice(at, at + 3_000_001));
  output.close();
  const capped = `${text.slice(0, 8e6)}\n[… ${size - 1e7} bytes left out …]\n${text.slice(-2e6)}`;
  expect(box.read('a.log') === (size > 1e7 ? capped : text)).toBe(true);
});

test('a file that cannot be written costs only the file', ({ box }) => {
  for (const file of [box.path('README.md/a.log'), ...['/dev/full'].filter(fs.existsSync)]) {
    const output = new Output(file);
    output.write('one\n');
    output.write('two\n');
    output.close();
    expect(output.telling()).toBe('one\ntwo\n');
  }
});

test('escapes and progress go, wherever the chunks are cut', () => {
  const raw = '\x1b]0;title\x07\x1b[1;32mstart\x1b(B\x1b[m\r\n10%\r50%\x1b[2K\x1b[1G100%\r\n\0end';
  expect(telling(...raw)).toBe('start\n100%\nend');
  expect(telling('before\n', 'downloading…\r'.repeat(400_000), 'done\nafter\n')).toBe('before\ndone\nafter\n');
});

test('a failure deep in a long log is kept with its context, between the head and the tail', () => {
  const failure = 'not ok 50000 - adds\n  expected: 4\n  actual: 5\n';
  const text = telling('> npm test\n', passes(0, 50_000), failure, passes(50_001, 50_000), '# fail 1\n');
  expect(text).toContain(`${passes(49_998, 2)}${failure}`);
  expect(text).toMatch(/^> npm test\n.*left out …\]\n.*not ok.*left out …\]\nok .*# fail 1\n$/s);
  expect(text.match(/left out/g)).toHaveLength(2);
});

test('of a flood, only what can be kept is cleaned, and the log and the excerpt are as if all had been', ({ box }) => {
  const [thinned, whole] = [new Output(box.path('thinned.log')), new Output(box.path('whole.log'))];
  const clean = (text) => text.replaceAll('secret', 'hidden');
  let cleaned = 0;
  const flood = new Flood(thinned, (text) => {
    cleaned += text.length;
    return clean(text);
  });
  for (let n = 0; n < 1000; n++) {
    const piece = n === 500 ? 'not ok 1 - secret\n' : `${n} secret ${'.'.repeat(87)}\n`.repeat(400);
    flood.write(n === 500 ? `a\nb\n${piece}` : piece);
    whole.write(clean(n === 500 ? `a\nb\n${piece}` : piece));
  }
  flood.flush();
  for (const output of [thinned, whole]) output.close();
  expect(cleaned).toBeLessThan(11e6);
  expect(thinned.telling()).toContain('not ok 1 - hidden\n501 hidden');
  expect(thinned.telling()).toBe(whole.telling());
  expect(box.read('thinned.log') === box.read('whole.log')).toBe(true);
});

test('of many failures, the first are kept', () => {
  const failures = Array.from({ length: 5000 }, (_, n) => `TypeError: number ${n}\n`).join('');
  expect(telling(passes(0, 500), failures)).toContain('TypeError: number 0\nTypeError: number 1\n');
});

test('one enormous line keeps its ends and its neighbours', () => {
  const text = telling('before\nSTART', '😀'.repeat(2_000_000), 'END\nafter');
  expect(text).toMatch(/^before\nSTART😀+ \[… part of a long line left out …\] 😀+END\nafter$/u);
});

test('any output gives at most 8 KB, with its end, and all of it if it fits', () => {
  const part = fc.constantFrom('a', 'é', '語', '😀', '\n', 'Error: x\n', 'fine\n', `${'語'.repeat(500)} failed\n`);
  const chunk = fc.tuple(part, fc.oneof(fc.nat(30), fc.nat(3000))).map(([text, times]) => text.repeat(times));
  const holds = (chunks) => {
    const all = `${chunks.join('')}the end`;
    const text = telling(...chunks, 'the end');
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(8000);
    expect(text.endsWith('the end') && text.isWellFormed() && !text.includes('\ufffd')).toBe(true);
    if (Buffer.byteLength(all) <= 8000) expect(text).toBe(all);
    else expect(text).toContain('[…');
  };
  fc.assert(fc.property(fc.array(chunk), holds), { seed: 1, numRuns: 300 });
});
