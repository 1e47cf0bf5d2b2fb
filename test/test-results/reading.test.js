import { expect, test } from 'vitest';
import { lint } from '../../src/test-results/collector.ts';
import { describeFailing } from '../../src/test-results/list.ts';
import { readCargo } from '../../src/test-results/runners/cargo.ts';
import { readGo } from '../../src/test-results/runners/go.ts';
import { readJunit } from '../../src/test-results/runners/junit.ts';
import { summarise } from '../../src/test-results/summary.ts';

const brief = (results) => results?.map(({ status, titles }) => `${status} ${titles.join(' > ')}`);
const findings = (output) => summarise(lint(output), '/shop').failing;
const ids = (output) => findings(output).map(({ id }) => id);

test('Go: parallel tests keep their own messages, and a test that is cut off did not run', () => {
  const results = readGo(`=== RUN   TestA
=== PAUSE TestA
=== RUN   TestB
    a_test.go:9: of B
=== CONT  TestA
    a_test.go:4: of A
no newline--- FAIL: TestA (0.00s)
--- PASS: TestB (0.00s)
--- PASS: TestPrintedByAnother (0.00s)
FAIL
FAIL\tshop/a\t0.1s
=== RUN   TestSlow
panic: test timed out after 1s
FAIL\tshop/b\t1.0s
?   \tshop/c\t[no test files]
`);
  expect(brief(results)).toEqual(['failed shop/a > TestA', 'passed shop/a > TestB', 'broken shop/b']);
  expect(results[0].message).toBe('a_test.go:4: of A\n');
  expect(results[2].message).toBe('panic: test timed out after 1s');
});

test('Go: output that is not verbose gives no count, and -json is read', () => {
  expect(readGo('ok  \tshop\t0.1s\n')).toBeUndefined();
  expect(readGo('?   \tshop\t[no test files]\n')).toEqual([]);
  expect(readGo('--- FAIL: TestA (0.00s)\nFAIL\tshop\t0.1s\n')).toMatchObject([{ name: 'TestA', isPartial: true }]);
  const lines = ['=== RUN   TestA\n', '--- PASS: TestA (0.00s)\n', 'ok  \tshop\t0.1s\n'];
  const json = lines.map((Output) => JSON.stringify({ Time: '', Package: 'shop', Output })).join('\n');
  expect(brief(readGo(json))).toEqual(['passed shop > TestA']);
});

test('cargo: printing tests, a binary that dies, and -q', () => {
  const read = (output) => brief(readCargo(output, () => false));
  expect(
    read(`     Running unittests src/lib.rs (target/debug/deps/shop-0123456789abcdef)
running 2 tests
test a - should panic ... ok
test b ... hello
ok
test result: ok. 2 passed; 0 failed
     Running tests/x.rs (target/debug/deps/x-0123456789abcdef)
running 1 test
test c ... error: test failed, to rerun pass \`--test x\`
`),
  ).toEqual(['passed shop > src/lib.rs > a', 'passed shop > src/lib.rs > b', 'broken x > tests/x.rs']);
  expect(read('running 2 tests\n..\ntest result: ok. 2 passed; 0 failed\n')).toBeUndefined();
  expect(read('running 0 tests\n\ntest result: ok. 0 passed; 0 failed\n')).toEqual([]);
});

test("JUnit's XML: names stay as written, and what a test prints is no result", () => {
  const results = readJunit(
    `<testcase name="1.10" classname="A"><system-out><![CDATA[<failure/></testcase>]]></system-out></testcase>
    <testcase name="a > b &amp; [B@1b6d3586" classname="A"><error message="x">one&#10;two</error></testcase>
    <testcase name="again" classname="A"><flakyFailure message="x"/></testcase>
    <testcase name="" classname="B"><error message="set-up"/></testcase>`,
    () => undefined,
  );
  expect(brief(results)).toEqual(['passed A > 1.10', 'failed A > a > b & [B', 'passed A > again', 'broken B']);
  expect([results[1].message, results[3].message]).toEqual(['one\ntwo', 'set-up']);
});

test('a finding is known without its line, and numbered when it repeats', () => {
  expect(
    findings("a.ts(3,7): error TS2304: Cannot find name 'x'.\na.ts(9,1): error TS2304: Cannot find name 'x'."),
  ).toEqual([
    { id: "a.ts > TS2304: Cannot find name 'x'.", message: "line 3: Cannot find name 'x'." },
    { id: "a.ts > TS2304: Cannot find name 'x'. (2)", message: "line 9: Cannot find name 'x'." },
  ]);
  expect(ids('a.py:5: error: Name "f" already defined on line 2  [no-redef]\na.py:5: note: Here')).toEqual([
    'a.py > no-redef: Name "f" already defined on line N',
  ]);
});

test('a warning is a finding only when it fails the command', () => {
  const output = '/shop/a.js\n  1:11  warning  Expected ===  eqeqeq\n';
  expect(ids(output)).toEqual([]);
  expect(ids(`${output}ESLint found too many warnings (maximum: 0).`)).toEqual(['a.js > eqeqeq: Expected ===']);
  expect(ids('warning: unused variable\n --> src/lib.rs:1:5\n')).toEqual([]);
});

test("under pnpm -r a finding's file starts from its package", () => {
  expect(
    ids(`packages/a check$ tsc
packages/b check$ eslint
packages/b check: /shop/packages/b/b.js
packages/a check: src/a.ts(1,1): error TS1005: ';' expected.
packages/b check:   1:1  error  Unexpected var  no-var`),
  ).toEqual(["packages/a/src/a.ts > TS1005: ';' expected.", 'packages/b/b.js > no-var: Unexpected var']);
});

test('every failure keeps its id, but messages and their description are capped', () => {
  const results = Array.from({ length: 2000 }, (_, at) => ({
    status: 'failed',
    titles: [`test ${at}`],
    message: 'é'.repeat(5000),
  }));
  const { failing } = summarise(results, '/shop');
  expect([failing.length, failing.filter(({ message }) => message).length]).toEqual([2000, 30]);
  expect(Buffer.byteLength(failing[0].message)).toBeLessThan(1024);
  const text = describeFailing(failing);
  expect(Buffer.byteLength(text)).toBeLessThan(7900);
  expect(text).toMatch(new RegExp(`\nAnd ${2000 - text.match(/^✗/gm).length} more\\.$`));
});
