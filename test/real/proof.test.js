// Proof with each real toolchain: an emptied function must still compile, or a weak test would seem to fail.
import os from 'node:os';
import path from 'node:path';
import { expect } from 'vitest';
import { findProgram, test } from '../support/sandbox.js';

const POM = `<project><modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
  <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
  <build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin></plugins></build>
</project>`;
const crate = {
  'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
  'Cargo.lock': 'version = 3\n\n[[package]]\nname = "shop"\nversion = "0.1.0"\n',
  'src/lib.rs': '',
};
const rust = (id) => `pub fn ${id}(text: &str) -> Result<usize, String> { Ok(text.len()) }\n`;
const inLibrary = (id, code) => ({
  [`src/${id}.rs`]: code,
  'src/lib.rs': `pub mod strong;\n${id === 'weak' ? 'pub mod weak;\n' : ''}`,
});

/** `work` gives a task's files. Its function gives the length of a text, and its test compares that with `wanted`. */
const PROJECTS = {
  Python: {
    gate: 'python3 -m unittest discover -s tests -t .',
    files: {
      'tests/__init__.py': '',
      'tests/test_old.py': 'from unittest import *\nclass T(TestCase):\n  def test_a(self): pass\n',
    },
    work: (id, wanted) => ({
      [`${id}.py`]: 'def size(text):\n    """Its length."""\n    return len(text)\n',
      [`tests/test_${id}.py`]: `import unittest\nfrom ${id} import size\nclass T(unittest.TestCase):\n  def test_size(self):\n    assert size("ab") == ${wanted('size("ab")')}\n`,
    }),
  },
  "Python's doctests": {
    gate: 'python3 -m doctest *.py',
    files: { 'old.py': '"""\n>>> 1\n1\n"""\n' },
    work: (id, wanted) => ({
      [`${id}.py`]: `def size(text):\n    """\n    >>> size("ab") == ${wanted('size("ab")')}\n    True\n    """\n    return len(text)\n`,
    }),
  },
  Go: {
    gate: 'go test ./...',
    files: { 'go.mod': 'module shop\ngo 1.20\n', 'shop.go': 'package shop\n' },
    work: (id, wanted) => ({
      [`${id}.go`]: `package shop\nimport "strings"\nfunc ${id}(s string) int { n, _ := ${id}Both(s); return n }
func ${id}Both(s string) (int, error) { return len(strings.TrimSpace(s)), nil }\nfunc ${id}Named() (a, b int) { return 1, 2 }\n`,
      [`${id}_test.go`]: `package shop\nimport "testing"\nfunc Test_${id}(t *testing.T) { if ${id}("ab") != ${wanted(`${id}("ab")`)} { t.Fail() } }\n`,
    }),
  },
  "Rust's inline tests": {
    gate: 'cargo test',
    files: crate,
    work: (id, wanted) =>
      inLibrary(
        id,
        `${rust(id)}pub struct Own;\nimpl Own { pub fn new() -> Self { Own } }
#[cfg(test)]\nmod tests { use super::*; #[test] fn size() { assert_eq!(${id}("ab").unwrap(), ${wanted(`${id}("ab").unwrap()`)}); } }\n`,
      ),
  },
  "Rust's doctests": {
    gate: 'cargo test',
    files: crate,
    work: (id, wanted) =>
      inLibrary(
        id,
        `/// \`\`\`\n/// let size = shop::${id}::${id}("ab").unwrap();\n/// assert_eq!(size, ${wanted('size')});\n/// \`\`\`\n${rust(id)}`,
      ),
  },
  Java: {
    gate: 'mvn -q test',
    files: { 'pom.xml': POM, 'src/main/java/Old.java': 'class Old {}' },
    work: (id, wanted, name = id.toUpperCase()) => ({
      [`src/main/java/${name}.java`]: `class ${name} { final String text; ${name}(String text) { this.text = text; }
        int size() { return text.length(); } String text() { return text; } void skip() { size(); } }`,
      [`src/test/java/${name}Test.java`]: `import org.junit.*; public class ${name}Test {
        @Test public void size() { int size = new ${name}("ab").size(); Assert.assertEquals(${wanted('size')}, size); } }`,
    }),
  },
};

test.for(Object.keys(PROJECTS))(
  '%s: only a test that needs what a function does is proof',
  async (name, { box, skip }) => {
    const { gate, files, work } = PROJECTS[name];
    const [program] = gate.split(' ');
    if (!findProgram(program)) skip(`${program} is not installed`);
    // Only the toolchain gets the real PATH and HOME, with its caches and the settings that lead to its registry.
    box.program(program, `PATH='${process.env.PATH}' HOME='${os.homedir()}' exec '${findProgram(program)}' "$@"`);
    box.commit({ '.gitignore': 'target/\n__pycache__/\n', ...files });
    for (const [id, wanted] of Object.entries({ strong: () => '2', weak: (itself) => itself }))
      for (const [file, text] of Object.entries(work(id, wanted)))
        box.write({ [path.join(box.notes, id, file)]: text });
    box.goal({ gates: [gate], setup: [], tasks: [{ id: 'strong' }, { id: 'weak', depends_on: ['strong'] }] });
    box.agent('cp -R "$NOTES/$T/." .');
    expect(await box.startRun().ended).toMatchObject({ code: 0 });
    expect(box.status().tasks.map((task) => task.evidence)).toEqual(['proven', 'checked']);
  },
);

test.for([
  ['is not put back', 'n = 1', '', 0, 'proven'],
  ['cannot pass an old one', 'n = 0', 'Set(1);', 3, 'unproven'],
])('Go: a test that is only added %s', async ([, start, setUp, code, evidence], { box, skip }) => {
  if (!findProgram('go')) skip('go is not installed');
  const log = `echo "$TILLGREEN_TASK $(git log -1 --format=%s)" >>"$NOTES/runs"`;
  box.program('go', `${log}; PATH='${process.env.PATH}' HOME='${os.homedir()}' exec '${findProgram('go')}' "$@"`);
  const shop = (more) => `package shop\n${more}\nfunc One() int { return n }\n`;
  const tests = (more) =>
    `package shop\nimport "testing"\n${more}\nfunc TestOne(t *testing.T) { if One() != 1 { t.Fail() } }\n`;
  box.commit({
    'go.mod': 'module shop\ngo 1.20\n',
    'shop.go': shop('var n = 1'),
    'shop_test.go': tests(''),
    'other_test.go': 'package shop\nimport "testing"\nfunc TestOther(t *testing.T) {}\n',
  });
  box.write({
    [path.join(box.notes, 'A/shop.go')]: shop(`var ${start}\nfunc Set(to int) { n = to }\nfunc Two() int { return 2 }`),
    [path.join(box.notes, 'A/shop_test.go')]: tests(
      `func TestTwo(t *testing.T) { ${setUp} if Two() != 2 { t.Fail() } }`,
    ),
  });
  box.goal({ gates: ['go test ./...'], setup: [], tasks: [{ id: 'A' }] });
  box.agent('cp -R "$NOTES/$T/." .');
  expect(await box.startRun().ended).toMatchObject({ code });
  expect([box.task('A').evidence, /^A With the approved/m.test(box.note('runs'))]).toEqual([evidence, code === 3]);
});
