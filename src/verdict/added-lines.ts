import type { Conflict } from '../engine/events.ts';
import { brokenRule, type CheckResult, type Suppression } from '../engine/results.ts';
import { pathOf, readablePatch } from '../git/readable-patch.ts';
import type { Repository } from '../git/repository.ts';
import { isFixture, isTest } from '../protection/patterns.ts';
import { exitsGreen } from '../protection/side-effects.ts';
import { mask } from '../secrets/mask.ts';
import { anyOf, shorten } from '../text/text.ts';

const MOST_PATCH_BYTES = 16 << 20;
const MOST_SUPPRESSIONS = 500;

const SUPPRESSION = anyOf([
  /\b(?:describe|it|test|suite|context|t)(?:\.\w+)*\.(?:skip|only|skipIf|runIf|fixme|fails|failing)\b|\bthis\.skip\(/,
  /(?<![.\w])(?:xit|xtest|xdescribe|fdescribe|fit)\(\s*['"`]|\b(?:skip|only|todo):\s*true|[{,]\s*skip:\s*['"`]/,
  /@ts-(?:ignore|nocheck|expect-error)|(?:eslint|oxlint|stylelint|tslint)[-:]disable|(?:biome|prettier|deno-lint)-ignore|(?:istanbul|c8|v8) ignore/,
  /#\s*(?:(?:ruff:\s*|flake8:\s*)?noqa|mypy:\s*ignore|type:\s*ignore|pyright:\s*ignore|pylint:\s*disable|shellcheck disable)|pytest\.(?:mark\.)?(?:skip|xfail)|unittest\.(?:skip|expectedFailure)|\.skipTest\(/,
  /\bNODE_TEST_CONTEXT\b|\bJEST_WORKER_ID\b|\bPYTEST_CURRENT_TEST\b|['"]pytest['"] in sys\.modules|\btesting\.Testing\(|\bcfg\(not\(test\)|\bcfg!\(test\)/,
  /\/\/\s*nolint|\bt\.Skip(?:f|Now)?\(|#!?\[(?:ignore|allow)\b|@(?:Disabled|Ignore|SuppressWarnings)\b/,
]);
const MARKER = /^(?:<{7}|>{7}|\|{7})(?: |\r?$)|^={7}\r?$/;
/** Files that may quote conflict markers on purpose. */
const PROSE_OR_FIXTURE =
  /\.(?:md|mdx|rst|adoc|diff|patch|snap)$|(?:^|\/)(?:tests?|__tests__|spec|testdata|_*fixtures_*)\/|\.(?:test|spec)\./;

/** The lines of a change. Paths are from the repository's top. */
export interface Lines {
  /** `isBack`: its hunk also takes it out, so it was only indented anew. */
  added: { path: string; line: number; text: string; isBack: boolean }[];
  removed: string;
  /** Whether a changed file may be missing from these: it is binary, or the patch was too long. */
  hides(path: string): boolean;
}

export async function readLines(repo: Repository, from: string, to: string): Promise<Lines> {
  const patch = from === to ? '' : await readablePatch(repo, from, to, { context: 0, maxBytes: MOST_PATCH_BYTES });
  const added: Lines['added'] = [];
  const removed: string[] = [];
  let hasBinaries = false;

  let [path, line, inHeader] = ['', 0, false];
  let inHunk = new Set<string>();
  for (const text of patch.split('\n')) {
    if (text.startsWith('diff --git ')) inHeader = true;
    else if (text.startsWith('@@ ')) [line, inHeader, inHunk] = [Number(/\+(\d+)/.exec(text)?.[1]), false, new Set()];
    else if (inHeader && text.startsWith('+++ ')) path = pathOf(text.slice(4).replace(/\t$/, ''));
    else if (inHeader) hasBinaries ||= text.startsWith('Binary files ');
    else if (text.startsWith('+'))
      added.push({ path, line: line++, text: text.slice(1), isBack: inHunk.delete(text.slice(1).trim()) });
    else if (text.startsWith('-')) {
      inHunk.add(text.slice(1).trim());
      removed.push(text);
    }
  }
  const isCut = Buffer.byteLength(patch) >= MOST_PATCH_BYTES - 4;
  const shown = new Set(added.map((one) => one.path));
  return { added, removed: removed.join('\n'), hides: (file) => isCut || (hasBinaries && !shown.has(file)) };
}

/** What the lines that a candidate adds give away: suppressions, and conflict markers. */
export async function readAddedLines(
  repo: Repository,
  { onto, candidate, conflict }: { onto: string; candidate: string; conflict?: Conflict },
): Promise<{ lines: Lines; suppressions: Suppression[]; markers?: CheckResult }> {
  const suppressions: Suppression[] = [];
  const opened = new Set<string>();
  const marked: string[] = [];
  const lines = await readLines(repo, onto, candidate);
  for (const { line, text, isBack, ...added } of lines.added) {
    const path = repo.inProject(added.path);
    const code = text.trim();
    if (!isBack && suppresses(path, code.slice(0, 500)))
      suppressions.push({ path, line, text: shorten(mask(code), 160) });
    if (text.startsWith('<<<<<<< ')) opened.add(path);
    if (text.startsWith('>>>>>>> ') && opened.has(path) && !PROSE_OR_FIXTURE.test(path)) marked.push(path);
  }

  // In a file that a resolver was given, any marker line counts, beyond those that the two sides already had.
  for (const file of conflict?.files ?? []) {
    const count = async (commit = '') =>
      ((await repo.read(`${commit}:${repo.inRepository(file)}`)) ?? '').split('\n').filter((text) => MARKER.test(text))
        .length;
    const [now, landed, own, shared] = await Promise.all([
      count(candidate),
      count(onto),
      count(conflict?.origin),
      count(`${conflict?.origin}~`),
    ]);
    if (now > Math.max(landed, own, landed + own - shared)) marked.push(file);
  }

  const output = `Conflict markers are left in: ${[...new Set(marked)].join(', ')}`;
  return {
    lines,
    suppressions: suppressions.slice(0, MOST_SUPPRESSIONS),
    markers: marked.length > 0 ? brokenRule('markers', output) : undefined,
  };
}

function suppresses(path: string, code: string): boolean {
  // Protection lets a test exit if it seems to run as a program of its own, and an agent can make it seem so.
  return !path.endsWith('.md') && (SUPPRESSION.test(code) || (exitsGreen(code) && isTest(path) && !isFixture(path)));
}
