import { expect, test } from 'vitest';
import { differByTypos } from '../../src/text/typos.ts';

test.for([
  ['Add teh greeting', 'Add the greeting'],
  ['Wrtie the raeder', 'Write the reader'],
  ['Ad a button', 'Add a button'],
  ['Seperate the parsers', 'Separate the parsers'],
  ['Stream the the rows', 'stream the rows.'],
  ['Add log in', 'Add login'],
  ['Open the cafe', 'Open the `café`'],
  ['Export ordrs', 'Export orders'],
])('"%s" is "%s"', ([a, b]) => {
  expect([differByTypos(a, b), differByTypos(b, a)]).toEqual([true, true]);
});

test.for([
  ['Add login', 'Add logout'],
  ['Do A', 'Do B'],
  ['Add a getter', 'Add a setter'],
  ['Make it sync', 'Make it async'],
  ['Serve http', 'Serve https'],
  ['Use Node 20', 'Use Node 22'],
  ['Wait 1.5 s', 'Wait 15 s'],
  ['Bind to C', 'Bind to C++'],
  ['Export orders', 'Import orders'],
  ['Export orders', 'Export orders as CSV'],
  ['Find the min', 'Find the mix'],
  ['现在启用缓存功能', '现在禁用缓存功能'],
  ['🙂', '🙁'],
])('"%s" is not "%s"', ([a, b]) => {
  expect([differByTypos(a, b), differByTypos(b, a)]).toEqual([false, false]);
});
