import { posix } from 'node:path';
import { type Check, checkOf, gateChecks } from '../checks/check.ts';
import { needsProof } from '../engine/goal.ts';
import { brokenRule, type CheckResult, failsTest, failuresOf, isSameCheck, type Verdict } from '../engine/results.ts';
import { redTestsOf, stateOf, taskOf } from '../engine/state.ts';
import type { Blob, Change } from '../git/repository.ts';
import { withoutNewBodies } from '../test-code/bodies.ts';
import { putBackInlineTests } from '../test-code/inline.ts';
import { lacking } from '../test-code/lines.ts';
import { languageOf } from '../test-code/table.ts';
import { onlyLints } from '../test-results/chain.ts';
import { escapeRegExp } from '../text/text.ts';
import { concernedBy, narrowedTo } from './concerned-tests.ts';
import { checkBeneathWith, type Passing, swayable } from './judging.ts';
import {
  assertNothing,
  isTestCode,
  newInlineTests,
  type ReadChange,
  readChanges,
  type SplitChange,
  splitChange,
  withInlineTests,
} from './new-tests.ts';
import { vacuousTasks } from './vacuous.ts';

const WHY_NOT = {
  noTest: 'The change has no new or changed test.',
  onlyTests: 'The change is nothing but tests, and they pass.',
  noAssertion:
    'Its new tests assert nothing about what the code does: to load it, to call it, or to see that a name is defined is not enough.',
  passesWithout: 'The gates pass with only its tests applied, so those do not test the change.',
  passesEmptied:
    'Its tests still pass when the bodies of its new functions are emptied, so they do not test what those do.',
};

/** The gate whose failure is the proof, or why there is none. */
type Finding = CheckResult | keyof typeof WHY_NOT;

/** For a candidate that has passed: whether its own tests show that it does something. */
export async function prove(passing: Passing): Promise<Partial<Verdict>> {
  const { state, work, changes, results } = passing;
  const { goal } = state;
  // Work that has landed once may have nothing left to change.
  if (work.repair || (stateOf(state, work.task).saved?.carried && changes.length === 0)) return {};
  const vacuous = await vacuousTasks(passing);
  const found = vacuous.length > 0 ? { vacuous } : {};
  if (!work.tasks.some((id) => needsProof(goal, taskOf(state, id)))) return found;

  const finding = await findProof(passing);
  if (typeof finding !== 'string') return { ...found, proof: finding };
  const mendsGate = results.some(
    ({ ok, kind, key, failing = [] }) =>
      kind === 'gate' && state.redGates.includes(key) && (ok || failing.length < redTestsOf(state, key).length),
  );
  if (goal.proof !== 'required' || mendsGate) return found;
  const output = `${WHY_NOT[finding]} This goal requires a test that asserts what the change does, that fails without it and passes with it, and that the gates run.`;
  return { outcome: 'failed', results: [...results, brokenRule('proof', output)] };
}

async function findProof(passing: Passing): Promise<Finding> {
  const { state, repo, results } = passing;
  const split = splitChange(passing);
  const { tests, withTests, product } = split;
  if (product.length === 0) return tests.length > 0 ? 'onlyTests' : 'noTest';
  const gates = swayable(gateChecks(state), results).filter(
    ({ key }) => !state.redGates.includes(key) || redTestsOf(state, key).length > 0,
  );
  const testGates = gates.filter(
    (gate) => /test/.test(gate.key) || results.some((result) => result.tests?.ran && isSameCheck(gate, result)),
  );

  const code = await readChanges(repo, tests.filter(isTestCode));
  const why = tests.length === 0 ? 'noTest' : (await assertNothing(code)) ? 'noAssertion' : 'passesWithout';
  const found = why === 'passesWithout' && (await proofByFiles(passing, split, code, { gates, testGates }));
  if (found) return found;

  // Tests inside a product file cannot be applied without it, so what its functions do is taken out instead.
  const inline = testGates.length > 0 ? await withInlineTests(passing, product) : [];
  if (inline.length === 0) return why;
  const emptied = await emptiedChange(passing, product);
  const files = emptied ?? (await onlyInlineTests(passing, withTests, inline));
  const concerned = narrowedTo(passing, testGates, tests.length > 0 ? undefined : await newInlineTests(repo, inline));
  const tried = await checkBeneathWith(passing, files, hurried(passing, concerned));
  return gateFailures(tried).find(failsATest) ?? (emptied ? 'passesEmptied' : 'passesWithout');
}

