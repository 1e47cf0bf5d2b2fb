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

const inOneFolder = ['a', 'b', 'c'].map((id) => ({ id, done_when: [{ file_exists: `lib/${id}.txt` }] }));

test.for([
  ['b', 1, ['a,b,c', 'a,b,c', 'a,c', 'b', 'b']],
  ['a', 0, ['a,b,c', 'a', 'b', 'c']],
])('a batch whose member %s is stuck is split, and the others land', ([stuck, retries, calls], { box }) => {
  box.goal({ auto_batch: true, max_retries_per_task: retries, work_ahead: false, tasks: inOneFolder });
  box.agent(`mkdir -p lib; for id in $(echo $T | tr , ' '); do [ $id = ${stuck} ] || touch lib/$id.txt; done`);
  box.run(3);
  expect(box.states()).toEqual({ a: 'done', b: 'done', c: 'done', [stuck]: 'blocked' });
  expect(box.calls()).toEqual(calls);
});

test('in a chat too, and the agent is told to take out the share of those that leave', ({ box }) => {
  box.goal({ auto_batch: true, max_retries_per_task: 0, tasks: chain.slice(0, 3) });
  const chat = new Chat(box);
  chat.begin();
  chat.edit({ 'a.txt': '', 'c.txt': '' });
  expect(chat.stop()).toMatch(/No longer part of this work[^#]*- b: .*\n- c: /);
  chat.stop();
  chat.stop();
  expect(box.states()).toEqual({ a: 'done', b: 'blocked', c: 'pending' });
});
