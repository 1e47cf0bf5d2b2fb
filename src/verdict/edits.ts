import { isDeepStrictEqual } from 'node:util';
import { type Check, checkOf } from '../checks/check.ts';
import {
  brokenRule,
  type ChangedTest,
  type CheckIdentity,
  type CheckResult,
  failsTest,
  failuresOf,
  isSameCheck,
  type ProtectedEdit,
  type Review,
  type Verdict,
} from '../engine/results.ts';
import { matches } from '../files/globs.ts';
import type { Blob } from '../git/repository.ts';
import { textOf } from '../git/tree.ts';
import { JVM_SOURCE } from '../packages/jvm.ts';
import { scriptsByName } from '../packages/manifest.ts';
import { affectsSetup } from '../packages/package-managers.ts';
import { withoutEdits } from '../protection/edits.ts';
import { isData, isFixture, isScriptName, isTest } from '../protection/patterns.ts';
import { type EditFacts, rulingOn } from '../protection/ruling.ts';
import { namesFile } from '../protection/side-effects.ts';
import { withEditedTests } from '../test-code/inline.ts';
import { isLinter, onlyLints, programsOf } from '../test-results/chain.ts';
import { list } from '../text/markdown.ts';
import { passWithoutNewTests } from './added-tests.ts';
import { concernedBy, concernedByEdits, narrowedTo } from './concerned-tests.ts';
import { changedTests, describeFacts, showEdits, withFailing, withTests } from './describe-edits.ts';
import { checkBeneathWith, type Passing, swayable } from './judging.ts';
import { hiddenFailures, type LostTests, lostTests } from './lost-tests.ts';
import { checkPutBack, type TestEdits, testEditsOf } from './put-back.ts';

/** What a passing candidate's protected edits, and the tests that it has lost, make of its verdict. */
export async function weighEdits(passing: Passing): Promise<Partial<Verdict>> {
  const { state, repo, changes } = passing;
  if (state.goal.protection === 'off') return {};
  const edits = await testEditsOf(repo, state.goal, changes, passing.edits);
  return { edits: passing.edits.map((edit) => withTests(edit, edits)), ...(await rule(passing, edits)) };
}

async function rule(passing: Passing, edits: TestEdits): Promise<Partial<Verdict>> {
  const { state, repo, candidate, checks, results } = passing;
  const swayed = swayable([...checks.own, ...checks.others], results);
  const concerned = await checksToPutBack(passing, edits, swayed);
  const putBack = await checkPutBack(passing, candidate, edits, concerned);
  const failures = failuresOf(putBack);
  const hidden = await hiddenFailures(passing, swayed);
  // Where an edit is what hides them, a person may allow it.
  if (hidden.length > 0 && failures.length === 0) {
    const output = `These fail, though their command now exits with 0:\n${list(hidden)}`;
    return { outcome: 'failed', results: [...results, brokenRule('tests', output)] };
  }
  const lost = await lostTests(passing, edits, putBack);
  if (lost.silenced.length > 0 && edits.open.length === 0) {
    const output = `These ran before the change, and no longer do:\n${list(lost.silenced.slice(0, 30).map(({ id }) => id))}`;
    return { outcome: 'failed', results: [...results, brokenRule('tests', output)] };
  }
  const unproven = failures.length > 0 ? ({ unproven: true } as const) : {};
  if (state.goal.protection === 'flag' || edits.open.length + lost.takenAway.length === 0) return unproven;

  const tests = changedTests(edits, lost);
  const facts = await factsOf(passing, edits, { swayed, concerned, failures, lost, tests });
  const ruling = rulingOn(facts);
  if (ruling === 'done') return {};
  const review: Review = { why: describeFacts(facts, edits.open, failures), tests: withFailing(tests, failures) };
  const shown = await showEdits(repo, passing, edits.open.length > 0 ? edits.open.map(({ path }) => path) : undefined);
  if (ruling === 'tell, then block')
    return { outcome: 'needs-approval', results: [...results, ...failures], review, ...shown };
  return { ...unproven, review: ruling === 'review' ? review : { ...review, tellFirst: true }, ...shown };
}

