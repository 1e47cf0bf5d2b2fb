import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { Chat } from '../../support/chat.js';
import { fileTask, test, until } from '../../support/sandbox.js';
import { canvasPath, dataOf } from './support.js';

const written = (box) => dataOf(box.read(canvasPath(box)));

test('the canvas is refreshed at a stop, never at a tool call, and only while it is on', ({ box }) => {
  const chat = new Chat(box);
  chat.type('Fix the parser');
  chat.stop();
  expect(dataOf(box.cli(0, ['canvas', '--print']).stdout).sources).toMatchObject([{ label: 'Chat: Fix the parser' }]);
  expect(box.exists(path.join(box.home, '.cursor'))).toBe(false);

  expect(box.cli(0, ['canvas']).stdout).toBe(`${canvasPath(box)}\n`);
  chat.edit({ 'a.js': '' });
  expect(written(box).sources[0].files).toEqual([]);
  chat.stop();
  expect(written(box).sources[0].files).toEqual([{ path: 'a.js', edits: 1, failed: 0 }]);

  box.cli(0, ['canvas', '--off']);
  chat.stop();
  expect(fs.readdirSync(path.dirname(canvasPath(box)))).toEqual([]);
});

test('a run that is under way takes up the canvas, and leaves the checkout alone', async ({ box }) => {
  box.goal({ tasks: [fileTask('A'), fileTask('B', { depends_on: ['A'] })] });
  box.agent('signal $T; await go-$T; touch $T.txt');
  const run = box.startRun();
  await box.signalled('A');
  box.cli(0, ['canvas']);
  expect(written(box).goal).toMatchObject({ state: 'running', done: '0 of 2' });
  box.signal('go-A');
  await until(() => written(box).goal.done === '1 of 2');
  box.signal('go-B');
  expect((await run.ended).code).toBe(0);
  expect(written(box).goal).toMatchObject({ state: 'done', done: '2 of 2' });
  expect(box.git('status', '--porcelain', '--ignored')).toBe('!! .tillgreen/');
  box.cli(0, ['clear']);
  expect(written(box).goal).toBe(null);
});
