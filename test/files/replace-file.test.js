import fs from 'node:fs';
import os from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { replaceFile } from '../../src/files/files.ts';

function newFolder() {
  const folder = fs.mkdtempSync(join(os.tmpdir(), 'tillgreen-replace-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

test('a write that fails leaves no draft', () => {
  const folder = newFolder();
  fs.mkdirSync(join(folder, 'taken'));
  expect(() => replaceFile(join(folder, 'taken'), 'x')).toThrow();
  expect(fs.readdirSync(folder)).toEqual(['taken']);
});

test('the folder is made only on request, and the mode is exact', () => {
  const file = join(newFolder(), 'below', 'n'.repeat(255));
  expect(() => replaceFile(file, 'x')).toThrow('ENOENT');
  replaceFile(file, 'x', { makeFolder: true, mode: 0o666 });
  expect([fs.readFileSync(file, 'utf8'), fs.statSync(file).mode & 0o777]).toEqual(['x', 0o666]);
});
