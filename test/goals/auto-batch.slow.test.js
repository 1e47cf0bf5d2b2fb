import { expect } from 'vitest';
import { Chat } from '../support/chat.js';
import { fileTask, test } from '../support/sandbox.js';

const chain = [
  fileTask('a'),
  fileTask('b', { depends_on: ['a'] }),
  fileTask('c', { depends_on: ['b'] }),
  fileTask('d'),
];

test('a chain of small tasks shares its turns and its commit', ({ box }) => {
  box.goal({ auto_batch: true, tasks: chain });
  box.agent('if [ $T = d ]; then touch d.txt; elif [ $N = 1 ]; then touch a.txt; else touch b.txt c.txt; fi');
  box.run(0);
  expect(box.calls().sort()).toEqual(['a,b,c', 'a,b,c', 'd']);
  expect(box.git('rev-list', '--count', 'main..tillgreen/g')).toBe('2');
});

test('a member does not begin while what it depends on is stuck', ({ box }) => {
  const [a, ...rest] = chain;
  box.goal({
    auto_batch: true,
    max_retries_per_task: 0,
    tasks: [fileTask('big', { estimate: '1h' }), { ...a, depends_on: ['big'] }, ...rest],
  });
  box.agent('[ $T = big ] || touch $T.txt');
  box.run(3);
  expect(box.states()).toEqual({ big: 'blocked', a: 'pending', b: 'pending', c: 'pending', d: 'done' });
});

test("a chat's parent hands the batch to one worker", ({ box }) => {
  box.goal({ auto_batch: true, delegate: true, tasks: chain });
  const chat = new Chat(box);
  const prompt = chat.begin();
  expect([prompt.match(/<brief>/g).length, [...new Set(prompt.match(/\w\.txt/g))]]).toEqual([
    1,
    ['a.txt', 'b.txt', 'c.txt'],
  ]);
  chat.edit({ 'a.txt': '', 'b.txt': '', 'c.txt': '' });
  expect(chat.stop()).toContain('3 of 4 tasks done');
});
