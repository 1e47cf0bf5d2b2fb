import fs from 'node:fs';
import { expect } from 'vitest';
import { createAgent, detectAgent, missingAgent, whatAgentReports } from '../../src/agents/table.ts';
import { Refusal } from '../../src/errors.ts';
import { test } from '../support/sandbox.js';
import { startTurn } from './turn.js';

const named = (name) => ({ kind: 'named', name });

test.for([
  ['cluade', 'Did you mean "claude"?'],
  ['Claude-Code', 'Did you mean "claude"?'],
  ['constructor', 'Unknown agent "constructor".'],
])('the name %s is refused', ([name, message]) => {
  expect(() => createAgent(named(name), {})).toThrow(Refusal);
  expect(() => createAgent(named(name), {})).toThrow(message);
});

test('an agent is found on the PATH without being started', ({ box }) => {
  fs.mkdirSync(`${box.bin}/claude`);
  expect(detectAgent(box.env)).toBeUndefined();
  expect(detectAgent({})).toBeUndefined();
  expect(missingAgent(named('claude'), box.env)).toContain('npm install -g @anthropic-ai/claude-code');
  expect(missingAgent({ kind: 'command', command: 'absent' }, box.env)).toBeUndefined();

  fs.rmdirSync(`${box.bin}/claude`);
  box.program('claude', `touch '${box.path('started')}'`);
  expect(detectAgent(box.env)).toEqual(named('claude'));
  expect(missingAgent(named('claude'), box.env)).toBeUndefined();
  expect(box.exists('started')).toBe(false);
});

test("a program named `agent` is Cursor's only if it lies in Cursor's folder", async ({ box }) => {
  box.program('agent', `touch '${box.path('started')}'`);
  expect(detectAgent(box.env)).toBeUndefined();
  expect(missingAgent(named('cursor'), box.env)).toContain('Cursor CLI is not installed');
  expect((await startTurn(createAgent(named('cursor')), box).result).outcome).toBe('unusable');

  const folder = `${box.home}/.local/share/cursor-agent/versions/1`;
  fs.mkdirSync(folder, { recursive: true });
  fs.renameSync(`${box.bin}/agent`, `${folder}/launcher`);
  fs.symlinkSync(`${folder}/launcher`, `${box.bin}/agent`);
  expect(detectAgent(box.env)).toEqual(named('cursor'));
  expect(box.exists('started')).toBe(false);
  await startTurn(createAgent(named('cursor')), box).result;
  expect(box.exists('started')).toBe(true);
});

test('what an agent reports is known before it starts', () => {
  const specs = [...['claude', 'codex', 'copilot'].map(named), { kind: 'command', command: 'claude' }];
  expect(specs.map(whatAgentReports)).toEqual(['cost', 'tokens', 'nothing', 'nothing']);
});
