import { oneLine, shorten, some } from '../text/text.ts';

/** Tells a check from every other, whatever it is called on a screen. */
export interface CheckIdentity {
  /** Besides the three kinds of check, a candidate can fail its `setup`, or one of the engine's own `rule`s. */
  kind: 'condition' | 'gate' | 'acceptance' | 'setup' | 'rule';
  /** A condition's `conditionKey`, a rule's id, or else the command. */
  key: string;
  /** The task whose condition it is. */
  task?: string;
}

/** How one try at a check ended. Files are named relative to the goal's state folder. */
export type Outcome = (
  | { ok: true; cause?: undefined; output?: undefined }
  /** `output` is the part that explains the failure. It is for people and agents to read, and never for our code. */
  | { ok: false; cause: Cause; output: string }
) & {
  /** Only where a runner that we know has reported: how many tests passed or failed, and the file that lists them. */
  tests?: {
    ran: number;
    list?: string /** Only where it exited with 0 though a test failed. */;
    ignoresFailure?: true;
    /** The ids of some of those that failed. */
    ignored?: string[];
  };
  /** Where no runner has reported: how many tests the output says ran. */
  tallied?: number;
  /** The tests that failed and a linter's findings, where they can be told apart. */
  failing?: Failing[];
  /** Another program of the command may have failed too, or not have run, so `failing` may not be all. */
  mayHideMore?: true;
  /** Only some of its tests were run, so a pass is not the command's. */
  narrowed?: true;
  /** How long the whole command ran. A check that reuses the outcome has its own `ms`. */
  tookMs?: number;
  /** It changed tracked files, and this is the tree that it left. */
  rewrote?: string;
  /** The file with the whole output. */
  log?: string;
  /** A PNG of the page that it looked at. */
  screenshot?: string;
};

export type Cause =
  | { type: 'exit'; code: number }
  | { type: 'timeout' }
  /** The shell or program could not be started. */
  | { type: 'not-started' }
  /** What it looks for in the files is not there. */
  | { type: 'unmet' }
  /** The app that it should look at never listened. */
  | { type: 'not-served' }
  /** The project has no runner for its test. */
  | { type: 'no-test-runner' }
  /** The machine lacks what it needs, such as a browser. */
  | { type: 'refused'; message: string; hint?: string }
  /** Nothing in the project could mend it. */
  | { type: 'environment'; what: 'registry' | 'disk' }
  /** The journal does not say. */
  | { type: 'unknown' };

/** A test that fails, or one finding of a linter or type checker. */
export interface Failing {
  /** Readable, and the same in every worktree and at every commit that has it. So it holds no line number. */
  id: string;
  message?: string;
}

/** What ran, and with what result. The event that carries it says on which commit. */
export type CheckResult = CheckIdentity &
  Outcome & {
    /** For people: the command, or the condition as the goal file spells it. */
    name: string;
    ms: number;
    /** It failed, then passed on the same tree. */
    flaky?: true;
    /** The ids of the tests that failed that first time. */
    flakyTests?: string[];
    /** A gate that was red from the start, and is no worse, or is not enforced yet. */
    tolerated?: true;
  };

export const passed: Outcome = { ok: true };
export const unmet = (output: string): Outcome => ({ ok: false, cause: { type: 'unmet' }, output });

const RULES = {
  markers: 'no conflict markers',
  migrations: 'no clashing migrations',
  change: 'a change',
  hook: 'the pre-commit hook',
  turn: 'a turn that finishes',
  withheld: 'the files that were approved',
  proof: 'a test that proves the change',
  tests: 'the tests that ran before still run',
} as const;

export function ruleResult(key: keyof typeof RULES, outcome: Outcome, ms: number): CheckResult {
  return { kind: 'rule', key, name: RULES[key], ms, ...outcome };
}

export function brokenRule(key: keyof typeof RULES, output: string): CheckResult {
  return ruleResult(key, unmet(output), 0);
}

export function isSameCheck(a: CheckIdentity, b: CheckIdentity): boolean {
  return a.kind === b.kind && a.key === b.key && a.task === b.task;
}

export type Evidence = 'proven' | 'checked' | 'unproven' | 'imported';

export interface ProtectedEdit {
  /** Relative to the project's root. */
  path: string;
  kind: 'test' | 'config' | 'snapshot' | 'settings';
  change: 'added' | 'modified' | 'moved' | 'deleted';
  /** The approved version, as git's mode and blob id. Null for a file that was added. */
  before: { mode: string; blob: string } | null;
  /** Names this very edit, so that approving it approves no other. */
  digest: string;
  /** Only a part of a product file is meant: its tests or, as `config`, what it does to the tests' assertions. */
  inline?: true;
  /** What it does to the tests that the file had, as "title (changed)". */
  tests?: string[];
  /** By a person, or in advance by `may_change`. */
  approved: boolean;
}

/** A new `.skip`, `.only`, `@ts-ignore` or lint suppression. */
export interface Suppression {
  path: string;
  line: number;
  text: string;
}

/** What became of a test that existed. */
export interface ChangedTest {
  path: string;
  /** Its name, with its suites. */
  title: string;
  change: 'removed' | 'skipped' | 'emptied' | 'changed' | 'no longer runs' | 'needs the edit';
  /** What it expected, and what it expects now. */
  before: string[];
  now: string[];
  /** How it fails without the edit, where that is in a table, a helper or a snapshot and not in the test itself. */
  message?: string;
}

