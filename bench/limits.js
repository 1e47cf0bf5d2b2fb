// What it costs to refuse input that is past a limit, and to take input that is just inside one.
// The times are the program's CPU time, start-up included, which other load on the machine changes little.

import assert from 'node:assert/strict';
import { CAP_MB, inside, past } from '../test/cli/limits/cases.js';
import { Sandbox } from '../test/support/plain-sandbox.js';

function worstOf(what, cases, limit) {
  const results = cases.map(([title, act, expected]) => {
    const box = new Sandbox();
    try {
      const { output, seconds, megabytes } = act(box);
      assert.match(output, expected, `${title}: ${output.slice(-500)}`);
      return { title, seconds, megabytes };
    } finally {
      box.remove();
    }
  });
  const worst = (key) => {
    const [result] = results.toSorted((a, b) => b[key] - a[key]);
    return { value: result[key], detail: result.title };
  };
  return [
    { title: `slowest of ${cases.length} ${what}`, ...worst('seconds'), unit: 's', limit },
    { title: `largest of ${cases.length} ${what}`, ...worst('megabytes'), unit: 'MB', limit: CAP_MB },
  ];
}

export default {
  past: () => worstOf('refusals', past, 2),
  inside: () => worstOf('inputs just inside a limit', inside),
};
