import { expect, test } from 'vitest';
import { parseDeadline } from '../../src/parsing/times.ts';

const night = new Date(2030, 0, 15, 23, 0).getTime();
test.for([
  ['07:30', new Date(2030, 0, 16, 7, 30)],
  ['23:30', new Date(2030, 0, 15, 23, 30)],
  ['7am', new Date(2030, 0, 16, 7, 0)],
  ['12:15 AM', new Date(2030, 0, 16, 0, 15)],
  ['8h', new Date(2030, 0, 16, 7, 0)],
])('%s at 11 pm', ([text, time]) => {
  expect(parseDeadline(text, night)).toBe(time.getTime());
});

test.for(['7', '25:00', '7:60', '13pm', 'dawn', ''])('"%s" is refused', (text) => {
  expect(() => parseDeadline(text, night)).toThrow('neither a time of day nor a duration');
});