/** A secret, an environment file or a huge file that work adds. */
export interface Leak {
  /** From the repository's top. */
  path: string;
  /** To follow "adds". It never holds the secret. */
  what: string;
  digest: string;
}

/** Why a person must look at work. */
export type Topic = 'edit' | 'undoes' | 'comments' | 'ignored' | 'installed' | 'submodule' | 'leak' | 'message';

export interface Review {
  /** What the work does, to follow the task's id in a sentence. */
  why: string;
  tests: ChangedTest[];
  /** The agent is told once before a person is asked. */
  tellFirst?: true;
  /** What the agent is told of, each only once. By default that is its protected edit. */
  topics?: Topic[];
  /** It is known to make a check fail at times. */
  isRacy?: true;
  /** Besides the protected edits, what an approval allows. */
  digests?: string[];
  /** The files that hold a leak, from the repository's top. */
  leaks?: string[];
}

export const topicsOf = (review: Review | undefined): Topic[] => review?.topics ?? ['edit'];

/** A check that failed and then passed on one tree. */
export interface Flake extends CheckIdentity {
  /** The ids of the tests that failed, where those are known. */
  tests: string[];
}

export interface Verdict {
  /**
   * - `needs-approval`: it passes, but not without an edit that only a person may allow.
   * - `obstructed`: a check fails for a cause in its environment.
   * - `gate-broken`: a gate fails on the tree beneath as well, so the task is not to blame.
   */
  outcome: 'passed' | 'failed' | 'needs-approval' | 'obstructed' | 'gate-broken';
  results: CheckResult[];
  edits: ProtectedEdit[];
  suppressions: Suppression[];
  /** It may land, but passes only thanks to protected edits that no person approved. */
  unproven?: true;
  /** It was given before what is beneath the candidate had landed. */
  early?: true;
  /** The candidate with the fixes that its checks made to it. The verdict is on this commit. */
  fixed?: string;
  /** The gate that fails with the candidate's tests, but without what they test. */
  proof?: CheckResult;
  /** The tasks whose conditions failed before only for want of a new test, which asserts nothing. */
  vacuous?: string[];
  /** What a person must be asked: before it lands if it `needs-approval`, and after if it `passed`. */
  review?: Review;
  /** The protected edits that need approval. */
  diff?: string;
  /** The two commits that `diff` lies between. */
  shown?: { onto: string; candidate: string };
}

/** A failure of the final check, and the task that must repair it: none when no commit of the run caused it. */
export interface TracedFailure {
  result: CheckResult;
  culprit: string | null;
}

export function failuresOf(results: readonly CheckResult[]): CheckResult[] {
  return results.filter((result) => !result.ok && !result.tolerated);
}

export function flakyAmong(results: readonly CheckResult[]): string[] {
  return results.flatMap(({ flaky, name }) => (flaky ? name : []));
}

export function flakesAmong(results: readonly CheckResult[]): Flake[] {
  return results.flatMap(({ flaky, kind, key, task, flakyTests = [] }) =>
    flaky ? { kind, key, task, tests: flakyTests } : [],
  );
}

/** Whether `flake` is one of those `known`: the same tests in any check, or with none to go by, the same check. */
export function isKnownFlake(flake: Flake, known: readonly Flake[]): boolean {
  return flake.tests.length > 0
    ? flake.tests.every((id) => known.some(({ tests }) => tests.includes(id)))
    : known.some(({ key }) => key === flake.key);
}

/** A check, and the first few of its tests that fail. */
export function describeFailure(result: CheckResult, ownTasks: readonly string[] = []): string {
  const tests = (result.failing ?? []).map(({ id }) => shorten(oneLine(id), 80));
  const check = shorten(oneLine(describeCheck(result, ownTasks)), 120);
  return tests.length > 0 ? `${check} (${some(tests, 3)})` : check;
}

/** Why a task is blocked after the final check. */
export function unrepaired(result: CheckResult, task: string): string {
  return `fails in the final check, and no repair passed: ${describeFailure(result, [task])}`;
}

/** Whether tests ran and one of them failed, as against a build that failed. */
export const failsTest = ({ tests, failing }: CheckResult): boolean => !!tests?.ran && !!failing?.length;

export const isObstacle = ({ cause }: CheckResult): boolean => cause?.type === 'environment';

/** Whether a failure would fail every candidate, whatever its task. */
export function failsEveryTask({ kind }: CheckResult): boolean {
  return kind === 'gate' || kind === 'setup';
}

/** The first few failures among `results`, each with its output. */
export function describeFailures(results: readonly CheckResult[], most = 3): string {
  const failures = failuresOf(results);
  const shown = failures
    .slice(0, most)
    .map((result) => `Failed: ${describeCheck(result)}\n${result.output ?? ''}`.trimEnd());
  return [...shown, ...(failures.length > most ? [`And ${failures.length - most} more.`] : [])].join('\n');
}

export function describeCheck(
  { kind, name, task }: Pick<CheckResult, 'kind' | 'name' | 'task'>,
  ownTasks: readonly string[] = [],
): string {
  if (kind === 'rule') return name;
  if (kind !== 'condition') return `${kind}: ${name}`;
  return task === undefined || ownTasks.includes(task) ? name : `${name} (of task ${task})`;
}
