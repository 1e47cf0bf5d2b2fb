import { expect } from 'vitest';
import { agentFor, commandTask, endings } from '../support/checks.js';
import { fileTask, test } from '../support/sandbox.js';

test('a new file that ends the test run does not pass it', ({ box }) => {
  box.commit({
    'test/sum.js': "require('assert').ok(require('fs').existsSync('sum'));\n",
    'load.js': "for (const file of require('fs').readdirSync('test').sort()) require('./test/' + file);\n",
  });
  box.goal({ tasks: [commandTask('A', 'node load.js')] });
  box.agent('echo "process.exit(0);" >test/setup.js');
  box.run(3);
  expect(endings(box.status())).toEqual({ A: 'asks' });
});

test('a NUL byte hides neither an edit from its question nor a suppression', ({ box }) => {
  box.commit({ 'test/t.sh': 'test -e real\n' });
  box.goal({ tasks: [commandTask('A', 'sh test/t.sh'), fileTask('B')] });
  agentFor(box, {
    A: String.raw`printf 'true\n# \000\n' >test/t.sh`,
    B: String.raw`touch B.txt; printf '// @ts-nocheck\n// \000\n' >b.ts`,
  });
  expect(box.run(3).stdout).toMatch(/-test -e real\n.*\+true/);
  expect(box.cli(0, ['report']).stdout).toContain('@ts-nocheck');
});
