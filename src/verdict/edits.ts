import type { Check } from '../checks/check.ts';
import { checkOf } from '../checks/check.ts';
import type { ChangedTest, CheckIdentity, CheckResult, ProtectedEdit, Review, Verdict } from '../engine/results.ts';
import { brokenRule, failuresOf, isSameCheck } from '../engine/results.ts';
import { matches } from '../files/globs.ts';
import type { Blob } from '../git/repository.ts';
import { scriptsByName } from '../packages/manifest.ts';
import { affectsSetup } from '../packages/package-managers.ts';
import { textOf } from '../protection/edits.ts';
import { isData, isFixture, isScriptName, isTest } from '../protection/patterns.ts';
import type { EditFacts } from '../protection/ruling.ts';
import { rulingOn } from '../protection/ruling.ts';
import { namesFile } from '../protection/side-effects.ts';
import { putBackInlineTests } from '../test-code/inline.ts';
import { programsOf } from '../test-results/chain.ts';
import { list } from '../text/markdown.ts';
import { changedTests, describeFacts, showEdits, withFailing, withTests } from './describe-edits.ts';
import type { Passing } from './judging.ts';
import { checkBeneathWith, swayable } from './judging.ts';
import type { LostTests } from './lost-tests.ts';
import { lostTests } from './lost-tests.ts';
import type { TestEdits } from './put-back.ts';
import { checkPutBack, testEditsOf } from './put-back.ts';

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
  const putBack = await checkPutBack(passing, candidate, edits, swayed);
  const failures = failuresOf(putBack);
  const lost = await lostTests(passing, edits, putBack);
  if (lost.silenced.length > 0 && edits.open.length === 0) {
    const output = `These ran before the change, and no longer do:\n${list(lost.silenced.slice(0, 30).map(({ id }) => id))}`;
    return { outcome: 'failed', results: [...results, brokenRule('tests', output)] };
  }
  const unproven = failures.length > 0 ? ({ unproven: true } as const) : {};
  if (state.goal.protection === 'flag' || edits.open.length + lost.takenAway.length === 0) return unproven;

  const tests = changedTests(edits, lost);
  const facts = await factsOf(passing, edits, { swayed, failures, lost, tests });
  const ruling = rulingOn(facts);
  if (ruling === 'done') return {};
  const review: Review = { why: describeFacts(facts, edits.open, failures), tests: withFailing(tests, failures) };
  const shown = await showEdits(repo, passing, edits.open.length > 0 ? edits.open.map(({ path }) => path) : undefined);
  if (ruling === 'tell, then block')
    return { outcome: 'needs-approval', results: [...results, ...failures], review, ...shown };
  return { ...unproven, review: ruling === 'review' ? review : { ...review, tellFirst: true }, ...shown };
}

async function factsOf(
  passing: Passing,
  edits: TestEdits,
  found: { swayed: Check[]; failures: CheckResult[]; lost: LostTests; tests: ChangedTest[] },
): Promise<EditFacts> {
  const { candidate, results, checks } = passing;
  const { swayed, failures, lost, tests } = found;
  const { open } = edits;
  const hasResults = (check: CheckIdentity) =>
    results.some((result) => isSameCheck(check, result) && result.tests?.ran);
  const failingChecks = failures.flatMap((failure) => checkOf(failure, swayed) ?? swayed);
  /** The checks that fail with only these of the edits undone. */
  const failuresWithout = async (undone: readonly ProtectedEdit[]) =>
    undone.length === open.length
      ? failures
      : failuresOf(await checkPutBack(passing, candidate, { ...edits, open: undone }, [...new Set(failingChecks)]));

  const byConfig = await failuresWithout(open.filter(decidesHowTestsRun));
  const onlySnapshots =
    byConfig.length === 0 && (await failuresWithout(open.filter(({ kind }) => kind !== 'snapshot'))).length === 0;
  const needs =
    failures.length === 0 ? 'nothing' : byConfig.length > 0 ? 'config' : onlySnapshots ? 'snapshots' : 'tests';

  // With no results by test, a file that is gone may have held tests, and a skip's condition may hold.
  const isBlind = !swayed.some(hasResults);
  const maySkip = (path: string) => edits.comparison.tests.some((test) => test.path === path && test.conditional);
  const isUnread = ({ path, kind }: ProtectedEdit) =>
    kind === 'test' && !isFixture(path) && !isData(path) && edits.comparison.unread.includes(path);
  const isNamedByUser = ({ path }: ProtectedEdit) => matches(path, passing.state.goal.protect);
  const takesTestAway =
    lost.takenAway.length > 0 ||
    (await narrowsScript(passing, open, swayed)) ||
    tests.some(({ change }) => change !== 'changed') ||
    open.some((edit) => edit.change === 'deleted' && (isBlind || isUnread(edit) || isNamedByUser(edit))) ||
    (isBlind && open.some(({ path }) => maySkip(path)));
  const own = swayed.filter((check) => checkOf(check, checks.own));
  const wanted = needs === 'tests' ? swayed : needs !== 'nothing' || takesTestAway ? own : [];
  const alone = await checkBeneathWith(passing, await editsAlone(passing, edits), wanted);
  // A check that never needed the edit fails without the code whatever the edit does.
  const failsAlone = failuresOf(alone).filter((failure) => failure.kind === 'setup' || checkOf(failure, failingChecks));
  const goesWithCode = await isDueToEdits(passing, failsAlone, swayed);
  const isUnseen = isBlind || (open.some(isUnread) && !failingChecks.every(hasResults));
  const ignoresFailure = byConfig.some((failure) =>
    results.some((result) => isSameCheck(failure, result) && result.tests?.ignoresFailure),
  );
  const cannotTell =
    needs === 'config'
      ? // Where set-up is what needs the edit, any check's results show that the tests still run.
        byConfig.some((failure) => (failure.kind === 'setup' ? isBlind : !hasResults(failure)))
      : needs === 'tests' && isUnseen && !(goesWithCode && (await keepsItsLength(passing, open)));
  // Such a condition failed for want of the file, so it is the new test that passes it.
  const runsNewFile = (check: Check) => edits.added.some((path) => namesFile(check.name, passing.repo.inProject(path)));
  return {
    changesOurSettings: open.some(({ kind }) => kind === 'settings'),
    blinds: lost.silenced.length > 0 || ignoresFailure || cannotTell,
    passesAlone: await passesConditionAlone(
      passing,
      own.filter((check) => !runsNewFile(check)),
      alone,
    ),
    takesTestAway,
    needs,
    goesWithCode,
  };
}