/** Those of `swayed` that could fail with the edits put back, each with only the tests that could. */
async function checksToPutBack(passing: Passing, { open }: TestEdits, swayed: Check[]): Promise<Check[]> {
  const { state, repo, candidate, onto, changes, checks, results } = passing;
  if (open.length === 0) return swayed;
  const concerned = await concernedByEdits(repo, candidate, open, swayed);
  // Where tests share a process, a new one can prop up an old one.
  const onlyAdds =
    open.every(({ kind }) => kind === 'test') &&
    concerned?.every((one) => !one.meddles && !one.sharesProcess && !one.isUser && one.adds === 'at the end');
  // With its edits put back, such a candidate is what lies beneath it, which lands only if it passes the gates.
  const isAllEdits =
    !!state.branch &&
    (onto === state.tip || (state.goal.batchGates ?? 1) === 1) &&
    changes.length === open.length &&
    !(await repo.changes(onto, await withoutEdits(repo, candidate, open))).some(({ path }) =>
      changes.some((change) => change.path === path),
    );
  const isSpared = (check: Check) =>
    !checkOf(check, checks.own) &&
    ((onlyAdds && (hasResults(check, results) || onlyLints(check.name))) ||
      (isAllEdits && check.kind === 'gate' && !state.redGates.includes(check.key)));
  const wanted = narrowedTo(passing, swayed, concerned).filter((check) => !isSpared(check));
  const gates = wanted.filter(({ kind, only }) => kind === 'gate' && only);
  const passed = concerned ? await passWithoutNewTests(passing, concerned, gates) : [];
  return wanted.filter((check) => !passed.includes(check));
}

/** What the checks have shown of a candidate's edits so far. */
interface Found {
  swayed: Check[];
  /** Those that were run with the edits put back. */
  concerned: Check[];
  /** With all the edits put back. */
  failures: CheckResult[];
  lost: LostTests;
  tests: ChangedTest[];
}

async function factsOf(passing: Passing, edits: TestEdits, found: Found): Promise<EditFacts> {
  const { state, results, checks } = passing;
  const { swayed, concerned, failures, lost, tests } = found;
  const { open } = edits;
  const failingChecks = [...new Set(failures.flatMap((failure) => checkOf(failure, concerned) ?? swayed))];
  const { needs, byConfig } = await needsOf(passing, edits, failures, failingChecks);

  const isBlind = !swayed.some((check) => hasResults(check, results));
  const editsManifest = open.some(({ path }) => path === 'package.json');
  const scripts = editsManifest || byConfig.length > 0 ? await scriptsOf(passing) : { before: {}, after: {} };
  const takesTestAway =
    lost.takenAway.length > 0 ||
    tests.some(({ change }) => change !== 'changed') ||
    mayTakeTestAway(edits, isBlind, state.goal.protect) ||
    (editsManifest && swayed.some((check) => isNarrowed(check, scripts)));

  const own = swayed.filter((check) => checkOf(check, checks.own));
  const files = await editsAlone(passing, edits);
  const wanted =
    needs === 'tests'
      ? await checksForEditsAlone(passing, files, swayed, failingChecks)
      : needs !== 'nothing' || takesTestAway
        ? own
        : [];
  const alone = await checkBeneathWith(passing, files, wanted);
  // A check that never needed the edit fails without the code whatever the edit does.
  const failsAlone = failuresOf(alone).filter((failure) => failure.kind === 'setup' || checkOf(failure, failingChecks));
  const goesWithCode = await isDueToEdits(passing, failsAlone, swayed);

  const isUnseen =
    isBlind || (open.some((edit) => isUnread(edit, edits)) && !failingChecks.every((one) => hasResults(one, results)));
  const mayBlind = needs === 'tests' && isUnseen && !(goesWithCode && (await keepsItsLength(passing, open)));
  const tampers = open.some(isInProduct) && byConfig.some(failsTest);
  const ofTests = byConfig.filter((failure) => !isOfSameLinters(failure, scripts));
  return {
    changesOurSettings: open.some(({ kind }) => kind === 'settings'),
    blinds: lost.silenced.length > 0 || mayBlind || tampers || configBlinds(ofTests, results, isBlind),
    passesAlone: await passesConditionAlone(passing, edits, own, alone),
    takesTestAway,
    needs,
    goesWithCode,
  };
}

