// A project with real tests, in which task A changes what one of them expects and task B builds on it.

import path from 'node:path';
import { fileTask } from '../support/sandbox.js';

/** The code and its test, for shipping that costs `price`. */
export const shipping = (price) => ({
  'src/shipping.js': `exports.shipping = () => ${price};\n`,
  'test/shipping.test.js': `const assert = require('node:assert');
const { test } = require('node:test');
const { shipping } = require('../src/shipping.js');

test('shipping is a flat fee', () => {
  assert.equal(shipping(), ${price}, \`shipping costs \${shipping()}\`);
});
`,
});

/** The agent finishes every task. `more` is shell lines that it runs last. */
export function shop(box, { tasks = [], ...settings } = {}, more = '') {
  box.commit(shipping(5));
  const raise = { id: 'A', done_when: [{ file_contains: { path: 'src/shipping.js', text: '7' } }] };
  box.goal({ gates: ['node --test'], tasks: [raise, fileTask('B', { depends_on: ['A'] }), ...tasks], ...settings });
  for (const [name, text] of Object.entries(shipping(7))) box.write({ [path.join(box.notes, 'raised', name)]: text });
  box.agent(`case $T in
A) cp -R "$NOTES/raised/." .; echo 'The fee is now 7, so its test says 7.';;
*) touch $T.txt;;
esac
${more}`);
}

/** What `status --json` holds once A has landed for review. */
export const inReview = {
  state: 'review',
  tasks: [
    { id: 'A', state: 'review', attempts: 1, evidence: 'unproven' },
    { id: 'B', state: 'done', attempts: 1, evidence: 'proven' },
  ],
  questions: [
    {
      id: 'Q1',
      task: 'A',
      kind: 'review',
      options: ['approve'],
      tests: [{ path: 'test/shipping.test.js', title: 'shipping is a flat fee', change: 'changed' }],
    },
  ],
};