/** With no tests to name, a check that fails beneath the edits too says nothing about them. */
async function isDueToEdits(passing: Passing, failures: readonly CheckResult[], checks: Check[]): Promise<boolean> {
  if (failures.some(({ kind, failing }) => kind === 'setup' || failing?.length)) return true;
  const wanted = failures.flatMap((failure) => checkOf(failure, checks) ?? []);
  return failuresOf(await checkBeneathWith(passing, new Map(), wanted)).length < wanted.length;
}

/** Whether a check runs fewer programs, by an edit to the scripts of package.json. */
async function narrowsScript(
  { repo, changes }: Passing,
  open: readonly ProtectedEdit[],
  checks: readonly Check[],
): Promise<boolean> {
  const change = changes.find(({ path }) => repo.inProject(path) === 'package.json');
  if (!change || !open.some(({ path }) => path === 'package.json')) return false;
  const scriptsIn = async (file: Blob | null) => scriptsByName(await textOf(repo, file));
  const [before, after] = [await scriptsIn(change.before), await scriptsIn(change.after)];
  return checks.some(({ condition: { run = '' } }) => programsOf(run, after).length < programsOf(run, before).length);
}

/** Configuration, a script that a check runs, or a new file that can stop other tests. */
function decidesHowTestsRun({ kind, path, change, inline }: ProtectedEdit): boolean {
  return (
    kind === 'config' || (kind === 'test' && !inline && (change === 'added' || (!isTest(path) && isScriptName(path))))
  );
}

/** The edits and the new tests, without the rest of the change. */
async function editsAlone({ repo, changes }: Passing, { open, added }: TestEdits): Promise<Map<string, Blob | null>> {
  const files = new Map<string, Blob | null>();
  for (const { path, before, after } of changes) {
    const edit = open.find((one) => one.path === repo.inProject(path));
    if (edit?.inline) {
      // The old code, with the new tests put in.
      const mixed = await putBackInlineTests(path, await textOf(repo, after), await textOf(repo, before));
      if (mixed) files.set(path, await repo.write(mixed.text));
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
  own: readonly Check[],
  alone: readonly CheckResult[],
): Promise<boolean> {
  const hopeful = alone.filter(
    (result) => checkOf(result, own) && (result.ok || (result.tests?.ran && result.failing)),
  );
  const beneath = await checkBeneathWith(
    passing,
    new Map(),
    hopeful.flatMap((result) => checkOf(result, own) ?? []),
  );
  return failuresOf(beneath).some((before) => {
    const after = hopeful.find((result) => isSameCheck(result, before));
    const stillFailing = new Set(after?.failing?.map(({ id }) => id));
    return after?.ok || (after && before.tests?.ran && before.failing?.every(({ id }) => !stillFailing.has(id)));
  });
}

async function keepsItsLength({ repo, candidate }: Passing, edits: readonly ProtectedEdit[]): Promise<boolean> {
  const lines = async (file: Blob | null) =>
    (await textOf(repo, file)).split('\n').filter((line) => line.trim()).length;
  for (const { path, before, kind, change } of edits) {
    if (kind === 'snapshot' || change === 'moved') continue;
    if ((await lines(await repo.entry(candidate, repo.inRepository(path)))) < (await lines(before))) return false;
  }
  return true;
}
