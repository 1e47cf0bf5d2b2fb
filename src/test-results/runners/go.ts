import { goSetting } from '../../packages/go-env.ts';
import { parseObject } from '../../text/json.ts';
import { namesFor } from '../narrowing.ts';
import type { Result, Runner } from '../source.ts';
import { hasOverlay, overlayFlag } from './go-overlay.ts';

const PACKAGE = /^(ok {2}|FAIL|\? {3})\t(\S+)(.*)$/;
const TURN = /=== (?:RUN|CONT|NAME) +(\S*)$/;
const END = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/;
const STATUSES = { PASS: 'passed', FAIL: 'failed', SKIP: 'skipped' } as const;

export const go: Runner = {
  // Only `go test` knows this spelling of -v, so `go build` and `go vet` ignore it. Cached results stay valid.
  variables: ({ env }) => ({ GOFLAGS: `${goSetting('GOFLAGS', env) ?? ''} -test.v`.trim() }),
  narrow(launch, only) {
    const { GOFLAGS = '' } = launch.env;
    const isOthers = only.some(({ place }) => /\.(?:[cm]?[jt]sx?|py|rs|java)$/.test(place));
    const names = isOthers ? undefined : namesFor(only, /^(?:Test|Example|Fuzz)[\p{L}\p{N}_]*/u);
    if (!names || /-(?:test\.)?run\b/.test(GOFLAGS)) return undefined;
    // To vet a package takes about as long as to compile it, and says nothing of these tests.
    return { GOFLAGS: `${GOFLAGS} -vet=off -test.run=^(${names.join('|')})$${overlayFlag(launch, only, names)}` };
  },
  isDisturbed: (output, launch) =>
    // A script that passes $GOFLAGS on as arguments.
    /flag provided but not defined: -test\.v$/m.test(output) ||
    // Only a failure of the tests themselves is not for want of the hidden files.
    (hasOverlay(launch) && (output.includes('[setup failed]') || !readGo(output)?.some(isFailure))),
  watch: () => readGo,
};

const isFailure = ({ status }: Result) => status === 'failed' || status === 'broken';

export function readGo(printed: string): Result[] | undefined {
  const output = printed.includes('{"Time":') ? withoutJson(printed) : printed;
  if (!/^(?:ok {2}|FAIL|\? {3})\t/m.test(output)) return undefined;
  const lines = output.split('\n');
  const results: Result[] = [];
  let hasUnlisted = false;
  let from = 0;
  for (const [at, line] of lines.entries()) {
    const [, verdict, name = '', note = ''] = PACKAGE.exec(line) ?? [];
    if (!verdict) continue;
    const own = lines.slice(from, at);
    from = at + 1;
    // A test counts as passed even if the filter matches none of its subtests.
    const foundNone =
      verdict !== 'FAIL' && (note.includes('[no tests to run]') || own.includes('testing: warning: no tests to run'));
    const tests = foundNone ? [] : readPackage(name, own);
    const isUnbuilt = /\[(?:build|setup) failed\]/.test(note);
    hasUnlisted ||= !isUnbuilt && !verdict.startsWith('?') && !foundNone;
    for (const test of tests) results.push(test);
    if (verdict === 'FAIL' && !tests.some(({ status }) => status === 'failed')) {
      const message = isUnbuilt ? buildErrors(name, lines) || note : crashIn(own);
      results.push({ status: 'broken', titles: [name], message });
    }
  }
  if (!hasUnlisted || output.includes('=== RUN ')) return results;
  // The command overrode our flag, so only failures are named.
  return results.length > 0 ? results.map((result) => ({ ...result, isPartial: true })) : undefined;
}

function readPackage(packageName: string, lines: readonly string[]): Result[] {
  const said = new Map<string, string>();
  const ends: [name: string, status: Result['status']][] = [];
  const isVerbose = lines.some((line) => TURN.test(line));
  let current = '';
  for (const line of lines) {
    const turn = TURN.exec(line);
    const [, word, name = ''] = END.exec(line) ?? [];
    if (turn) {
      current = turn[1] ?? '';
      said.set(current, said.get(current) ?? '');
    } else if (word && (said.has(name) || !isVerbose)) {
      current = name;
      ends.push([name, STATUSES[word as keyof typeof STATUSES]]);
    } else if (!/^(?:PASS|FAIL|exit status \d+|=== PAUSE .*|coverage: .*)$/.test(line)) {
      said.set(current, `${said.get(current) ?? ''}${line.replace(/^ {4}/, '')}\n`);
    }
  }
  const failed = ends.flatMap(([name, status]) => (status === 'failed' ? name : []));
  // A parent fails with its subtest. It is listed only if it has something of its own to say.
  const isOnlyParent = (name: string) => !said.get(name) && failed.some((other) => other.startsWith(`${name}/`));
  return ends.map(([name, status]) => ({
    status: status === 'failed' && isOnlyParent(name) ? 'passed' : status,
    titles: [packageName, name],
    name,
    message: said.get(name),
  }));
}

/** The compiler's errors for a package stand under its name. If it has none, they are those of one that it imports. */
function buildErrors(packageName: string, lines: readonly string[]): string {
  const blocks = lines.join('\n').match(/^# \S.*\n(?:(?:\S.*\.go:\d|\t|# \[|package ).*\n)+/gm) ?? [];
  const own = blocks.filter((block) => /^# (\S+?)(?:_test)?\s/.exec(block)?.[1] === packageName);
  return (own.length > 0 ? own : blocks).join('').replace(/^# .*\n/gm, '');
}

function crashIn(lines: readonly string[]): string {
  const panic = lines.findIndex((line) => /^(?:panic|fatal error): /.test(line));
  return lines.slice(panic < 0 ? -12 : panic).join('\n');
}

/** The output of `go test -json` as it would be without that flag, where no two packages are mixed. */
function withoutJson(output: string): string {
  const byPackage = new Map<string, string>();
  for (const line of output.split('\n')) {
    const event = line.startsWith('{"') ? parseObject<{ Package?: string; Output?: string }>(line) : undefined;
    const key = event?.Package ?? '';
    byPackage.set(key, (byPackage.get(key) ?? '') + (event ? (event.Output ?? '') : `${line}\n`));
  }
  return [...byPackage.values()].join('');
}
