import { expect, test } from 'vitest';
import { decodeLoosely, decodeText, encodeLike } from '../../src/parsing/read-text.ts';

const TEXT = '- [ ] 导出 Café 🎉 \ufffd\r\n';

test.each([
  ['UTF-8', (text) => Buffer.from(text)],
  ['UTF-8 with a BOM', (text) => Buffer.from(`\ufeff${text}`)],
  ['UTF-16LE', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['UTF-16BE', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
])('%s is read, and written again as it was saved', (_, save) => {
  expect(decodeText(save(TEXT), 'plan.md')).toBe(TEXT);
  expect(encodeLike(save(TEXT), 'ticked é')).toEqual(save('ticked é'));
});

test.each([
  [Buffer.from('a\nCafé', 'latin1'), 'plan.md:2 is not valid UTF-8.'],
  [Buffer.from('\ufeffa\nb\n\ud800', 'utf16le'), 'plan.md:3 is not valid UTF-16LE.'],
  [Buffer.from('Café', 'utf16le'), 'plan.md:1 holds a NUL character, as UTF-16 without a byte order mark does.'],
])('another encoding is refused with its line, and never guessed: %#', (bytes, message) => {
  expect(() => decodeText(bytes, 'plan.md')).toThrow(message);
});

test('a file that is only searched may hold any bytes', () => {
  expect(decodeLoosely(Buffer.from('Café\0!', 'latin1'))).toBe('Caf\ufffd\0!');
});
