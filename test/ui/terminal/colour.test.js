import { afterEach, expect, test, vi } from 'vitest';
import { canRedraw, styleFor } from '../../../src/ui/terminal/style.ts';

const streams = {
  pipe: { isTTY: false },
  terminal: { isTTY: true, hasColors: () => true },
  'terminal with no colours': { isTTY: true, hasColors: () => false },
};

afterEach(() => vi.unstubAllEnvs());

test.for([
  ['pipe', undefined, false],
  ['pipe', '1', true],
  ['terminal', undefined, true],
  ['terminal', '0', false],
  ['terminal with no colours', undefined, false],
  ['terminal with no colours', '', true],
])('on a %s with FORCE_COLOR %j, colour is %s', ([stream, forced, isColoured]) => {
  vi.stubEnv('FORCE_COLOR', forced);
  expect(styleFor(streams[stream])('red', 'x')).toBe(isColoured ? '\x1b[31mx\x1b[39m' : 'x');
});

test('only a terminal that can move its cursor is drawn over', () => {
  vi.stubEnv('TERM', 'xterm');
  expect([canRedraw(streams.terminal), canRedraw(streams.pipe)]).toEqual([true, false]);
  vi.stubEnv('TERM', 'dumb');
  expect(canRedraw(streams.terminal)).toBe(false);
});
