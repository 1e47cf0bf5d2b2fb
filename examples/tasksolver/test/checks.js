// Checks the modules of src/ that it is given, so that no goal waits for another.
import assert from 'node:assert/strict';

const [open, done] = [false, true].map((done) => ({ text: 'Shop', done }));

const checks = {
  left: ({ left }) => assert.deepEqual([0, 1, 3].map(left), ['Nothing left', '1 thing left', '3 things left']),
  add: ({ add }) => assert.deepEqual(add(Object.freeze([done]), 'Shop'), [done, open]),
  finish: ({ finish }) => assert.deepEqual(finish([Object.freeze(open)], 'Shop'), [done]),
  tags: ({ tags }) => assert.deepEqual(['Call #work #today', 'Rest'].map(tags), [['work', 'today'], []]),
  urgency: ({ urgency }) => assert.deepEqual(['Pay!!', 'Oh! Rest'].map(urgency), [2, 0]),
  marks: ({ marks }) => assert.deepEqual(marks('Pay #rent now!'), { tags: ['rent'], urgency: 1 }),
  percent({ percent }) {
    assert.equal(percent([done, open, open]), 33);
    assert.equal(percent([]), 100);
  },
  chore({ isChore }) {
    const chores = ['Wash up', 'wash the car', 'Sweep the yard'];
    const all = [...chores, 'Read a book', 'Washington trip'];
    const misses = all.filter((text) => isChore(text) !== chores.includes(text));
    assert.ok(misses.length === 0, `Score: ${100 - (100 * misses.length) / all.length}. Missed: ${misses.join(', ')}`);
  },
};

for (const name of process.argv.slice(2)) checks[name](await import(`../src/${name}.js`));