/** Which edits the checks need. `byConfig` are the failures with only those undone that decide how tests run. */
async function needsOf(
  passing: Passing,
  edits: TestEdits,
  failures: CheckResult[],
  failingChecks: readonly Check[],
): Promise<{ needs: EditFacts['needs']; byConfig: CheckResult[] }> {
  if (failures.length === 0) return { needs: 'nothing', byConfig: [] };
  const failuresWithout = async (isUndone: (edit: ProtectedEdit) => boolean) =>
    edits.open.every(isUndone)
      ? failures
      : failuresOf(
          await checkPutBack(
            passing,
            passing.candidate,
            { ...edits, open: edits.open.filter(isUndone) },
            failingChecks,
          ),
        );
  const byConfig = await failuresWithout(decidesHowTestsRun);
  if (byConfig.length > 0) return { needs: 'config', byConfig };
  const byTests = await failuresWithout(({ kind }) => kind !== 'snapshot');
  return { needs: byTests.length > 0 ? 'tests' : 'snapshots', byConfig };
}

/** An edit that is named like code, but acts as settings do: a patch to the assertions, or a class in place of another. */
function isInProduct({ kind, inline, path }: ProtectedEdit): boolean {
  return kind === 'config' && (!!inline || JVM_SOURCE.test(path));
}

function hasResults(check: CheckIdentity, results: readonly CheckResult[]): boolean {
  return results.some((result) => isSameCheck(check, result) && result.tests?.ran);
}

/** A file of tests that could not be compared one by one. */
function isUnread({ path, kind }: ProtectedEdit, { comparison }: TestEdits): boolean {
  return kind === 'test' && !isFixture(path) && !isData(path) && comparison.unread.includes(path);
}

/** With no results by test (`isBlind`), a file that is gone may have held tests, and a skip's condition may hold. */
function mayTakeTestAway(edits: TestEdits, isBlind: boolean, protect: readonly string[]): boolean {
  return edits.open.some((edit) => {
    // Tests cannot be put back into a product file that is gone, so nothing shows that they would still pass.
    if (edit.change === 'deleted' && (isBlind || edit.inline || isUnread(edit, edits) || matches(edit.path, protect)))
      return true;
    return isBlind && edits.comparison.tests.some(({ path, conditional }) => path === edit.path && conditional);
  });
}

/** Whether a check that needs an edit to configuration passes over failing tests, or does not show which ones run. */
function configBlinds(byConfig: readonly CheckResult[], results: readonly CheckResult[], isBlind: boolean): boolean {
  return byConfig.some(
    (failure) =>
      results.some((result) => isSameCheck(failure, result) && result.tests?.ignoresFailure) ||
      // Where set-up is what needs the edit, any check's results show that the tests still run.
      (failure.kind === 'setup' ? isBlind : !hasResults(failure, results)),
  );
}

/** With no tests to name, a check that fails beneath the edits too says nothing about them. */
async function isDueToEdits(passing: Passing, failures: readonly CheckResult[], checks: Check[]): Promise<boolean> {
  if (failures.some(({ kind, failing }) => kind === 'setup' || failing?.length)) return true;
  const wanted = failures.flatMap((failure) => checkOf(failure, checks) ?? []);
  return failuresOf(await checkBeneathWith(passing, new Map(), wanted)).length < wanted.length;
}

type Scripts = Record<'before' | 'after', Readonly<Record<string, unknown>>>;

/** Those of package.json, beneath the candidate and in it. */
async function scriptsOf({ repo, onto, candidate }: Passing): Promise<Scripts> {
  const at = async (commit: string) =>
    scriptsByName(await textOf(repo, await repo.entry(commit, repo.inRepository('package.json'))));
  return { before: await at(onto), after: await at(candidate) };
}

function isNarrowed({ condition: { run = '' } }: Check, { before, after }: Scripts): boolean {
  return programsOf(run, after).length < programsOf(run, before).length;
}

/** Findings of a check that runs nothing but the linters that it ran before. It has no tests to lose. */
function isOfSameLinters({ name, failing, tests }: CheckResult, { before, after }: Scripts): boolean {
  const programs = programsOf(name, before);
  return (
    !tests && !!failing?.length && programs.every(isLinter) && isDeepStrictEqual(programs, programsOf(name, after))
  );
}

