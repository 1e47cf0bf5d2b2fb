import { expect } from 'vitest';
import { Repository } from '../../src/git/repository.ts';
import { concernedByEdits } from '../../src/verdict/concerned-tests.ts';
import { test } from '../support/sandbox.js';

const withLimit = (limit) => `LIMIT = ${limit}\ndef test_a():\n    assert LIMIT\n`;

test.for([
  ['only reads it', 'def test_b():\n    assert calc.two() == LIMIT\n', ['tests/test_a.py', 'tests/test_b.py']],
  ['passes it on to all tests', 'calc.expected = LIMIT\ndef test_b():\n    assert calc.one()\n', undefined],
  ['has no tests', 'MOST = LIMIT\n', undefined],
])('the tests concerned by an edit, where the file that uses it %s', async ([, user, places], { box }) => {
  box.commit({
    'tests/test_a.py': withLimit(2),
    'tests/test_b.py': `import calc\nfrom tests.test_a import LIMIT\n${user}`,
    'tests/test_c.py': 'def test_c():\n    assert 1\n',
  });
  const repo = await Repository.open(box.repo, box.env);
  const path = 'tests/test_a.py';
  const edit = { path, kind: 'test', change: 'modified', before: await repo.entry('HEAD', path) };
  box.commit({ [path]: withLimit(5) });
  const concerned = await concernedByEdits(repo, box.git('rev-parse', 'HEAD'), [edit], []);
  expect(concerned?.map(({ place }) => place)).toEqual(places);
});
