import { expect, test } from 'vitest';
import { requestIn } from '../../../src/modes/chat/hook/requests.ts';

test.each([
  ['/goal', { command: 'status' }],
  ['/goal resume --force', { command: 'resume', force: true }],
  ['/goal start', { command: 'start' }],
  ['/goal start "my goal.yaml"', { command: 'start', goal: 'my goal.yaml' }],
  ['/goal @goals/a.yaml\r\n', { command: 'start', goal: 'goals/a.yaml' }],
  ['/tillgreen a.yaml', { command: 'start', goal: 'a.yaml' }],
  ['/goal answer Q2 Use SQLite', { command: 'answer', question: 'Q2', text: 'Use SQLite' }],
  ['/goal clear the cache at each start', undefined],
  ['/goal add a dark theme', undefined],
  ['/goal rewrite README.md', undefined],
  ['/goals', undefined],
])('%j in Cursor', (text, request) => {
  expect(requestIn({ text, host: 'cursor' })).toEqual(request);
});

test.each(['claude', 'codex'])("%s's own /goal is left to it", (host) => {
  expect(requestIn({ text: '/goal clear', host })).toBeUndefined();
  expect(requestIn({ text: '/tillgreen clear', host })).toEqual({ command: 'clear' });
});
