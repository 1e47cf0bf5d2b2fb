import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { summary } from '../../../src/ui/terminal/summary.ts';
import { statusOf } from '../../../src/views/status.ts';
import { failingLines } from '../../../src/views/wording.ts';
import { goalOf, Simulation } from '../../engine/simulation.js';

const style = (_, text) => `\x1b[2m${text}\x1b[22m`;
const LONG = 'Stream the rows of every order to the export file';
const words = (text) => text.split(/[\s#]+/);

function shown(columns, questions = []) {
  const tasks = [{ id: 'A', title: LONG }, { id: 'B' }];
  const simulation = new Simulation(goalOf({ tasks }), 1, { hopeless: ['B'] });
  simulation.run();
  const status = { ...statusOf(simulation.state, false), questions };
  return stripVTControlCharacters(summary(simulation.state, status, { style, columns }));
}

test('in a narrow terminal, lines break between words', () => {
  expect(shown(40).match(/^.{41,}/gm)).toBeNull();
  expect(words(shown(40))).toEqual(words(shown(undefined)));
  expect(shown(200)).toBe(shown(undefined));
});

test('ids in Chinese line up with others', () => {
  const simulation = new Simulation(
    goalOf({
      tasks: [
        { id: '导出', title: 'One' },
        { id: 'login', title: 'Two' },
      ],
    }),
    1,
  );
  simulation.run();
  const text = stripVTControlCharacters(summary(simulation.state, statusOf(simulation.state, false), { style }));
  expect(text).toMatch(/ 导出 {3}One.*\n.* login {2}Two/);
});

test('the first failing tests are named with their messages, and without their stacks', () => {
  const failing = [
    { id: 'adds', message: 'expected 2,\n  got 3\n    at sum (sum.js:1:1)' },
    ...['b', 'c', 'd'].map((id) => ({ id })),
  ];
  expect(failingLines({ failing })).toEqual(['✗ adds: expected 2, got 3', '✗ b', '✗ c', '… and more']);
});

test('a command stays on one line, so that it can be pasted', () => {
  const text = shown(40, [
    { id: 'Q1', task: 'B', text: LONG, options: [LONG], recommended: null, unblocks: 1, tests: [] },
  ]);
  expect(text.match(/^.{41,}/gm)).toEqual([`  tillgreen answer Q1 '${LONG}'`]);
});
