import { expect } from 'vitest';
import { Repository } from '../../src/git/repository.ts';
import { reachOf } from '../../src/test-code/reach.ts';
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

test('a file that uses a changed one passes nothing new on, while only the tests in that have changed', async ({
  box,
}) => {
  const path = 'tests/test_a.py';
  box.commit({
    [path]: withLimit(2),
    'tests/test_b.py':
      'import calc\nfrom tests.test_a import LIMIT\ncalc.expected = LIMIT\ndef test_b():\n    assert 1\n',
  });
  const repo = await Repository.open(box.repo, box.env);
  const edit = { path, kind: 'test', change: 'modified', before: await repo.entry('HEAD', path) };
  box.commit({ [path]: withLimit(2).replace('assert LIMIT', 'assert LIMIT > 1') });
  const concerned = await concernedByEdits(repo, box.git('rev-parse', 'HEAD'), [edit], []);
  expect(concerned?.map(({ place }) => place)).toEqual([path, 'tests/test_b.py']);
});

test.for([
  ['a test and a plain package', 'import "strings"\n', '', ['TestB']],
  ['a package that may register something', 'import _ "image/png"\n', '', undefined],
  ['a variable', '', 'var ready = setUp()\n', undefined],
  ['a method', '', 'func (c Cart) String() string { return "" }\n', undefined],
  ['a function, which any file may call', '', 'func Size() {}\n', undefined],
])('what is left of an addition to a file of Go while its tests do not run: %s', async ([, imports, more, names]) => {
  const [head, first] = ['package a\nimport "testing"\n', 'func TestA(t *testing.T) {}\n'];
  const reach = await reachOf(
    'a_test.go',
    head + first,
    `${head}${imports}func TestB(t *testing.T) {}\n${first}${more}`,
  );
  expect(reach.addsOnly).toEqual(names);
});