/** What the files of tests show, whose `code` asserts something. Undefined if they pass without the change. */
async function proofByFiles(
  passing: Passing,
  { withTests, product }: SplitChange,
  code: readonly ReadChange[],
  { gates, testGates }: Record<'gates' | 'testGates', readonly Check[]>,
): Promise<Finding | undefined> {
  const { repo, candidate } = passing;
  const files = withTests.map(({ path, before }) => ({ path: repo.inProject(path), before }));
  const concerned = narrowedTo(passing, gates, await concernedBy(repo, candidate, files, gates));
  const failures = gateFailures(await untilTestsFail(passing, filesOf(withTests), concerned, testGates));
  // A type checker fails for want of the new names too, but would pass whatever they did.
  const failed = failures.find((failure) => checkOf(failure, testGates)) ?? failures[0];
  const gate = failed && checkOf(failed, concerned);
  const emptied = gate && (await emptiedIfNamed(passing, code, product));
  if (!emptied) return failed;
  // A gate before it may build what it tests.
  const earlier = concerned.slice(0, concerned.indexOf(gate)).filter(({ key }) => !onlyLints(key));
  const tried = await checkBeneathWith(passing, emptied, hurried(passing, [...earlier, gate]));
  return failuresOf(tried).every((result) => checkOf(result, earlier)) ? 'passesEmptied' : failed;
}

/** Runs gates in their order until one of `testGates` fails. Of the linters only a type checker can prove anything, so it comes last. */
async function untilTestsFail(
  passing: Passing,
  files: ReadonlyMap<string, Blob | null>,
  gates: readonly Check[],
  testGates: readonly Check[],
): Promise<CheckResult[]> {
  const linters = gates.filter((gate) => !checkOf(gate, testGates) && onlyLints(gate.key));
  const typeCheckers = linters.filter(({ key }) => /type|tsc|mypy|pyright|vet|clippy/.test(key));
  const results: CheckResult[] = [];
  for (const gate of [...gates.filter((one) => !linters.includes(one)), ...typeCheckers]) {
    results.push(...(await checkBeneathWith(passing, files, [gate])));
    if (failuresOf(results).some((failure) => failure.kind === 'setup' || checkOf(failure, testGates))) break;
  }
  return results;
}

const gateFailures = (results: readonly CheckResult[]) => failuresOf(results).filter(({ kind }) => kind === 'gate');

const filesOf = (changes: readonly Change[]) => new Map(changes.map(({ path, after }) => [path, after]));

/** A tree that does not build says nothing. */
const failsATest = (result: CheckResult) =>
  failsTest(result) || /^Failed example:|^test result: FAILED/m.test(result.output ?? '');

/**
 * The whole change, with its new functions emptied and its changed ones as they were. Undefined if it has neither, or
 * if `isWanted` declines the names of its new functions and modules.
 */
async function emptiedChange(
  { repo, changes }: Passing,
  product: readonly Change[],
  isWanted: (names: string[]) => boolean = () => true,
): Promise<Map<string, Blob | null> | undefined> {
  const texts = new Map<Change, string>();
  const names: string[] = [];
  const code = product.filter(({ path }) => languageOf(path));
  for (const { change, path, before, after } of await readChanges(repo, code)) {
    const emptied = await withoutNewBodies(path, before, after);
    if (!emptied) continue;
    texts.set(change, emptied.text);
    const { name, dir } = posix.parse(path);
    const module = /^(index|__init__|mod|main)$/.test(name) ? [name, posix.basename(dir)] : [name];
    names.push(...emptied.added.flat(), ...(before === null ? module : []));
  }
  if (texts.size === 0 || !isWanted(names)) return undefined;
  const files = filesOf(changes);
  for (const [{ path, after }, text] of texts)
    files.set(path, after && { ...after, blob: (await repo.write(text)).blob });
  return files;
}

/**
 * A test that names something new fails without the change whatever it asserts, so it must also fail when the names are
 * there and do nothing. One that names nothing new has already failed on what the old code does.
 */
function emptiedIfNamed(passing: Passing, tests: readonly ReadChange[], product: readonly Change[]) {
  const added = tests
    .flatMap(({ before, after }) => lacking(after.split('\n'), before?.split('\n') ?? [], (line) => line.trim()))
    .join('\n');
  const isNamed = (name: string) => new RegExp(`(?<![\\w$])${escapeRegExp(name)}(?![\\w$])`).test(added);
  return emptiedChange(passing, product, (names) => names.some(isNamed));
}

/** A test may wait for ever on a function that does nothing. */
function hurried({ site, results }: Passing, gates: readonly Check[]): Check[] {
  return gates.map((gate) => {
    const times = results.flatMap((result) => (isSameCheck(gate, result) ? (result.tookMs ?? result.ms) : []));
    // A copy may have to build everything first.
    const timeoutMs = site.showsCopies ? undefined : 3 * Math.max(0, ...times) + 30_000;
    return { ...gate, condition: { ...gate.condition, timeoutMs } };
  });
}

/** For a change to no function: the old files with the new tests in them. */
async function onlyInlineTests(
  { repo }: Passing,
  withTests: readonly Change[],
  inline: readonly ReadChange[],
): Promise<Map<string, Blob | null>> {
  const files = filesOf(withTests);
  for (const { path, before, after } of inline) {
    const old = before === null ? undefined : await putBackInlineTests(path, after, before);
    if (old) files.set(path, await repo.write(old.text));
  }
  return files;
}
