import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';
import { commandReachedBy, nameOf, shownCommands } from '../support/declared.js';

test.each(shownCommands.map((command) => [nameOf(command), command]))(
  '%s has examples that parse',
  async (name, command) => {
    expect(command.exampleLines, 'add .examples(…)').not.toEqual([]);
    for (const line of command.exampleLines)
      expect(`${await commandReachedBy(line)} `.slice(0, name.length + 1), line).toBe(`${name} `);
  },
);

test('--help lists the commands in groups, and fits 80 columns', () => {
  const help = createProgram()
    .configureOutput({ getOutHelpWidth: () => 80 })
    .helpInformation();
  expect(help).toMatch(/^Set up:\n {2}demo .*^Run:\n {2}run .*^Review:\n {2}review /ms);
  expect(help).not.toContain('Commands:');
  expect(help.split('\n').filter((line) => line.length > 80)).toEqual([]);
});
