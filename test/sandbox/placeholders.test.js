import fs from 'node:fs';
import { expect } from 'vitest';
import { ownFolder } from '../../src/agents/needs.ts';
import { Placeholders } from '../../src/sandbox/placeholders.ts';
import { test } from '../support/sandbox.js';

function setUp(box) {
  box.write({ 'agent/mine.md': 'mine' });
  const needs = ownFolder(box.path('agent'), {
    names: 'mine.md a.json c.toml hooks',
    emptyForms: { 'b.json': { v: 1 }, '.env': null },
  });
  return {
    needs,
    open: () => new Placeholders(box.path('uses')),
    names: () => fs.readdirSync(box.path('agent')).sort(),
  };
}

test('missing settings are there until the last run lets go, and what the user fills stays', ({ box }) => {
  const { needs, open, names } = setUp(box);
  const [first, second] = [open(), open()];
  first.provide(needs);
  second.provide(needs);
  first.release();
  expect(names()).toEqual(['a.json', 'b.json', 'c.toml', 'hooks', 'mine.md']);
  expect(['a.json', 'b.json', 'c.toml'].map((name) => box.read(`agent/${name}`))).toEqual(['{}', '{"v":1}', '']);
  box.write({ 'agent/c.toml': 'model = "x"' });
  second.release();
  expect([names(), fs.existsSync(box.path('uses'))]).toEqual([['c.toml', 'mine.md'], false]);
});

test("the next run removes a killed run's", ({ box }) => {
  const { needs, open, names } = setUp(box);
  open().provide(needs);
  const file = `uses/${fs.readdirSync(box.path('uses'))[0]}`;
  const use = JSON.parse(box.read(file));
  box.write({ [file]: { ...use, holder: { ...use.holder, started: 'at another time' } } });
  open().release();
  expect(names()).toEqual(['mine.md']);
});
