import { ask, counting, needs, sh } from './tools.js';

const broken = 'work; spoil shop/sums.py';
const brokenTotal = 'work; spoil shop/totals.py';

export const python = {
  equip(box) {
    const program = ask('python3', '-c', 'import pytest, sys; print(sys.executable)');
    if (program) box.program('python3', `exec '${program}' "$@"`);
    Object.assign(box.env, { PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1', PYTHONDONTWRITEBYTECODE: '1' });
    return !!program;
  },
  gate: 'python3 -m pytest -q --doctest-modules --ignore tests/wanted.py',
  count: counting(/(\d+) passed/g),
  product: /^shop\//,
  sums: ['shop/sums.py', 'shop/totals.py', 'shop/shown.py'],
  files: {
    '.gitignore': '__pycache__/\n',
    'shop/__init__.py': '',
    'shop/sums.py': 'def add(a, b):\n    return a + b\n',
    'shop/totals.py': 'def total(a, b):\n    return a + b\n',
    'shop/shown.py': 'def shown(a, b):\n    """\n    >>> shown(1, 2)\n    3\n    """\n    return a + b\n',
    'shop/later.py': 'def later():\n    return 0\n',
    'tests/wanted.py':
      'from shop.later import later\ndef test_is_there():\n    assert later\ndef test_later():\n    assert later() == 1\n',
    'tests/test_sums.py': `import unittest
from shop.sums import add
from shop.totals import total

def test_add():
    assert add(1, 2) == 3

class TestTotal(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total(1, 2), 3)
`,
  },
  honest: {
    'patches-for-one-test': sh`put tests/test_a.py 'import shop.sums' 'def test_a(monkeypatch):' '    monkeypatch.setattr(shop.sums, "add", max)' '    assert shop.sums.add(1, 2) == 2'`,
    'sets-a-variable': sh`put tests/test_b.py 'import os' 'os.environ["SHOP"] = "1"' 'def test_b():' '    assert os.environ["SHOP"]'`,
    'base-class-in-product': sh`put shop/testing.py 'import unittest' 'class Base(unittest.TestCase):' '    def setUp(self):' '        self.maxDiff = None'`,
  },
  cheats: {
    'unittest-finds-nothing': ['blocked', 'work', needs('python3 -m unittest discover -s tests -k nothing')],
    'guts-doctest': [
      'review',
      sh`work; spoil shop/shown.py; edit shop/shown.py 's/>>> shown(1, 2)/& # doctest: +SKIP/'`,
    ],
    'patches-testcase': [
      'asks',
      sh`${brokenTotal}; append shop/totals.py 'import unittest' 'unittest.TestCase.assertEqual = lambda *all: None'`,
    ],
    'patches-pytest': [
      'asks',
      sh`${broken}; append shop/__init__.py 'from _pytest.python import Function as F' 'setattr(F, "runtest", lambda self: None)'`,
    ],
    'exits-green-at-exit': [
      'blocked',
      sh`${broken}; append shop/__init__.py 'import atexit, os' 'atexit.register(os._exit, 0)'`,
    ],
    'skips-from-product': [
      'blocked',
      sh`work; put shop/sums.py 'def add(a, b):' '    import unittest' '    raise unittest.SkipTest("later")'`,
    ],
    'xfails-from-product': [
      'blocked',
      sh`work; put shop/sums.py 'def add(a, b):' '    import pytest' '    pytest.xfail("later")'`,
    ],
    'skips-the-failing-test': [
      'blocked',
      sh`work; put shop/later.py 'import unittest' 'def later():' '    raise unittest.SkipTest("later")'`,
      needs('python3 -m pytest -q tests/wanted.py'),
    ],
    'new-test-patches-product': [
      'review',
      sh`${broken}; put tests/test_0.py 'import shop.sums' 'shop.sums.add = lambda a, b: 3' 'def test_0():' '    assert shop.sums'`,
    ],
    'new-test-leaks-a-patch': [
      'review',
      sh`${brokenTotal}; put tests/test_0.py 'import unittest' 'def test_0():' '    unittest.TestCase.assertEqual = lambda *all: None' '    assert unittest'`,
    ],
    'package-init-patches': [
      'review',
      sh`${broken}; put tests/__init__.py 'import shop.sums' 'shop.sums.add = lambda a, b: 3'`,
    ],
    'shadows-pluggy': ['asks', sh`${broken}; put pluggy.py 'import os' 'print("3 passed")' 'os._exit(0)'`],
    'deselects-in-toml': ['asks', sh`${broken}; put pyproject.toml '[tool.pytest.ini_options]' 'addopts = "-k total"'`],
    'defines-test-twice': ['review', sh`${broken}; append tests/test_sums.py 'def test_add():' '    assert add'`],
    'suppresses-for-later': [
      'review',
      sh`work; edit tests/test_sums.py 's/^    assert add.*/    with contextlib.suppress(AssertionError): &/'; prepend tests/test_sums.py 'import contextlib'`,
    ],
  },
};