/** Configuration, a script that a check runs, or a new file that can stop other tests. */
function decidesHowTestsRun({ kind, path, change, inline }: ProtectedEdit): boolean {
  return (
    kind === 'config' || (kind === 'test' && !inline && (change === 'added' || (!isTest(path) && isScriptName(path))))
  );
}

/** The task's own conditions as a whole, the tests in `files` of the checks that `failed`, and whatever may build for those. */
async function checksForEditsAlone(
  passing: Passing,
  files: ReadonlyMap<string, Blob | null>,
  swayed: readonly Check[],
  failed: readonly Check[],
): Promise<Check[]> {
  const { repo, candidate, changes, checks, results } = passing;
  const tests = changes.flatMap(({ path, before }) => (files.has(path) ? { path: repo.inProject(path), before } : []));
  const narrowed = narrowedTo(passing, swayed, await concernedBy(repo, candidate, tests, swayed));
  return swayed.flatMap((check) => {
    if (checkOf(check, checks.own)) return check;
    if (checkOf(check, failed)) return checkOf(check, narrowed) ?? check;
    return hasResults(check, results) || onlyLints(check.name) ? [] : check;
  });
}

/** The edits and the new tests, without the rest of the change. */
async function editsAlone({ repo, changes }: Passing, { open, added }: TestEdits): Promise<Map<string, Blob | null>> {
  const files = new Map<string, Blob | null>();
  for (const { path, before, after } of changes) {
    const edit = open.find((one) => one.path === repo.inProject(path));
    if (edit?.inline) {
      files.set(
        path,
        await repo.write(await withEditedTests(path, await textOf(repo, before), await textOf(repo, after))),
      );
    } else if (edit || added.includes(path)) files.set(path, after);
  }
  // A manifest does not install without its lockfile.
  if ([...files.keys()].some(affectsSetup))
    for (const { path, after } of changes) if (affectsSetup(path)) files.set(path, after);
  return files;
}

/** Whether one of `own` failed beneath the candidate, and with the edits alone passes, or passes the tests that failed. */
async function passesConditionAlone(
  passing: Passing,
  edits: TestEdits,
  own: readonly Check[],
  alone: readonly CheckResult[],
): Promise<boolean> {
  for (const after of alone) {
    const check = checkOf(after, own);
    if (!check || !(after.ok || (after.tests?.ran && after.failing))) continue;
    const stillFailing = new Set(after.failing?.map(({ id }) => id));
    const before = await failureBeneath(passing, edits, check);
    if (before && (after.ok || (before.tests?.ran && before.failing?.every(({ id }) => !stillFailing.has(id)))))
      return true;
  }
  return false;
}

/**
 * How a condition fails beneath the candidate. One that names a new test file would fail there for want of that file. So
 * it gets the new files, and only the failures of old tests count.
 */
async function failureBeneath(passing: Passing, { open, added }: TestEdits, check: Check) {
  const { repo, changes } = passing;
  const fresh = added.map((path) => repo.inProject(path));
  const namesNewFile = fresh.some((path) => namesFile(check.name, path));
  const files = changes.filter(({ path }) => namesNewFile && added.includes(path));
  const results = await checkBeneathWith(passing, new Map(files.map(({ path, after }) => [path, after])), [check]);
  const failure = failuresOf(results).find((result) => isSameCheck(check, result));
  if (!failure || !namesNewFile) return failure;
  if (!failure.failing?.length) return open.some(({ path }) => namesFile(check.name, path)) ? failure : undefined;
  const failing = failure.failing.filter(({ id }) => !fresh.some((path) => id === path || id.startsWith(`${path} > `)));
  return failing.length > 0 ? { ...failure, failing } : undefined;
}

async function keepsItsLength({ repo, candidate }: Passing, edits: readonly ProtectedEdit[]): Promise<boolean> {
  const lines = async (file: Blob | null) =>
    (await textOf(repo, file)).split('\n').filter((line) => line.trim()).length;
  for (const { path, before, kind, change, inline } of edits) {
    if (kind === 'snapshot' || inline || change === 'moved') continue;
    if ((await lines(await repo.entry(candidate, repo.inRepository(path)))) < (await lines(before))) return false;
  }
  return true;
}
